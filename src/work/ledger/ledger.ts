import { z } from 'zod';
import { baseOf, requireTip } from '../../core/base-branch.js';
import type { Project } from '../../core/project.js';
import { earlierHolders, ownedRecords, type PlanAndLog } from '../../core/store/archives.js';
import { phaseFile } from '../../core/store/local-store.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { isSameOwner, ownerKey, type RecordOwner, withOwners } from '../../model/audit/lineage.js';
import type { AttemptRecord, LogLine } from '../../model/audit/record.js';
import { lazy } from '../../model/collections.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { attemptRef } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { ifPossible } from '../../platform/if-possible.js';
import { decisionTag, searchLog } from '../records/log-search.js';
import { BaseHistory, WorkFinder, type WorkSearch } from './base-history.js';

type Undoing = 'reverted' | 'rewound';

/** What the audit log says of one phase that has landed. `id` is the one that it has now, in the plan or in `archive`. */
export type PhaseLandings = RecordOwner & {
  /** Oldest first. */
  records: AttemptRecord[];
  last: AttemptRecord;
  /** The ids that it has had since its last landing. */
  ids: string[];
  /** Whether the last landing was reverted, and not put back. */
  isReverted: boolean;
};

/** The line for a `git revert` of an archived phase names it in its note, since the id may be another's by now. */
export const archivedNote = ({ id, archive }: RecordOwner, how = ''): string => `"${id}" of ${archive}, ${how}`;

/**
 * Where each phase landed, and whether that is still in force. It reads the audit log and Git's history only when a
 * question needs them, and once, so make one for a call and pass it on. It does not see what is written after that.
 */
export class Ledger {
  constructor(
    private readonly project: Project,
    private readonly view: PlanAndLog,
    private readonly findTip: () => Promise<string> | string,
  ) {}

  /** The ledger of the base. */
  static of(project: Project, view: View): Ledger {
    return new Ledger(project, view, async () => requireTip(project, await baseOf(project, view)));
  }

  readonly history = lazy(async () => new BaseHistory(this.project, await this.findTip()));

  readonly finder = lazy(async () => new WorkFinder(await this.history(), () => this.records()));

  /** Every completed record, newest first. */
  records(): readonly AttemptRecord[] {
    return this.readLog().records;
  }

  /** The phase that a record of `records` belongs to now. */
  ownerOf(record: AttemptRecord): RecordOwner | undefined {
    return this.readLog().owners.get(record);
  }

  /** The phases of the plan and its archives that have landed; the one that landed last comes first. */
  phases(): PhaseLandings[] {
    return this.readLog().phases.filter(({ id, archive }) => archive || this.view.plan?.byId.has(id));
  }

  /** Where a record's work is on the base. Ask for many side by side, so that they share their Git processes. */
  async workOf(record: AttemptRecord): Promise<WorkSearch> {
    const finder = await this.finder();
    const finish = lastFinish(this.project, record.phase);
    const isOwn = finish?.attempt === record.attempt && (finish.entry ?? record.id) === record.id;
    return finder.find(record, isOwn ? finish.reply.merge_commit?.toString() : undefined);
  }

  /** The latest commit that landed the phase, and that no rewind has undone. */
  async commitOf(id: string): Promise<{ commit: string; attempt?: number } | undefined> {
    const isUndone = new Map<string, boolean>();
    // A merge and its commit of the records tell of the same attempt.
    const passed = new Set<number | undefined>();
    for (const { commit, phase, attempt, outcome, rewound = [] } of await (await this.history()).marked()) {
      for (const landing of rewound) if (!isUndone.has(landing.commit)) isUndone.set(landing.commit, landing.undone);
      if (phase !== id || outcome !== 'completed' || passed.has(attempt)) continue;
      if (!isUndone.get(commit)) return { commit, attempt };
      passed.add(attempt);
    }
    return undefined;
  }

  /** Of a completed phase's landings, oldest first, the one that is on the base: a rewind can bring an earlier one back. */
  async inForce(records: readonly AttemptRecord[]): Promise<AttemptRecord | undefined> {
    const last = records.at(-1);
    if (!last || records.length === 1 || !this.undoings().some(({ action }) => action === 'rewound')) return last;
    const landing = await this.commitOf(last.phase);
    return records.find(({ attempt }) => attempt === landing?.attempt) ?? last;
  }

  /** By record id, the landings whose work a revert or a rewind has taken off the base. */
  async undone(): Promise<Map<string, Undoing>> {
    if (this.undoings().every(({ action }) => action === 'reapplied')) return new Map();
    const { phases, followedBy } = this.readLog();
    const undone = new Map(followedBy);
    for (const landed of phases) {
      const { id, archive, records, last } = landed;
      const phase = archive ? undefined : this.view.plan?.byId.get(id);
      // A phase may have left the plan with its work or without it, which only the base can tell.
      const isInForce = phase
        ? phase.status === 'completed'
        : undone.get(last.id) === 'rewound' && (archive || (await this.commitOf(last.phase)));
      const record = isInForce ? await this.inForce(records) : undefined;
      if (record) undone.delete(record.id);
      if (this.revertAfterArchiving(landed)) undone.set(last.id, 'reverted');
    }
    return undone;
  }

  /** The log line, if a `git revert` has taken an archived phase's work off the base. */
  revertAfterArchiving({ id, archive }: RecordOwner): LogLine | undefined {
    if (!archive) return undefined;
    const prefix = archivedNote({ id, archive });
    const line = this.undoings().findLast(({ phase, note }) => !phase && note?.startsWith(prefix));
    return line?.action === 'reverted' ? line : undefined;
  }

  /** The log lines that take work off the base or put it back, oldest first. Few archives need parsing for them. */
  private readonly undoings = lazy(() => {
    const actions = ['reverted', 'reapplied', 'rewound'];
    return searchLog(this.project.layout, this.view, actions.map(decisionTag)).flatMap(({ record }) =>
      record.type === 'decision' && actions.includes(record.action) ? record : [],
    );
  });

  /** One pass back through the whole log. `followedBy` has each landing after which came something that could undo it. */
  private readonly readLog = lazy(() => {
    const owners = new Map<AttemptRecord, RecordOwner | undefined>();
    const phases = new Map<string, PhaseLandings>();
    const followedBy = new Map<string, Undoing>();
    // By phase, what the log says between the record at hand and that phase's next landing.
    const later = new Map<string, { ids: string[]; actions: string[] }>();
    let isRewound = false;
    for (const { record, owner } of ownedRecords(this.project.layout, this.view)) {
      const isLanding = record.type === 'attempt' && record.outcome === 'completed';
      if (isLanding) owners.set(record, owner);
      isRewound ||= record.type === 'decision' && record.action === 'rewound';
      if (!owner) continue;
      const key = ownerKey(owner);
      const { ids, actions } = later.get(key) ?? { ids: [owner.id], actions: [] };
      later.set(key, { ids, actions });
      if (record.phase && !this.view.plan?.byId.has(record.phase)) ids.push(record.phase);
      if (record.type === 'decision' && /^re(?:vert|appli)ed$/.test(record.action)) actions.push(record.action);
      if (!isLanding) continue;
      later.delete(key);
      if (actions.includes('reverted')) followedBy.set(record.id, 'reverted');
      else if (isRewound && !followedBy.has(record.id)) followedBy.set(record.id, 'rewound');
      const isReverted = actions[0] === 'reverted';
      const phase = phases.get(key) ?? { ...owner, records: [], last: record, ids, isReverted };
      phase.records.unshift(record);
      phases.set(key, phase);
    }
    return { records: [...owners.keys()], owners, phases: [...phases.values()], followedBy };
  });
}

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
