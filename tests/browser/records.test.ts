import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();

async function land(agent, phase_id, executor_name, usage) {
  await agent.work(phase_id, { [`${phase_id}.txt`]: '' }, { executor_name });
  await agent.call('complete_phase', { phase_id, summary: 'Done', usage });
}

test('Audit filters as the command does, searches what it shows, and marks what was undone', async () => {
  const repo = Repo.create({ phases: [{ id: 'a', verify: ['true'] }, 'b'] });
  const agent = await repo.agent();
  await land(agent, 'a', 'agent-1');
  await agent.call('checkpoint', { label: 'one' });
  await land(agent, 'b', 'agent-10');
  repo.cli(['rewind', 'one']);
  const { page, region } = await open(repo, '#audit');
  const listed = (ids) =>
    expect.poll(() => region('Audit log').locator('a.id').allInnerTexts(), { timeout: 30_000 }).toEqual(ids);
  await shows(page.locator('.event', { hasText: 'Phase b' }), 'undone: rewound');
  await shows(page.locator('.event', { hasText: 'Phase a' }), 'completed');

  for (const [search, ids] of Object.entries({
    'agent-1': ['a'],
    object: [],
    passed: ['a'],
    undone: ['b'],
    '': ['b', 'a'],
  })) {
    await page.getByRole('searchbox').fill(search);
    await listed(ids);
  }
  const filter = async (name, value) => {
    await page.getByLabel(name, { exact: true }).fill(value);
    await page.keyboard.press('Enter');
  };
  await filter('executor', 'agent-1');
  await listed(['a']);
  await filter('path', 'b.txt');
  await shows(page.getByRole('main'), 'No match');
  await filter('since', 'whenever');
  await shows(page.getByRole('alert'), 'whenever');
});

test('Audit warns of a missing archive', async () => {
  const repo = Repo.create({ phases: ['a', 'b', 'c'], rules: { audit_size: 0 } });
  const agent = await repo.agent();
  for (const id of ['a', 'b', 'c']) await agent.land(id);
  const { page, region } = await open(repo, '#audit');
  await shows(region('Audit log'), 'Phase a');
  expect(await page.locator('main .notice').count()).toBe(0);

  const [name] = readdirSync(repo.path('.phaseline/audit'));
  rmSync(repo.path(`.phaseline/audit/${name}`));
  await shows(page.locator('main .notice'), `${name} is missing`);
});

test('History finds and counts turns, and shows capsules and earlier sessions', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'evening', capsule: 'The parser is half done' });
  await agent.land('a');
  const { previous } = repo.cli(['history', 'new', '--json']).json;
  await agent.call('checkpoint', { label: 'morning' });
  const { page, region } = await open(repo, '#history');
  await shows(region('History'), 'morning');

  await page.getByLabel('Session').selectOption(previous);
  await shows(region('History'), 'The parser is half done');
  await page.getByRole('searchbox').fill('parser');
  await shows(region('History'), '1 of 3 turns found');
  expect(await page.locator('.turn').allInnerTexts()).toEqual([expect.stringContaining('evening')]);
});

test('the Report leads from a requirement to its text and phases, and sums time and cost', async () => {
  const files = { 'SPEC.md': '# Shop\n\n## Cart\n\nHolds books.\n\n## Returns\n\nWithin 30 days.\n' };
  const repo = Repo.create({ phases: [{ id: 'a', covers: ['Cart'] }, 'b'], files });
  const agent = await repo.agent();
  await land(agent, 'a', 'one', { seconds: 30, cost_usd: 1.5 });
  await agent.work('b');
  await agent.call('fail_phase', { phase_id: 'b', error_log: 'No luck', usage: { seconds: 10, cost_usd: 2 } });
  repo.edit('SPEC.md', 'Holds books.', 'Holds books and maps.');
  const { page, panel, region } = await open(repo, '#report');
  const requirement = (name) => region('Requirements').locator('details', { hasText: name });

  await shows(region('Failures'), 'No luck');
  const rows = await region('Time and cost').locator('tbody tr').allInnerTexts();
  expect(rows.map((row) => row.replace(/[\s–]+/g, ' '))).toEqual([
    'All phases 2 40 s $3.50',
    'b Phase b 1 10 s $2.00',
    'a Phase a 1 30 s $1.50',
  ]);
  await requirement('uncovered').locator('summary').press('Enter');
  await shows(requirement('Returns'), 'Within 30 days.');
  await requirement('stale').locator('summary').press('Enter');
  await shows(requirement('Cart'), 'Holds books and maps.');
  await requirement('Cart').getByRole('link').click();
  await shows(panel, 'Phase a');
  await page.getByRole('searchbox').fill('nothing like it');
  await shows(page.getByRole('main'), 'No match');
});

test('the keys walk through each row of Audit and Report, and a phase that is gone is no link', async () => {
  const files = { 'SPEC.md': '# Shop\n\n## Cart\n\nHolds books.\n\n## Returns\n\nWithin 30 days.\n' };
  const phases = ['gone', { id: 'a', covers: ['Cart'] }, { id: 'b', name: 'A name that moves its link far away' }];
  const repo = Repo.create({ phases, files });
  const agent = await repo.agent();
  await land(agent, 'gone', 'one');
  expect(repo.cli(['archive']).status).toBe(0);
  for (const id of ['a', 'b', 'a']) {
    await agent.work(id);
    await agent.call('fail_phase', { phase_id: id, error_log: 'No luck' });
  }
  const { page, panel, region } = await open(repo, '#audit');
  const press = async (key) => {
    await page.keyboard.press(key);
    return page.locator(':focus').innerText();
  };
  const links = region('Audit log').getByRole('link');
  await shows(region('Audit log'), 'Phase gone');
  expect(await links.allInnerTexts()).toEqual(['a', 'b', 'a']);
  expect(await press('j')).toBe('a');
  expect(await press('j')).toBe('b');
  expect(await press('j')).toBe('a');
  await page.keyboard.press('Enter');
  await shows(panel, 'Phase a');
  await page.keyboard.press('Escape');
  await links.last().and(page.locator(':focus')).waitFor();

  await page.keyboard.press('7');
  await shows(region('Time and cost'), 'Phase gone');
  expect((await region('Time and cost').getByRole('link').allInnerTexts()).sort()).toEqual(['a', 'b']);
  expect(await press('j')).toContain('Returns');
  expect(await press('j')).toContain('Cart');
  await page.keyboard.press('Enter');
  expect(await press('j')).toContain('Phase a');
});
