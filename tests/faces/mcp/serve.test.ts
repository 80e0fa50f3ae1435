import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, Repo, tempFolder } from '../../support/repo.js';

test('stdout is only protocol, however much hooks and commands print, and the server ends with its input', async () => {
  const noise = 'echo noise; echo more >&2';
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true }],
    rules: { verify: noise, setup: noise, teardown: noise, notify: noise },
  });
  repo.write('.git/hooks/pre-commit', `#!/bin/sh\n${noise}\n`);
  chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
  const server = spawn(process.execPath, [CLI, 'serve'], { cwd: repo.root, env: repo.env });
  onTestFinished(() => server.kill());
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  let id = 0;
  const request = async (method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: ++id, method, params })}\n`);
    const message = JSON.parse((await lines.next()).value);
    expect(message).toMatchObject({ jsonrpc: '2.0', id });
    return message.result;
  };
  const call = async (name, args) => (await request('tools/call', { name, arguments: args })).structuredContent;

  const hello = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
  expect((await request('initialize', hello)).protocolVersion).toBe('2024-11-05');
  repo.at((await call('start_phase', { phase_id: 'a' })).workspace).write('a.txt', 'a\n');
  expect((await call('complete_phase', { phase_id: 'a', summary: 'Done' })).status).toBe('completed');

  const exit = once(server, 'exit');
  server.stdin.end();
  expect((await lines.next()).done).toBe(true);
  expect((await exit)[0]).toBe(0);
});

test('outside a repository the tools are listed, and calls work once there is one', async () => {
  const outside = Repo.create().at(tempFolder());
  const agent = await outside.agent();

  expect((await agent.client.listTools()).tools.length).toBeGreaterThan(5);
  expect((await agent.refused('get_project_state')).code).toBe('NOT_A_REPO');
  outside.git('init', '-q');
  expect((await agent.refused('get_project_state')).code).toBe('NO_PLAN');
});

test("the client's root with a plan is the project, unless the working directory has its own", async () => {
  const [offered, own] = [Repo.create({ phases: ['offered'] }), Repo.create({ phases: ['own'] })];
  const roots = [tempFolder(), offered.root].map((folder) => ({ uri: pathToFileURL(folder).href }));
  const availableFrom = async (cwd) => {
    const setUp = (client) => client.setRequestHandler(ListRootsRequestSchema, () => ({ roots }));
    const agent = await own.agent({ cwd, capabilities: { roots: {} }, setUp });
    return (await agent.call('get_project_state')).available;
  };

  expect(await availableFrom(tempFolder())).toEqual(['offered']);
  expect(await availableFrom(own.root)).toEqual(['own']);
});
