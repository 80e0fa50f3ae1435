// One turn of the agent that does a phase's work: what it is told, and what follows from the way it ends.

import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import { FILE_NAMES } from '../../../core/store/control-files.js';
import type { Attempt } from '../../../core/store/state.js';
import { questionNote, stillOpen } from '../../../model/audit/questions.js';
import { digest, paragraphs } from '../../../model/names.js';
import { statOf } from '../../../platform/disk/disk.js';
import { takeNews, undeliveredAnswers } from '../../../work/attempt/briefing.js';
import { questionsOf } from '../../../work/attempt/questions.js';
import type { AgentReport } from '../../../work/landing/job-progress.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { coordinatorOf } from '../../team/mode.js';
import { serviceErrorIn } from '../agents/agent.js';
import { inspectedTurn } from '../inspection/inspect.js';
import { saveFirstRun, takeBackSecondRun } from '../inspection/strays.js';
import type { Job, JobOutcome, JobStep } from '../run.js';
import { afterBreak, afterNews, allowedFor, promptFor, VERDICT_WANTED } from '../turn/prompt.js';
import type { TurnEnd } from '../turn/turn.js';
import { OF_WORK, quotable, summaryIn, triesVerdict, verdictIn } from '../turn/verdict.js';

const LONGEST_SUBJECT = 100;
const LONGEST_QUESTION = 1000;

export async function takeWorkTurn(job: Job, attempt: Attempt): JobStep {
  const { run, project, worker } = job;
  if (run.isWindingDown) return job.parked();
  const hasNews = await passOnNews(job, attempt);
  const { started } = job;
  const { request } = job.progress;
  const { isPlain, name } = worker.agent;
  const canResume = !isPlain && attempt.session?.agent === name && attempt.session.cwd === started.workspace;
  const session = canResume ? attempt.session : undefined;
  const { commands, checks } = isPlain ? { commands: [], checks: started.verify ?? [] } : allowedFor(job);
  const isBriefed = session !== undefined && session.id === job.briefedSession;
  const prompt = promptFor(job, checks, isBriefed);
  const title = request?.doing ?? `works on attempt ${attempt.number}`;
  const before = { work: await stampOfWork(project, attempt), controls: stampOfControlFiles(project, attempt) };
  if (!hasNews) await saveFirstRun(job, attempt);

  const turn = { job, attempt, worker, role: 'work', title, prompt, commands, session } as const;
  const { end, report, hasDamage } = await inspectedTurn(turn);

  const after = job.attempt;
  job.hadTurn = true;
  job.briefedSession = isPlain ? undefined : after?.session?.id;
  if (!after || (await takeBackSecondRun(job, after))) return undefined;
  if (hasDamage || job.progress.spoiled || end.is === 'cut short') return undefined;
  if (end.is === 'service error') return job.afterServiceError(worker, end.error);
  job.editedControlFiles ||= stampOfControlFiles(project, after) !== before.controls;
  if (end.is === 'answered')
    return followVerdict(job, end.words, report, isPlain && (run.options.verdict === 'exit' || !end.hasStdout));
  // A script may pass on the exit code of the call that we refused.
  if (report && end.why === 'crash') return followVerdict(job, end.words, report);
  if (session && end.why === 'crash' && !end.hasBegun) {
    // The session is lost, or belongs to another folder.
    await project.updateAttempt(run.call(), after, { session: undefined });
    return undefined;
  }
  return afterBrokenTurn(job, end, (await stampOfWork(project, after)) !== before.work);
}

/** The agent reads no reply, so what has changed goes into its next prompt, which is then a whole one. */
async function passOnNews(job: Job, attempt: Attempt): Promise<boolean> {
  const { started } = job;
  const news = await takeNews(job.project, job.run.call(), attempt);
  if (!news.answers && !news.brief_changed && news.review_note === started.review_note) return false;
  const earlier = started.answers?.filter(({ question }) => !news.answers?.some((each) => each.question === question));
  job.started = { ...started, ...news, answers: [...(earlier ?? []), ...(news.answers ?? [])] };
  job.briefedSession = undefined;
  job.note({ request: afterNews(job.progress.request, news) });
  return true;
}

async function afterBrokenTurn(job: Job, end: TurnEnd & { is: 'broke' }, hasChanged: boolean): JobStep {
  const { why, error, words } = end;
  const { run, worker } = job;
  const { isPlain } = worker.agent;
  if (why === 'timeout') return { kind: 'faulty', error };
  // A command may give its verdict with any exit code, but for "done".
  if (isPlain && (verdictIn(words, OF_WORK, true)?.is ?? 'done') !== 'done') return followVerdict(job, words);
  // A command that is out of quota may still have written a log of its own.
  if (!hasChanged || (isPlain && serviceErrorIn(words.trim().split('\n').at(-1) ?? ''))) {
    // It may be waiting out a limit in silence, and another could work meanwhile.
    if (run.workers.all.length > 1) run.backOff.begin(worker);
    return { kind: 'fruitless', error };
  }
  return isPlain && why === 'crash' ? { kind: 'faulty', error } : job.repair(afterBreak(error), why, error);
}

/** `isDoneByExit`: the exit code is verdict enough. Words that are no verdict are never judged. */
async function followVerdict(job: Job, words: string, report?: AgentReport, isDoneByExit = false): JobStep {
  const { run, project, phase } = job;
  const { isPlain, name } = job.worker.agent;
  const { summary: reported, ...extras } = report ?? {};
  if (report) job.note({ extras });
  const verdict = verdictIn(words, OF_WORK, isPlain) ?? (reported ? { is: 'done', text: reported } : undefined);
  if (verdict?.is === 'gave up')
    return { kind: 'faulty', error: `${name} gave up: ${verdict.text || 'it gave no reason.'}` };

  // If it asked something with `ask` during the turn, its work does not land before it has heard the answer.
  const { attempt } = job;
  await (await coordinatorOf(project, run.call())).shareQuestions();
  const asked = questionsOf(project, await run.read(), phase.id);
  const [open] = stillOpen(phase, asked);
  if (open) return { kind: 'question', question: questionNote(open.text, open.options) };
  if (undeliveredAnswers(asked, attempt).length > 0) return job.note({ request: undefined, summary: undefined });

  if (verdict?.is === 'question') return questionFrom(job, verdict.text);
  if (!verdict && (!isDoneByExit || triesVerdict(words))) return withoutVerdict(job, words);
  job.lastWords = verdict?.text || words;
  job.saidDone = verdict !== undefined;
  // Without a verdict, what follows a repair is about the repair alone.
  const summary = verdict?.text || job.progress.summary || (verdict ? '' : summaryIn(words));
  const subject = summary.split('\n')[0] ?? '';
  const fits = subject !== '' && subject.length <= LONGEST_SUBJECT;
  return job.note({ request: undefined, summary: fits ? summary : paragraphs(job.started.name, summary) });
}

/** A program with sessions is asked once more. A command would only do it all again. */
function withoutVerdict(job: Job, words: string): JobOutcome | undefined {
  const { isPlain, name } = job.worker.agent;
  const wasAsked = job.progress.request?.title === VERDICT_WANTED.title;
  if (!isPlain && !wasAsked) {
    job.lastWords = words;
    return job.note({ request: VERDICT_WANTED });
  }
  const said = quotable((wasAsked && job.lastWords) || words, LONGEST_QUESTION - 200);
  const how = isPlain ? ' If its exit code is its verdict, use run --verdict exit.' : '';
  return { kind: 'question', question: paragraphs(said, `(${name} gave no verdict, so nothing landed.${how})`) };
}

export function questionFrom({ worker }: Job, words: string): JobOutcome {
  const question = quotable(words, LONGEST_QUESTION) || `${worker.agent.name} changed nothing, and did not say why.`;
  return { kind: 'question', question };
}

/** It differs once anything more has been done to the attempt's work. */
export async function stampOfWork(project: Project, attempt: Attempt): Promise<string> {
  const files = await changedFiles(project, { warn: () => {} }, attempt);
  const stats = files.map((file) => statOf(join(workspaceFor(project, attempt).folder, file)));
  const tip = await project.checkout.tipOf(attempt.branch);
  return digest([tip, files, stats.map((stat) => [stat?.mtimeMs, stat?.size, stat?.mode])]);
}

/** It differs once one of them is written. A worktree's copies never land, and so do not count. */
function stampOfControlFiles(project: Project, attempt: Attempt): string {
  if (!workspaceFor(project, attempt).isRoot) return '';
  return digest(Object.values(FILE_NAMES).map((name) => statOf(join(project.root, name))?.mtimeMs));
}
