import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import { personOf } from '../../core/local-caller.js';
import type { Project } from '../../core/project.js';
import { shorten } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { readProject } from '../../core/view.js';
import { fitInLog } from '../../files/audit-log/quoting.js';
import { cleanLine, cleanProse, settleNote } from '../../files/audit-log/seal-record.js';
import {
  ANSWERED,
  ASKED,
  ASKED_AND_BLOCKED,
  answerCommand,
  answerNote,
  isBlockedBy,
  mayReplace,
  QUESTION_BYTES,
  type Question,
  questionNote,
  stillOpen,
} from '../../model/audit/questions.js';
import { commandFor } from '../../model/names.js';
import { type Channel, isFinished, type Phase } from '../../model/phase.js';
import { advice, Refusal, toolNamed } from '../../model/refusal.js';
import { maskSecrets } from '../../platform/secrets/mask.js';
import { undeliveredAnswers, withNews } from '../../work/attempt/briefing.js';
import { decideStatus } from '../../work/attempt/change-phase.js';
import { notify } from '../../work/attempt/notify.js';
import { allQuestions, describeQuestion, logAnswer, questionsOf } from '../../work/attempt/questions.js';
import { defineOperation } from '../define-operation.js';
import { coordinatorOf } from '../team/mode.js';

const input = z.strictObject({ phase_id: phaseId, question: text, options: z.array(text).optional() });

export type Asked = {
  phase_id: string;
  question_id: string;
  status: 'answered' | 'waiting';
  answer?: string;
  answered_by?: string;
  /** `agent`: by a program, and not by a person. */
  answered_via?: Channel;
  /** It had been asked before. */
  already?: true;
  next?: string;
};

const OPTIONS_BYTES = 1500;

function noteFor({ question, options = [] }: z.output<typeof input>, call: Call): string {
  const choices = [...new Set(options.map(cleanLine))];
  const listed = Buffer.byteLength(questionNote('', choices));
  if (listed > OPTIONS_BYTES)
    throw new Refusal('LIMIT_EXCEEDED', `The options are over ${OPTIONS_BYTES} bytes.`, 'Give fewer, or shorter ones.');
  const whole = cleanLine(question);
  const kept = fitInLog(whole, QUESTION_BYTES - listed);
  if (kept !== whole) call.warn('The question is long, so its middle was left out.');
  return settleNote(ASKED, questionNote(kept, choices)) ?? '';
}

/** Logs the question. An agent of `run` has ended by now, so its phase is parked until there is an answer. */
async function logQuestion(tx: Transaction, id: string, note: string): Promise<{ question: Question; isNew: boolean }> {
  const phase = tx.phase(id);
  if (isFinished(phase)) {
    const message = `Phase "${id}" is ${phase.status}, so no agent would hear the answer.`;
    throw new Refusal('INVALID_TRANSITION', message, 'Ask it on the phase that needs to know.');
  }
  const { isRun } = tx.call.caller;
  // The same words count as the same question until its answer has been delivered.
  const all = questionsOf(tx.project, tx, id);
  const live = [...stillOpen(phase, all), ...undeliveredAnswers(all, attemptOf(tx.state, id))];
  const known = live.find(({ text, options }) => questionNote(text, options) === note);
  if (!known) tx.logLines({ action: isRun ? ASKED_AND_BLOCKED : ASKED, phase: id, note });
  else if (isRun && !known.answer)
    tx.logLines({ action: 'blocked', phase: id, note: 'until its question is answered' });
  if (isRun && !known?.answer) await decideStatus(tx, phase, 'blocked', 'update_phase', { blocker: note });
  return { question: known ?? (questionsOf(tx.project, tx, id).at(-1) as Question), isNew: !known };
}

/** The forms that a client is showing, by question. */
const dialogs = new Map<string, Promise<unknown>>();

/** An answer that comes after the client's time-out is still logged, and a later reply brings it. */
async function askInClient(project: Project, call: Call, question: Question): Promise<void> {
  const { inquire, patience } = call.caller;
  if (!inquire) return;
  const show = async (): Promise<void> => {
    const words = await inquire(`Phase "${shorten(question.owner.id, 200)}" asks: ${question.text}`, question.options);
    if (!words) return;
    const person = call.as({ via: 'elicitation', name: await personOf(project) });
    await transact(project, person, async (tx) => void logAnswer(tx, question, maskSecrets(words)));
    await (await coordinatorOf(project, person)).shareQuestions();
    for (const warning of person.warnings) call.warn(warning);
  };
  const dialog = dialogs.get(question.id) ?? show().finally(() => dialogs.delete(question.id));
  dialogs.set(question.id, dialog);
  dialog.catch(() => {});
  await (patience === undefined ? dialog : Promise.race([dialog, sleep(patience, undefined, { ref: false })]));
}

async function ask(args: z.output<typeof input>, project: Project, call: Call): Promise<Asked> {
  const { phase_id } = args;
  const note = noteFor(args, call);
  let asked!: Awaited<ReturnType<typeof logQuestion>>;
  await transact(project, call, async (tx) => {
    asked = await logQuestion(tx, phase_id, note);
    return { phase_id };
  });
  const { question, isNew } = asked;
  const coordinator = await coordinatorOf(project, call);
  // Before the claim says that the phase is parked, and so free for another clone.
  await coordinator.shareQuestions();
  if (call.caller.isRun) await coordinator.shareOutcome();
  if (!question.answer) await askInClient(project, call, question);
  const view = await readProject(project, call);
  const { answer } = questionsOf(project, view, phase_id).find(({ id }) => id === question.id) ?? {};
  const reply = { phase_id, question_id: question.id, already: !isNew || undefined };
  if (answer)
    return { ...reply, status: 'answered', answer: answer.text, answered_by: answer.by, answered_via: answer.via };
  const about = attemptOf(view.state, phase_id) ?? {
    phase: { id: phase_id, name: view.plan.byId.get(phase_id)?.name },
  };
  const details = { question_id: question.id, question: question.text, options: question.options };
  if (isNew) await notify(project, call, view.rules, 'question', about, details);
  const next = `Do what does not depend on it, or take another phase: a later reply for this one brings the answer. Only the person answers: ${answerCommand(phase_id)}`;
  return { ...reply, status: 'waiting', next };
}

export const askPerson = defineOperation({
  name: 'ask_person',
  description: 'Ask what only the person can decide. The answer comes in this or a later reply for the phase.',
  input,
  rest: 'AGENTS.md has the questions and answers.',
  run: (args, project, call) => withNews(project, call, args.phase_id, () => ask(args, project, call)),
});

/** `status` is the phase's. */
export type Answered = Awaited<ReturnType<typeof give>>;

function nothingAsked({ id, status }: Phase, last: Question | undefined): Refusal {
  const hint =
    status === 'blocked'
      ? `To let it go on: ${commandFor('update --status pending', id)}`
      : last?.answer
        ? `To change the last answer: ${answerCommand(last.id)}`
        : advice`${toolNamed('get_project_state')} lists the questions.`;
  return new Refusal('INVALID_TRANSITION', `Phase "${id}" has no open question.`, hint);
}

async function give(tx: Transaction, id: string, answer: string) {
  const all = allQuestions(tx.project, tx);
  const named = tx.plan.byId.has(id) ? undefined : all.find((question) => question.id === id);
  const phase = tx.phase(named?.owner.id ?? id);
  const { via, isProgram } = tx.call.caller;
  if (!tx.call.isPerson && !isProgram) {
    const message = `Only a person can answer, and this is ${tx.call.caller.name ?? 'a program'}, which counts as an agent.`;
    throw new Refusal('APPROVAL_REQUIRED', message, `Ask the person to run this themselves: ${answerCommand(id)}`);
  }
  const words = cleanProse(answer);
  const own = all.filter(({ owner }) => owner.id === phase.id);
  const open = stillOpen(phase, own);
  const question = named ?? open[0] ?? own.findLast((each) => each.answer?.text === words);
  if (!question) throw nothingAsked(phase, own.at(-1));
  const note = answerNote(question, words);
  if (settleNote(ANSWERED, note) !== cleanProse(note)) {
    const hint = "Put the details in the phase's brief, which reaches the agent too, and answer in a few lines.";
    throw new Refusal('LIMIT_EXCEEDED', 'The answer is over the 4 KB that the log keeps of one.', hint);
  }
  // A person who repeats a program's answer makes it their own.
  const isConfirmed = tx.call.isPerson && question.answer?.via === 'agent';
  const already = (question.answer?.text === words && !isConfirmed) || undefined;
  if (!already && !mayReplace(question.answer, via)) {
    const hint = `Ask the person to run this themselves: ${answerCommand(question.id)}`;
    throw new Refusal('APPROVAL_REQUIRED', "A program cannot change a person's answer.", hint);
  }
  if (!already) logAnswer(tx, question, words);
  if (words.includes('[masked]'))
    tx.warnings.push('The log is committed, so what looks like a secret was masked, for the agent too.');
  for (const asker of all.filter((each) => each.id === question.id).map(({ owner }) => tx.phase(owner.id)))
    if (isBlockedBy(asker, question)) await decideStatus(tx, asker, 'pending', 'update_phase', { blocker: null });
  const open_questions = open.filter((each) => each !== question).map(describeQuestion);
  return { ...describeQuestion(question), answer: words, status: tx.phase(phase.id).status, open_questions, already };
}

export const answer = defineOperation({
  name: 'answer',
  description: "Answer a phase's oldest open question. It is a person's to run, so it is not an MCP tool.",
  input: z.strictObject({ phase_id: phaseId.describe("The phase, or one question's id"), answer: text }),
  async run(input, project, call) {
    const coordinator = await coordinatorOf(project, call);
    // The question may be another clone's.
    await coordinator.shareQuestions();
    const reply = await transact(project, call, (tx) => give(tx, input.phase_id, input.answer));
    await coordinator.shareQuestions();
    return reply;
  },
});
