import { chmodSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Repo } from '../../support/repo.js';
import { heldCommand } from '../../support/watch.js';

/** The checkout as a process that was started with these variables sees it. */
async function open(repo, env = {}) {
  for (const [name, value] of Object.entries({ ...repo.env, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  vi.resetModules();
  const { Checkout } = await import('../../../src/platform/git/checkout.js');
  return Checkout.at(repo.root);
}

function script(repo, path, text) {
  repo.write(path, `#!/bin/sh\n${text}\n`);
  chmodSync(repo.path(path), 0o755);
  return repo.path(path);
}

test('a silent non-zero exit is a failure', async () => {
  const repo = Repo.create();
  repo.write('README.md', 'changed\n');
  const checkout = await open(repo);

  expect(await checkout.try(['diff', '--quiet'])).toMatchObject({ code: 1, stderr: '' });
  await expect(checkout.git(['diff', '--quiet'])).rejects.toMatchObject({ code: 'GIT_FAILED' });
});

test('a command that prints nothing ends without waiting for late output', async () => {
  const checkout = await open(Repo.create());
  // With the clock stopped, any such wait would never end.
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());

  expect(await checkout.git(['diff', '--quiet'])).toBe('');
});

test('empty input ends, and binary input and output are exact', async () => {
  const checkout = await open(Repo.create());
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, n) => n));
  const store = (input) => checkout.git(['hash-object', '-w', '--stdin'], { input });

  for (const input of [bytes, Buffer.alloc(0), '']) {
    expect((await checkout.try(['cat-file', 'blob', await store(input)])).stdout).toEqual(Buffer.from(input));
  }
});

test("the user's identity, settings and SSH command reach Git", async () => {
  const repo = Repo.create({ files: { 'global.ini': '[test]\n\tglobal = yes\n' } });
  const checkout = await open(repo, {
    GIT_AUTHOR_NAME: 'Author',
    GIT_AUTHOR_EMAIL: 'author@example.com',
    GIT_COMMITTER_NAME: 'Committer',
    GIT_COMMITTER_EMAIL: 'committer@example.com',
    GIT_CONFIG_GLOBAL: repo.path('global.ini'),
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'test.counted',
    GIT_CONFIG_VALUE_0: 'yes',
    GIT_SSH_COMMAND: script(repo, 'ssh', 'echo "our own ssh" >&2; exit 1'),
    EDITOR: 'vi',
    PAGER: 'less',
    GIT_ASKPASS: 'false',
  });

  await checkout.git(['commit', '--allow-empty', '-m', 'Empty']);
  expect(repo.git('log', '-1', '--format=%an %cn')).toBe('Author Committer');
  expect(await checkout.git(['config', '--get-regexp', '^test'])).toBe('test.global yes\ntest.counted yes');
  expect((await checkout.try(['ls-remote', 'example.invalid:repo'])).stderr).toContain('our own ssh');
});

test('what a hook of another repository passes down does not redirect Git', async () => {
  const [repo, other] = [Repo.create({ phases: ['a'] }), Repo.create()];
  const env = { GIT_DIR: other.path('.git'), GIT_WORK_TREE: other.root, GIT_INDEX_FILE: other.path('.git/index') };

  await (await repo.agent({ env })).land('a');

  expect(repo.git('show', 'main:a.txt')).toBe('a');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(other.git('rev-list', '--all', '--count')).toBe('1');
  expect(other.git('status', '--porcelain')).toBe('');
});

test('a silent hook under core.hooksPath can reject a commit', async () => {
  const repo = Repo.create({ phases: ['a'] });
  script(repo, '.git/own-hooks/pre-commit', 'exit 1');
  repo.git('config', 'core.hooksPath', repo.path('.git/own-hooks'));
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });

  expect((await agent.refused('commit_phase', { phase_id: 'a', commit_message: 'Work' })).code).toBe('HOOK_FAILED');
});

test('a command that stays silent for too long is stopped', async () => {
  const checkout = await open(Repo.create());
  const config = [`alias.held=!${heldCommand().command}`];

  expect(await checkout.try(['held'], { config, hooks: true, timeout: 100 })).toMatchObject({ timedOut: true });
});

test('a sleep of the machine is no silence', { tags: 'slow' }, async () => {
  const [checkout, held] = [await open(Repo.create()), heldCommand()];
  const running = checkout.try(['held'], { config: [`alias.held=!${held.command}`], hooks: true, timeout: 5000 });
  await held.started();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5500);
  held.release();

  expect(await running).toMatchObject({ code: 0, timedOut: false });
});

test('a lock that is held for a moment is waited for', async () => {
  const repo = Repo.create();
  const checkout = await open(repo);
  repo.write('.git/index.lock', '');
  setTimeout(() => rmSync(repo.path('.git/index.lock')), 150);

  expect((await checkout.try(['read-tree', 'HEAD'])).code).toBe(0);
});

test('a list of paths too long for one command line is reset in full, and the branch stays', async () => {
  const paths = Array.from({ length: 300 }, (_, n) => `${'long name '.repeat(20)}*${n}`);
  const repo = Repo.create();
  const first = repo.git('rev-parse', 'HEAD');
  for (const path of paths) repo.write(path, 'text\n');
  const second = repo.commitAll('Many files');
  const checkout = await open(repo);
  const { resetPaths } = await import('../../../src/platform/git/staging.js');

  await resetPaths(checkout, first, paths);

  expect(repo.git('ls-files')).toBe('README.md');
  expect(repo.git('rev-parse', 'HEAD')).toEqual(second);
});
