// A job from end to end: start the phase, take turns until the work lands or cannot, and close the attempt.

import { requireTip } from '../../../core/base-branch.js';
import { Project } from '../../../core/project.js';
import { type Attempt, attemptOf } from '../../../core/store/state.js';
import { readProject } from '../../../core/view.js';
import { repairsNote } from '../../../model/audit/record.js';
import { commandFor, paragraphs } from '../../../model/names.js';
import { phaseOf } from '../../../model/readiness.js';
import { Refusal, type RefusalCode, refusalOf } from '../../../model/refusal.js';
import { allowFiles } from '../../../work/attempt/commit/commit-work.js';
import { isBaseToBlame } from '../../../work/attempt/end-attempt.js';
import { claimOn } from '../../../work/attempt/pull-request-feedback.js';
import { isReviewedWork } from '../../../work/attempt/review/gate.js';
import { commitEverything } from '../../../work/landing/gather.js';
import { isHandedIn, isOfRun, progressFile, storedProgress } from '../../../work/landing/job-progress.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { attachPrunedWorktrees } from '../../../work/workspace/worktrees/repair.js';
import { completePhase } from '../../phases/complete-phase.js';
import { failPhase } from '../../phases/fail-phase.js';
import { startPhase } from '../../phases/start-phase.js';
import { updatePhase } from '../../plans/edit-phases.js';
import { diff } from '../../reviews/diff.js';
import { askPerson } from '../../reviews/questions.js';
import { inspectKilledTurn, inspectOpenTurns } from '../inspection/inspect.js';
import { askAboutStrays, takeBackSecondRun } from '../inspection/strays.js';
import { agentLog } from '../logs.js';
import { rootAway } from '../root-watch.js';
import type { Job, JobEnding, JobOutcome, JobStep, StartReason } from '../run.js';
import { changesAsked, goOnAfter, NEW_BRIEF, REPAIR_PULL_REQUEST, repairOf, reviewPromptFor } from '../turn/prompt.js';
import { bookKilledTurn, takeTurn } from '../turn/turn.js';
import { OF_REVIEW, quotable, verdictIn } from '../turn/verdict.js';
import type { Worker } from '../workers.js';
import { questionFrom, stampOfWork, takeWorkTurn } from './work-turn.js';

/** A start that is refused so has lost a race, and may be tried again. */
const RACES: readonly RefusalCode[] = [
  'ALREADY_RUNNING',
  'FILE_CONFLICT',
  'SEQUENTIAL_CONFLICT',
  'DEPENDENCIES_UNMET',
  'INVALID_TRANSITION',
];

/** The caller holds the phase's run lock. */
export async function runJob(job: Job, reason: StartReason): Promise<JobEnding> {
  const { run, project } = job;
  const { id } = job.phase;
  const earlier = attemptOf(project.state.read(), id);
  const isRepair = reason === 'feedback' && !earlier;
  const resume = isRepair || (reason === 'left running' && earlier?.stage === 'running' && isOfRun(project, earlier));
  // A repair begins from what was said of the whole phase, which stands unless the agent says more.
  job.progress = isRepair
    ? { summary: claimOn(project, id)?.entry?.summary, request: REPAIR_PULL_REQUEST }
    : progressAfter(project, earlier);
  // Work that only has to land is still that of the agent that did it.
  if (earlier && isHandedIn(job.progress)) job.executor = run.executor ?? earlier.executor;
  const feedbackInHand = (): string[] => claimOn(project, id)?.pull_request?.in_hand ?? [];
  const knownFeedback = feedbackInHand();

  const start = await job.perform(startPhase, { executor_name: job.executor, resume });
  if (!start.ok) return afterRefusedStart(job, start.refusal);
  const attempt = attemptOf(project.state.read(), id);
  if (!attempt) return endedByOthers(job);
  job.started = start.reply;
  job.attemptId = attempt.id;
  job.log = agentLog(project, id, attempt.number);
  // Work that had only to land would otherwise answer feedback that no agent has read.
  const hasNewFeedback = feedbackInHand().some((remark) => !knownFeedback.includes(remark));
  job.note(hasNewFeedback && isHandedIn(job.progress) ? { request: REPAIR_PULL_REQUEST } : {});

  await bookKilledTurn(run, attempt);
  await inspectKilledTurn(job, attempt);
  await takeBackSecondRun(job, attempt);

  const ending = await close(job, keepingPullRequest(job, await workUntilOutcome(job)));
  if (attemptOf(project.state.read(), id)?.id !== attempt.id) progressFile(project, id).remove();
  return ending;
}

/** Where an earlier job left the attempt. What a person has done since may call for the agent again. */
function progressAfter(project: Project, earlier: Attempt | undefined): Job['progress'] {
  const stored = earlier && storedProgress(project, earlier);
  if (!stored) return {};
  const { summary, request, repaired, conflicts, question, parked, extras, strays, spoiled, first_run } = stored;
  const lasting = { repaired, conflicts, strays, spoiled, first_run };
  const isParked = earlier.stage === 'parked';
  if (question !== undefined && isParked) return { ...lasting, request: goOnAfter(question) };
  const stands = earlier.review?.status !== 'denied' && (parked || !isParked);
  return { ...lasting, question, request, extras, summary: stands ? summary : undefined };
}

async function afterRefusedStart(job: Job, refusal: Refusal): Promise<JobEnding> {
  const { run, project } = job;
  if (RACES.includes(refusal.code)) return { kind: 'overtaken', refusal };
  if (!run.isInterrupted) return { kind: 'stuck', refusal };
  // Ctrl-C also reaches Git, so the start may be half done.
  await project.recover(run.call(job.executor));
  const begun = attemptOf(project.state.read(), job.phase.id);
  if (begun?.executor === job.executor) job.attemptId = begun.id;
  return job.attempt ? close(job, { kind: 'parked' }) : { kind: 'overtaken', refusal };
}

/** The agent works, the work is handed in, and what is wrong with it goes back to the agent. */
async function workUntilOutcome(job: Job): Promise<JobOutcome> {
  const { run, project } = job;
  for (;;) {
    const { attempt, progress } = job;
    if (!attempt) return { kind: 'gone' };
    if (progress.question !== undefined) return { kind: 'question', question: progress.question };
    if (run.isInterrupted) return job.parked();
    const away = await rootAway(project, attempt.base);
    if (away) return { kind: 'stuck', refusal: away };
    await attachPrunedWorktrees(project, run.call());
    if (progress.spoiled) return { kind: 'faulty', error: progress.spoiled };
    const outcome = await (isHandedIn(progress) ? handIn : takeWorkTurn)(job, attempt);
    if (outcome) return outcome;
  }
}

/** Failing a phase deletes its branch, and so closes its pull request. That is for a person to decide. */
function keepingPullRequest(job: Job, outcome: JobOutcome): JobOutcome {
  const { pull_request } = job.started;
  if (outcome.kind !== 'faulty' || !pull_request || job.attempt?.team?.lost) return outcome;
  const question = `The repair of ${pull_request.url} failed. How should it go on?\n${quotable(outcome.error, 1000)}`;
  job.note({ summary: undefined, repaired: undefined, spoiled: undefined });
  return { kind: 'question', question };
}

async function close(job: Job, outcome: JobOutcome): Promise<JobEnding> {
  if (outcome.kind === 'completed' || outcome.kind === 'published') return outcome;
  if (outcome.kind === 'gone' || !job.attempt) return endedByOthers(job);
  if (outcome.kind === 'faulty') return fail(job, outcome.error);
  if (outcome.kind === 'base fails') return parkForBase(job, outcome.error);
  if (outcome.kind === 'question') return ask(job, outcome.question);
  if (outcome.kind === 'parked') return park(job, outcome, { reason: outcome.why ?? 'phaseline run was stopped' });
  if (outcome.kind !== 'fruitless') return outcome;
  return park(job, outcome, { reason: `${outcome.error.split('\n')[0]} It changed nothing.` });
}

async function fail(job: Job, error: string): Promise<JobEnding> {
  const { attempt } = job;
  const lost = attempt?.team?.lost;
  if (attempt && !lost && (await isBaseToBlame(job.project, attempt)))
    return parkForBase(job, attempt.check?.failure?.message ?? error);
  // Should this not go through, failed work must not pass for finished in the next run.
  job.note({ summary: undefined });
  const outcome = await job.perform(failPhase, { error_log: error });
  if (!outcome.ok) return { kind: 'stuck', refusal: outcome.refusal };
  if (lost) return { kind: 'left', status: `taken over by ${lost}` };
  return { kind: 'failed', error, locked: outcome.reply.locked };
}

/** The work stays handed in, so the next job checks it before any agent is called. */
function parkForBase(job: Job, error: string): Promise<JobEnding> {
  job.note({ request: undefined, repaired: undefined });
  return park(job, { kind: 'base fails', error }, { reason: error.split('\n')[0] ?? '' });
}

async function ask(job: Job, question: string): Promise<JobEnding> {
  job.note({ question });
  const ending = await park(job, { kind: 'question', question });
  // An answer that came meanwhile leaves the phase running. It is the next job that passes it on.
  const isAnswered = ending.kind === 'question' && job.attempt;
  return isAnswered ? park(job, { kind: 'parked' }) : ending;
}

async function park(job: Job, ending: JobEnding, why: { reason?: string } = {}): Promise<JobEnding> {
  job.doing('Parking');
  job.note({ parked: true });
  // Our own project may be stopping, and would cut teardown short.
  const project = await Project.open(job.project.options);
  const outcome = await (ending.kind === 'question'
    ? job.perform(askPerson, { question: ending.question }, project)
    : job.perform(updatePhase, { status: 'pending', ...why }, project));
  return outcome.ok ? ending : { kind: 'stuck', refusal: outcome.refusal };
}

/** The attempt was ended by the agent itself, or by a person. */
async function endedByOthers({ run, phase }: Job): Promise<JobEnding> {
  const { plan, rules } = await run.read();
  const { status = 'removed', attempts = 0 } = plan.byId.get(phase.id) ?? {};
  if (status === 'completed') return { kind: 'completed' };
  if (status !== 'failed') return { kind: 'left', status };
  return { kind: 'failed', error: 'The attempt was given up.', locked: attempts >= rules.max_attempts };
}

// Lands the work that an agent says is done: its strays, the reviewer's opinion, then `complete_phase`.

const NOTHING_CHANGED =
  '(It said that it was done, but changed nothing. If that is right, set allow_empty: true on the phase.)';

async function handIn(job: Job, attempt: Attempt): JobStep {
  const { run, project } = job;
  const { summary = '', repaired = [], extras } = job.progress;
  const strays = await askAboutStrays(job, attempt);
  if (strays) return strays.forPerson ? questionFrom(job, strays.forPerson) : undefined;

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
  const prompt = reviewPromptFor(job, work.reply);
  const before = await stampOfWork(project, attempt);
  const { end } = await takeTurn({ job, attempt, worker, role: 'review', title: 'reviews', prompt, commands: [] });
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

/** Conflicts and changes of the brief are no fault of the agent, so each is counted apart from repairs. */
const MOST_FREE_TURNS = 3;

export const FAILING_BASE_HINT =
  'No attempt was spent. Mend the base or the machine, with the help of phaseline doctor --checks, then run again. If a later phase is the cure, have the others depend on it.';

/** What follows when a landing is refused: a repair by the agent, a failed attempt, or a wait for someone else. */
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
