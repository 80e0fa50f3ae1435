import { notify } from '../attempt/notify.js';
import { lastFinish } from '../attempt/past.js';
import type { View } from '../engine/view.js';
import { readStatus } from '../git/status.js';
import { some } from '../plan/names.js';
import { closeWorktrees } from '../workspace/closing.js';
import type { Landed, Waiting } from './completion.js';
import { alreadyCompleted } from './completion.js';
import type { Work } from './gather.js';
import { warnOfMisplaced } from './merge-commit.js';
import type { Landing } from './stage.js';
import type { Batch, Verified } from './verdict.js';

function warnOfScope({ call }: Landing, { outside }: Work): void {
  if (outside.length > 0) call.warn(`Changed outside file_scope, as the audit entry notes: ${some(outside)}.`);
}

/** The last stage: removes the worktree, and tells whoever wants to know. */
export async function close(landing: Landing, batch: Batch, published: Landed | Waiting): Promise<Landed | Waiting> {
  const { project, call } = landing;
  const [own] = batch;
  warnOfScope(landing, own);
  for (const mark of own.evidence.marks ?? []) call.warn(`The audit entry notes: ${mark}.`);
  const closed = await closeWorktrees(project, call);
  const tell = ({ rules, attempt, commit, report: { summary } }: Verified): Promise<void> => {
    if (published.status === 'waiting')
      return notify(project, call, rules, 'review_wanted', attempt, { commit, reason: published.next, summary });
    const { merge_commit } = lastFinish(project, attempt.phase.id)?.reply ?? {};
    return notify(project, call, rules, 'landed', attempt, { merge_commit, summary });
  };
  await Promise.all(batch.map(tell));
  return { ...published, ...closed };
}

/** The last stage for a phase that is completed already. If this call `offered` the work, that was its own landing. */
export async function collect(landing: Landing, view: View, offered: Work | undefined): Promise<Landed> {
  const { project, call, report } = landing;
  const id = report.phase_id;
  const completed = await alreadyCompleted(project, view, id);
  if (!offered || lastFinish(project, id)?.attempt !== offered.attempt.number) return completed;
  warnOfScope(landing, offered);
  if (offered.phase.file_scope.length > 0)
    warnOfMisplaced(project, call, offered, (await readStatus(project.checkout)).entries);
  call.closes.add(id);
  return { ...completed, already: undefined, ...(await closeWorktrees(project, call)) };
}
