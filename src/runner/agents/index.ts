import type { Agent } from './agent.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

/** The programs that `--agent`, `--reviewer` and a phase's `agent` can name. */
export const ADAPTERS: ReadonlyMap<string, Agent> = new Map(
  [claude, codex, gemini, opencode].map((agent) => [agent.name, agent]),
);
