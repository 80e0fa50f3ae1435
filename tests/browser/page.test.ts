import { expect, test } from 'vitest';
import { startDashboard } from '../faces/web/dashboard.js';
import { planOf, Repo } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();
const MARKUP = '<img src=x onerror=alert(1)>';
const VIEWS = ['board', 'graph', 'queue', 'sessions', 'audit', 'history', 'report'];

/** A project with `text` wherever a person or an agent can put text. */
async function projectFullOf(text) {
  const repo = Repo.create({
    rules: { name: text },
    phases: [
      { id: text, name: text, description: text, category: text, require_review: true, [text]: text },
      { id: 'asking', name: text },
      { id: 'session', name: text, kind: 'session' },
      { id: 'session.1', name: text, parent: 'session' },
    ],
  });
  repo.write('SPEC.md', `${repo.read('SPEC.md')}\n## ${text}\n\n${text}\n`);
  repo.commitAll('Add a requirement');
  const agent = await repo.agent();
  await agent.work(text);
  await agent.call('fail_phase', { phase_id: text, error_log: text });
  await agent.call('checkpoint', { label: text, capsule: text });
  await agent.call('ask_person', { phase_id: 'asking', question: text, options: [text, 'No'] });
  await agent.work(text, { [text]: text }, { executor_name: text });
  await agent.refused('complete_phase', { phase_id: text, summary: text });
  return repo;
}

test('markup in a name, an id, a file, an error or a label shows as text in every view', async () => {
  const { page, panel, region } = await open(await projectFullOf(MARKUP));

  await region('Needs you').getByRole('link').first().click();
  await shows(region('Changes'), MARKUP);
  await shows(panel.getByRole('heading', { level: 2 }), MARKUP);
  expect(await page.locator('.stage img').count()).toBe(0);
  for (const view of VIEWS) {
    await page.locator('nav').getByRole('link', { name: view }).click();
    await shows(page.locator('nav [aria-current=true]'), view.slice(1));
    await shows(page.getByRole('main'), MARKUP);
    expect(await page.locator('.stage img').count()).toBe(0);
  }
});

test('on a phone, in the dark, long words do not push anything off the screen', async () => {
  const options = { viewport: { width: 360, height: 720 }, colorScheme: 'dark' };
  const { page, region } = await open(await projectFullOf('W'.repeat(60)), '', options);
  const overflowing = () =>
    page.$$eval('html, main, .body', (all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
  const brightness = () => page.$eval('body', (body) => Number(/\d+/.exec(getComputedStyle(body).backgroundColor)));

  await region('Needs you').getByRole('link').first().click();
  await shows(region('Changes'), 'WWW');
  expect(await overflowing()).toBe(0);
  for (const view of VIEWS) {
    await page.locator('nav').getByRole('link', { name: view }).click();
    await shows(page.locator('nav [aria-current=true]'), view.slice(1));
    await shows(page.getByRole('main'), 'WWW');
    expect(await overflowing(), view).toBe(0);
  }
  expect(await brightness()).toBeLessThan(40);
  await page.emulateMedia({ colorScheme: 'light' });
  expect(await brightness()).toBeGreaterThan(220);
});

test('the page follows hand edits and other processes, and says what is wrong with a plan or the server', async () => {
  const repo = Repo.create({ phases: ['a', 'b'] });
  const { page, region, dashboard } = await open(repo);
  await shows(region('Ready'), 'Phase a');

  repo.cli(['start', 'a', '--executor', 'builder']);
  await shows(region('Running'), 'builder');
  await shows(region('Waiting'), 'no room while a runs');
  repo.edit('PLAN.md', 'Phase b', 'Renamed');
  await shows(region('Waiting'), 'Renamed');

  repo.edit('PLAN.md', '"Renamed"', '[broken');
  await shows(page.locator('.notices'), 'PLAN.md line');
  await shows(region('Waiting'), 'Renamed');
  repo.edit('PLAN.md', '[broken', 'Again\n    depends_on: [nothing]');
  await shows(page.getByRole('alert'), 'nothing');
  repo.edit('PLAN.md', '[nothing]', '[a]');
  await shows(region('Waiting'), 'Again');
  expect(await page.getByRole('alert').count()).toBe(0);

  await dashboard.stop();
  await shows(page.getByRole('alert'), 'not answering');
});

test('a server that is suspended or restarted is not called live', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const { page, dashboard } = await open(repo);
  const pulse = page.locator('.pulse');
  await shows(pulse, 'live');

  dashboard.child.kill('SIGSTOP');
  await shows(page.getByRole('alert'), 'suspended');
  await shows(pulse, 'offline');
  dashboard.child.kill('SIGCONT');
  await shows(pulse, 'live');

  await dashboard.stop();
  await startDashboard(repo, { args: ['--port', String(dashboard.port)] });
  await shows(page.getByRole('alert'), 'was restarted');
  await shows(pulse, 'offline');
});

test('a project without a plan says so, and shows the plan once it is written', async () => {
  const repo = Repo.create();
  const { page, region } = await open(repo);

  await shows(page.getByRole('alert'), 'There is no PLAN.md');
  repo.write('PLAN.md', planOf(['a']));
  await shows(region('Ready'), 'Phase a');
});

test('5,000 phases are drawn a part at a time, and search finds any of them on the board and in the graph', async () => {
  const phases = Array.from({ length: 5000 }, (_, n) => ({ id: `p${n}`, depends_on: n ? [`p${(n - 1) >> 1}`] : [] }));
  const { page, region } = await open(Repo.create({ phases }));
  const drawn = () => page.locator('[data-phase]').count();

  await shows(region('Waiting'), '4,999');
  expect(await drawn()).toBe(26);
  await page.getByRole('button', { name: 'Show more' }).click();
  await expect.poll(drawn).toBe(51);
  await page.getByRole('searchbox').fill('P4998');
  await shows(region('Waiting'), 'Phase p4998');
  await page.getByRole('link', { name: 'graph' }).click();
  await shows(page.locator('.drawing'), 'Phase p2498');
  expect(await drawn()).toBe(60);
});
