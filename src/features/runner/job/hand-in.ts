// Lands the work that an agent says is done: its strays, the reviewer's opinion, then `complete_phase`.

import { requireTip } from '../../../core/base-branch.js';
import type { Attempt } from '../../../core/store/state.js';
import { readProject } from '../../../core/view.js';
import { repairsNote } from '../../../model/audit/notes.js';
import { paragraphs } from '../../../model/names.js';
import { phaseOf } from '../../../model/readiness.js';
import { Refusal, refusalOf } from '../../../model/refusal.js';
import { commandFor } from '../../../model/shell-words.js';
import { allowFiles } from '../../../work/attempt/commit/commit-work.js';
import { isReviewedWork } from '../../../work/attempt/review/gate.js';
import { commitEverything } from '../../../work/landing/gather.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { completePhase } from '../../phases/complete-phase.js';
import { diff } from '../../reviews/diff.js';
import { inspectOpenTurns } from '../inspection/inspect.js';
import { askAboutStrays } from '../inspection/strays.js';
import type { Job, JobOutcome, JobStep } from '../job.js';
import { changesAsked, NEW_BRIEF, repairOf } from '../turn/follow-ups.js';
import { reviewPromptFor } from '../turn/prompt.js';
import { Turn } from '../turn/turn.js';
import { OF_REVIEW, quotable, verdictIn } from '../turn/verdict.js';
import type { Worker } from '../workers.js';
import { stampOfWork } from './work-stamp.js';
import { questionFrom } from './work-turn.js';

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

// What follows when a landing is refused: a repair by the agent, a failed attempt, or a wait for someone else.

/** Conflicts and changes of the brief are no fault of the agent, so each is counted apart from repairs. */
const MOST_FREE_TURNS = 3;

export const FAILING_BASE_HINT =
  'No attempt was spent. Mend the base or the machine, with the help of phaseline doctor --checks, then run again. If a later phase is the cure, have the others depend on it.';

function afterRefusal(job: Job, refusal: Refusal): JobOutcome | undefined {
  const { run } = job;
  const { code, message, details } = refusal;
  const { conflicts = 0, repaired = [] } = job.progress;
  if (code === 'CLAIM_LOST') return { kind: 'faulty', error: message };
  if (code === 'REVIEW_REQUIRED' && !details.denied) return { kind: 'awaiting review' };
  if (run.isInterrupted) return job.parked();
  // The agent may be changing the brief itself, so this has a limit too.
  if (code === 'BRIEF_CHANGED')
    return ++job.briefChanges > MOST_FREE_TURNS ? { kind: 'stuck', refusal } : job.note({ request: NEW_BRIEF });
  const request = repairOf(refusal);
  // A denial that the agent has yet to hear always gets a turn, and spends no repair.
  if (details.unheard) return job.note({ request });
  if (details.base_fails) {
    // One phase may be the cure of a base that fails its checks. A second would only pay to meet the same failure.
    if (run.metFailingBase.add(job.phase.id).size > 1 || details.missing_program)
      run.halt ??= { reason: 'checks', message: message.split('\n')[0] ?? '', hint: FAILING_BASE_HINT };
    if (run.halt) return { kind: 'base fails', error: message };
    // An earlier run parked it. With no repairs to give, its agent would never be asked again.
    if (!job.hadTurn && run.repairs === 0) return job.note({ request });
  }
  // Work that a person has sent back is theirs to give up.
  if (!request || (details.denied && repaired.length >= run.repairs)) return { kind: 'stuck', refusal };
  if (code === 'MERGE_CONFLICT' && conflicts < MOST_FREE_TURNS) return job.note({ request, conflicts: conflicts + 1 });
  return job.repair(request, code, `${code}: ${message}`);
}
