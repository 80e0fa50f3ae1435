import { isDeepStrictEqual } from 'node:util';
import { canEncode, decodeText, encodeText } from '../../files/encoding.js';
import { isJsonObject, type JsonObject } from '../../plan/json.js';
import { Refusal } from '../../plan/refusal.js';
import { didYouMean } from '../../plan/suggest.js';
import { checkInputSize } from '../json-text.js';
import { jsonConfig } from './json-config.js';
import type { Syntax } from './syntax.js';
import { tomlConfig } from './toml-config.js';

export type ClientName = 'claude' | 'cursor' | 'vscode' | 'codex' | 'gemini';
export type ServerEntry = { command: string; args: string[] };
export type Client = {
  title: string;
  /** The configuration file, relative to the project root. */
  file: string;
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
};

const SERVER = 'phaseline';

/** Checks a name that a person typed. */
export function clientNamed(typed: string): ClientName {
  const names = Object.keys(CLIENTS) as ClientName[];
  const name = names.find((known) => known === typed.trim().toLowerCase());
  if (name) return name;
  const message = `There is no client "${typed}".${didYouMean(typed, names)}`;
  throw new Refusal('INVALID_ARGUMENT', message, `Use one of: ${names.join(', ')}.`);
}

function syntaxOf({ file }: Client): Syntax {
  return file.endsWith('.toml') ? tomlConfig : jsonConfig;
}

function serverIn(client: Client, text: string): JsonObject | undefined {
  const server = syntaxOf(client).tableAt(client.file, text, [client.key, SERVER]);
  return isJsonObject(server) ? server : undefined;
}

/** The client's configuration with our server in it. Every other byte stays as it is. */
export function withServer(name: ClientName, existing: Buffer | undefined, { command, args }: ServerEntry): Buffer {
  const client = CLIENTS[name];
  checkInputSize(client.file, existing?.length ?? 0);
  const { text, encoding } = decodeText(existing ?? Buffer.alloc(0));
  const server = serverIn(client, text);
  if (server?.url ?? server?.httpUrl) {
    const message = `${client.file} already has a remote server named "${SERVER}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Rename or remove that entry, and try again.');
  }
  const current: JsonObject = server ? { args: [], ...server } : {};
  const wanted = Object.entries({ ...(!server && client.required), command, args });
  const changes = Object.fromEntries(wanted.filter(([key, value]) => !isDeepStrictEqual(current[key], value)));
  const ascii = !canEncode([command, ...args].join(''), encoding);
  return encodeText(syntaxOf(client).withValues(client.file, text, [client.key, SERVER], changes, ascii), encoding);
}

/** The command with which the client starts phaseline, if it has one. */
export function configuredServer(name: ClientName, bytes: Buffer): ServerEntry | undefined {
  checkInputSize(CLIENTS[name].file, bytes.length);
  const server = serverIn(CLIENTS[name], decodeText(bytes).text);
  if (typeof server?.command !== 'string') return undefined;
  return { command: server.command, args: Array.isArray(server.args) ? server.args.map(String) : [] };
}
