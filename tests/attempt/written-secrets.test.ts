// @module-tag slow
import { expect, test } from 'vitest';
import { scripted } from '../runner/scripted.js';
import { Repo } from '../support/repo.js';
import { createTeam } from '../team/team.js';

const SECRET = 'Quince7Marzipan4';
const ENV = `DB_PASSWORD=${SECRET}\n`;
const files = { '.gitignore': '.env\n', 'db.js': 'connect()\n' };
const DONE = { phase_id: 'a', summary: 'Done' };
const COMMIT = { phase_id: 'a', commit_message: 'Work' };

async function begun(repo = Repo.create({ phases: ['a'], files }), env = ENV) {
  repo.write('.env', env);
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  return { repo, agent };
}

test.each([
  ['db.js', `connect('${SECRET}')\n`],
  ['env.backup', ENV],
  ['cluster.yaml', `password: ${Buffer.from(SECRET).toString('base64')}\n`],
])('a secret written into %s is not committed, unless it is allowed', async (path, text) => {
  const { repo, agent } = await begun();
  repo.write(path, text);
  const refusal = await agent.refused('commit_phase', COMMIT);
  expect(refusal).toMatchObject({ code: 'UNSAFE_FILES', files: [path], hint: expect.stringContaining('environment') });
  expect((await agent.refused('complete_phase', DONE)).files).toEqual([path]);
  await agent.call('complete_phase', { ...DONE, allow: [path] });
  expect(repo.git('show', `main:${path}`)).toBe(text.trim());
});

test.each([
  ['made of plain words', 'dev-secret-123', {}],
  ['that the base holds', SECRET, { 'compose.yaml': `password: ${SECRET}\n` }],
])('a value %s lands', async (_what, value, more) => {
  const { repo, agent } = await begun(
    Repo.create({ phases: ['a'], files: { ...files, ...more } }),
    `DB_PASSWORD=${value}\n`,
  );
  repo.write('db.js', `connect('${value}')\n`);
  await agent.call('complete_phase', DONE);
  expect(repo.git('show', 'main:db.js')).toContain(value);
});

test('a secret that became known after its commit does not land', async () => {
  const { repo, agent } = await begun(undefined, '');
  repo.write('db.js', `connect('${SECRET}')\n`);
  await agent.call('commit_phase', COMMIT);
  repo.write('.env', ENV);
  expect(await agent.refused('complete_phase', DONE)).toMatchObject({ code: 'UNSAFE_FILES', files: ['db.js'] });
});

test("a secret in an earlier version of an old file is not pushed, and the hint's reset mends that", async () => {
  const { origin, clones } = createTeam(1, { phases: ['a'], files });
  const { repo, agent } = await begun(clones[0]);
  repo.write('db.js', `connect('${SECRET}')\n`);
  repo.git('commit', '-q', '-m', 'By the agent', 'db.js');
  repo.write('db.js', 'connect(process.env.DB_PASSWORD)\n');
  expect(await agent.call('commit_phase', COMMIT)).toMatchObject({ committed: true, published: false });
  const { hint } = await agent.refused('complete_phase', DONE);
  repo.git('reset', '-q', /git reset (\w+)/.exec(hint)[1]);
  await agent.call('complete_phase', DONE);
  expect(origin.git('log', '--all', '-p')).not.toContain(SECRET);
});

test('a message that was amended is judged, though it keeps our trailers', async () => {
  const { origin, clones } = createTeam(1, { phases: ['a'], files });
  const { repo, agent } = await begun(clones[0]);
  await agent.call('commit_phase', COMMIT);
  repo.git('commit', '-q', '--amend', '-m', `Use mysql -p${SECRET}`, '-m', repo.git('log', '-1', '--format=%B'));
  expect((await agent.refused('complete_phase', DONE)).message).toContain('hold a secret');
  expect(origin.git('log', '--all')).not.toContain(SECRET);
});

test('a run sends the file back to the agent', () => {
  const repo = Repo.create({ phases: ['a'], files });
  repo.write('.env', ENV);
  const agent = scripted(`work('db.js', input.includes('holds the value of a secret') ? 'mended' : '${SECRET}')`);
  expect(repo.cli(agent.args()).status).toBe(0);
  expect(repo.git('show', 'main:db.js')).toBe('mended');
  expect(repo.git('log', 'main', '-p')).not.toContain(SECRET);
});

test.each([false, true])(
  "an example's placeholder that the agent copies to a new .env lands (parallel: %s)",
  async (parallel) => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel }], files });
    const agent = await repo.agent();
    const text = 'DB_PASSWORD=d3v_l0cal_pw\n';
    await agent.work('a', { '.env.example': text, '.env': text, 'compose.yaml': 'password: d3v_l0cal_pw\n' });

    await agent.call('complete_phase', DONE);

    expect(repo.git('show', 'main:.env.example')).toBe(text.trim());
  },
);

test("the person's .env, copied to an example, is refused", async () => {
  const { repo, agent } = await begun();
  repo.write('.env.example', ENV);

  expect((await agent.refused('complete_phase', DONE)).files).toEqual(['.env.example']);
});
