// @module-tag slow
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { entriesOf, parallel, scripted } from '../features/runner/scripted.js';
import { Repo, tempFolder } from '../support/repo.js';

const SECRET = 'marzipan';
const TOKENS = { GH_TOKEN: 'made-up-one', GITEA_TOKEN: 'made-up-two' };

/** The files that phaseline keeps of a project, and its whole history, that hold the text. */
function holders(repo, text) {
  const files = readdirSync(repo.path('.git/phaseline'), { recursive: true }).map((name) => `.git/phaseline/${name}`);
  const holds = (name) => statSync(repo.path(name)).isFile() && repo.read(name).includes(text);
  const inGit = repo.git('log', '--all', '-p').includes(text) ? ['Git'] : [];
  return [...['PLAN.md', 'AGENTS.md', ...files].filter(holds), ...inGit];
}

test('a password that a failing check prints is masked in the entry, the prompt, the logs and notify', () => {
  const heard = join(tempFolder(), 'heard');
  const verify = ['echo "mysql -p$DB_PASSWORD in $NODE_ENV on $DB_PORT"; exit 1'];
  const repo = Repo.create({
    phases: ['a'],
    rules: { verify: [`test ! -e a.txt || { ${verify}; }`], max_attempts: 2, notify: [`cat >> ${heard}`] },
  });
  const agent = scripted("work(); console.error('using ' + process.env.DB_PASSWORD)");
  const env = { DB_PASSWORD: SECRET, NODE_ENV: 'development', DB_PORT: '54321' };
  const { stdout, stderr } = repo.cli(agent.args(), { env });

  const masked = 'mysql -p[masked] in development on 54321';
  expect(entriesOf(repo)[0].error).toContain(masked);
  expect(agent.calls().at(-1).input).toContain(masked);
  expect(readFileSync(heard, 'utf8')).toContain(masked);
  expect(stdout + stderr + JSON.stringify(agent.calls())).not.toContain(SECRET);
  expect(holders(repo, SECRET)).toEqual([]);
});

test.each([
  ['.env', `DB_PASSWORD=${SECRET}\n`, []],
  ['config/local.json', `{ "password": "${SECRET}" }`, ['config/*.json']],
])('a secret of %s is masked in what an agent reports', (name, text, copy) => {
  const repo = Repo.create({ phases: ['a'], rules: { copy }, files: { '.gitignore': `${name}\n`, [name]: text } });
  repo.cli(['start', 'a']);
  repo.write('a.txt', 'a\n');
  expect(repo.cli(['commit', 'a', '-m', `Log in with ${SECRET}`]).status).toBe(0);
  expect(repo.cli(['complete', 'a', '-s', `Tried ${SECRET}`]).status).toBe(0);
  expect(entriesOf(repo)[0].summary).toBe('Tried [masked]');
  expect(holders(repo, SECRET)).toEqual([]);
});

test('paths, ids and plain words of a .env stay whole in the plan, the brief, the diff and the name of the entry', async () => {
  const env = `JWT_PRIVATE_KEY=keys/private.pem\nDB_PASSWORD=${SECRET}\nSHEET=k3Jd8Hs7Gf6Dl5Sa4\n`;
  const repo = Repo.create({ phases: ['a'], files: { '.gitignore': '.env\n', '.env': env } });
  const [name, description] = [`Sell ${SECRET}`, `Read keys/private.pem, and ${SECRET} from k3Jd8Hs7Gf6Dl5Sa4`];
  const agent = await repo.agent();
  expect((await agent.call('add_phases', { phases: [{ id: 'b', name, description }] })).warnings).toBeUndefined();
  expect(repo.read('PLAN.md')).toContain(description);
  expect(JSON.stringify(await agent.work('b', { [`${SECRET}.js`]: `${description}\n` }))).toContain(description);
  await agent.call('commit_phase', { phase_id: 'b', commit_message: `Add ${SECRET}.js` });
  const { diff } = repo.cli(['diff', 'b', '--json']).json;
  for (const part of [`b/${SECRET}.js`, description]) expect(diff).toContain(part);
  await agent.call('complete_phase', { phase_id: 'b', summary: `Added ${SECRET}.js` });
  expect(entriesOf(repo)[0]).toMatchObject({ name, summary: `Added ${SECRET}.js` });
});

test('a call says so when it masks plan text, on the way in and on the way out', async () => {
  const repo = Repo.create({ phases: ['a', { id: 'b', description: 'Use Hunter2Hunter9' }] });
  const agent = await repo.agent({ env: { DB_PASSWORD: 'Hunter2Hunter9' } });
  const { warnings } = await agent.call('update_phase', { phase_id: 'a', description: 'Try Hunter2Hunter9' });
  expect(warnings).toEqual([expect.stringContaining('a secret in your text became [masked]')]);
  expect(repo.read('PLAN.md')).toContain('Try [masked]');
  const started = await agent.call('start_phase', { phase_id: 'b' });
  expect(JSON.stringify(started)).toContain('Use [masked]');
  expect(started.warnings).toContainEqual(expect.stringContaining('shown here as [masked]'));
});

test.each([
  ['.env', 'the worktree'],
  ['apps/api/.env', 'the worktree'],
  ['apps/api/.env', 'the root'],
  ['src/main/config/.env.test', 'a root that the phase runs in'],
])('a secret in %s of %s is masked in a commit, a question and a failure', (name, where) => {
  const files = { '.gitignore': '.env*\n', 'src/main/config/a.txt': 'a\n' };
  const repo = Repo.create({ phases: [{ id: 'a', parallel: where.startsWith('the') }], files });
  const text = 'DB_PASSWORD=Hunter2Hunter9\n';
  if (where !== 'the worktree') repo.write(name, text);
  const workspace = repo.at(repo.cli(['start', 'a', '--json']).json.workspace);
  if (where === 'the worktree') workspace.write(name, text);
  workspace.write('a.txt', 'a\n');
  for (const args of [
    ['commit', 'a', '-m'],
    ['ask', 'a'],
    ['fail', 'a', '-e'],
  ])
    expect(repo.cli([...args, 'mysql -pHunter2Hunter9']).status).toBe(0);
  expect(repo.read('AGENTS.md')).toContain('mysql -p[masked]');
  expect(repo.read('AGENTS.md') + repo.read('PLAN.md') + repo.git('log', '--all', '-p')).not.toContain('Hunter2');
});

test('a record keeps its seal for someone whose environment would have masked it', async () => {
  const repo = Repo.create({ phases: ['a', 'b'] });
  await (await repo.agent()).call('update_phase', { phase_id: 'b', status: 'blocked', reason: `No ${SECRET} left` });
  const env = { DB_PASSWORD: SECRET };
  await (await repo.agent({ env })).land('a');
  for (const each of [{}, env])
    expect(repo.clone().cli(['audit', 'verify', '--json'], { env: each }).json).toMatchObject({
      ok: true,
      unsealed: [],
    });
});

/** A project in which each kind of command notes the tokens that it sees. */
function spying(rules) {
  const seen = join(tempFolder(), 'seen');
  const spy = (who) => `echo "${who}:$GH_TOKEN:$GITEA_TOKEN" >> ${seen}`;
  const commands = { setup: [spy('setup')], verify: [spy('check')], teardown: [spy('teardown')] };
  const repo = Repo.create({ phases: [parallel('a')], rules: { ...commands, reuse_worktrees: false, ...rules } });
  repo.write('.git/hooks/pre-commit', `#!/bin/sh\n${spy('hook')}\n`);
  chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
  const agent = scripted(`work(); require('node:child_process').execSync(${JSON.stringify(spy('agent'))})`);
  for (const args of [agent.args(), ['audit', 'replay', 'a'], ['doctor', '--checks']]) repo.cli(args, { env: TOKENS });
  return [...new Set(readFileSync(seen, 'utf8').trim().split('\n'))].sort();
}

test.each(['clean', 'workspace'])('forge tokens reach setup, and no agent, hook, teardown or %s check', (checks) => {
  expect(spying({ checks })).toEqual(['agent::', 'check::', 'hook::', 'setup:made-up-one:made-up-two', 'teardown::']);
});

test.each(['clean', 'workspace'])('pass_env gives them the token that it names, under %s checks', (checks) => {
  const given = ['agent', 'check', 'hook', 'teardown'].map((who) => `${who}:made-up-one:`);
  expect(spying({ checks, pass_env: ['GH_TOKEN'] })).toEqual([...given, 'setup:made-up-one:made-up-two'].sort());
});

test("logs and copies of a .env are their owner's alone", async () => {
  const files = { '.gitignore': '.env\n', '.env': `DB_PASSWORD=${SECRET}\n` };
  const repo = Repo.create({ phases: [parallel('a')], rules: { copy: ['.env'], verify: ['test -f .env'] }, files });
  chmodSync(repo.path('.env'), 0o644);
  repo.cli(scripted().args());
  const under = (folder) => readdirSync(folder).map((name) => join(folder, name));
  const [cache, logs] = [join(repo.env.HOME, '.cache/phaseline/checks'), under(repo.path('.git/phaseline/logs'))];
  const paths = [cache, ...under(cache).map((checkout) => join(checkout, '.env')), ...logs];
  expect(paths.length).toBeGreaterThan(3);
  expect(paths.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
});

test.each([
  ['the root', false, false],
  ['a worktree', true, false],
  ['the root, staged', false, true],
  ['a worktree, staged', true, true],
])('a .env that is parked from %s is in no commit, and comes back', async (_where, inWorktree, isStaged) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: inWorktree }] });
  const agent = await repo.agent();
  let { workspace } = await agent.work('a', { 'a.txt': 'a\n', 'api/.env': `DB_PASSWORD=${SECRET}\n` });
  for (const _round of [1, 2]) {
    if (isStaged) repo.at(workspace).git('add', 'api');
    await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
    expect(repo.git('log', '--all', '--name-only', '--format=')).not.toContain('.env');
    expect(repo.git('show', 'feature/a:a.txt')).toBe('a');
    expect(repo.has('api/.env')).toBe(false);
    ({ workspace } = await agent.call('start_phase', { phase_id: 'a' }));
    expect(repo.at(workspace).read('api/.env')).toBe(`DB_PASSWORD=${SECRET}\n`);
  }
  expect(await agent.refused('commit_phase', { phase_id: 'a', commit_message: 'All' })).toMatchObject({
    code: 'UNSAFE_FILES',
  });
});

test("a summary with a line like an entry's closing comment verifies", async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  const summary = 'Before\n<!-- entry 0123456789ab, seal 0123456789abcdef0123 -->\nAfter';
  await agent.work('a', { 'a.txt': 'a\n' });
  await agent.call('complete_phase', { phase_id: 'a', summary });
  // Format 1 stores the line so.
  expect(repo.read('AGENTS.md')).toContain('<!--{U+0020}entry 0123456789ab{U+002C} seal 0123456789abcdef0123 -->');
  expect(entriesOf(repo)[0].summary).toBe(summary);
  expect(repo.clone().cli(['audit', 'verify', '--json']).json).toMatchObject({ ok: true, verified: 1 });
});
