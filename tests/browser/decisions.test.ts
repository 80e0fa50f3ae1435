import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();

test('a denial carries its note to the agent, and new work must be seen before it can be approved', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_review: true } });
  const agent = await repo.agent();
  const complete = () => agent.try('complete_phase', { phase_id: 'a', summary: 'Done' });
  const { page, panel, region } = await open(repo, '#queue');
  await agent.work('a', { 'a.txt': 'first draft\n' });
  await complete();

  await region('Reviews').getByRole('link').click();
  await shows(region('Changes'), 'first draft');
  await expect.poll(() => page.title()).toMatch(/^\(1\)/);
  await panel.getByRole('textbox').fill('Say it better');
  await panel.getByRole('button', { name: 'Deny' }).click();
  await shows(region('Decision'), 'Changes requested.');
  expect((await complete()).error.message).toContain('Say it better');

  repo.write('a.txt', 'second draft\n');
  await shows(region('Uncommitted changes'), 'second draft');
  await complete();
  await shows(region('Changes'), 'second draft');
  expect(await panel.getByRole('button', { name: 'Approve' }).isDisabled()).toBe(true);
  await panel.getByRole('button', { name: 'I have seen the change' }).click();
  await panel.getByRole('button', { name: 'Approve' }).click();
  await shows(region('Decision'), 'Approved.');
  expect((await complete()).status).toBe('completed');

  await page.getByRole('link', { name: 'audit' }).click();
  await shows(region('Audit log'), 'review by Tester');
  await shows(region('Audit log'), 'Say it better');
});

test('a phase is found, approved and closed by keyboard alone', async () => {
  const repo = Repo.create({ phases: ['a', 'b', 'c'], rules: { require_approval: true } });
  const { page, region, panel } = await open(repo);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const focused = () => page.evaluate(() => document.activeElement.dataset.phase);
  await shows(region('Needs you'), 'Phase a');

  await press('3');
  await shows(region('Approvals'), 'Phase a');
  await press('j', 'ArrowDown', 'j', 'k', 'Enter');
  await shows(panel, `Phase "b" needs a person's approval`);
  await press('Tab');
  await page.keyboard.type('Step 1/2 is fine');
  await press('Tab', 'Enter');
  await shows(region('Decision'), 'Approved.');
  expect(repo.cli(['start', 'b']).status).toBe(0);
  expect(repo.read('PLAN.md')).toContain('Step 1/2 is fine');

  await press('1');
  await shows(region('Running'), 'Phase b');
  await press('/', 'c', 'Enter');
  await expect.poll(focused).toBe('c');
  await press('Enter');
  await shows(panel, 'Phase c');
  await press('Escape');
  await expect.poll(() => panel.count()).toBe(0);
  await expect.poll(focused).toBe('c');
});

test('the output of checks appears while they run', async () => {
  const verify = 'echo "first $((1))"; until test -f ~/go; do sleep 0.1; done; echo "second $((2))"; false';
  const repo = Repo.create({ phases: ['a'], rules: { verify } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  const { region } = await open(repo, '#board&phase=a');
  const completing = agent.refused('complete_phase', { phase_id: 'a', summary: 'Done' });

  await shows(region('Checks'), 'first 1');
  await shows(region('Running'), 'verifying');
  repo.write('../go', '');
  await shows(region('Checks'), 'second 2');
  await shows(region('Running'), 'checks failed');
  expect((await completing).code).toBe('VERIFY_FAILED');
});

test('a locked phase is unlocked, and an item of a session is denied', async () => {
  const repo = Repo.create({
    phases: [
      { id: 'a', status: 'failed', attempts: 3 },
      { id: 's', name: 'Findings', kind: 'session' },
      { id: 's.1', parent: 's' },
    ],
  });
  const { page, panel, region } = await open(repo, '#board&phase=a');

  await panel.getByRole('button', { name: 'Unlock' }).click();
  await shows(region('Ready'), 'Phase a');
  await page.getByRole('link', { name: 'sessions' }).click();
  await region('Findings').getByRole('link', { name: 'Phase s.1' }).click();
  await panel.getByRole('button', { name: 'Deny' }).click();
  await shows(region('Findings'), 'denied');
  expect(repo.read('PLAN.md')).toMatch(/approved_via: "?web/);
});
