// Lands the work that an agent says is done: its strays, the reviewer's opinion, then `complete_phase`.
import { allowFiles } from '../attempt/commit-work.js';
import { isReviewedWork } from '../attempt/review.js';
import { requireTip } from '../engine/base.js';
import { readProject } from '../engine/view.js';
import { commitEverything } from '../landing/last-commit.js';
import { completePhase } from '../operations/phase/complete-phase.js';
import { diff } from '../operations/review/diff.js';
import { paragraphs } from '../plan/names.js';
import { phaseOf } from '../plan/readiness.js';
import { Refusal, refusalOf } from '../plan/refusal.js';
import { repairsNote } from '../plan/repairs.js';
import { commandFor } from '../plan/shell-words.js';
import type { Attempt } from '../store/state.js';
import { changedFiles } from '../workspace/changes.js';
import { changesAsked } from './follow-ups.js';
import { inspectOpenTurns } from './inspection/inspect.js';
import { askAboutStrays } from './inspection/strays.js';
import type { Job, JobOutcome, JobStep } from './job.js';
import { reviewPromptFor } from './prompt.js';
import { afterRefusal } from './repairs.js';
import { Turn } from './turn.js';
import { OF_REVIEW, quotable, verdictIn } from './verdict.js';
import { stampOfWork } from './work-stamp.js';
import { questionFrom } from './work-turn.js';
import type { Worker } from './workers.js';

const NOTHING_CHANGED =
  '(It said that it was done, but changed nothing. If that is right, set allow_empty: true on the phase.)';

export async function handIn(job: Job, attempt: Attempt): JobStep {
  const { run, project } = job;
  const { summary = '', repaired = [], extras } = job.progress;
  const strays = await askAboutStrays(job, attempt);
  if (strays) return strays.of === 'person' ? questionFrom(job, strays.question) : undefined;

  const running = job.attempt;
  if (!running || (await changedFiles(project, { warn: () => {} }, running)).length === 0) {
    const phase = phaseOf((await run.read()).plan, job.phase.id);
    // A person may have edited the control files meanwhile, so only with the agent's word do they count as its work.
    const isAllowed = phase.allow_empty || (job.saidDone && job.editedControlFiles);
    if (!isAllowed) return questionFrom(job, paragraphs(job.lastWords, job.saidDone && NOTHING_CHANGED));
  } else if (run.workers.reviewer) {
    const opinion = await review(job, run.workers.reviewer, attempt);
    if (opinion !== 'approved') return opinion;
  }

  await inspectOpenTurns(run);
  if (run.halt?.reason === 'outside') return job.parked();
  job.doing('Landing');
  const problems = paragraphs(extras?.problems, repairsNote(repaired)) || undefined;
  const outcome = await job.perform(completePhase, { ...extras, summary, problems });
  if (!outcome.ok) return afterRefusal(job, outcome.refusal);
  const { status, merge_commit } = outcome.reply;
  return status === 'waiting' ? { kind: 'published' } : { kind: 'completed', merge_commit };
}

/** A review is of a commit, so the work is committed as the landing would do it. */
async function commitForReview({ run, project, progress }: Job, attempt: Attempt): Promise<Refusal | undefined> {
  const [call, { id }] = [run.call(attempt.executor), attempt.phase];
  const report = { phase_id: id, summary: progress.summary ?? '' };
  const refusal = await refusalOf(
    project.withPhaseLock(call, id, async () => {
      const allowed = await allowFiles(project, call, attempt, progress.extras?.allow);
      return commitEverything({ project, call, report }, await readProject(project, call), allowed);
    }),
  );
  run.warn(...call.warnings);
  return refusal;
}

/** Has a second agent read the work, unless it has approved this very work already. */
async function review(job: Job, worker: Worker, uncommitted: Attempt): Promise<'approved' | JobOutcome | undefined> {
  const { run, project } = job;
  const refusal = await commitForReview(job, uncommitted);
  if (refusal) return afterRefusal(job, refusal);
  const { attempt } = job;
  if (!attempt) return undefined;
  const [head, baseTip] = [await requireTip(project, attempt.branch), await requireTip(project, attempt.base)];
  const known = attempt.agent_review;
  if (known && (await isReviewedWork(project, known.commit, head, baseTip))) return 'approved';
  if (run.isWindingDown) return job.parked();

  const work = await job.perform(diff, {});
  if (!work.ok) return afterRefusal(job, work.refusal);
  const prompt = reviewPromptFor(job.started, job.progress.summary ?? '', work.reply);
  const before = await stampOfWork(project, attempt);
  const end = await new Turn(run, attempt, { worker, role: 'review', title: 'reviews', prompt, commands: [] }).take();
  if (end.is === 'cut short' || !job.attempt) return undefined;
  if (end.is === 'service error') return job.afterServiceError(worker, end.error);

  const by = worker.model ? `${worker.agent.name} (${worker.model})` : worker.agent.name;
  if ((await stampOfWork(project, attempt)) !== before) {
    const hint = `See what changed (${commandFor('diff', job.phase.id)}). The next run has it reviewed again.`;
    const message = `The workspace changed while ${by} reviewed it, so the review does not count.`;
    return afterRefusal(job, new Refusal('DIRTY_TREE', message, hint));
  }
  if (end.is === 'broke') return { kind: 'fruitless', error: `The reviewer ${end.error}` };
  const verdict = verdictIn(end.words, OF_REVIEW);
  if (!verdict)
    return { kind: 'fruitless', error: `The reviewer ${by} gave no verdict.\n${quotable(end.words, 1000)}` };
  const { is, text } = verdict;
  if (is === 'changes') return job.repair(changesAsked(text), 'review', `${by} asked for changes: ${text}`);
  await project.updateAttempt(run.call(), attempt, { agent_review: { by, commit: head, note: text || undefined } });
  return 'approved';
}
