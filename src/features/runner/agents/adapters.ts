import { basename } from 'node:path';
import type { Project } from '../../../core/project.js';
import type { AgentName } from '../../../model/agent-programs.js';
import { Refusal } from '../../../model/refusal.js';
import { findPrograms, isPath } from '../../../platform/process/programs.js';
import type { Agent } from './agent.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

const BY_NAME: Record<AgentName, Agent> = { claude, codex, gemini, opencode };

/** The programs that `--agent`, `--reviewer` and a phase's `agent` can name. */
export const ADAPTERS: ReadonlyMap<string, Agent> = new Map(Object.entries(BY_NAME));

/** How the output of any command is read. It has no events, so all of it is what the command said. */
export const PLAIN: Omit<Agent, 'launch'> = {
  name: 'command',
  isPlain: true,
  // EX_TEMPFAIL.
  statuses: { 75: 503 },
  readText: (line) => ({ is: 'said', text: `${line}\n`, continues: true }),
};

export function findProgram(project: Project, name: string): string | undefined {
  return findPrograms(name, project.options.cwd ?? '.')[0] ?? findPrograms(name, project.root)[0];
}

/** A program with its arguments, or one line for the shell. A program that is not there is refused. */
export function plainCommand(project: Project, words: readonly string[]): Agent {
  const [first = '', ...args] = words;
  const program = findProgram(project, first);
  // What a line begins with may be the shell's own, such as cd or an assignment.
  if (!program && (args.length > 0 || !/\S\s+\S/.test(first))) {
    const hint = 'Check its name, and that it is executable. The form is: phaseline run -j 4 -- COMMAND ARGUMENTS';
    throw new Refusal('INVALID_ARGUMENT', `There is no program "${first}" to run.`, hint);
  }
  return {
    ...PLAIN,
    name: basename(program ? first : (first.trim().split(/\s/)[0] as string)),
    launch({ cwd }) {
      if (!program) return { command: first };
      // A script of the project runs from the workspace's own copy, if that has one.
      return { command: [!isPath(first) || findPrograms(first, cwd).length > 0 ? first : program, ...args] };
    },
  };
}
