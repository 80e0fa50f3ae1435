/** Questions and their answers are lines of the audit log, and are kept nowhere else. */

import { JSON_STRING, quotedList, stringsIn } from '../json.js';
import { commandFor } from '../names.js';
import type { Channel, Phase } from '../phase.js';
import type { OwnedRecord, RecordOwner } from './lineage.js';
import type { LogLine } from './record.js';

export const ASKED = 'asked';
/** By `run`. The question is also the phase's blocker, and lapses if the phase is unblocked without an answer. */
export const ASKED_AND_BLOCKED = 'asked and blocked';
export const ANSWERED = 'answered';
/** By a part of a split phase. It is still one question, so one answer serves every part. */
export const INHERITED = 'inherited';
export const QUESTION_ACTIONS = [ASKED, ASKED_AND_BLOCKED, ANSWERED, INHERITED];

/** What a line of the log keeps of a question with its options, or of an answer. */
export const QUESTION_BYTES = 4000;

type LoggedAnswer = { id: string; text: string; by?: string; via: Channel; date: string };

export type Question = {
  id: string;
  owner: RecordOwner;
  text: string;
  options?: readonly string[];
  by?: string;
  date: string;
  blocks: boolean;
  /** The latest. */
  answer?: LoggedAnswer;
};

const WITH_OPTIONS = new RegExp(`^(.+) Options: ((?:${JSON_STRING.source}, )*${JSON_STRING.source})$`, 'su');

export function questionNote(text: string, options: readonly string[] = []): string {
  return options.length > 0 ? `${text} Options: ${quotedList(options)}` : text;
}

function readQuestionNote(note: string): Pick<Question, 'text' | 'options'> {
  const [, text, list] = WITH_OPTIONS.exec(note) ?? [];
  return text && list ? { text, options: stringsIn(list) } : { text: note };
}

export function inheritedNote(question: Pick<Question, 'id'>): string {
  return `question ${question.id}`;
}

export function answerNote(question: Question, text: string): string {
  return `question ${question.id}: ${text}`;
}

/** A program's answer counts as an agent's, and never replaces a person's. */
export function mayReplace(earlier: LoggedAnswer | undefined, via: Channel): boolean {
  return via !== 'agent' || !earlier || earlier.via === 'agent';
}

/**
 * Each question, once for each phase that has it. `isGenuine` tells a line that phaseline wrote from one that was typed
 * or changed, which cannot be an answer.
 */
export function questionsIn(oldestFirst: readonly OwnedRecord[], isGenuine: (line: LogLine) => boolean): Question[] {
  const asked = new Map<string, Omit<Question, 'owner'>>();
  const held = new Map<string, { id: string; owner: RecordOwner }>();
  const answers = new Map<string, LoggedAnswer>();
  for (const { record, owner } of oldestFirst) {
    if (record.type !== 'decision') continue;
    const { id, action, note = '', by, via, date } = record;
    const isNew = action === ASKED || action === ASKED_AND_BLOCKED;
    const [, about = '', text = ''] = isNew ? [note, id] : (/^question (\w+)(?::\s(.*))?/s.exec(note) ?? []);
    if (isNew) asked.set(id, { id, ...readQuestionNote(note), by, date, blocks: action === ASKED_AND_BLOCKED });
    if (owner && (isNew || action === INHERITED)) held.set(JSON.stringify([about, owner]), { id: about, owner });
    if (action === ANSWERED && isGenuine(record) && mayReplace(answers.get(about), via))
      answers.set(about, { id, text, by, via, date });
  }
  return [...held.values()].flatMap(({ id, owner }) => {
    const question = asked.get(id);
    return question ? { ...question, owner, answer: answers.get(id) } : [];
  });
}

export function isBlockedBy(phase: Phase, { text, options }: Question): boolean {
  return phase.status === 'blocked' && phase.blocker === questionNote(text, options);
}

/** Of one phase's questions, those that wait for a person. */
export function stillOpen(phase: Phase, questions: readonly Question[]): Question[] {
  if (phase.status === 'skipped') return [];
  const blocking = questions.findLast(({ blocks }) => blocks);
  return questions.filter((each) => !each.answer && (!each.blocks || (each === blocking && isBlockedBy(phase, each))));
}

/** `id` is a phase's or a question's. */
export function answerCommand(id: string): string {
  return `${commandFor('answer', id)} "Your answer"`;
}
