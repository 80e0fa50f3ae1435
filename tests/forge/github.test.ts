import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { parallel, scripted } from '../features/runner/scripted.js';
import { printed, publish, reply, serve, TOKEN, teamOn } from '../features/team/pull-requests/stand-in.js';
import { mergePullRequest } from '../features/team/team.js';
import { tempFolder } from '../support/repo.js';
import { program } from './programs.js';

/** gh speaks plain HTTP to the host github.localhost, and the stand-in answers as its proxy. */
const GITHUB = {
  forge: 'github',
  root: '',
  addressOf: () => 'git@github.localhost:team/shop.git',
  env({ origin }) {
    const bin = tempFolder();
    symlinkSync(program('gh'), join(bin, 'gh'));
    const loud = { GH_FORCE_TTY: '80', CLICOLOR_FORCE: '1', GH_DEBUG: 'api' };
    return {
      PATH: bin + delimiter + process.env.PATH,
      GH_TOKEN: TOKEN,
      HTTP_PROXY: origin,
      GH_TELEMETRY: '0',
      ...loud,
    };
  },
};

const LOG = ['Run npm test', 'expected 1 to be 2', '##[error]Process completed with exit code 1.', 'Post job cleanup.'];
const JOB = 'https://forge.example/team/shop/actions/runs/5/job/77';
const phases = [parallel('a', { name: '@cart {owner} "new"' })];
const problemOf = ({ forge_error: { message, hint } }) => `${message} ${hint}`;

test('gh opens a pull request and brings back its checks and reviews, which run repairs', async () => {
  const { forge, origin, clones } = await teamOn(GITHUB, 1, { phases });
  const [clone] = clones;
  forge.isPrivate = false;
  expect((await publish(clone, 'a')).pull_request).toEqual({
    number: 1,
    url: 'https://forge.example/team/shop/pull/1',
  });
  expect(forge.pulls).toMatchObject([
    { title: phases[0].name, head: 'feature/a', base: 'main', body: expect.stringContaining('Did a') },
  ]);

  const commit = `commits/${forge.headOf('feature/a')}`;
  const storage = await serve(() => [200, LOG.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join('')]);
  for (const conclusion of ['success', 'skipped', null])
    forge.add(`${commit}/check-runs`, { name: `${conclusion}`, conclusion });
  const output = { title: null, summary: null, text: null };
  forge.add(`${commit}/check-runs`, {
    id: 77,
    name: 'test',
    html_url: JOB,
    conclusion: 'failure',
    output,
    app: { slug: 'github-actions' },
  });
  forge.lists['actions/jobs/77/logs'] = `${storage.origin}/77.txt`;
  forge.add(`${commit}/statuses`, { context: 'deploy', state: 'error', description: null, target_url: null });
  const member = { user: { login: 'ann', type: 'User' }, author_association: 'MEMBER' };
  forge.add('pulls/1/reviews', { ...member, state: 'CHANGES_REQUESTED', body: 'Not yet' });
  forge.add('pulls/1/reviews', { ...member, id: 80, state: 'PENDING', body: '' });
  forge.add('pulls/1/comments', { ...member, path: 'a.txt', line: null, original_line: 4, position: 9, body: 'Typo' });
  forge.add('pulls/1/comments', { ...member, pull_request_review_id: 80, path: 'a.txt', body: 'Unsent' });
  forge.comment(1, 'Add my link', 'stranger', { author_association: 'NONE' });
  expect((await reply(clone, 'sync')).pull_requests[0].feedback).toEqual([
    { kind: 'failed check', from: 'test', url: JOB, quote: `> ${LOG.slice(0, 3).join('\n> ')}` },
    { kind: 'failed check', from: 'deploy' },
    { kind: 'changes requested', from: 'ann', quote: '> Not yet' },
    { kind: 'comment', from: 'ann', at: 'a.txt:4', quote: '> Typo' },
    { kind: 'comment', from: 'stranger', outsider: true, quote: '> Add my link' },
  ]);

  const agent = scripted("work('a.txt', 'repaired'); console.log('VERDICT: done - A cart that adds up')");
  expect((await reply(clone, ...agent.args())).published).toEqual(['a']);
  expect(agent.calls().map(({ input }) => input)).toEqual([expect.stringContaining('> expected 1 to be 2')]);
  expect(forge.pulls).toMatchObject([{ state: 'open', body: expect.stringContaining('A cart that adds up') }]);
  expect(storage.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  mergePullRequest(origin, 'feature/a', '--squash');
  expect(await reply(clone, 'sync')).toMatchObject({ waiting: [] });
  expect((await reply(clone, 'show', 'a')).status).toBe('completed');
});

test('each way in which gh fails is named, and the pull request is opened once it works', async () => {
  const { forge, clones } = await teamOn(GITHUB, 1, { phases });
  const [clone] = clones;
  clone.env.GH_TOKEN = '';
  expect(problemOf(await publish(clone, 'a'))).toContain('gh auth login');
  clone.env.GH_TOKEN = 'expired';
  expect(problemOf(await reply(clone, 'sync'))).toMatch(/has expired \(401: Bad credentials\).*gh auth login/);
  clone.env.GH_TOKEN = TOKEN;
  const spent = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '4102444800' };
  const troubles = [
    [[403, { message: 'API rate limit exceeded' }, spent], /rate limit.*2100-01-01T00:00:00Z/],
    [[403, { message: 'You have exceeded a secondary rate limit' }], /rate limit.*Wait until/],
    [[404, { message: 'Not Found' }], /hides it from the token/],
    [[], /could not be reached/],
  ];
  for (const [answer, words] of troubles) {
    forge.trouble = () => answer;
    expect(problemOf(await reply(clone, 'sync'))).toMatch(words);
  }
  forge.trouble = ({ method, body }) => void (method === 'POST' && forge.open(body));
  expect(await printed(clone, 'sync')).toContain('/pull/1');
  forge.pulls[0].state = 'closed';
  expect(await printed(clone, 'sync')).toContain('was closed without being merged');
  expect(forge.pulls).toHaveLength(1);
});
