import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();
const itemsCalled = (...titles) => titles.map((title, at) => ({ title, urgency: 5 - at }));

async function withSession(...titles) {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('obo_create', { title: 'Findings', session_filename: 's', items: itemsCalled(...titles) });
  return { repo, agent };
}

test('a session is walked to its end with the choices of obo review, and the same results', async () => {
  const titles = ['One', 'Two', 'Three', 'Four', 'Five'];
  const [{ repo, agent }, twin] = [await withSession(...titles), await withSession(...titles)];
  const { page, panel, region } = await open(repo, '#sessions');
  await shows(region('Findings').locator('.card', { hasText: 'next' }), 'One');

  await page.getByRole('button', { name: 'Review one by one' }).click();
  for (const [at, name] of ['Deny', 'Approve now', 'For later', 'Skip', 'Block'].entries()) {
    await shows(panel.getByRole('heading'), titles[at]);
    await panel.getByLabel('Note').fill(`Why ${at}`);
    await panel.getByRole('button', { name }).dblclick();
  }
  await shows(panel, 'No item waits for a decision');
  await shows(region('Findings').locator('.card', { hasText: 'One' }), 'denied');
  await shows(region('Findings').locator('.card', { hasText: 'Three' }), 'approved for later');

  twin.repo.cli(['obo', 'review'], { input: [...'dalsb'].map((key, at) => `${key} Why ${at}\n`).join('') });
  const itemsOf = async (each) =>
    (await each.call('obo_list_items', { session_file: 's' })).items.map(
      ({ approved_at, approved_via, blocked_at, ...item }) => item,
    );
  expect((await itemsOf(agent))[0]).toMatchObject({ title: 'One', status: 'skipped', approval_status: 'denied' });
  expect(await itemsOf(agent)).toEqual(await itemsOf(twin.agent));
});

test('paused and cancelled sessions are called so, and finishing a nested one resumes its parent', async () => {
  const { repo, agent } = await withSession('One');
  const child = { title: 'Nested', session_filename: 'n', items: itemsCalled('Detail') };
  await agent.call('obo_create_child_session', { ...child, parent_session_file: 's', parent_item_id: '1' });
  repo.cli(['obo', 'create', '--session', 'old', '--title', 'Old', '-i', '-'], { input: '[{"title":"Gone"}]' });
  expect(repo.cli(['update', 'old', '--status', 'skipped']).status).toBe(0);
  const { page, panel, region } = await open(repo, '#sessions');
  await shows(region('Findings').getByRole('heading'), 'paused');
  await shows(region('Old').getByRole('heading'), 'cancelled');
  expect(await page.locator('section.group').first().getAttribute('aria-label')).toBe('Nested');
  await region('Findings').getByRole('link', { name: 'One' }).click();
  await shows(panel, 'Paused until n is finished');
  await shows(panel, 'blocker');
  expect(await page.locator('.stage').innerText()).not.toContain('{');

  await region('Nested').getByRole('button', { name: 'Review one by one' }).click();
  await panel.getByRole('button', { name: 'Deny' }).click();
  await panel.getByRole('button', { name: 'Finish the session' }).click();
  await shows(region('Findings').getByRole('heading'), 'active');
  await shows(region('Nested').getByRole('heading'), 'completed');
});

test('an item that changes while it is open is not decided unseen', async () => {
  const { repo } = await withSession('One');
  const { panel } = await open(repo, '#sessions&phase=s.1');
  const approve = panel.getByRole('button', { name: 'Approve now' });
  await approve.waitFor();

  repo.edit('PLAN.md', 'One', 'Delete everything');
  await shows(panel, 'changed while it was open');
  expect(await approve.isDisabled()).toBe(true);
});
