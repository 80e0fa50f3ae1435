import { Ledger } from '../attempt/ledger.js';
import { notify } from '../attempt/notify.js';
import { lastFinish } from '../attempt/past.js';
import type { View } from '../engine/view.js';
import type { StatusEntry } from '../git/status.js';
import { some } from '../plan/names.js';
import { finishWorktreeRemovals } from '../workspace/closing.js';
import { workspaceFor } from '../workspace/select.js';
import type { Landed, Waiting } from './completion.js';
import { availableNow } from './completion.js';
import type { Batch, Landing, Verified, Work } from './landing.js';

function warnOfScope({ call }: Landing, { outside }: Work): void {
  if (outside.length > 0) call.warn(`Changed outside file_scope, as the audit record notes: ${some(outside)}.`);
}

export async function warnOfMisplaced(
  { project, call }: Pick<Landing, 'project' | 'call'>,
  { phase, attempt }: Work,
  rootStatus?: readonly StatusEntry[],
): Promise<void> {
  const files =
    phase.file_scope.length > 0 ? await workspaceFor(project, attempt).misplacedFiles(phase, rootStatus) : [];
  if (files.length > 0)
    call.warn(`Not part of the phase, because they are in the root and not in its worktree: ${some(files)}.`);
}

/** The last step of a landing: removes the worktree, and runs `notify`. */
export async function closeLanding(
  landing: Landing,
  batch: Batch,
  published: Landed | Waiting,
): Promise<Landed | Waiting> {
  const { project, call } = landing;
  const [own] = batch;
  warnOfScope(landing, own);
  for (const mark of own.evidence.marks ?? []) call.warn(`The audit record notes: ${mark}.`);
  const closed = await finishWorktreeRemovals(project, call);
  const tell = ({ rules, attempt, commit, report: { summary } }: Verified): Promise<void> => {
    if (published.status === 'waiting')
      return notify(project, call, rules, 'review_wanted', attempt, { commit, reason: published.next, summary });
    const { merge_commit } = lastFinish(project, attempt.phase.id)?.reply ?? {};
    return notify(project, call, rules, 'landed', attempt, { merge_commit, summary });
  };
  await Promise.all(batch.map(tell));
  return { ...published, ...closed };
}

/** For a phase that is completed already. If this call `offered` the work, it landed in a batch, and is no repeat. */
export async function closeCompleted(landing: Landing, view: View, offered: Work | undefined): Promise<Landed> {
  const { project, call, report } = landing;
  const id = report.phase_id;
  const { reply, attempt } = lastFinish(project, id) ?? {};
  const known =
    reply?.status === 'completed' ? reply : { merge_commit: (await Ledger.of(project, view).commitOf(id))?.commit };
  const available = await availableNow(project, view);
  const completed: Landed = { ...known, phase_id: id, status: 'completed', already: true, available };
  if (!offered || attempt !== offered.attempt.number) return completed;
  warnOfScope(landing, offered);
  await warnOfMisplaced(landing, offered);
  call.removals.add(id);
  return { ...completed, already: undefined, ...(await finishWorktreeRemovals(project, call)) };
}
