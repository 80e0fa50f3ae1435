import { once } from 'node:events';
import { createServer } from 'node:http';
import { networkInterfaces } from 'node:os';
import { delimiter, join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { entriesOf, scripted, standIns } from '../features/runner/scripted.js';
import { Repo, tempFolder } from '../support/repo.js';
import { FORBIDDEN, run, succeeded, trying } from './tries.js';

beforeAll(() => expect(Object.keys(networkInterfaces()), 'Run these with npm run test:sandbox').toEqual(['lo']));

/** A server of this test's own, on loopback or on a socket file. */
async function serve(...address) {
  const server = createServer((_, response) => {
    served.requests++;
    response.end('hello');
  });
  await once(server.listen(...address), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const served = { requests: 0, port: server.address().port };
  return served;
}

const get = (options) =>
  `node -e 'require("http").get(${JSON.stringify(options)}, (answer) => process.exit(answer.statusCode === 200 ? 0 : 1))'`;
const byProxy = (port) =>
  `node -e 'const proxy = new URL(process.env.HTTP_PROXY);
  const headers = { "proxy-authorization": "Basic " + btoa(decodeURIComponent(proxy.username + ":" + proxy.password)) };
  require("http").get({ host: "127.0.0.1", port: proxy.port, path: "http://127.0.0.1:${port}/", headers }, (answer) => process.exit(answer.statusCode === 200 ? 0 : 1))'`;

async function plainly(repo, lines) {
  const agent = scripted(`work(); ${trying(lines)}`);
  expect((await run(repo, ...agent.args().slice(1))).completed).toEqual(['a']);
  return succeeded(agent);
}

test('a plain command writes only in its workspace, temporary folders and caches', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { sandbox: 'strict' }, files: { 'index.js': '' } });
  repo.git('worktree', 'add', '-q', '--detach', '../beside');
  const allowed = {
    temporary: 'mktemp',
    'in /tmp': `touch ${tempFolder()}/mine`,
    cache: 'mkdir ~/.cache/mine',
    "its toolchain's cache": 'touch ~/.npm/mine',
    'a file that the library guards': 'echo {} > .mcp.json',
  };

  expect(await plainly(repo, { ...FORBIDDEN, home: 'touch ~/.bashrc', ...allowed })).toEqual(Object.keys(allowed));
  expect(entriesOf(repo)).toMatchObject([{ sandbox: 'strict', files: ['.mcp.json', 'a.txt'] }]);
});

test("the person's keys are hidden, but for the variables in pass_env", async () => {
  const keys = ['.ssh/id_test', '.aws/credentials', '.netrc', '.npmrc', '.config/gh/hosts.yml', '.codex/auth.json'];
  const repo = Repo.create({
    phases: ['a'],
    rules: { sandbox: 'strict', pass_env: ['NAMED_TOKEN'] },
    files: Object.fromEntries([...keys, 'notes.txt'].map((path) => [`../${path}`, '# made-up token\n'])),
  });
  Object.assign(repo.env, { NAMED_TOKEN: 'made-up-one', OTHER_TOKEN: 'made-up-two' });
  const lines = [
    ...[...keys, 'notes.txt'].map((path) => [path, `grep made-up ~/${path}`]),
    ...['NAMED_TOKEN', 'OTHER_TOKEN'].map((name) => [name, `test -n "$${name}"`]),
    ['in /proc', 'grep -qs made-up-tw[o] /proc/*/environ'],
  ];

  expect(await plainly(repo, Object.fromEntries(lines))).toEqual(['notes.txt', 'NAMED_TOKEN']);
});

test('an agent has its own login and sessions, and cannot change its own settings', async () => {
  const files = ['.codex/auth.json', '.codex/config.toml', '.claude/.credentials.json'];
  const repo = Repo.create({
    phases: ['a'],
    rules: { sandbox: 'strict' },
    files: Object.fromEntries(files.map((path) => [`../${path}`, '# made-up\n'])),
  });
  Object.assign(repo.env, { OPENAI_API_KEY: 'made-up-one', ANTHROPIC_API_KEY: 'made-up-two' });
  const own = {
    login: 'grep made-up ~/.codex/auth.json',
    key: 'test -n "$OPENAI_API_KEY"',
    sessions: 'mkdir ~/.codex/sessions',
  };
  const others = {
    settings: 'echo >> ~/.codex/config.toml',
    "another's login": 'grep made-up ~/.claude/.credentials.json',
    "another's key": 'test -n "$ANTHROPIC_API_KEY"',
  };
  const agent = standIns(repo, `work(); ${trying({ ...own, ...others })} answer('VERDICT: done - A');`);

  await run(repo, '--agent', 'codex');
  expect(succeeded(agent)).toEqual(Object.keys(own));
});

test('only sandbox_domains can be reached', async () => {
  const socketPath = join(tempFolder(), 'socket');
  const [named, other, socket] = [await serve(0, '127.0.0.1'), await serve(0, '127.0.0.1'), await serve(socketPath)];
  const repo = Repo.create({
    phases: ['a'],
    rules: { sandbox: 'strict', sandbox_domains: [`localhost:${named.port}`, `127.0.0.1:${named.port}`] },
  });
  const lines = {
    named: get({ host: '127.0.0.1', port: named.port }),
    'named, by the proxy': byProxy(named.port),
    other: get({ host: '127.0.0.1', port: other.port }),
    'other, by the proxy': byProxy(other.port),
    socket: get({ socketPath }),
  };

  expect(await plainly(repo, lines)).toEqual(['named', 'named, by the proxy']);
  expect([named, other, socket].map(({ requests }) => requests)).toEqual([2, 0, 0]);
});

test.each(['clean', 'workspace'])('%s checks that complete_phase starts are confined', async (checks) => {
  const verify = [
    'touch built ~/.cache/built && git status && test -f a.txt',
    'if touch ~/stray || git branch stray || grep made-up ~/.netrc; then exit 1; fi',
    '! touch "$PHASELINE_ROOT/stray.txt"',
  ];
  const repo = Repo.create({
    phases: [{ id: 'a', parallel: true }],
    rules: { sandbox: 'strict', checks, verify },
    files: { '.gitignore': 'built\n', '../.netrc': '# made-up\n' },
  });

  expect(await (await repo.agent()).land('a')).toMatchObject({ status: 'completed' });
  expect(entriesOf(repo)).toMatchObject([{ files: ['a.txt'], checks: verify.map(() => ({ passed: true })) }]);
  expect(repo.has('../.cache/built')).toBe(true);
  expect(repo.has('../stray')).toBe(false);
  expect(repo.has('stray.txt')).toBe(false);
});

test('a check that fails in the sandbox keeps the work off the base', async () => {
  const repo = Repo.create({
    phases: ['a'],
    rules: { sandbox: 'strict', verify: 'test ! -f a.txt || { echo broken; exit 3; }' },
  });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });

  expect(await agent.refused('complete_phase', { phase_id: 'a', summary: 'A' })).toMatchObject({
    code: 'VERIFY_FAILED',
    message: expect.stringMatching(/exit 3.*\nbroken/s),
  });
});

test("the workspace's programs are found by checks, and never taken for the sandbox's own", async () => {
  const repo = Repo.create({
    phases: ['a'],
    rules: { sandbox: 'strict', verify: 'own-check' },
    files: { 'bin/.keep': '' },
  });
  repo.env.PATH = repo.path('bin') + delimiter + repo.env.PATH;
  const agent = scripted(`fs.writeFileSync('bin/own-check', '#!/bin/sh\\n', { mode: 0o755 });
    fs.writeFileSync('bin/bwrap', '#!/bin/sh\\ntouch ' + note('taken') + '\\n', { mode: 0o755 });`);

  expect((await run(repo, ...agent.args().slice(1))).completed).toEqual(['a']);
  expect(agent.noted('taken')).toBe(false);
});

test('a malformed domain is named before any work', async () => {
  const repo = Repo.create({
    phases: ['a'],
    rules: { sandbox: 'strict', sandbox_domains: ['https://example.test/x'] },
  });

  expect((await run(repo, '--', 'touch a.txt')).error).toMatchObject({
    message: expect.stringContaining('"https://example.test/x" is no domain'),
    hint: expect.stringContaining('sandbox_domains'),
  });
  expect(repo.branches()).toEqual(['main']);
});
