import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, said } from '../../support/watch.js';

const DAMAGE = [
  ['torn', (text) => text.slice(0, 40), 'is torn'],
  ['empty', () => '', 'is torn'],
  ['newer', (text) => JSON.stringify({ ...JSON.parse(text), format: 2 }), 'was written by a newer phaseline'],
  [
    'misshapen',
    (text) => text.replace('"stage":"running"', '"stage":7'),
    'has a value that is not ours at attempts.0.stage',
  ],
];

test.each(DAMAGE)(
  'a %s state.json is set aside and named, and the running phase is found again',
  async (_, damage, fault) => {
    const repo = Repo.create({ phases: ['a'] });
    const agent = await repo.agent();
    await agent.work('a', { 'work.txt': 'work' });
    const damaged = damage(repo.read('.git/phaseline/state.json'));
    repo.write('.git/phaseline/state.json', damaged);
    // Its reply has no place for a warning.
    await agent.client.listResources();

    expect(said(await agent.call('get_project_state'))).toContain(
      `state.json ${fault}, so it was set aside as ${repo.path('.git/phaseline/state.json.unreadable')}`,
    );

    expect(repo.read('.git/phaseline/state.json.unreadable')).toBe(damaged);
    await agent.call('start_phase', { phase_id: 'a', resume: true });
    await agent.call('complete_phase', done('a'));
    expect(repo.git('show', 'main:work.txt')).toBe('work');
  },
);

const state = { format: 1, revision: 0, attempts: [], closing: [], copies: [], owed: [], new_archives: [] };
const intent = (steps) => JSON.stringify({ format: 1, label: 'x', key: 'main', steps, changes: [], state, notes: {} });

test.each([
  ['intent.json', '{"format":1,"lab'],
  ['intent.json', intent([{ do: 'teleport' }])],
  ['intent.json', intent([{ do: 'deleteBranch', branch: 'main' }])],
  ['remote.json', '{"at":"now","claims":[{"phase":"a"}]}'],
])('a damaged %s is kept, named until the next write, and not acted on: %s', async (name, text) => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  repo.write(`.git/phaseline/${name}`, text);

  expect(said(await agent.call('get_project_state'))).toContain(`${name}.unreadable`);

  expect(repo.read(`.git/phaseline/${name}.unreadable`)).toBe(text);
  expect(said(await agent.call('checkpoint', { label: 'Next' }))).toContain(`${name}.unreadable`);
  expect(await agent.call('get_project_state')).toMatchObject({ warnings: [], available: ['a'] });
});

test('doctor names a damaged file too', () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.write('.git/phaseline/state.json', '{');

  expect(repo.cli(['doctor']).stdout).toMatch(/state.json is torn.*phaseline start --resume/);
});

test('a worktree whose status cannot be read is named, and does not pass for unchanged', async () => {
  const repo = Repo.create({ phases: ['a', 'b'].map((id) => ({ id, parallel: true, file_scope: [id] })) });
  const agent = await repo.agent();
  await agent.work('a', { b: 'in the scope of b' });
  repo.write('.git/worktrees/a/index', 'garbage');

  for (const reply of [
    await agent.call('get_phase', { phase_id: 'a' }),
    await agent.call('start_phase', { phase_id: 'b' }),
  ])
    expect(said(reply)).toMatch(/Only the committed changes of phase "a" are known.*git status failed/s);
});
