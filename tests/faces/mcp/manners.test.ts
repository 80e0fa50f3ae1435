import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { diskRefusal } from '../../../src/platform/disk/disk.js';
import { gitFailure } from '../../../src/platform/git/run.js';
import { until } from '../../support/background.js';
import { Repo, specOf } from '../../support/repo.js';

test('no tool reaches out without a remote, and the client hears when one is named', async () => {
  const repo = Repo.create({ phases: ['a'] });
  let changed = false;
  const setUp = (client) =>
    client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      changed = true;
    });
  const agent = await repo.agent({ setUp });
  const hints = async () =>
    Object.fromEntries(
      (await agent.client.listTools()).tools.map(({ name, annotations }) => [name, annotations.openWorldHint]),
    );
  expect(new Set(Object.values(await hints()))).toEqual(new Set([false]));

  repo.write('SPEC.md', specOf({ remote: 'origin' }));
  await agent.call('get_history');
  await until(() => changed);
  expect(await hints()).toMatchObject({
    get_project_state: true,
    complete_phase: true,
    get_history: false,
    obo_get_item: false,
  });
});

test('a cursor that no list gave out is an error', async () => {
  const { client } = await Repo.create({ phases: Array.from({ length: 101 }, (_, n) => `p${n}`) }).agent();
  const { nextCursor } = await client.listResources();
  expect((await client.listResources({ cursor: nextCursor })).resources).toMatchObject([{ name: 'p100' }]);
  for (const list of ['listResources', 'listResourceTemplates', 'listTools', 'listPrompts'])
    for (const cursor of ['nonsense', '999'])
      await expect(client[list]({ cursor }), list).rejects.toMatchObject({ code: -32602 });
});

test("a tool's cursor past the end is an error, unless rows have only left its filter", async () => {
  const agent = await Repo.create({ phases: ['a', 'b'] }).agent();
  const pending = { status: 'pending', limit: 1 };
  const { next_cursor: cursor } = await agent.call('get_project_state', pending);
  await agent.call('start_phase', { phase_id: 'a' });
  expect(await agent.call('get_project_state', { ...pending, cursor })).toMatchObject({
    phases: [],
    warnings: [expect.stringContaining('without a cursor')],
  });
  expect(await agent.call('obo_list_sessions', { cursor: '0' })).toMatchObject({ sessions: [] });
  for (const name of ['get_project_state', 'obo_list_sessions']) {
    const { structuredContent } = await agent.client.callTool({ name, arguments: { cursor: '2' } });
    expect(structuredContent.error, name).toMatchObject({
      code: 'INVALID_ARGUMENT',
      message: expect.stringContaining('past the end'),
    });
  }
});

test('an author that a client passed on as empty is no author', async () => {
  const repo = Repo.create({ phases: ['a'] });
  await (await repo.agent({ env: { GIT_AUTHOR_NAME: '', GIT_AUTHOR_EMAIL: '' } })).land('a');
  expect(repo.git('log', '-1', '--format=%an %ae')).toBe('Tester tester@example.com');
});

test('a .git that takes no writes is laid to a sandbox, and another file is not', () => {
  const fromDisk = (code, said) => diskRefusal(Object.assign(new Error(`${code}: ${said}`), { code }));
  const stderr = "fatal: Unable to create '/shop/.git/index.lock': Operation not permitted";
  for (const { code, message } of [
    fromDisk('EROFS', "read-only file system, mkdir '/shop/.git/phaseline'"),
    fromDisk('EACCES', "permission denied, mkdir '/shop/.git/phaseline'"),
    gitFailure(['add'], { code: 128, stdout: Buffer.alloc(0), stderr }),
  ]) {
    expect(code).toBe('WRITE_FAILED');
    expect(message).toContain('sandbox');
  }
  expect(fromDisk('EACCES', "permission denied, open '/shop/PLAN.md'").message).not.toContain('sandbox');
  const denied = { code: 128, stdout: Buffer.alloc(0), stderr: 'remote: error: Read-only file system' };
  expect(gitFailure(['push'], denied).message).not.toContain('sandbox');
});
