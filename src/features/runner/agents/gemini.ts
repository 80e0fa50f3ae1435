import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { homeFolder } from '../../../platform/disk/disk.js';
import { type Agent, flag, hostsIn, serviceErrorIn, type Task, toolCall } from './agent.js';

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

const SETTINGS = ['settings.json', 'trustedFolders.json', '.env', 'GEMINI.md', 'commands', 'extensions', 'policies'];

const ownFolder = (): string => join(homeFolder('', 'GEMINI_CLI_HOME'), '.gemini');

const deny = (toolName: unknown, mcpName?: string) => ({ toolName, mcpName, decision: 'deny', priority: 999 });

function rulesFor({ role, commands, isStrict }: Task): object[] {
  if (role === 'review') return [deny('*', '*'), deny([SHELL, 'write_file', 'replace'])];
  // No rule can allow every line of shell, so its mode allows all. With these tools its service would reach any host.
  if (isStrict) return [deny('*', 'phaseline'), deny(['web_fetch', 'google_web_search'])];
  return [
    deny('*', 'phaseline'),
    { toolName: SHELL, commandPrefix: commands, decision: 'allow', priority: 3 },
    { toolName: SHELL, commandRegex: LEAVING, decision: 'deny', priority: 2 },
    { toolName: SHELL, commandRegex: FILE_COMMANDS, decision: 'allow', priority: 1 },
  ];
}

export const gemini: Agent<Event> = {
  name: 'gemini',
  reports: 'tokens',
  // 41 is its own code for a missing login; the others are statuses modulo 256.
  statuses: { 41: 401, ...Object.fromEntries([401, 403, 429, 500, 502, 503, 504].map((code) => [code % 256, code])) },
  needs: () => ({
    domains: [
      ...['generativelanguage', 'cloudcode-pa', 'oauth2', 'aiplatform'].map((name) => `${name}.googleapis.com`),
      ...hostsIn(['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL']),
    ],
    folders: [ownFolder()],
    settings: SETTINGS.map((name) => join(ownFolder(), name)),
    variables: /^GEMINI_|^GOOGLE_API_KEY$/,
  }),
  launch(task) {
    const { role, args, model, session } = task;
    const ours = task.file('.toml', stringify({ rule: rulesFor(task) }));
    return {
      command: [
        // A policy on the command line takes the place of the person's own, so those are named too.
        ...['gemini', '--skip-trust', '--policy', ours, '--policy', join(ownFolder(), 'policies')],
        ...(args.some((arg) => /^(-y|--yolo|--approval-mode(=.*)?)$/.test(arg))
          ? []
          : ['--approval-mode', role === 'review' ? 'default' : task.isStrict ? 'yolo' : 'auto_edit']),
        ...['-o', 'stream-json', ...flag('--model', model), ...flag('--resume', session), ...args],
      ],
    };
  },
  read(event) {
    if (event.type === 'init') return [{ is: 'session', id: event.session_id, model: event.model }];
    if (event.type === 'message' && event.role === 'assistant')
      return [{ is: 'said', text: event.content, continues: event.delta }];
    if (event.type === 'tool_use') return [toolCall(event.tool_name, event.parameters)];
    if (event.type === 'tool_result' && event.error) return [{ is: 'mishap', text: event.error.message }];
    if (event.type === 'error') return [{ is: 'stray', text: event.message }];
    if (event.type !== 'result') return [];
    const { status, error, stats = {} } = event;
    return [
      // At the start, the model may still be "auto".
      { is: 'session', model: Object.keys(stats.models ?? {}).join(', ') },
      { is: 'used', usage: { input_tokens: stats.input_tokens, output_tokens: stats.output_tokens } },
      status === 'success' ? { is: 'ended' } : { is: 'failed', message: error?.message ?? status },
    ];
  },
  readText(line) {
    const error = /^Attempt \d+ failed/.test(line) && serviceErrorIn(line);
    return error ? { is: 'retry', error } : undefined;
  },
};
