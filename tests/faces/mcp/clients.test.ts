import { Client as NewClient } from '@modelcontextprotocol/client';
import { StdioClientTransport as NewTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, Repo } from '../../support/repo.js';

test.each([
  ['@modelcontextprotocol/sdk', Client, StdioClientTransport, {}],
  ['@modelcontextprotocol/client', NewClient, NewTransport, {}],
  ['@modelcontextprotocol/client, negotiating', NewClient, NewTransport, { versionNegotiation: { mode: 'auto' } }],
])('%s takes a phase from start to merged', async (_name, SomeClient, Transport, options) => {
  const repo = Repo.create({ phases: ['a', { id: 'b', depends_on: ['a'] }], rules: { verify: 'test -f a.txt' } });
  const client = new SomeClient({ name: 'some-agent', version: '1.0.0' }, options);
  onTestFinished(() => client.close());
  await client.connect(
    new Transport({ command: process.execPath, args: [CLI, 'serve'], cwd: repo.root, env: repo.env }),
  );
  const call = (name, args) => client.callTool({ name, arguments: args });

  expect((await client.listTools()).tools.map(({ name }) => name)).toContain('start_phase');
  expect(await call('start_phase', { phase_id: 'b' })).toMatchObject({
    isError: true,
    structuredContent: { error: { code: 'DEPENDENCIES_UNMET' } },
  });
  await call('start_phase', { phase_id: 'a' });
  repo.write('a.txt', 'a\n');
  const committed = await call('commit_phase', { phase_id: 'a', commit_message: 'Add a' });
  const completed = await call('complete_phase', { phase_id: 'a', summary: 'Done' });

  expect(committed.structuredContent.files).toEqual(['a.txt']);
  expect(completed.structuredContent).toMatchObject({ merge_commit: repo.git('rev-parse', 'main'), available: ['b'] });
  expect((await client.readResource({ uri: 'phaseline://AGENTS.md' })).contents[0].text).toContain('some-agent');
  expect((await client.listPrompts()).prompts).toHaveLength(3);
});
