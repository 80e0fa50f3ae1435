import { describe, expect, it } from 'vitest';
import { CLIENTS, clientNamed } from '../../../../src/features/setup/clients/clients.js';
import { configFile } from '../../../../src/features/setup/clients/config-file.js';
import * as connect from '../../../../src/features/setup/clients/connect.js';
import { encodeText } from '../../../../src/model/text/encoding.js';

function withServer(client, bytes, server) {
  const file = configFile(client.file, bytes);
  return file.encode(connect.withServer(client, file, server));
}

const configuredServer = (client, bytes) => connect.configuredServer(client, configFile(client.file, bytes));
const entry = { command: 'npx', args: ['phaseline', 'serve'] };
const ARGS = '["phaseline", "serve"]';
const merged = (client, text) => withServer(clientNamed(client), Buffer.from(text), entry).toString();

describe("adding the server to a client's configuration", () => {
  it.each(CLIENTS)('gives $name an entry that reads back, once', (client) => {
    const odd = { command: 'C:\\Program Files\\"日本😀"\\node', args: ['$&', 'a\nb\x7f'] };
    const comment = client.name === 'codex' ? '# café' : '// café';
    const saved = (charset, bom) => encodeText(comment, { charset, bom });
    for (const existing of [undefined, saved('utf-8', false), saved('utf-8', true), saved('utf-16le', true)]) {
      const bytes = withServer(client, existing, odd);
      expect(bytes.subarray(0, existing?.length ?? 0)).toEqual(existing ?? Buffer.alloc(0));
      expect(configuredServer(client, bytes)).toEqual(odd);
      expect(withServer(client, bytes, odd)).toEqual(bytes);
    }
    expect(configuredServer(client, Buffer.from(comment))).toBeUndefined();
  });

  it('writes a new file as a person would', () => {
    expect(merged('vscode', '')).toBe(
      `{\n  "servers": {\n    "phaseline": {\n      "type": "stdio",\n      "command": "npx",\n      "args": ${ARGS}\n    }\n  }\n}\n`,
    );
    expect(merged('codex', '')).toBe(`[mcp_servers.phaseline]\ncommand = "npx"\nargs = ${ARGS}\n`);
  });

  it.each(['', ','])('keeps comments, tabs, CRLF and the last comma (%j)', (comma) => {
    const file = (servers) => `{\r\n\t"mcpServers": {\r\n\t\t${servers}\r\n\t}\r\n}`;
    const ours = `"phaseline": {\r\n\t\t\t"command": "npx",\r\n\t\t\t"args": ${ARGS}\r\n\t\t}`;
    expect(merged('cursor', file(`"db":{"args":[1,2]}${comma} // a, b`))).toBe(
      file(`"db":{"args":[1,2]}, // a, b\r\n\t\t${ours}${comma}`),
    );
  });

  it('changes only the command and arguments of an entry that is there', () => {
    expect(merged('claude', '{"mcpServers":{"phaseline":{"command":/* c */"old","env":{"A":"1"}}}}')).toBe(
      `{"mcpServers":{"phaseline":{"command":/* c */"npx","env":{"A":"1"}, "args": ${ARGS}}}}`,
    );
  });

  it.each([
    ['a = 1 # one', `a = 1 # one\n\n[mcp_servers.phaseline]\ncommand = "npx"\nargs = ${ARGS}\n`],
    [
      `[mcp_servers."phaseline"]\r\n  command = 'old' # mine\r\n[mcp_servers.phaseline.env]\r\nargs = "x"\r\n`,
      `[mcp_servers."phaseline"]\r\n  command = "npx" # mine\r\n  args = ${ARGS}\r\n[mcp_servers.phaseline.env]\r\nargs = "x"\r\n`,
    ],
    [
      `[mcp_servers]\nphaseline = { command = 'npx', args = [\n"]", # old\n], env = { A = "1" } }`,
      `[mcp_servers]\nphaseline = { command = 'npx', args = ${ARGS}, env = { A = "1" } }`,
    ],
    [
      'mcp_servers = { db = { command = "db" } }',
      `mcp_servers = { db = { command = "db" }, phaseline.command = "npx", phaseline.args = ${ARGS} }`,
    ],
    [
      'mcp_servers.phaseline.command = "npx"\n[[x]]\nat = 2024-01-01 10:00:00Z',
      `mcp_servers.phaseline.command = "npx"\nmcp_servers.phaseline.args = ${ARGS}\n[[x]]\nat = 2024-01-01 10:00:00Z`,
    ],
    [
      'p = """\n[mcp_servers.phaseline]\n"""\n',
      `p = """\n[mcp_servers.phaseline]\n"""\n\n[mcp_servers.phaseline]\ncommand = "npx"\nargs = ${ARGS}\n`,
    ],
  ])('edits the TOML %j in its own style', (before, after) => {
    expect(merged('codex', before)).toBe(after);
  });

  it.each([
    ['gemini', '{\n  "a" 1\n}', '.gemini/settings.json line 2, column 7'],
    ['claude', '{\n "mcpServers": []\n}', 'line 2, column 16: "mcpServers" must be an object'],
    ['claude', '/* open', 'line 1, column 1: the comment is never closed'],
    ['cursor', '{"mcpServers": {"phaseline": {"url": "http://localhost"}}}', 'remote server'],
    ['codex', 'a = 1\nb = \n', '.codex/config.toml line 2, column 5'],
    ['codex', '\n[[mcp_servers]]\n', 'line 2, column 1: "mcp_servers" must be a table'],
  ])('refuses a file of %s that it cannot add to: %j', (client, text, message) => {
    const refusal = { code: 'INVALID_ARGUMENT', message: expect.stringContaining(message) };
    expect(() => merged(client, text)).toThrow(expect.objectContaining(refusal));
  });

  it('suggests the client that was meant', () => {
    expect(clientNamed('VSCode').name).toBe('vscode');
    expect(() => clientNamed('curser')).toThrow('Did you mean "cursor"?');
  });
});
