import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { done, writeScript } from '../../support/watch.js';

const slow = { tags: 'slow' };
const named = { message: expect.stringContaining('core.bare'), hint: expect.stringContaining('core.bare false') };

test('every call names core.bare, with its fix', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  repo.git('config', 'core.bare', 'true');
  for (const tool of ['get_project_state', 'start_phase']) expect(await agent.refused(tool)).toMatchObject(named);
});

test("after a hook's git init, doctor mends the setting and the phase lands", slow, async () => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel: true }] });
  writeScript(repo.path('.git/hooks/pre-commit'), 'cd "$HOME" && git init -q');
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  expect(await agent.refused('complete_phase', done('a'))).toMatchObject(named);
  const { ok, findings } = repo.cli(['doctor', '--json']).json;
  expect(ok).toBe(false);
  expect(findings).toContainEqual(expect.objectContaining({ level: 'error', message: named.message, fix: named.hint }));
  expect(repo.cli(['doctor', '--fix']).status).toBe(0);
  await agent.call('complete_phase', done('a'));
  expect(repo.read('a.txt')).toBe('a\n');
});
