/** Hints that name a tool or an argument, which each face words in its own terms. */

import type { JsonObject } from './json.js';
import { commandFor } from './names.js';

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

/** Every reason for which an operation can be refused. The reference docs are generated from this list. */
export const REFUSAL_CODES = {
  NOT_A_REPO: 'The project is not inside a Git repository.',
  NO_PLAN: 'There is no PLAN.md yet.',
  PLAN_INVALID: 'A control file is invalid, is unreadable with no good copy, or has a mistake in a safety key.',
  PHASE_NOT_FOUND: 'No phase, session or item has that id.',
  INVALID_ARGUMENT: 'An argument or an input file is missing or malformed.',
  INVALID_TRANSITION: "The phase's status does not allow this.",
  LIMIT_EXCEEDED: 'An input is over a size limit.',
  DEPENDENCIES_UNMET: 'A dependency is neither completed nor skipped.',
  NOTHING_AVAILABLE: 'No phase can start now.',
  ALREADY_RUNNING: 'Someone else has the phase.',
  SEQUENTIAL_CONFLICT: 'A sequential phase runs alone.',
  FILE_CONFLICT: "The phase's scope overlaps a running phase's scope or changes.",
  PHASE_LOCKED: 'The phase failed `max_attempts` times and needs a person.',
  APPROVAL_REQUIRED: 'A person must approve the phase before it starts.',
  APPROVAL_DENIED: 'The phase was denied.',
  REVIEW_REQUIRED: 'A person must approve this exact commit before it lands.',
  BRANCH_EXISTS: "The phase's branch name is taken.",
  WRONG_BRANCH: 'A checkout is on a branch that the operation cannot work from.',
  WRONG_WORKSPACE: "The changes are in the root, not in the phase's worktree.",
  DIRTY_TREE: 'Uncommitted changes are in the way.',
  REPO_BUSY: 'A merge, a rebase or another process holds the repository.',
  UNSAFE_FILES:
    'A file holds the value of a secret; or new files look like secrets, dependency folders, nested repositories or links in the place of ignored folders, or are over 50 MB.',
  HOOK_FAILED: 'A Git hook rejected the commit.',
  SCOPE_VIOLATION: 'Files outside `file_scope` changed under `scope: enforce`.',
  MERGE_CONFLICT: 'The base conflicts with the work, or conflict markers are left.',
  VERIFY_FAILED: 'A `verify` command failed or timed out.',
  PROOF_FAILED: 'Under `prove`, the phase has no test that fails without its change.',
  BRIEF_CHANGED: 'The brief changed while the phase ran; the error has the new text.',
  AGENT_FAILED: 'Under `run`, the agent keeps failing without changing anything.',
  SETUP_FAILED: 'A worktree or the clean checkout could not be set up, or its checks would test the code of another.',
  REWIND_CONFLICT: 'A rewind or a revert conflicts with later commits, or a rewind with a running phase.',
  AUDIT_FAILED: 'The audit log does not match Git.',
  CLAIM_LOST: 'Another machine took the phase over.',
  REMOTE_UNREACHABLE: 'The remote did not answer, or wants a password.',
  FORGE_FAILED: 'The forge could not be reached, refused the token, or limits the rate of requests.',
  WRITE_FAILED: 'A file could not be written: it is read-only, or the disk is full.',
  GIT_FAILED: 'Git failed; the message has its output.',
  INTERNAL_ERROR: 'A fault in phaseline.',
} as const;

export type RefusalCode = keyof typeof REFUSAL_CODES;

export type RefusalText = { code: RefusalCode; message: string; hint: string };

/** The one error class: the message names the cause, the hint the next thing to do. */
export class Refusal extends Error {
  readonly hint: string;
  /** The message and the hint before any face has worded them. */
  readonly words: { message: Words; hint: Words };

  constructor(
    readonly code: RefusalCode,
    message: Words,
    hint: Words,
    /** Further fields of the reply's `error` object, such as `files`. */
    readonly details: JsonObject = {},
  ) {
    super(word(message));
    this.name = 'Refusal';
    this.hint = word(hint);
    this.words = { message, hint };
  }

  worded(wording?: Wording): RefusalText {
    return { code: this.code, message: word(this.words.message, wording), hint: word(this.words.hint, wording) };
  }

  toJSON(): { error: JsonObject } {
    return { error: { ...this.worded(), ...this.details } };
  }
}

export function refusalOf(work: Promise<unknown>): Promise<Refusal | undefined> {
  return orRefusal(work.then(() => undefined));
}

/** What `work` gives, or the refusal that it ends in. Any other error is a fault, and goes on up. */
export function orRefusal<T>(work: Promise<T>): Promise<T | Refusal> {
  return work.catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}

/** Something wrong in a control file. The message names the cause and the fix; lines and columns count from 1. */
export type Problem = { file: string; line: number; column: number; message: string; stopsLanding?: true };

export function describeProblem({ file, line, column, message }: Problem): string {
  return `${file} line ${line}, column ${column}: ${message}`;
}

/** A control file whose text cannot be read at all, as opposed to one that reads but is invalid. */
export class Unreadable extends Error {
  constructor(readonly problem: Problem) {
    super(describeProblem(problem));
    this.name = 'Unreadable';
  }
}

/** The result, or nothing if the text that it works on turns out unreadable. */
export function unlessUnreadable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
