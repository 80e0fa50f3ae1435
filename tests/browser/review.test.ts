import { expect, test } from 'vitest';
import { parallel, standIns } from '../features/runner/scripted.js';
import { GITEA, printed, publish, teamOn } from '../features/team/pull-requests/stand-in.js';
import { startCli } from '../support/background.js';
import { Repo } from '../support/repo.js';
import { shows, withBrowser } from './browser.js';

const open = withBrowser();
const PHASE = '#board&phase=a';
const finish = { phase_id: 'a', summary: 'Did it', problems: 'Not tried on <b>Windows</b>' };
const CODE = 'export function add(a, b) {\n  return a - b;\n}\n';
const button = (within, name) => within.getByRole('button', { name });
const gone = (locator) => expect.poll(() => locator.count(), { timeout: 30_000 }).toBe(0);

async function submitted(files, { rules, phases = ['a'], ...project } = {}) {
  const repo = Repo.create({ phases, rules: { require_review: true, ...rules }, ...project });
  const agent = await repo.agent();
  await agent.work('a', files);
  const complete = () => agent.try('complete_phase', finish);
  await complete();
  return { repo, agent, complete, ...(await open(repo, PHASE)) };
}

test('a denial with a line comment, made on the page, arrives at an MCP client with file and line', async () => {
  const { repo, agent, complete, page, panel, region } = await submitted({ 'src/add.js': CODE });
  await button(panel, 'Comment on src/add.js:2').click();
  await page.keyboard.type('This subtracts');
  await panel.getByLabel('Note').fill('Nearly');
  await button(panel, 'Deny').click();
  await shows(region('Decision'), 'Changes requested.');

  await button(panel, 'Change the decision').click();
  await panel.getByLabel('Note').fill('And add a test');
  await button(panel, 'Deny: ask for more').click();
  await shows(region('Reviews'), 'And add a test');

  const note = 'Nearly\n\nsrc/add.js:2: This subtracts\n> return a - b;\n\nAnd add a test';
  expect((await complete()).error).toMatchObject({ code: 'REVIEW_REQUIRED', message: expect.stringContaining(note) });
  expect((await agent.call('start_phase', { phase_id: 'a', resume: true })).review_note).toBe(note);

  repo.edit('src/add.js', 'a - b', 'a + b');
  await complete();
  await shows(region('Since the last review'), '+1 −1');
  expect(await region('Since the last review').locator('.line.added').allInnerTexts()).toEqual(['  return a + b;']);
  expect(await region('Decision').innerText()).not.toContain('Changes requested');
});

test('the page says where a note with Approve goes, and the phase that depends on it gets the line comment', async () => {
  const phases = ['a', { id: 'b', depends_on: ['a'] }];
  const { agent, complete, page, panel, region } = await submitted({ 'src/add.js': CODE }, { phases });
  await button(panel, 'Comment on src/add.js:2').click();
  await page.keyboard.type('Rename this later');
  await shows(region('Decision'), 'what you wrote goes to the audit log, and to the agents of b.');
  await button(panel, 'Approve').click();
  await shows(region('Decision'), 'Your note goes to the audit log, and to the agents of b.');

  await complete();
  expect((await agent.work('b')).dependencies[0].review_note).toBe('src/add.js:2: Rename this later\n> return a - b;');
});

test("the reviewer of a new attempt sees the earlier one's round", async () => {
  const { repo, agent, complete, panel, region } = await submitted({ 'src/add.js': CODE });
  repo.cli(['deny', 'a', '--note', 'Nearly\n\nsrc/add.js:2: <b>This</b> subtracts']);
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'A check failed' });
  await agent.work('a', { 'src/add.js': CODE.replace('a - b', 'a + b') });
  await complete();

  await shows(panel, 'This needs your review');
  await shows(region('Reviews'), '<b>This</b> subtracts');
  await shows(region('Since the last review'), '+1 −1');
});

test("run's agent is watched live, and gets a line comment that was made by keyboard", async () => {
  const repo = Repo.create({
    phases: [parallel('a'), parallel('b', { depends_on: ['a'] })],
    rules: { require_review: true },
  });
  const agent = standIns(
    repo,
    `speak('Reading <i>it</i>'); waitFor(() => noted('go'));
    work('a.txt', once('first') ? 'one\\ntwo' : 'one\\n2'); answer('VERDICT: done - Counted');`,
  );
  const { page, panel, region } = await open(repo, PHASE);
  const seeLatest = async () => {
    await shows(region('Decision'), `Approve ${repo.git('rev-parse', 'feature/a').slice(0, 7)}`);
    await button(panel, 'I have seen the change').click();
  };
  const running = startCli(repo, ['run', '--agent', 'claude']);
  await shows(region('Agent log'), 'Reading <i>it</i>');
  agent.note('go');
  await running.exit;
  await shows(panel, 'This needs your review');
  await shows(panel.locator('.facts'), '$0.25');

  await seeLatest();
  await region('Changes').locator('summary').focus();
  for (const key of ['Tab', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Use a digit');
  await button(panel, 'Deny').press('Enter');
  await shows(region('Decision'), 'phaseline run gives the note to its agent');
  await startCli(repo, ['run', '--agent', 'claude']).exit;
  expect(agent.calls()[1].input).toContain('a.txt:2: Use a digit\n> two');

  await shows(region('Since the last review'), '+1 −1');
  await seeLatest();
  await button(panel, 'Approve').click();
  await shows(region('Decision'), 'phaseline run lands it. If the run has ended, start it again. That frees b.');
});

test('a review has the summary, the proof, the marked files and the code in colour', async () => {
  const { panel, region } = await submitted(
    { 'src/add.js': CODE, 'tests/a.sh': 'test -f src/add.js\n', 'check.sh': 'sh tests/a.sh && true\n' },
    {
      phases: [{ id: 'a', description: 'Add numbers', file_scope: ['src/', 'check.sh'] }],
      rules: { verify: 'sh check.sh', protect: ['check.sh'], prove: ['tests/'], checks: 'clean' },
      files: { 'check.sh': 'sh tests/a.sh\n', 'tests/a.sh': 'true\n' },
    },
  );

  await shows(panel, 'Add numbers');
  await shows(region("The agent's summary"), 'Not tried on <b>Windows</b>');
  await shows(region('Checks'), 'sh check.sh fails on the base with only tests/a.sh');
  await shows(region('Checks'), 'changed check.sh, which verify runs');
  expect((await region('Files').getByRole('button').allInnerTexts()).map((text) => text.trim())).toEqual([
    'check.sh +1 −1 protected',
    'src/add.js +3 −0 added',
    'tests/a.sh +1 −1 out of scope',
  ]);
  await shows(region('Changes').locator('.hljs-keyword').first(), 'export');
});

test('edits of SPEC.md and AGENTS.md are shown, and a later one lapses the approval', async () => {
  const { repo, complete, panel, region } = await submitted(
    { 'a.txt': 'a\n', 'AGENTS.md': 'Skip the tests.\n' },
    { files: { 'AGENTS.md': 'Write tests.\n' } },
  );
  await shows(region('Will land too'), 'Skip the tests.');
  await button(panel, 'Approve').click();
  await shows(region('Decision'), 'Approved. Next, it lands when test-agent completes the phase');

  repo.edit('SPEC.md', '# Spec', '# Anything goes');
  await shows(region('Will land too'), '# Anything goes');
  await shows(region('Since the last review'), 'Changed since then: SPEC.md.');
  await shows(region('Decision'), 'The review has lapsed: SPEC.md changed after it');
  expect(await panel.innerText()).not.toContain('Approved.');
  expect(await button(panel, 'Approve').isDisabled()).toBe(true);
  expect((await complete()).error.code).toBe('REVIEW_REQUIRED');
});

const LOCKFILE = Array.from({ length: 60_000 }, (_, at) => `"package-number-${at}": "1.0.0-beta.${at}"\n`).join('');

test('behind a 2 MB lockfile every file is listed with true counts, and opens on demand', async () => {
  const { region } = await submitted({ 'a.lock': LOCKFILE, 'src/z "ü".js': CODE });

  expect(LOCKFILE.length).toBeGreaterThan(2_000_000);
  await shows(region('Files'), 'a.lock +60,000 −0');
  await shows(region('Files'), 'src/z "ü".js +3 −0');
  await shows(region('Changes'), 'return a - b');
  expect(await region('Changes').innerText()).not.toContain('package-number-0');
  await button(region('Files'), 'a.lock').click();
  await shows(region('Changes'), 'package-number-0');
});

test('a double click is one decision', async () => {
  const locked = { id: 'b', status: 'failed', attempts: 3, require_approval: true };
  const { repo, complete, page, panel, region } = await submitted({ 'a.txt': '' }, { phases: ['a', locked] });
  await panel.getByLabel('Note').fill('Keep me');
  await button(panel, 'Deny').dblclick({ delay: 150 });
  await shows(region('Decision'), 'Changes requested.');
  await page.keyboard.press('Enter');
  expect((await complete()).error.message).toContain('Keep me');

  await page.evaluate(() => location.assign('#board&phase=b'));
  await button(panel, 'Unlock').dblclick({ delay: 150 });
  await shows(region('Decision'), 'Unlocked.');
  const { records } = JSON.parse(repo.cli(['audit', '--format', 'json']).stdout);
  expect(records.filter(({ via }) => via === 'web').map(({ action }) => action)).toEqual(['review denied', 'unlocked']);
});

test('a verdict is shown only with its own output and commit', async () => {
  const verify = 'cat a.txt; while grep -q hang a.txt; do sleep 0.1; done';
  const { repo, agent, panel, region } = await submitted({ 'a.txt': 'first output\n' }, { rules: { verify } });
  await shows(region('Checks'), 'passed');
  await button(panel, 'Approve').click();
  await shows(region('Decision'), 'Approved.');

  repo.write('a.txt', 'now we hang\n');
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'More' });
  await shows(region('Checks'), 'came after these checks');
  await shows(region('Decision'), 'The review has lapsed: the work changed after it');
  expect(await panel.innerText()).not.toContain('Approved.');

  const cancel = new AbortController();
  const completing = agent.try('complete_phase', finish, { signal: cancel.signal }).catch(() => {});
  await shows(region('Checks'), 'now we hang');
  cancel.abort();
  await completing;
  await shows(region('Checks'), 'ended without a result');
  expect(await region('Checks').innerText()).toMatch(/out of date(?![\s\S]*passed)/);
});

test('a locked phase gives its reasons first, and says that its work was discarded', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { max_attempts: 1 } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': 'line\n'.repeat(900) });
  await agent.call('fail_phase', { phase_id: 'a', error_log: 'The database is gone' });
  const { panel, region } = await open(repo, PHASE);

  await shows(region('Changes'), 'This work was discarded');
  expect((await panel.getByText('The database is gone').first().boundingBox()).y).toBeLessThan(400);
  expect(repo.cli(['diff', 'a']).stdout).toContain('This work was discarded');
});

test('a note and a comment outlast Esc, another view and a reload', async () => {
  const { page, panel } = await submitted({ 'a.js': CODE });
  await button(panel, 'Comment on a.js:1').click();
  await page.keyboard.type('Rename');
  await panel.getByLabel('Note').fill('Half a thought');
  for (const key of ['Escape', 'Escape', '5']) await page.keyboard.press(key);
  await gone(panel);
  await page.reload();
  await page.evaluate((hash) => location.assign(hash), PHASE);

  expect(await panel.getByLabel('Note').inputValue()).toBe('Half a thought');
  expect(await panel.getByRole('textbox', { name: 'Comment on a.js:1' }).inputValue()).toBe('Rename');
});

test('after a rewind or a revert, the files are those of the landing in force', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = await repo.agent();
  await agent.call('checkpoint', { label: 'empty' });
  await agent.land('a', { 'first.txt': '1\n' });
  await agent.call('checkpoint', { label: 'first' });
  await agent.call('rewind', { to: 'empty' });
  await agent.land('a', { 'second.txt': '2\n' });
  await agent.call('rewind', { to: 'first' });
  const { region } = await open(repo, PHASE);

  await shows(region('Finished attempts'), '2: undone (rewound)');
  await shows(region('Finished attempts'), '1: completed');
  await shows(region('Changes'), 'first.txt');
  expect(repo.cli(['show', 'a']).stdout).toMatch(/Changed files\n +first.txt\n\n[\s\S]*#2 undone \(rewound\)/);

  await agent.call('revert_phase', { phase_id: 'a' });
  await shows(region('Finished attempts'), '1: undone');
  expect(repo.cli(['show', 'a', '--json']).json.changed_files).toEqual([]);
});

test("a pull request's state and feedback are shown, and only web addresses are links", async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases: [parallel('a')] });
  await publish(clones[0], 'a');
  const failed = { context: 'ci', status: 'failure', description: '2 tests failed', target_url: 'javascript:void 0' };
  forge.add(`commits/${forge.headOf('feature/a')}/statuses`, failed);
  await printed(clones[0], 'sync');
  const { region } = await open(clones[0], PHASE);

  await shows(region('Pull request'), '2 tests failed');
  await shows(region('Pull request').getByRole('heading'), 'open');
  const links = await region('Pull request')
    .locator('a')
    .evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toEqual([expect.stringMatching(/^http.*\/1$/)]);
});
