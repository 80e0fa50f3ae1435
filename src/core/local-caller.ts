/** Tells whether a person or an agent started this process. */
import { AGENT_PROGRAMS } from '../model/agent-programs.js';
import { readConfig } from '../platform/git/config.js';
import type { Caller } from './call.js';
import type { Project } from './project.js';

/** Set by agent clients in the shells that they run, and by phaseline in the commands that it runs. */
const AGENT_VARIABLES = [
  'PHASELINE_PHASE',
  'PHASELINE_SLOT',
  'PHASELINE_AGENT',
  ...Object.values(AGENT_PROGRAMS).flatMap(({ variables }) => variables),
  'CURSOR_AGENT',
  'COPILOT_AGENT',
  'COPILOT_CLI',
  'AI_AGENT',
];

/** The variable that shows this process to have been started from an agent's shell. */
export function agentVariable(): string | undefined {
  return AGENT_VARIABLES.find((name) => process.env[name]);
}

/** The name of the person at this machine, as Git knows it. */
export async function personOf(project: Project): Promise<string> {
  const { GIT_AUTHOR_NAME, USER, USERNAME } = process.env;
  return GIT_AUTHOR_NAME || (await readConfig(project.checkout)).get('user.name') || USER || USERNAME || 'a person';
}

/**
 * Who is behind this process: a person on the given channel, unless it was started from an agent's shell.
 * `confirm` settles it where the variables do not.
 */
export async function localCaller(
  project: Project,
  via: 'cli' | 'web',
  confirm?: () => Promise<boolean>,
): Promise<Caller> {
  const variable = agentVariable();
  // Claude Code's extensions set this one in a person's terminal too. Its own shells have more.
  const isUnclear = AGENT_VARIABLES.filter((name) => process.env[name]).join() === 'CLAUDECODE';
  if (variable && !(isUnclear && (await confirm?.())))
    return { via: 'agent', name: process.env.PHASELINE_AGENT || `agent (${variable})` };
  return { via, name: await personOf(project) };
}
