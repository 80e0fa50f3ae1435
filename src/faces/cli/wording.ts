import { agentVariable } from '../../core/local-caller.js';
import { commandFor } from '../../model/names.js';
import { type PersonAction, TOOL_WORDING, type Tool, type Wording } from '../../model/refusal.js';

const COMMANDS: Record<Tool, string> = {
  get_project_state: 'status',
  get_phase: 'show',
  add_phases: 'add',
  update_phase: 'update',
  start_phase: 'start',
  commit_phase: 'commit',
  complete_phase: 'complete',
  fail_phase: 'fail',
  get_history: 'history',
  obo_next: 'obo next',
  'obo_*': 'obo',
};

const WORDS = { call: 'run', again: 'run it again', resume: 'add --resume', allow: 'with --allow', id: 'an id' };

const FOR_A_PERSON: Record<PersonAction, (id: string) => string> = {
  approve: (id) => `To approve it, run: ${commandFor('approve', id)}`,
  review: (id) => `Look at it (${commandFor('diff', id)}), then run: ${commandFor('approve', id)}`,
  unlock: (id) => `To allow more attempts, run: ${commandFor('unlock', id)}`,
  reconsider: (id) => `To allow it after all, run: ${commandFor('approve', id)}`,
  widen: (id) => `If the work needs them, run: ${commandFor('update --file-scope GLOBS', id)}`,
};

/** For whoever is at the terminal. An agent there is still told to ask the person. */
export const COMMAND_WORDING: Wording = (term) => {
  if (term.is === 'tool') return `phaseline ${COMMANDS[term.name]}${term.resume ? ' --resume' : ''}`;
  if (term.is === 'review tool') return `phaseline obo ${term.command}`;
  if (term.is === 'start') return `${term.first ? 'First run: ' : ''}${commandFor('start', term.id)}`;
  if (term.is === 'favour') return agentVariable() ? TOOL_WORDING(term) : FOR_A_PERSON[term.favour](term.id);
  return term.is === 'usage' ? 'Add --help for usage.' : WORDS[term.is];
};
