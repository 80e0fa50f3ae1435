import { join } from 'node:path';
import type { Usage } from '../../../model/audit/record.js';
import { homeFolder } from '../../../platform/disk/disk.js';
import { type Agent, type AgentEvent, flag, hostsIn, serviceErrorIn, toolCall, verdictWords } from './agent.js';

type Tokens = Partial<
  Record<'input_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens' | 'output_tokens', number>
>;

type Block =
  | { type: 'text'; text: string }
  | { type: 'tool_use'; name: string; input?: Record<string, unknown> }
  | { type: 'tool_result'; is_error?: boolean; content?: unknown };

type Message = {
  type: 'assistant' | 'user';
  message: { id?: string; model?: string; content: Block[]; usage?: Tokens };
  /** Set in the messages of a subagent. */
  parent_tool_use_id?: string | null;
};

type Result = {
  type: 'result';
  subtype: string;
  is_error?: boolean;
  result?: string;
  structured_output?: unknown;
  errors?: string[];
  api_error_status?: number | null;
  usage?: Tokens;
  total_cost_usd?: number;
};

type Event =
  | { type: 'system'; subtype: 'init'; session_id: string; model?: string }
  | { type: 'system'; subtype: 'api_retry'; error: string; error_status: number | null; retry_delay_ms?: number }
  | { type: 'rate_limit_event'; rate_limit_info: { status: string; resetsAt?: number } }
  | Message
  | Result;

function usageOf(tokens: Tokens | undefined): Usage {
  if (!tokens) return {};
  const { input_tokens = 0, cache_creation_input_tokens: written, cache_read_input_tokens: read } = tokens;
  return { input_tokens: input_tokens + (written ?? 0) + (read ?? 0), output_tokens: tokens.output_tokens };
}

function readMessage({ type, message, parent_tool_use_id }: Message): AgentEvent[] {
  // The program words its own errors as messages too.
  if (message.model === '<synthetic>') return [];
  const events = message.content.flatMap((block): AgentEvent | AgentEvent[] => {
    // It hands in structured output with a tool.
    const verdict = block.type === 'tool_use' && block.name === 'StructuredOutput' && verdictWords(block.input);
    if (verdict && !parent_tool_use_id) return { is: 'said', text: verdict };
    if (block.type === 'tool_use') return toolCall(block.name, block.input);
    if (block.type === 'tool_result' && block.is_error && typeof block.content === 'string')
      return { is: 'mishap', text: block.content };
    return block.type === 'text' && type === 'assistant' && !parent_tool_use_id ? { is: 'said', text: block.text } : [];
  });
  return message.id ? [...events, { is: 'used', request: message.id, usage: usageOf(message.usage) }] : events;
}

function readResult(event: Result): AgentEvent[] {
  const { is_error, subtype, result, errors, api_error_status } = event;
  const message = result || errors?.join('\n') || subtype;
  return [
    { is: 'used', usage: usageOf(event.usage) },
    { is: 'session used', usage: { cost_usd: event.total_cost_usd } },
    is_error
      ? { is: 'failed', message, status: api_error_status ?? undefined, spent: subtype === 'error_max_budget_usd' }
      : { is: 'ended', words: verdictWords(event.structured_output) ?? result },
  ];
}

const SETTINGS = ['settings.json', '.claude.json', 'CLAUDE.md'];
const EXTENSIONS = ['agents', 'commands', 'hooks', 'local', 'plugins', 'skills'];
const DOMAINS = ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com', 'claude.ai'];

export const claude: Agent<Event> = {
  name: 'claude',
  reports: 'cost',
  needs() {
    const home = homeFolder('.claude', 'CLAUDE_CONFIG_DIR');
    return {
      domains: [...DOMAINS, ...hostsIn(['ANTHROPIC_BASE_URL'], join(home, 'settings.json'))],
      folders: [home],
      logins: [homeFolder('.claude.json')],
      settings: [...SETTINGS, ...EXTENSIONS].map((name) => join(home, name)),
      variables: /^(?:ANTHROPIC|CLAUDE)_/,
    };
  },
  launch({ role, commands, isStrict, schema, args, model, session, dollars }) {
    const rules = isStrict ? ['Bash'] : commands.flatMap((command) => [`Bash(${command})`, `Bash(${command} *)`]);
    const rights =
      role === 'review'
        ? ['--permission-mode', 'dontAsk', '--strict-mcp-config', '--tools', 'Read,Grep,Glob']
        : ['--permission-mode', 'acceptEdits', '--disallowedTools', 'mcp__phaseline', '--allowedTools', ...rules];
    return {
      command: [
        ...['claude', '-p', ...rights, '--output-format', 'stream-json', '--verbose', '--json-schema', schema],
        ...[...flag('--model', model), ...flag('--resume', session), ...flag('--max-budget-usd', dollars), ...args],
      ],
      // Its ten retries take three minutes, in which another agent could work.
      env: { CLAUDE_CODE_MAX_RETRIES: process.env.CLAUDE_CODE_MAX_RETRIES ?? '5' },
    };
  },
  read(event) {
    if (event.type === 'assistant' || event.type === 'user') return readMessage(event);
    if (event.type === 'result') return readResult(event);
    if (event.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      return status === 'rejected' && resetsAt ? [{ is: 'reset', at: resetsAt * 1000 }] : [];
    }
    if (event.type !== 'system') return [];
    if (event.subtype === 'init') return [{ is: 'session', id: event.session_id, model: event.model }];
    if (event.subtype !== 'api_retry' || !event.error_status) return [];
    const error = serviceErrorIn(`${event.error} (${event.error_status})`, event.error_status);
    return error ? [{ is: 'retry', error: { ...error, until: Date.now() + (event.retry_delay_ms ?? 0) } }] : [];
  },
};
