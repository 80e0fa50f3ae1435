import { join } from 'node:path';
import { homeFolder } from '../../../platform/disk/disk.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { type Agent, type AgentEvent, flag, hostsIn, verdictWords } from './agent.js';

type Item =
  | { type: 'agent_message'; text: string }
  | { type: 'command_execution'; command: string; exit_code: number | null; aggregated_output?: string }
  | { type: 'file_change'; changes: { path: string; kind: string }[] }
  | { type: 'mcp_tool_call'; server: string; tool: string };

type Event =
  | { type: 'thread.started'; thread_id: string }
  | { type: 'item.started' | 'item.completed'; item: Item }
  | { type: 'turn.completed'; usage?: { input_tokens: number; output_tokens: number } }
  | { type: 'turn.failed'; error: { message: string } }
  | { type: 'error'; message: string };

function begun(item: Item): AgentEvent[] {
  if (item.type === 'command_execution')
    return [{ is: 'did', text: `run ${item.command.replace(/^\S+ -l?c (['"]?)(.*)\1$/s, '$2')}` }];
  return item.type === 'mcp_tool_call' ? [{ is: 'did', text: `${item.server} ${item.tool}` }] : [];
}

function finished(item: Item): AgentEvent[] {
  if (item.type === 'agent_message')
    return [{ is: 'said', text: verdictWords(ifPossible(() => JSON.parse(item.text))) ?? item.text }];
  if (item.type === 'file_change')
    return item.changes.map(({ kind, path }) => ({ is: 'did', text: `${kind} ${path}` }));
  if (item.type !== 'command_execution' || !item.exit_code) return [];
  return [{ is: 'mishap', text: `exit ${item.exit_code}\n${item.aggregated_output ?? ''}` }];
}

const DOMAINS = ['api.openai.com', 'auth.openai.com', 'chatgpt.com'];

/** Codex. Its sandbox decides what a command may touch, so it needs no list of commands. */
export const codex: Agent<Event> = {
  name: 'codex',
  reports: 'tokens',
  hasOwnSandbox: true,
  needs() {
    const home = homeFolder('.codex', 'CODEX_HOME');
    return {
      domains: [...DOMAINS, ...hostsIn(['OPENAI_BASE_URL'], join(home, 'config.toml'))],
      folders: [home],
      settings: ['config.toml', 'hooks.json', 'AGENTS.md', 'rules'].map((name) => join(home, name)),
      variables: /^(?:OPENAI|CODEX)_/,
    };
  },
  launch: ({ role, isStrict, schema, args, model, session, file }) => ({
    command: [
      ...['codex', 'exec', '--json'],
      // Its own sandbox would keep its commands from the caches and from sandbox_domains.
      ...flag('-s', isStrict ? 'danger-full-access' : role === 'review' ? 'read-only' : 'workspace-write'),
      ...flag('--output-schema', file('.schema.json', schema)),
      // A server needs a command even to be turned off.
      ...['-c', 'approval_policy="never"', '-c', 'mcp_servers.phaseline={command="phaseline",enabled=false}'],
      ...[...flag('--model', model), ...args, ...flag('resume', session), '-'],
    ],
  }),
  read(event) {
    if (event.type === 'thread.started') return [{ is: 'session', id: event.thread_id }];
    if (event.type === 'item.started') return begun(event.item);
    if (event.type === 'item.completed') return finished(event.item);
    if (event.type === 'turn.failed') return [{ is: 'failed', message: event.error.message }];
    if (event.type === 'error') return [{ is: 'stray', text: event.message }];
    if (event.type !== 'turn.completed') return [];
    const { input_tokens, output_tokens } = event.usage ?? {};
    return [{ is: 'session used', usage: { input_tokens, output_tokens } }, { is: 'ended' }];
  },
};
