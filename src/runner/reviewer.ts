import { allowFiles } from '../attempt/commit-work.js';
import type { Started } from '../attempt/describe-start.js';
import { isReviewedWork } from '../attempt/review.js';
import { requireTip } from '../engine/base.js';
import { readProject } from '../engine/view.js';
import { commitEverything } from '../landing/last-commit.js';
import { Refusal, refusalOf } from '../plan/refusal.js';
import { commandFor } from '../plan/shell-words.js';
import type { Attempt } from '../store/state.js';
import { callFor, isWindingDown } from './crew.js';
import { type Closing, type Desk, parkedFor } from './desk.js';
import { reviewPromptFor } from './prompt.js';
import type { Worker } from './roster.js';
import { afterTrouble } from './setback.js';
import { Turn } from './turn.js';
import { OF_REVIEW, quotable, verdictIn } from './verdict.js';
import { lookAtWork } from './work-stamp.js';

export type Opinion =
  | { is: 'approved' }
  | { is: 'changes'; by: string; note: string }
  | { is: 'refused'; refusal: Refusal }
  /** There is no opinion. Without `closing`, it is to be asked for again. */
  | { is: 'closing'; closing?: Closing };

/** A review is of a commit, so the work is committed as the landing would do it. */
async function commit({ crew, progress }: Desk, attempt: Attempt): Promise<Refusal | undefined> {
  const [{ project }, call, { id }] = [crew, callFor(crew, attempt.executor), attempt.phase];
  const report = { phase_id: id, summary: progress.summary ?? '' };
  const refusal = await refusalOf(
    project.holdPhase(call, id, async () => {
      const allowed = await allowFiles(project, call, attempt, progress.extras?.allow);
      return commitEverything({ project, call, report }, await readProject(project, call), allowed);
    }),
  );
  for (const message of call.warnings) crew.tell({ type: 'warning', message });
  return refusal;
}

/** Has a second agent read the work, unless it has approved this very work already. */
export async function secondOpinion(desk: Desk, worker: Worker, running: Attempt, started: Started): Promise<Opinion> {
  const { crew } = desk;
  const { project } = crew;
  const refusal = await commit(desk, running);
  if (refusal) return { is: 'refused', refusal };
  const { attempt } = desk;
  if (!attempt) return { is: 'closing' };
  const [head, baseTip] = [await requireTip(project, attempt.branch), await requireTip(project, attempt.base)];
  const known = attempt.agent_review;
  if (known && (await isReviewedWork(project, known.commit, head, baseTip))) return { is: 'approved' };
  if (isWindingDown(crew)) return { is: 'closing', closing: parkedFor(crew) };

  const work = await desk.call(crew.operations.diff, {});
  if (!work.ok) return { is: 'refused', refusal: work.refusal };
  const prompt = reviewPromptFor(started, desk.progress.summary ?? '', work.reply);
  const before = await lookAtWork(project, attempt);
  const end = await new Turn(crew, attempt, { worker, role: 'review', title: 'reviews', prompt, commands: [] }).take();
  if (end.is === 'cut short' || !desk.attempt) return { is: 'closing' };
  if (end.is === 'troubled') return { is: 'closing', closing: afterTrouble(crew, worker, end.trouble) };
  const by = worker.model ? `${worker.agent.name} (${worker.model})` : worker.agent.name;
  if ((await lookAtWork(project, attempt)).stamp !== before.stamp) {
    const hint = `See what changed (${commandFor('diff', started.phase_id)}). The next run has it reviewed again.`;
    const message = `The workspace changed while ${by} reviewed it, so the review does not count.`;
    return { is: 'refused', refusal: new Refusal('DIRTY_TREE', message, hint) };
  }
  const verdict = end.is === 'answered' ? verdictIn(end.words, OF_REVIEW) : undefined;
  if (!verdict) {
    const error =
      end.is === 'broke'
        ? `The reviewer ${end.error}`
        : `The reviewer ${by} gave no verdict.\n${quotable(end.words, 1000)}`;
    return { is: 'closing', closing: { kind: 'fruitless', error } };
  }
  if (verdict.is === 'changes') return { is: 'changes', by, note: verdict.text };
  await project.annotate(callFor(crew), attempt, {
    agent_review: { by, commit: head, note: verdict.text || undefined },
  });
  return { is: 'approved' };
}
