/** Hints that name a tool or an argument, which each face words in its own terms. */
import { commandFor } from './shell-words.js';

export type Tool =
  | 'get_project_state'
  | 'get_phase'
  | 'add_phases'
  | 'update_phase'
  | 'start_phase'
  | 'commit_phase'
  | 'complete_phase'
  | 'fail_phase'
  | 'get_history'
  | 'obo_next'
  | 'obo_*';

/** Something that only a person may do about a phase, and that an agent is told to ask for. */
export type PersonAction = 'approve' | 'review' | 'unlock' | 'reconsider' | 'widen';

/** A part of a hint that each face words its own way: a tool's name for an agent, a command for a terminal. */
type Term =
  | { is: 'tool'; name: Tool; resume?: boolean }
  | { is: 'review tool'; name: string; command: string }
  /** The verb for using a tool, the words for repeating a call, and those for giving an argument. */
  | { is: 'call' | 'again' | 'resume' | 'allow' | 'id' }
  /** The rest are whole sentences. */
  | { is: 'start'; id: string; first: boolean }
  | { is: 'usage'; tool: string; takes: string }
  | { is: 'favour'; favour: PersonAction; id: string };

export type Wording = (term: Term) => string;

const FAVOURS: Record<PersonAction, (id: string) => string> = {
  approve: (id) => `Ask the person to run this; it is theirs to run, not an agent's: ${commandFor('approve', id)}`,
  review: (id) =>
    `Ask the person to look (${commandFor('diff', id)}) and to run this, which is theirs to run, not an agent's: ${commandFor('approve', id)}`,
  unlock: (id) =>
    `Tell the person what went wrong. Unlocking is theirs to do, not an agent's: ${commandFor('unlock', id)}`,
  reconsider: (id) =>
    `Leave it and take another. If the person changes their mind, they run: ${commandFor('approve', id)}`,
  widen: (id) =>
    `If the work needs them, ask the person (ask_person). Widening is theirs to do, not an agent's: ${commandFor('update --file-scope GLOBS', id)}`,
};

const PHRASES = { call: 'call', again: 'call again', resume: 'pass resume: true', allow: 'in allow', id: 'phase_id' };

/** For an agent or a program that calls tools. JSON is always worded so. */
export const TOOL_WORDING: Wording = (term) => {
  switch (term.is) {
    case 'tool':
      return term.resume ? `${term.name} with resume: true` : term.name;
    case 'review tool':
      return term.name;
    case 'start':
      return `Call start_phase for "${term.id}"${term.first ? ' first' : ''}.`;
    case 'usage':
      return `Call ${term.tool} again with: ${term.takes}.`;
    case 'favour':
      return FAVOURS[term.favour](term.id);
    default:
      return PHRASES[term.is];
  }
};

/** Text with terms in it. Users' text is only ever a plain part, so no face can reword it. */
export class Advice {
  constructor(readonly parts: readonly (string | Term)[]) {}

  toString(): string {
    return word(this);
  }
}

export type Words = string | Advice;

export function advice(texts: TemplateStringsArray, ...values: (Words | number | undefined)[]): Advice {
  const partsOf = (value: Words | number = ''): Advice['parts'] =>
    value instanceof Advice ? value.parts : [`${value}`];
  return new Advice(texts.flatMap((text, at) => [text, ...partsOf(values[at])]));
}

export function word(words: Words, wording: Wording = TOOL_WORDING): string {
  if (typeof words === 'string') return words;
  return words.parts.reduce<string>((text, part) => {
    if (typeof part === 'string') return text + part;
    const worded = wording(part);
    const opensSentence = ['call', 'again', 'resume'].includes(part.is) && /(^|[.?] )$/.test(text);
    return text + (opensSentence ? worded.charAt(0).toUpperCase() + worded.slice(1) : worded);
  }, '');
}

const only = (term: Term): Advice => new Advice([term]);

export const CALL = only({ is: 'call' });
export const AGAIN = only({ is: 'again' });
export const RESUME = only({ is: 'resume' });
export const ALLOW = only({ is: 'allow' });
export const AN_ID = only({ is: 'id' });
export const START_RESUMING = only({ is: 'tool', name: 'start_phase', resume: true });
export const toolNamed = (name: Tool): Advice => only({ is: 'tool', name });
export const calling = (name: Tool): Advice => advice`${CALL} ${toolNamed(name)}`;
export const startHint = (id: string, first = false): Advice => only({ is: 'start', id, first });
export const usageOf = (tool: string, takes: string): Advice => only({ is: 'usage', tool, takes });
export const askPersonTo = (favour: PersonAction, id: string): Advice => only({ is: 'favour', favour, id });
