import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { homeFolder } from '../../../platform/disk/paths.js';
import { type Agent, type AgentEvent, flag, hostsOf, type Task, toolCall } from './agent.js';
import { serviceErrorIn } from './service-errors.js';

type Stats = { input_tokens?: number; output_tokens?: number; models?: Record<string, unknown> };

type Event =
  | { type: 'init'; session_id: string; model?: string }
  | { type: 'message'; role: string; content: string; delta?: boolean }
  | { type: 'tool_use'; tool_name: string; parameters?: Record<string, unknown> }
  | { type: 'tool_result'; error?: { message: string } }
  | { type: 'error'; message: string }
  | { type: 'result'; status: string; error?: { message: string }; stats?: Stats };

const SHELL = 'run_shell_command';
/** It has no tool that removes or moves a file. The second pattern keeps those commands to paths below the workspace. */
const FILE_COMMANDS = String.raw`(?:rm|mv|mkdir) [\w ./-]+"`;
const LEAVING = String.raw`(?:rm|mv|mkdir)[^"]*(?: /|\.\.| \.git\b| -[a-z]*t)`;

const ownFolder = (): string => join(homeFolder('', 'GEMINI_CLI_HOME'), '.gemini');

function workRules({ commands, isStrict }: Task): object[] {
  // No rule can allow every line of shell, so its mode allows all. With these tools its service would reach any host.
  if (isStrict) return [{ toolName: ['web_fetch', 'google_web_search'], decision: 'deny', priority: 999 }];
  return [
    { toolName: SHELL, commandPrefix: commands, decision: 'allow', priority: 3 },
    { toolName: SHELL, commandRegex: LEAVING, decision: 'deny', priority: 2 },
    { toolName: SHELL, commandRegex: FILE_COMMANDS, decision: 'allow', priority: 1 },
  ];
}

function policyFor(task: Task): string {
  const ours = { toolName: '*', mcpName: 'phaseline', decision: 'deny', priority: 999 };
  const rule =
    task.role === 'review'
      ? [
          { ...ours, mcpName: '*' },
          { toolName: [SHELL, 'write_file', 'replace'], decision: 'deny', priority: 999 },
        ]
      : [ours, ...workRules(task)];
  return stringify({ rule });
}

function readResult({ status, error, stats = {} }: Extract<Event, { type: 'result' }>): AgentEvent[] {
  return [
    // At the start, the model may still be "auto".
    { is: 'session', model: Object.keys(stats.models ?? {}).join(', ') },
    { is: 'used', usage: { input_tokens: stats.input_tokens, output_tokens: stats.output_tokens } },
    status === 'success' ? { is: 'ended' } : { is: 'failed', message: error?.message ?? status },
  ];
}

/** Gemini CLI. */
export const gemini: Agent<Event> = {
  name: 'gemini',
  reports: 'tokens',
  // 41 is its own code for a missing login; the others are statuses modulo 256.
  statuses: { 41: 401, ...Object.fromEntries([401, 403, 429, 500, 502, 503, 504].map((code) => [code % 256, code])) },
  needs: () => ({
    domains: [
      ...['generativelanguage', 'cloudcode-pa', 'oauth2', 'aiplatform'].map((name) => `${name}.googleapis.com`),
      ...hostsOf(process.env.GOOGLE_GEMINI_BASE_URL, process.env.GOOGLE_VERTEX_BASE_URL),
    ],
    folders: [ownFolder()],
    settings: ['settings.json', 'trustedFolders.json', '.env', 'GEMINI.md', 'commands', 'extensions', 'policies'].map(
      (name) => join(ownFolder(), name),
    ),
    variables: /^GEMINI_|^GOOGLE_API_KEY$/,
  }),
  launch(task) {
    const { role, args, model, session } = task;
    // A policy on the command line takes the place of the person's own, so those are named too.
    const theirs = join(ownFolder(), 'policies');
    return {
      command: [
        ...['gemini', '--skip-trust', '--policy', task.file('.toml', policyFor(task)), '--policy', theirs],
        ...(args.some((arg) => /^(-y|--yolo|--approval-mode(=.*)?)$/.test(arg))
          ? []
          : ['--approval-mode', role === 'review' ? 'default' : task.isStrict ? 'yolo' : 'auto_edit']),
        ...['-o', 'stream-json', ...flag('--model', model), ...flag('--resume', session), ...args],
      ],
    };
  },
  read(event) {
    switch (event.type) {
      case 'init':
        return [{ is: 'session', id: event.session_id, model: event.model }];
      case 'message':
        return event.role === 'assistant' ? [{ is: 'said', text: event.content, continues: event.delta }] : [];
      case 'tool_use':
        return [toolCall(event.tool_name, event.parameters)];
      case 'tool_result':
        return event.error ? [{ is: 'mishap', text: event.error.message }] : [];
      case 'error':
        return [{ is: 'stray', text: event.message }];
      case 'result':
        return readResult(event);
      default:
        return [];
    }
  },
  readText(line) {
    const error = /^Attempt \d+ failed/.test(line) && serviceErrorIn(line);
    return error ? { is: 'retry', error } : undefined;
  },
};
