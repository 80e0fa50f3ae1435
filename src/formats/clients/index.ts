import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject } from '../../plan/json.js';
import { Refusal } from '../../plan/refusal.js';
import { didYouMean } from '../../plan/suggest.js';
import { Settings } from './settings.js';

export type ClientName = 'claude' | 'cursor' | 'vscode' | 'codex' | 'gemini' | 'opencode';
export type ServerEntry = { command: string; args: string[] };
export type Client = {
  title: string;
  /** The configuration file, relative to the project root. */
  file: string;
  /** Another name for it, which is used where it exists. */
  instead?: string;
  /** The top-level key that holds the servers. */
  key: string;
  /** Keys that the client requires of a new entry. */
  required?: Record<string, string>;
};

export const CLIENTS: Readonly<Record<ClientName, Client>> = {
  claude: { title: 'Claude Code', file: '.mcp.json', key: 'mcpServers' },
  cursor: { title: 'Cursor', file: '.cursor/mcp.json', key: 'mcpServers' },
  vscode: { title: 'VS Code', file: '.vscode/mcp.json', key: 'servers', required: { type: 'stdio' } },
  codex: { title: 'Codex', file: '.codex/config.toml', key: 'mcp_servers' },
  gemini: { title: 'Gemini CLI', file: '.gemini/settings.json', key: 'mcpServers' },
  opencode: {
    title: 'OpenCode',
    file: 'opencode.json',
    instead: 'opencode.jsonc',
    key: 'mcp',
    required: { type: 'local' },
  },
};

export const SERVER = 'phaseline';

/** Checks a name that a person typed. */
export function clientNamed(typed: string): ClientName {
  const names = Object.keys(CLIENTS) as ClientName[];
  const name = names.find((known) => known === typed.trim().toLowerCase());
  if (name) return name;
  const message = `There is no client "${typed}".${didYouMean(typed, names)}`;
  throw new Refusal('INVALID_ARGUMENT', message, `Use one of: ${names.join(', ')}.`);
}

/** OpenCode has the program and its arguments in one list. */
function spelled(name: ClientName, { command, args }: ServerEntry): Record<string, Json> {
  return name === 'opencode' ? { command: [command, ...args] } : { command, args };
}

/** The client's configuration with our server in it. Every other byte stays as it is. */
export function withServer(
  name: ClientName,
  existing: Buffer | undefined,
  entry: ServerEntry,
  file = CLIENTS[name].file,
): Buffer {
  const { key, required } = CLIENTS[name];
  const settings = new Settings(file, existing);
  const server = settings.table([key, SERVER]);
  if (server?.url ?? server?.httpUrl) {
    const message = `${file} already has a remote server named "${SERVER}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Rename or remove that entry, and try again.');
  }
  const current: JsonObject = server ? { args: [], ...server } : {};
  const wanted = Object.entries({ ...(!server?.type && !server?.command && required), ...spelled(name, entry) });
  const changes = Object.fromEntries(wanted.filter(([key, value]) => !isDeepStrictEqual(current[key], value)));
  return settings.encode(settings.set([key, SERVER], changes));
}

/** The command with which the client starts phaseline, if it has one. */
export function configuredServer(name: ClientName, bytes: Buffer, file = CLIENTS[name].file): ServerEntry | undefined {
  const server = new Settings(file, bytes).table([CLIENTS[name].key, SERVER]);
  const [command, ...args] = [server?.command, Array.isArray(server?.args) ? server.args : []].flat();
  return typeof command === 'string' ? { command, args: args.map(String) } : undefined;
}
