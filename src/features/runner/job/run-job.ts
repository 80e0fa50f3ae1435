// A job from end to end: start the phase, take turns until the work lands or cannot, and close the attempt.

import type { Operation } from '../../../core/operation.js';
import { Project } from '../../../core/project.js';
import { type Attempt, attemptOf } from '../../../core/store/state.js';
import type { JsonObject } from '../../../model/json.js';
import type { Refusal, RefusalCode } from '../../../model/refusal.js';
import { isBaseToBlame } from '../../../work/attempt/discard.js';
import {
  isHandedIn,
  isOfRun,
  type JobProgress,
  progressFile,
  storedProgress,
} from '../../../work/landing/job-progress.js';
import { attachPrunedWorktrees } from '../../../work/workspace/worktrees/repair.js';
import { failPhase } from '../../phases/fail-phase.js';
import { startPhase } from '../../phases/start-phase.js';
import { updatePhase } from '../../plans/update-phase.js';
import { askPerson } from '../../reviews/ask-person.js';
import { inspectKilledTurn } from '../inspection/inspect.js';
import { takeBackSecondRun } from '../inspection/rerun.js';
import type { Job, JobOutcome, StartReason } from '../job.js';
import { agentLog } from '../logs/log-file.js';
import { feedbackInHand, progressOfRepair } from '../pull-requests.js';
import { rootAway } from '../root-watch.js';
import type { JobEnding } from '../run.js';
import { goOnAfter, REPAIR_PULL_REQUEST } from '../turn/follow-ups.js';
import { bookKilledTurn } from '../turn/usage-meter.js';
import { quotable } from '../turn/verdict.js';
import { handIn } from './hand-in.js';
import { takeWorkTurn } from './work-turn.js';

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
  job.progress = isRepair ? progressOfRepair(project, id) : progressAfter(project, earlier);
  // Work that only has to land is still that of the agent that did it.
  if (earlier && isHandedIn(job.progress)) job.executor = run.executor ?? earlier.executor;
  const knownFeedback = feedbackInHand(project, id);

  const start = await job.perform(startPhase, { executor_name: job.executor, resume });
  if (!start.ok) return afterRefusedStart(job, start.refusal);
  const attempt = attemptOf(project.state.read(), id);
  if (!attempt) return endedByOthers(job);
  job.started = start.reply;
  job.attemptId = attempt.id;
  job.log = agentLog(project, id, attempt.number);
  // Work that had only to land would otherwise answer feedback that no agent has read.
  const hasNewFeedback = feedbackInHand(project, id).some((remark) => !knownFeedback.includes(remark));
  job.note(hasNewFeedback && isHandedIn(job.progress) ? { request: REPAIR_PULL_REQUEST } : {});

  await bookKilledTurn(run, attempt);
  await inspectKilledTurn(job, attempt);
  await takeBackSecondRun(job, attempt);

  const ending = await close(job, keepingPullRequest(job, await workUntilOutcome(job)));
  if (attemptOf(project.state.read(), id)?.id !== attempt.id) progressFile(project, id).remove();
  return ending;
}

/** Where an earlier job left the attempt. What a person has done since may call for the agent again. */
function progressAfter(project: Project, earlier: Attempt | undefined): JobProgress {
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
  switch (outcome.kind) {
    case 'faulty':
      return fail(job, outcome.error);
    case 'base fails':
      return parkForBase(job, outcome.error);
    case 'parked':
      return park(job, outcome, { status: 'pending', reason: outcome.why ?? 'phaseline run was stopped' });
    case 'fruitless':
      return park(job, outcome, { status: 'pending', reason: `${outcome.error.split('\n')[0]} It changed nothing.` });
    case 'question':
      return ask(job, outcome.question);
    default:
      return outcome;
  }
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
  return lost
    ? { kind: 'left', status: `taken over by ${lost}` }
    : { kind: 'failed', error, locked: outcome.reply.locked };
}

/** The work stays handed in, so the next job checks it before any agent is called. */
function parkForBase(job: Job, error: string): Promise<JobEnding> {
  job.note({ request: undefined, repaired: undefined });
  return park(job, { kind: 'base fails', error }, { status: 'pending', reason: error.split('\n')[0] ?? '' });
}

async function ask(job: Job, question: string): Promise<JobEnding> {
  job.note({ question });
  const ending = await park(job, { kind: 'question', question }, { question }, askPerson);
  // An answer that came meanwhile leaves the phase running. It is the next job that passes it on.
  const isAnswered = ending.kind === 'question' && job.attempt;
  return isAnswered ? park(job, { kind: 'parked' }, { status: 'pending' }) : ending;
}

async function park(
  job: Job,
  ending: JobEnding,
  args: JsonObject,
  operation: Operation = updatePhase,
): Promise<JobEnding> {
  job.doing('Parking');
  job.note({ parked: true });
  // Our own project may be stopping, and would cut teardown short.
  const outcome = await job.perform(operation, args, await Project.open(job.project.options));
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
