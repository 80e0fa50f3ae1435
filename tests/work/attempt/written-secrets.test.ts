// @module-tag slow
import { expect, test } from 'vitest';
import { scripted } from '../../features/runner/scripted.js';
import { createTeam } from '../../features/team/team.js';
import { Repo } from '../../support/repo.js';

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

test.each(['backend', 'apps/api'])("an example's placeholder lands from %s too", async (part) => {
  const { repo, agent } = await begun(undefined, '');
  for (const name of ['.env.example', '.env']) repo.write(`${part}/${name}`, 'JWT_SECRET=your-secret-min-32chars\n');

  expect(await agent.call('complete_phase', DONE)).toMatchObject({ status: 'completed' });
});

test.each([
  ['.', 'Walnut9Fondant2'],
  ['backend', 'qzvhxkwmtrbnplcd'],
])('a key that a person puts in %s/.env after the start is no placeholder', async (part, key) => {
  const repo = Repo.create({ phases: ['a'], files });
  const agent = await repo.agent();
  await agent.work('a', { [`${part}/.env`]: `API_TOKEN=${key}\n`, [`${part}/.env.example`]: `API_TOKEN=${key}\n` });

  expect((await agent.refused('complete_phase', DONE)).files).toEqual([expect.stringContaining('.env.example')]);
});

test.each(['ozvaxkimtrunplcd', 'xKfjQpLmZr', 'wzvh xkwm trbn plcd'])(
  'the password %s, all letters, is no plain word',
  async (password) => {
    const { repo, agent } = await begun(undefined, `SMTP_PASSWORD="${password}"\n`);
    repo.write('db.js', `connect('${password}')\n`);

    expect((await agent.refused('complete_phase', DONE)).files).toEqual(['db.js']);
  },
);

test.each([
  ['export SESSION_SECRET=$(openssl rand -hex 32)', 'SUM=$(openssl dgst dist.tgz)'],
  ['export API_TOKEN="$(vault read token)"', 'Run $(vault read token)'],
  ['export DB_PASSWORD=`security find-password`', 'Run `security list`'],
  ['STRIPE_API_KEY= # not needed, yet', 'PORT=80 # not needed, yet'],
  ['CAPTCHA_SITE_KEY=6Lq7Zr2Lm9Xw4Kb8Kq2Vn7', 'data-sitekey="6Lq7Zr2Lm9Xw4Kb8Kq2Vn7"'],
  [
    'OAUTH_TOKEN_URL=https://login.example/3c9e1f0a-4b2d-4e6f-8a1b-7d5c3e9f2a4b/token',
    'https://login.example/3c9e1f0a-4b2d-4e6f-8a1b-7d5c3e9f2a4b/token',
  ],
])('%s is no secret', async (setting, work) => {
  const { repo, agent } = await begun(undefined, `${setting}\n`);
  repo.write('db.js', `${work}\n`);

  expect(await agent.call('complete_phase', DONE)).toMatchObject({ status: 'completed' });
});

test('a committed .env.test takes a typed value, but no generated one', async () => {
  const { repo, agent } = await begun(Repo.create({ phases: ['a'], files: { ...files, '.env.test': 'A=1\n' } }), '');
  repo.write('.env.test', 'JWT_SECRET=Almond3Nougat8\n');
  expect((await agent.refused('complete_phase', DONE)).files).toEqual(['.env.test']);
  repo.write('.env.test', 'JWT_SECRET=test-s3cret\n');
  await agent.call('complete_phase', DONE);
});

const typeInto = (repo, name) => repo.write(name, `${repo.has(name) ? repo.read(name) : ''}\nUse ${SECRET}\n`);

test.each([
  ['PLAN.md', 'merge'],
  ['SPEC.md', 'merge'],
  ['AGENTS.md', 'merge'],
  ['PLAN.md', 'push'],
])('a secret typed into %s is in no commit, under land: %s', async (name, land) => {
  const { origin, clones } = createTeam(1, { phases: ['a'], files, rules: { land } });
  const { repo, agent } = await begun(clones[0]);
  typeInto(repo, name);
  const refused = { code: 'PLAN_INVALID', message: expect.stringMatching(`^${name} line \\d+ holds`) };

  expect(await agent.refused('complete_phase', DONE)).toMatchObject(refused);
  expect(await agent.refused('fail_phase', { phase_id: 'a', error_log: 'No' })).toMatchObject(refused);
  repo.cli(['sync']);
  repo.edit(name, SECRET, 'DB_PASSWORD');
  await agent.call('complete_phase', DONE);

  for (const each of [origin, repo]) expect(each.git('log', '--all', '-m', '-p')).not.toContain(SECRET);
});

test('a run refuses such a plan at once, and takes it after the person has committed it', () => {
  const [repo, agent] = [Repo.create({ phases: ['a'], files }), scripted()];
  repo.write('.env', ENV);
  typeInto(repo, 'PLAN.md');
  expect(repo.cli(agent.args('--json')).json.error).toMatchObject({ code: 'PLAN_INVALID' });
  expect(agent.noted('calls')).toBe(false);
  repo.commitAll('It is no secret');
  expect(repo.cli(agent.args('--json')).json.completed).toEqual(['a']);
});

test('a password from an answer, once it is in .env, holds the landing until it is redacted', async () => {
  const { repo, agent } = await begun(undefined, '');
  await agent.call('ask_person', { phase_id: 'a', question: 'How do I log in?' });
  repo.cli(['answer', 'a', 'With Hazel5Toffee6']);
  repo.write('.env', 'DB_PASSWORD=Hazel5Toffee6\n');
  expect((await agent.refused('complete_phase', DONE)).hint).toContain('audit redact');

  expect(repo.cli(['audit', 'redact', 'a', 'Hazel5Toffee6'])).toMatchObject({ status: 0 });
  await agent.call('complete_phase', DONE);

  expect(repo.git('log', 'main', '-m', '-p')).not.toContain('Hazel5Toffee6');
});
