import { readConfig } from '../git/config.js';
import type { Caller } from './call/call.js';
import type { Project } from './project/project.js';

/** Set by agent clients in the shells that they run, and by phaseline in the commands that it runs. */
export const AGENT_VARIABLES = [
  'PHASELINE_PHASE',
  'PHASELINE_AGENT',
  'CLAUDECODE',
  'CURSOR_AGENT',
  'GEMINI_CLI',
  'CODEX_SANDBOX',
  'CODEX_SANDBOX_NETWORK_DISABLED',
  'CODEX_THREAD_ID',
  'COPILOT_AGENT',
  'OPENCODE',
  'AI_AGENT',
];

/** The name of the person at this machine, as Git knows it. */
export async function personOf(project: Project): Promise<string> {
  const { GIT_AUTHOR_NAME, USER, USERNAME } = process.env;
  return GIT_AUTHOR_NAME || (await readConfig(project.checkout)).get('user.name') || USER || USERNAME || 'a person';
}

/** Who is behind this process: a person on the given channel, unless it was started from an agent's shell. */
export async function localCaller(project: Project, via: 'cli' | 'web'): Promise<Caller> {
  const variable = AGENT_VARIABLES.find((name) => process.env[name]);
  if (variable) return { via: 'agent', name: process.env.PHASELINE_AGENT || `agent (${variable})` };
  return { via, name: await personOf(project) };
}
