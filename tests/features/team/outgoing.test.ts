// @module-tag slow
import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../../support/repo.js';
import { heldCommand, until } from '../../support/watch.js';
import { scripted } from '../runner/scripted.js';
import { createTeam, sync } from './team.js';

const pushedPaths = (origin) => origin.git('log', '--all', '-m', '--name-only', '--format=').split('\n');

async function begun(rules = {}) {
  const { origin, clones } = createTeam(1, { phases: [{ id: 'a', parallel: true }], rules });
  const agent = await clones[0].agent();
  const workspace = clones[0].at((await agent.work('a', { 'a.txt': 'a\n' })).workspace);
  return { origin, clone: clones[0], agent, workspace };
}

const commit = (agent) => agent.call('commit_phase', { phase_id: 'a', commit_message: 'Work' });

test.each(['merge', 'push'])(
  'under land: %s, a .env that the agent committed and deleted is never pushed',
  async (land) => {
    const { origin, clone, agent, workspace } = await begun({ land });
    expect(await commit(agent)).toMatchObject({ published: true });
    workspace.write('.env', 'DB_PASSWORD=marzipan\n');
    workspace.commitAll('By the agent');
    workspace.write('b.txt', 'b\n');
    expect(await commit(agent)).toMatchObject({
      published: false,
      warnings: [expect.stringContaining('.env (looks like a secret)')],
    });
    workspace.git('rm', '-q', '.env');
    expect(await commit(agent)).toMatchObject({ committed: true, published: false });
    await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
    sync(clone);
    await agent.call('start_phase', { phase_id: 'a' });
    expect(await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' })).toMatchObject({
      code: 'UNSAFE_FILES',
    });
    expect(origin.git('show', 'feature/a:a.txt')).toBe('a');
    await agent.call('fail_phase', { phase_id: 'a', error_log: 'Gave up' });
    expect(pushedPaths(origin)).not.toContain('.env');
  },
);

test('a key that only an earlier version of a new file holds is not pushed', async () => {
  const { origin, agent, workspace } = await begun();
  const { privateKey } = generateKeyPairSync('ed25519');
  for (const text of ['empty\n', privateKey.export({ type: 'pkcs8', format: 'pem' }), 'empty again\n']) {
    workspace.write('deploy.txt', text);
    expect(await commit(agent)).toMatchObject({ published: text === 'empty\n' });
  }
  expect((await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' })).files).toEqual(['deploy.txt']);
  expect(origin.git('log', '--all', '-p')).not.toContain('PRIVATE KEY');
});

test("a secret in the message of an agent's own commit is not pushed", async () => {
  const { origin, clone, agent, workspace } = await begun();
  clone.write('.git/info/exclude', `${clone.read('.git/info/exclude')}.env\n`);
  clone.write('.env', 'DB_PASSWORD=gingerbread\n');
  workspace.commitAll('Log in with gingerbread');
  expect(await commit(agent)).toMatchObject({ published: false });
  const { message } = await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(message).toContain('hold a secret');
  expect(origin.git('log', '--all')).not.toContain('gingerbread');
});

test('a .env that came in with a merge of the agent is not pushed', async () => {
  const { origin, agent, workspace } = await begun();
  workspace.commitAll('One');
  const side = workspace.git('commit-tree', 'main^{tree}', '-p', 'main', '-m', 'Side');
  workspace.git('merge', '-q', '--no-commit', '--no-ff', side);
  workspace.write('.env', 'DB_PASSWORD=marzipan\n');
  workspace.commitAll('Merge');
  workspace.git('rm', '-q', '.env');
  expect(await commit(agent)).toMatchObject({ published: false });
  expect(pushedPaths(origin)).not.toContain('.env');
});

test.each(['merge', 'push'])("under land: %s, a person's unpushed commit goes out only with sync", async (land) => {
  const { origin, clones } = createTeam(1, { phases: ['a'], rules: { land } });
  const [clone] = clones;
  clone.write('draft.txt', 'not ready\n');
  clone.commitAll('A draft');
  const agent = await clone.agent();
  expect((await agent.work('a', { 'a.txt': 'a\n' })).warnings.join()).toContain('No phase lands until');
  expect(await commit(agent)).toMatchObject({ committed: true, published: false });
  const refusal = await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(refusal).toMatchObject({
    message: expect.stringContaining('"A draft"'),
    hint: expect.stringContaining('phaseline sync'),
  });
  expect(pushedPaths(origin)).not.toContain('draft.txt');

  sync(clone);
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(pushedPaths(origin)).toEqual(expect.arrayContaining(['draft.txt', 'a.txt']));
});

test("a person's commits that cancel out do not go out with a failure's record", async () => {
  const { origin, clone, agent } = await begun();
  clone.write('draft.txt', 'not ready\n');
  clone.git('add', 'draft.txt');
  clone.git('commit', '-q', '-m', 'A draft');
  clone.git('revert', '--no-edit', 'HEAD');
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'Gave up' });
  expect(pushedPaths(origin)).not.toContain('draft.txt');
});

test("a run spends no attempt on a person's unpushed commit, and lands the same work after sync", () => {
  const { origin, clones } = createTeam(1, { phases: ['a'] });
  const [clone, agent] = [clones[0], scripted()];
  clone.write('draft.txt', 'not ready\n');
  clone.commitAll('A draft');
  const { status, stdout, stderr } = clone.cli(agent.args('--wait', '0'));
  expect(status).toEqual(1);
  expect(stdout + stderr).toEqual(expect.stringContaining('phaseline sync'));
  expect(pushedPaths(origin)).not.toContain('draft.txt');
  expect(clone.cli(['show', 'a', '--json']).json.attempts).toBe(0);
  sync(clone);
  expect(clone.cli(agent.args()).status).toBe(0);
  expect(origin.git('show', 'main:a.txt')).toBe('a');
});

test("a revert does not take a person's unpushed commit along", async () => {
  const { origin, clone, agent } = await begun();
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  clone.write('draft.txt', 'not ready\n');
  clone.commitAll('A draft');
  expect(clone.cli(['revert', 'a', '--json']).json.error.hint).toContain('phaseline sync');
  expect(pushedPaths(origin)).not.toContain('draft.txt');
});

test.each([
  ['the branch began on', true],
  ['the agent merged', false],
])('a commit that %s, and that the person took off the base, is never pushed', async (_how, isBefore) => {
  const { origin, clones } = createTeam(1, { phases: [{ id: 'a', parallel: true }] });
  const [clone] = clones;
  const draft = () => {
    clone.write('draft.txt', 'not ready\n');
    clone.git('add', 'draft.txt');
    clone.git('commit', '-q', '-m', 'A draft');
  };
  if (isBefore) draft();
  const agent = await clone.agent();
  const workspace = clone.at((await agent.work('a', { 'a.txt': 'a\n' })).workspace);
  if (!isBefore) draft();
  workspace.git('merge', '-q', 'main');
  clone.git('reset', '-q', '--keep', 'HEAD~1');
  expect(await commit(agent)).toMatchObject({
    published: false,
    warnings: [expect.stringMatching(/taken off main.*"A draft"/)],
  });
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(origin.git('show', 'main:a.txt')).toBe('a');
  expect(pushedPaths(origin)).not.toContain('draft.txt');
});

test('a run goes on by itself once the person has pushed', async () => {
  const { origin, clones } = createTeam(1, { phases: ['a', 'b'] });
  const [clone, agent] = [clones[0], scripted()];
  clone.write('draft.txt', 'not ready\n');
  clone.commitAll('A draft');
  const run = spawn(process.execPath, [CLI, ...agent.args('--wait', '600')], { cwd: clone.root, env: clone.env });
  onTestFinished(() => void run.kill());
  const closed = once(run, 'close');
  let output = '';
  for (const stream of [run.stdout, run.stderr]) stream.on('data', (chunk) => (output += chunk));
  await until(() => output.includes('Send them with phaseline sync or git push'));
  clone.git('push', '-q', 'origin', 'main');
  expect((await closed)[0], output).toBe(0);
  expect(agent.calls().map(({ id }) => id)).toEqual(['a', 'b']);
  expect(origin.git('show', 'main:b.txt')).toBe('b');
});

test("a base with a person's unpushed commit is not merged into the work", async () => {
  const { clone, agent, workspace } = await begun();
  clone.write('draft.txt', 'not ready\n');
  clone.git('add', 'draft.txt');
  clone.git('commit', '-q', '-m', 'A draft');
  expect((await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' })).message).toContain('"A draft"');
  expect(workspace.has('draft.txt')).toBe(false);
  clone.git('reset', '-q', '--keep', 'HEAD~1');
  expect(await commit(agent)).toMatchObject({ published: true });
});

test('code that a person added in a merge commit stays in the clone', async () => {
  const { origin, clone, agent } = await begun();
  const other = origin.clone();
  other.write('theirs.txt', 'theirs\n');
  other.commitAll('Theirs');
  other.git('push', '-q');
  clone.git('fetch', '-q');
  clone.git('merge', '-q', '--no-ff', '--no-commit', 'origin/main');
  clone.write('mine.txt', 'mine\n');
  clone.git('add', 'mine.txt');
  clone.git('commit', '-q', '-m', 'My merge');

  const refusal = await agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' });

  expect(refusal).toMatchObject({ unpushed: true, message: expect.stringContaining('"My merge"') });
  expect(pushedPaths(origin)).not.toContain('mine.txt');
});

test('a look at the status during the checks does not make the base seem unpushed', async () => {
  const check = heldCommand();
  const { clone, agent } = await begun({ verify: [check.command] });
  const landing = agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  await check.started();
  clone.cli(['status']);
  check.release();

  expect(await landing).toMatchObject({ status: 'completed' });
});
