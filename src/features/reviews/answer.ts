import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import { transact } from '../../core/transact.js';
import type { Transaction } from '../../core/transaction.js';
import { cleanProse, settleNote } from '../../files/audit-log/seal-record.js';
import { advice, toolNamed } from '../../model/advice.js';
import {
  ANSWERED,
  answerCommand,
  answerNote,
  isBlockedBy,
  mayReplace,
  type Question,
  stillOpen,
} from '../../model/audit/questions.js';
import type { Phase } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { commandFor } from '../../model/shell-words.js';
import { allQuestions, describeQuestion, logAnswer } from '../../work/attempt/questions.js';
import { decideStatus } from '../../work/attempt/status-change.js';
import { defineOperation } from '../define-operation.js';
import { coordinatorOf } from '../team/mode.js';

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
