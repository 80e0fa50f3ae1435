import { z } from 'zod';
import type { Project } from '../../core/project.js';
import { earlierHolders, ownedRecords } from '../../core/store/archives.js';
import { phaseFile } from '../../core/store/local-store.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { isSameOwner, withOwners } from '../../model/audit/lineage.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { attemptRef } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { ifPossible } from '../../platform/if-possible.js';

/** How a phase's last attempt here ended, kept so that a repeated call can be answered without searching the log. */
const finishSchema = z.object({
  attempt: z.number(),
  reply: z.custom<JsonObject>((value) => isJsonObject(value as JsonObject)),
  error: z.string().optional(),
  /** The id of its audit record, which tells it from the same attempt of a later phase with this id. */
  entry: z.string().optional(),
});

type Finish = z.infer<typeof finishSchema>;

const finishFile = ({ store }: Project, id: string) => store.json(phaseFile('finished', id, '.json'), finishSchema);

export function lastFinish(project: Project, id: string): Finish | undefined {
  const finish = ifPossible(() => finishFile(project, id).read());
  // Where case does not count, `API` and `api` share the file.
  return (finish?.reply.phase_id ?? id) === id ? finish : undefined;
}

export function noteFinish(tx: Transaction, id: string, finish: Finish): void {
  const own = tx.changes.flatMap((change) => ('records' in change ? change.records : []));
  const entry = own.findLast(({ type, phase }) => type === 'attempt' && phase === id)?.id;
  tx.put(finishFile(tx.project, id), { entry, ...finish });
}

/** A phase's finished attempts, oldest first, under whatever ids it had. Archives are opened only for a phase that is known to have some. */
export function pastAttempts(project: Project, view: View, phase: Phase, thorough = false): AttemptRecord[] {
  const latest = view.log?.records ?? [];
  const known = thorough || phase.attempts > 0 || lastFinish(project, phase.id) !== undefined;
  const records = new Map<string, AttemptRecord>();
  const owned = known ? ownedRecords(project.layout, view) : withOwners(() => latest.toReversed(), view.plan);
  for (const { record, owner } of owned) {
    if (record.type !== 'attempt' || !isSameOwner(owner, { id: phase.id })) continue;
    records.set(record.id, record);
    if (record.attempt === 1) break;
  }
  return [...records.values()].reverse();
}

/**
 * The first attempt number from `least` on whose ref is free, so that a phase never uses one twice. The refs of an
 * earlier phase with this id take no number: the new one goes beside them.
 */
export async function freeAttemptRef(project: Project, view: View, id: string, least: number) {
  let holders: number | undefined;
  for (let number = least; ; number++) {
    const ref = attemptRef(id, number);
    if (!(await project.checkout.resolve(ref))) return { number, ref };
    holders ??= earlierHolders(project.layout, view, id);
    const beside = `${ref}-${holders + 1}`;
    if (holders > 0 && !(await project.checkout.resolve(beside))) return { number, ref: beside };
  }
}

export async function nextAttemptNumber(project: Project, view: View, phase: Phase): Promise<number> {
  const logged = Math.max(phase.attempts, pastAttempts(project, view, phase).at(-1)?.attempt ?? 0);
  const noted = lastFinish(project, phase.id)?.attempt ?? 0;
  const used = noted > logged && earlierHolders(project.layout, view, phase.id) === 0 ? noted : logged;
  return (await freeAttemptRef(project, view, phase.id, used + 1)).number;
}

/** An earlier attempt, as a reply tells of it. */
export type PastAttempt = Pick<
  AttemptRecord,
  'attempt' | 'outcome' | 'date' | 'executor' | 'error' | 'summary' | 'saved_ref' | 'commit'
> & {
  /** How its landing was taken off the base. */
  undone?: 'reverted' | 'rewound';
};

export function describeAttempt(record: AttemptRecord): PastAttempt {
  const { attempt, outcome, date, executor, error, summary, saved_ref, commit } = record;
  return { attempt, outcome, date, executor, error, summary, saved_ref, commit };
}
