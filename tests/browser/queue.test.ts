import { expect, test } from 'vitest';
import { parallel, scripted } from '../features/runner/scripted.js';
import { GITEA, publish, reply, teamOn } from '../features/team/pull-requests/stand-in.js';
import { startCli } from '../support/background.js';
import { Repo, tempFolder, writeFile } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();

test("a run's question is answered in the Queue, by keyboard, and the next run gives the agent the answer", async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = scripted("input.includes('Use 8080') ? work() : console.log('VERDICT: question - Which port?')");
  repo.cli(agent.args());
  const { page, region } = await open(repo, '#queue');
  await shows(region('Questions'), 'Which port?');
  await expect.poll(() => page.title()).toContain('(1)');

  await page.getByLabel('Answer').fill('Use 8080');
  for (const key of ['Escape', '1']) await page.keyboard.press(key);
  await shows(region('Needs you'), 'answer wanted');
  await page.keyboard.press('3');
  await page.getByLabel('Answer').press('Tab');
  await page.keyboard.press('Enter');
  await shows(page.getByRole('main'), 'Nothing waits for you');
  expect(repo.cli(agent.args()).status).toBe(0);
  expect(repo.has('a.txt')).toBe(true);
});

test('a double click answers one question, with the option that was chosen', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  for (const question of ['First?', 'Second?'])
    await agent.call('ask_person', { phase_id: 'a', question, options: ['Red', 'Blue'] });
  const { page, region } = await open(repo, '#queue');

  for (const at of [0, 1]) await page.getByRole('button', { name: 'Blue' }).nth(at).click();
  await page.getByRole('button', { name: 'Send answer' }).first().dblclick({ delay: 400 });
  await expect.poll(() => region('Questions').innerText()).not.toContain('First?');
  const { records } = repo.cli(['audit', '--json']).json;
  expect(records.filter(({ action }) => action === 'answered')).toMatchObject([
    { via: 'web', note: expect.stringContaining('Blue') },
  ]);
});

test('a search that matches nothing says so, with a count', async () => {
  const phases = [
    { id: 'gated', require_approval: true },
    'free',
    { id: 's', kind: 'session' },
    { id: 's.1', parent: 's' },
  ];
  const { page } = await open(Repo.create({ phases }), '#queue');
  const main = page.getByRole('main');

  for (const search of ['nothing', 'free']) {
    await page.getByRole('searchbox').fill(search);
    for (const [view, among] of [
      ['queue', '0 of 1 waiting phase'],
      ['sessions', '0 of 1 item'],
    ]) {
      await page.locator('nav').getByRole('link', { name: view }).click();
      await shows(main, among);
      await shows(main, 'No match');
    }
  }
});

test('the board shows the merge queue, and then Done with the newest first', async () => {
  const go = `${tempFolder()}/go`;
  const rules = { verify: `until [ -e ${go} ]; do sleep 0.1; done` };
  const repo = Repo.create({ phases: ['a', 'b', 'c'].map((id) => parallel(id)), rules });
  const { region } = await open(repo);
  const complete = (id) => {
    repo.at(repo.cli(['start', id, '--json']).json.workspace).write(`${id}.txt`, id);
    return startCli(repo, ['complete', id, '-s', 'Done']).exit;
  };

  const first = complete('b');
  await shows(region('Merge queue'), 'Checking b');
  const second = complete('c');
  await shows(region('Merge queue'), 'c has waited');
  writeFile(go, '');
  await Promise.all([first, second]);
  await complete('a');
  await expect.poll(() => region('Done').locator('.id').allInnerTexts(), { timeout: 30_000 }).toEqual(['a', 'c', 'b']);
  expect(await region('Merge queue').count()).toBe(0);
});

test("a card links to its phase's pull request, and says how that stands", async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases: [parallel('a')] });
  await publish(clones[0], 'a');
  forge.add(`commits/${forge.headOf('feature/a')}/statuses`, { context: 'ci', status: 'failure' });
  await reply(clones[0], 'sync');
  const { page, region } = await open(clones[0]);

  await shows(region('Running'), '1 failed check');
  await shows(region('Running').locator('.pull-request'), 'open');
  const link = page.getByRole('link', { name: 'Pull request #1' });
  expect(await link.getAttribute('href')).toBe('https://forge.example/team/shop/pull/1');
});
