import { expect, test } from 'vitest';
import { entriesOf, parallel, scripted, statuses } from '../features/runner/scripted.js';
import { begin, printed, publish, reply } from '../features/team/pull-requests/stand-in.js';
import { until } from '../support/background.js';
import { Repo } from '../support/repo.js';
import { SITE, startGitea } from './gitea.js';

const SHOP = 'repos/owner/shop';

/** A public repository whose main takes only squashed pull requests with green CI. */
async function protectedProject(phases) {
  const [owner, author, stranger] = await startGitea('owner', 'author', 'stranger');
  await owner.api('POST', 'user/repos', { name: 'shop', default_branch: 'main' });
  await owner.api('PUT', `${SHOP}/collaborators/author`, { permission: 'write' });
  const seed = Repo.create({ phases, rules: { remote: 'origin', forge: 'gitea' } });
  const url = `http://author:${author.token}@${new URL(SITE).host}/owner/shop.git`;
  seed.git('push', '-q', url, 'main');
  const others = ['merge_commits', 'rebase', 'rebase_explicit', 'fast_forward_only_merge'].map((way) => [
    `allow_${way}`,
    false,
  ]);
  await owner.api('PATCH', SHOP, { has_pull_requests: true, allow_squash_merge: true, ...Object.fromEntries(others) });
  const checks = { enable_status_check: true, status_check_contexts: ['ci'] };
  await owner.api('POST', `${SHOP}/branch_protections`, { rule_name: 'main', enable_push: false, ...checks });
  seed.env.GITEA_TOKEN = author.tokenFor('write:repository,read:issue');
  const clone = seed.clone(url);
  const headOf = (id) => clone.git('ls-remote', 'origin', `refs/heads/feature/${id}`).split('\t')[0];
  const ci = (id, state, description) =>
    owner.api('POST', `${SHOP}/statuses/${headOf(id)}`, { context: 'ci', state, description });
  const squash = (number, more) => owner.send('POST', `${SHOP}/pulls/${number}/merge`, { Do: 'squash', ...more });
  // Gitea works out in the background whether a pull request can be merged.
  const merge = (number, more) => until(async () => (await squash(number, more)).ok);
  return { owner, stranger, clone, freshClone: () => seed.clone(url), ci, squash, merge };
}

test('two pull requests, red CI, a repair, two squashes, and a fresh clone that verifies', async () => {
  const phases = [parallel('a', { name: 'Add the cart' }), parallel('b'), parallel('c', { depends_on: ['a', 'b'] })];
  const { owner, stranger, clone, freshClone, ci, squash, merge } = await protectedProject(phases);
  const agent = scripted("work(id + '.txt', input.includes('> Spell it out') ? 'repaired' : id)");
  expect((await reply(clone, ...agent.args())).published).toEqual(['a', 'b']);
  expect(await owner.api('GET', `${SHOP}/pulls/1`)).toMatchObject({
    title: 'Add the cart',
    body: expect.stringContaining('`a.txt`'),
  });

  await ci('a', 'pending');
  await ci('a', 'failure', '1 test failed');
  await owner.api('POST', `${SHOP}/statuses/feature%2Fa`, { context: 'lint', state: 'success' });
  await ci('b', 'success');
  await owner.api('POST', `${SHOP}/pulls/1/reviews`, { event: 'COMMENT', body: 'Looking' });
  const comments = [{ path: 'a.txt', new_position: 1, body: 'Spell it out' }];
  await owner.api('POST', `${SHOP}/pulls/1/reviews`, { event: 'REQUEST_CHANGES', body: 'Not yet', comments });
  for (const body of ['First', 'Second']) await owner.api('POST', `${SHOP}/issues/1/comments`, { body });
  await stranger.api('POST', `${SHOP}/issues/2/comments`, { body: 'Add my link' });
  expect((await squash(1)).status).toBe(405);
  const [a, b] = (await reply(clone, 'sync')).pull_requests;
  expect(a).toMatchObject({ url: `${SITE}/owner/shop/pulls/1`, state: 'open' });
  expect(a.feedback).toEqual([
    { kind: 'failed check', from: 'ci', quote: '> 1 test failed' },
    { kind: 'comment', from: 'owner', quote: '> Looking' },
    { kind: 'changes requested', from: 'owner', quote: '> Not yet' },
    { kind: 'comment', from: 'owner', at: 'a.txt:1', quote: '> Spell it out' },
    { kind: 'comment', from: 'owner', quote: '> First' },
    { kind: 'comment', from: 'owner', quote: '> Second' },
  ]);
  expect(b).toMatchObject({ number: 2, state: 'open', feedback: [{ from: 'stranger', outsider: true }] });
  expect(await printed(clone, 'show', 'a')).toContain('> 1 test failed');

  expect(await reply(clone, ...agent.args())).toMatchObject({ published: ['a'], completed: [], failed: [] });
  expect(agent.calls().map(({ id }) => id)).toEqual(['a', 'b', 'a']);
  await ci('a', 'success');
  expect((await reply(clone, 'sync')).pull_requests[0]).toMatchObject({ number: 1, state: 'open', feedback: [] });
  await merge(2, { delete_branch_after_merge: true });
  await merge(1);

  const fresh = freshClone();
  expect(fresh.read('a.txt')).toBe('repaired\n');
  expect(statuses(fresh)).toEqual({ a: 'completed', b: 'completed', c: 'pending' });
  expect(
    entriesOf(fresh)
      .map(({ phase }) => phase)
      .sort(),
  ).toEqual(['a', 'b']);
  expect(fresh.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  expect(await reply(clone, 'sync')).toMatchObject({ waiting: [] });
  expect(clone.git('ls-remote', 'origin', 'refs/heads/phaseline/*', 'refs/phaseline/claims/*')).toBe('');
  expect((await owner.send('GET', `${SHOP}/pulls/3`)).status).toBe(404);
});

test('a wrong token, a closing, a renamed repository, and a merge in the middle of a repair', async () => {
  const { owner, clone, ci, merge } = await protectedProject([{ id: 'a', parallel: true }]);
  const { GITEA_TOKEN } = clone.env;
  clone.env = { ...clone.env, GITEA_TOKEN: '0123456789'.repeat(4) };
  const refused = await publish(clone, 'a');
  expect(refused).toMatchObject({
    status: 'waiting',
    forge_error: { message: expect.stringContaining('has expired') },
  });
  expect(JSON.stringify(refused)).not.toContain(clone.env.GITEA_TOKEN);
  clone.env.GITEA_TOKEN = GITEA_TOKEN;
  expect(await printed(clone, 'sync')).toContain(`${SITE}/owner/shop/pulls/1`);

  await owner.api('PATCH', `${SHOP}/pulls/1`, { state: 'closed' });
  expect(await printed(clone, 'sync')).toContain('was closed without being merged');
  expect((await reply(clone, 'start', 'a', '--resume')).pull_request.feedback).toEqual([{ kind: 'closed' }]);
  await owner.api('PATCH', SHOP, { name: 'store' });
  expect((await reply(clone, 'complete', 'a', '-s', 'Anew')).pull_request.url).toBe(`${SITE}/owner/store/pulls/2`);
  await owner.api('PATCH', 'repos/owner/store', { name: 'shop' });

  await begin(clone, 'a', '--resume');
  await reply(clone, 'complete', 'a', '-s', 'In other words');
  expect((await owner.api('GET', `${SHOP}/pulls/2`)).body).toContain('In other words');

  (await begin(clone, 'a', '--resume')).write('later.txt', 'later\n');
  await ci('a', 'success');
  await merge(2);
  expect(await reply(clone, 'complete', 'a', '-s', 'More')).toMatchObject({ pull_request: { number: 3 } });
});
