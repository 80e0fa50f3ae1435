import type { Project } from '../../core/project.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { isHandwritten } from '../../files/audit-log/record-text.js';
import { breaksOwnSeal } from '../../files/audit-log/seal-record.js';
import { Splits } from '../../model/audit/lineage.js';
import {
  ANSWERED,
  answerNote,
  INHERITED,
  inheritedNote,
  isBlockedBy,
  QUESTION_ACTIONS,
  type Question,
  questionsIn,
  stillOpen,
} from '../../model/audit/questions.js';
import type { LogLine } from '../../model/audit/record.js';
import { addTo } from '../../model/collections.js';
import type { Channel, Phase } from '../../model/phase.js';
import { decisionTag, searchLog } from '../records/log-search.js';

export type OpenQuestion = {
  phase_id: string;
  question_id: string;
  question: string;
  options?: readonly string[];
  asked_by?: string;
  asked_at: string;
};

export type AnsweredQuestion = { question: string; answer: string; by?: string; via: Channel };

/** Whether phaseline wrote the line: one that was typed into AGENTS.md is no question and no answer. */
export function isSealedLine(line: LogLine): boolean {
  return line.seal !== undefined && !isHandwritten(line) && !breaksOwnSeal(line);
}

/** The questions of the phases in the plan, oldest first. */
export function allQuestions({ layout }: Project, view: View): Question[] {
  const found = searchLog(layout, view, QUESTION_ACTIONS.map(decisionTag));
  const questions = questionsIn(found, isSealedLine);
  const splits = new Splits(view.plan);
  for (const each of found) splits.pass(each);
  const held = questions.flatMap((question) =>
    question.owner.archive ? [] : splits.heirsOf(question.owner.id).map((id) => ({ ...question, owner: { id } })),
  );
  const once = new Map(held.map((question) => [`${question.id} ${question.owner.id}`, question]));
  return [...once.values()].filter(({ owner }) => view.plan.byId.has(owner.id));
}

export function questionsOf(project: Project, view: View, id: string): Question[] {
  return allQuestions(project, view).filter(({ owner }) => owner.id === id);
}

/** Those that wait for a person, by phase. */
export function openQuestions(project: Project, view: View): Map<string, Question[]> {
  const byPhase = new Map<string, Question[]>();
  for (const question of allQuestions(project, view)) addTo(byPhase, question.owner.id, question);
  const open = [...byPhase].map(([id, all]) => [id, stillOpen(view.plan.byId.get(id) as Phase, all)] as const);
  return new Map(open.filter(([, questions]) => questions.length > 0));
}

export function describeQuestion({ id, owner, text, options, by, date }: Question): OpenQuestion {
  return { phase_id: owner.id, question_id: id, question: text, options, asked_by: by, asked_at: date };
}

export function describeAnswers(questions: readonly Question[]): AnsweredQuestion[] {
  return questions.flatMap(({ text: question, answer }) =>
    answer ? { question, answer: answer.text, by: answer.by, via: answer.via } : [],
  );
}

/** The parts of a split phase get what it asked, and what it was told. Call it while the phase is in the plan. */
export function handDownQuestions(tx: Transaction, whole: Phase, parts: readonly string[]): void {
  const all = questionsOf(tx.project, tx, whole.id);
  const open = stillOpen(whole, all);
  for (const question of all.filter((each) => each.answer || open.includes(each)))
    for (const phase of parts)
      if (phase !== whole.id) tx.logLines({ action: INHERITED, phase, note: inheritedNote(question) });
}

export function logAnswer(tx: Transaction, question: Question, text: string): void {
  tx.logLines({ action: ANSWERED, phase: question.owner.id, note: answerNote(question, text) });
}

/** A person who sets a phase going with a resolution has answered the question that blocked it. */
export function answerByResolution(tx: Transaction, before: Phase, resolution: string | undefined): void {
  if (!resolution?.trim() || !tx.call.isPerson || before.status !== 'blocked') return;
  const open = stillOpen(before, questionsOf(tx.project, tx, before.id));
  const question = open.find((each) => isBlockedBy(before, each));
  if (question) logAnswer(tx, question, resolution);
}
