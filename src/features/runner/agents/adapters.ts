import type { AgentName } from '../../../model/agent-programs.js';
import type { Agent } from './agent.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

const BY_NAME: Record<AgentName, Agent> = { claude, codex, gemini, opencode };

/** The programs that `--agent`, `--reviewer` and a phase's `agent` can name. */
export const ADAPTERS: ReadonlyMap<string, Agent> = new Map(Object.entries(BY_NAME));
