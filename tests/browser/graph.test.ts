import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();
/** 19 chains: each phase waits for the one 19 before it. */
const CHAINS = Array.from({ length: 400 }, (_, n) => ({ id: `p${n}`, depends_on: n < 19 ? [] : [`p${n - 19}`] }));

test('a large graph has all that can run, marks its cuts, and opens what a search finds', async () => {
  const { page, panel } = await open(Repo.create({ phases: CHAINS }), '#graph');
  const node = (id) => page.locator(`.node[data-phase=${id}]`);
  await shows(page.locator('.toolbar'), '60 of 400 phases, with all 19 that');
  expect(await page.locator('.node.ready').count()).toBe(19);
  expect(await page.locator('.cut.after').allInnerTexts()).toEqual(Array(19).fill('+1'));

  for (const id of ['p399', 'p30']) {
    await page.keyboard.press('/');
    await page.getByRole('searchbox').fill(id);
    await node(id).waitFor();
    for (const key of ['Enter', 'Enter']) await page.keyboard.press(key);
    await expect.poll(() => panel.getByRole('heading', { level: 2 }).innerText()).toBe(`Phase ${id}`);
  }
});

test('the phase that is opened stays in sight beside its panel', async () => {
  const phases = Array.from({ length: 4 }, (_, n) => ({ id: `p${n}`, depends_on: n === 0 ? [] : [`p${n - 1}`] }));
  const { page, panel } = await open(Repo.create({ phases }), '#graph', { viewport: { width: 1000, height: 700 } });
  const node = page.locator('.node[data-phase=p3]');
  await page.getByRole('searchbox').fill('p3');
  await page.locator('.node.faded').first().waitFor();
  for (const key of ['Enter', 'Enter']) await page.keyboard.press(key);
  await shows(panel, 'Phase p3');

  const overlap = async () => {
    const [{ x, width }, beside] = [await node.boundingBox(), await panel.boundingBox()];
    return x + width - beside.x;
  };
  await expect.poll(overlap, { timeout: 10_000 }).toBeLessThan(1);
});

test('a dependency on a session or an item is drawn, and a phase without room is not ready', async () => {
  const repo = Repo.create({
    phases: [
      { id: 's', kind: 'session' },
      { id: 's.1', parent: 's' },
      { id: 's.2', parent: 's' },
      { id: 'a', depends_on: ['s'] },
      { id: 'b', depends_on: ['s.1'] },
      { id: 'busy', parallel: true },
      'alone',
    ],
  });
  repo.cli(['start', 'busy']);
  const { page } = await open(repo, '#graph');

  await shows(page.locator('.node[data-phase=alone]'), 'waiting');
  expect(await page.locator('.node .id').allInnerTexts()).toEqual(['s', 's.1', 'a', 'b', 'busy', 'alone']);
  expect(await page.locator('.drawing path').count()).toBe(2);
});
