import { relative } from 'node:path';
import { readTrailers } from '../../files/audit/seal.js';
import { commitsMentioning } from '../../git/commits.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import type { JsonObject } from '../../plan/json.js';
import { attemptRef } from '../../plan/names.js';
import type { Phase } from '../../plan/phase.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { readIfThere } from '../../store/disk.js';
import type { Attempt } from '../../store/state.js';
import type { Project } from '../project/project.js';
import type { Transaction } from '../project/transaction.js';
import type { View } from '../project/view.js';

/** How a phase's last attempt here ended, kept so that a repeated call can be answered without searching the log. */
export type Finish = { attempt: number; reply: JsonObject; error?: string };

export function lastFinish(project: Project, id: string): Finish | undefined {
  try {
    const bytes = readIfThere(project.phaseFile('finished', id, '.json'));
    const finish = bytes && (JSON.parse(String(bytes)) as Finish);
    // Where case does not count, `API` and `api` share the file.
    return (finish?.reply.phase_id ?? id) === id ? finish : undefined;
  } catch {
    return undefined;
  }
}

export function noteFinish(tx: Transaction, attempt: Attempt, finish: Omit<Finish, 'attempt'>): void {
  const { project } = tx;
  const name = relative(project.layout.stateDir, project.phaseFile('finished', attempt.phase.id, '.json'));
  tx.notes[name] = JSON.stringify({ attempt: attempt.number, ...finish });
}

/** A phase's finished attempts, oldest first. Archives are opened only for a phase that is known to have some. */
export function pastAttempts(project: Project, view: View, phase: Phase, thorough = false): AttemptEntry[] {
  const latest = view.log?.records ?? [];
  const known = thorough || phase.attempts > 0 || lastFinish(project, phase.id) !== undefined;
  const entries = new Map<string, AttemptEntry>();
  for (const record of known ? recordsNewestFirst(project.layout, latest) : latest.toReversed()) {
    if (record.type !== 'attempt' || record.phase !== phase.id) continue;
    entries.set(record.id, record);
    if (record.attempt === 1) break;
  }
  return [...entries.values()].reverse();
}

/** The first attempt number from `least` on that has no saved ref. Numbers are never used twice. */
export async function freeNumber(project: Project, id: string, least: number): Promise<number> {
  let number = least;
  while (await project.checkout.resolve(attemptRef(id, number))) number++;
  return number;
}

export function nextNumber(project: Project, phase: Phase, past: readonly AttemptEntry[]): Promise<number> {
  const used = Math.max(phase.attempts, lastFinish(project, phase.id)?.attempt ?? 0, past.at(-1)?.attempt ?? 0);
  return freeNumber(project, phase.id, used + 1);
}

/** An earlier attempt, as a reply tells of it. */
export function describeAttempt({
  attempt,
  outcome,
  date,
  executor,
  error,
  summary,
  saved_ref,
  commit,
}: AttemptEntry): JsonObject {
  return { attempt, outcome, date, executor, error, summary, saved_ref, commit };
}

/** The latest commit up to `tip` that landed the phase, and that no rewind has undone. */
export async function landingOf(project: Project, tip: string, id: string): Promise<string | undefined> {
  const isUndone = new Map<string, boolean>();
  for (const { commit, message } of await commitsMentioning(project.checkout, tip, 'Phaseline-')) {
    const { phase, outcome, rewound = [] } = readTrailers(message);
    for (const landing of rewound) if (!isUndone.has(landing.commit)) isUndone.set(landing.commit, landing.undone);
    if (phase === id && outcome === 'completed' && !isUndone.get(commit)) return commit;
  }
  return undefined;
}
