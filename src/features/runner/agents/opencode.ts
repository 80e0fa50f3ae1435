import { join } from 'node:path';
import { homeFolder } from '../../../platform/disk/disk.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { type Agent, type AgentEvent, flag, hostsIn, type Task, toolCall } from './agent.js';

type Step = {
  id: string;
  reason?: string;
  cost?: number;
  tokens: { input: number; output: number; reasoning?: number; cache?: { read: number; write: number } };
};

type Failure = {
  name: string;
  data?: { message?: string; statusCode?: number; responseHeaders?: Record<string, string> };
};

type Event = { sessionID?: string } & (
  | { type: 'text'; part: { text: string } }
  | { type: 'tool_use'; part: { tool: string; state: { input?: Record<string, unknown>; error?: string } } }
  | { type: 'step_finish'; part: Step }
  | { type: 'error'; error: Failure }
);

/** It has no tool that removes or moves a file, and holds these commands to the workspace itself. */
const FILE_COMMANDS = ['rm', 'mv', 'mkdir'];

/** Of the rules that match, the last one counts. */
function permissionsFor({ role, commands, isStrict }: Task): object {
  if (role === 'review')
    return { '*': 'deny', edit: 'deny', bash: 'deny', read: 'allow', grep: 'allow', glob: 'allow' };
  const allowed = [...commands, ...FILE_COMMANDS].map((command) => [`${command} *`, 'allow']);
  return {
    bash: isStrict ? 'allow' : { '*': 'deny', ...Object.fromEntries(allowed) },
    external_directory: isStrict ? 'allow' : 'deny',
    webfetch: 'deny',
    // What a subagent costs would be missing from the events.
    task: 'deny',
    'phaseline_*': 'deny',
    ...ifPossible(() => JSON.parse(process.env.OPENCODE_PERMISSION ?? '{}') as object),
  };
}

function readStep({ id, reason, cost, tokens: { input, output, reasoning = 0, cache } }: Step): AgentEvent[] {
  const input_tokens = input + (cache?.read ?? 0) + (cache?.write ?? 0);
  const usage = { input_tokens, output_tokens: output + reasoning, cost_usd: cost };
  const used: AgentEvent = { is: 'used', request: id, usage };
  return reason === 'stop' ? [used, { is: 'ended' }] : [used];
}

function readFailure({ name, data = {} }: Failure): AgentEvent[] {
  const failed: AgentEvent = { is: 'failed', message: `${name}: ${data.message ?? ''}`, status: data.statusCode };
  const seconds = Number(data.responseHeaders?.['retry-after']);
  return seconds > 0 ? [{ is: 'reset', at: Date.now() + seconds * 1000 }, failed] : [failed];
}

function readPart(event: Event): AgentEvent[] {
  if (event.type === 'text') return [{ is: 'said', text: event.part.text }];
  if (event.type === 'step_finish') return readStep(event.part);
  if (event.type === 'error') return readFailure(event.error);
  if (event.type !== 'tool_use') return [];
  const { input, error } = event.part.state;
  return [toolCall(event.part.tool, input), ...(error ? [{ is: 'mishap', text: error } as const] : [])];
}

const DOMAINS = ['opencode.ai', 'models.dev'];
const PROVIDERS = ['api.anthropic.com', 'api.openai.com', 'generativelanguage.googleapis.com', 'openrouter.ai'];

export const opencode: Agent<Event> = {
  name: 'opencode',
  reports: 'cost',
  needs() {
    const config = join(homeFolder('.config', 'XDG_CONFIG_HOME'), 'opencode');
    const files = ['opencode.json', 'opencode.jsonc'].map((name) => join(config, name));
    return {
      domains: [...DOMAINS, ...PROVIDERS, ...hostsIn(['ANTHROPIC_BASE_URL', 'OPENAI_BASE_URL'], ...files)],
      folders: [
        ...[config, join(homeFolder('.local/share', 'XDG_DATA_HOME'), 'opencode')],
        join(homeFolder('.local/state', 'XDG_STATE_HOME'), 'opencode'),
      ],
      settings: [...files, ...['AGENTS.md', 'plugin', 'plugins', 'tool', 'tools'].map((name) => join(config, name))],
      variables: /^OPENCODE_|^(?:ANTHROPIC|OPENAI|OPENROUTER|GEMINI|GOOGLE_GENERATIVE_AI)_API_KEY$/,
    };
  },
  launch: (task) => ({
    command: [
      ...['opencode', 'run', '--format', 'json'],
      ...[...flag('--model', task.model), ...flag('--session', task.session), ...task.args],
    ],
    env: { OPENCODE_PERMISSION: JSON.stringify(permissionsFor(task)) },
  }),
  read: (event) => [{ is: 'session', id: event.sessionID }, ...readPart(event)],
};
