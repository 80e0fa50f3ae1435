import { commandFor } from '../plan/names.js';

const COMMANDS: Record<string, string> = {
  get_project_state: 'status',
  get_phase: 'show',
  add_phases: 'add',
  update_phase: 'update',
  set_approval: 'approve',
  start_phase: 'start',
  commit_phase: 'commit',
  complete_phase: 'complete',
  fail_phase: 'fail',
  get_history: 'history',
  obo_next: 'obo next',
};

/** Quoted text is a user's own, and stays. */
const TOOL = new RegExp(`"[^"]*"|(?<![\\w/'-])(${Object.keys(COMMANDS).join('|')})\\b(?: \\(phaseline \\w+\\))?`, 'g');

/** Advice written for an agent, reworded for someone at a terminal. */
export function asCommands(advice: string): string {
  return advice
    .replace(/^Call \w+ again with: .*/, 'Add --help for usage.')
    .replace(/^Call add_phases to make one, or run/, 'To make one, run')
    .replace(/\bCall start_phase for "(.*)"( first)?\.$/, (_all, id: string, first?: string) => {
      return `${first ? 'First run' : 'Run'}: ${commandFor('start', id)}`;
    })
    .replace(/ with (?:this phase_id and )?resume: true/g, ' --resume')
    .replace(/\bpass resume: true/g, 'add --resume')
    .replace(/ without phase_id\b/g, ' without an id')
    .replace(/ to resume in phase_id\b/g, ' to resume')
    .replace(/\b(them|a file) in allow\b/g, '$1 with --allow')
    .replace(TOOL, (all, tool?: string) => (tool ? `phaseline ${COMMANDS[tool]}` : all))
    .replace(/\b([Cc])all (?=phaseline |(?:it )?again\b)(it )?(again\b)?/g, (_all, first, _it, again) => {
      return `${first === 'C' ? 'Run' : 'run'} ${again ? 'it again' : ''}`;
    });
}

/** The same without the advice to ask a person, for a reader who is that person. */
export function forPerson(advice: string): string {
  return advice
    .replace(/^Ask the person to look \((.*)\) and to run this.*?agent's: /, 'Look at it ($1), then run: ')
    .replace(/^Ask the person to run this.*?agent's: /, 'To approve it, run: ')
    .replace(/Tell the person.*?theirs to do(?:, not an agent's)?: /, 'To allow more attempts, run: ')
    .replace(/^Leave it and take another\. If the person changes their mind, they run/, 'To allow it after all, run')
    .replace(/A person, not an agent, runs: /, 'Run: ')
    .replace(/A person looks into it and runs: /, 'Look into it, then run: ');
}
