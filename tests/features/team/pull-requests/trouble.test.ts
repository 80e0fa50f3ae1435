// @module-tag slow
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../support/repo.js';
import { parallel, scripted } from '../../runner/scripted.js';
import { GITEA, printed, publish, reply, serve, TOKEN, teamOn } from './stand-in.js';

const phases = [parallel('a'), parallel('b')];
const problemOf = ({ forge_error: { code, message, hint } }) => `${code} ${message} ${hint}`;

test('each trouble is named, and what was heard before stays', async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases });
  const [clone] = clones;
  await publish(clone, 'a');
  await publish(clone, 'b');
  forge.comment(1, `Rename it. CI printed ${TOKEN}`);
  const { pull_requests } = await reply(clone, 'sync');
  const heard = pull_requests.map(({ feedback }) => ({ feedback }));
  const troubles = [
    [[401, { message: `access token does not exist [sha: ${TOKEN}]` }], /has expired.*GITEA_TOKEN/],
    [[403, { message: 'token does not have the required scope' }], /does not allow.*required scope.*write:repository/],
    [[429, '', { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }], /rate limit.*2100-01-01T00:00:00Z/],
    [[502, '<html>Bad gateway</html>'], /out of order \(502\)/],
    [[200, '<html>Sign in</html>'], /not its API's/],
    [[], /could not be reached/],
  ];
  for (const [answer, words] of troubles) {
    forge.trouble = () => answer;
    forge.requests.length = 0;
    const synced = await reply(clone, 'sync');
    expect(problemOf(synced)).toMatch(words);
    expect(synced).toMatchObject({ pull_requests: heard, warnings: [expect.stringContaining('is safe')] });
    expect(JSON.stringify(synced)).not.toContain(TOKEN);
    expect(forge.requests).toHaveLength(1);
  }
  const endless = [200, [{ id: 1, body: 'More' }], { 'x-total-count': '9999' }];
  forge.trouble = ({ url }) => (url.pathname.endsWith('issues/1/comments') ? endless : undefined);
  const synced = await reply(clone, 'sync');
  expect(problemOf(synced)).toContain('100 pages');
  expect(synced.pull_requests).toMatchObject(heard);
  forge.close();
  expect(await printed(clone, 'sync')).toContain('ECONNREFUSED');
  expect(await printed(clone, 'start', 'a', '--resume')).toContain('> Rename it. CI printed [masked]');
  expect(spawnSync('grep', ['-rl', TOKEN, clone.root], { encoding: 'utf8' })).toMatchObject({ status: 1, stdout: '' });
});

test('without a token the branch is pushed, and a later sync opens the pull request', async () => {
  const { forge, origin, clones } = await teamOn(GITEA, 1, { phases });
  const [clone] = clones;
  clone.env.GITEA_TOKEN = '';
  expect(problemOf(await publish(clone, 'a'))).toMatch(/^FORGE_FAILED GITEA_TOKEN is not set/);
  expect(origin.git('show', 'feature/a:a.txt')).toBe('a');
  clone.env.GITEA_TOKEN = `${TOKEN}\nuser=ann`;
  const output = await printed(clone, 'sync');
  expect(output.includes('holds more than a token')).toEqual(true);
  expect(output.includes(TOKEN)).toEqual(false);
  expect(forge.requests).toEqual([]);
  clone.env.GITEA_TOKEN = ` ${TOKEN}\r\n`;
  expect((await reply(clone, 'sync')).pull_requests).toMatchObject([{ phase_id: 'a', number: 1 }]);
});

test('run goes on while the forge is away, and opens what is missing when it is back', async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases });
  forge.trouble = () => [429, '', { 'retry-after': '3600' }];
  const agent = scripted();
  const { published, warnings } = await reply(clones[0], ...agent.args());
  expect(published).toEqual(['a', 'b']);
  expect(warnings.join()).toEqual(expect.stringContaining('rate limit'));
  forge.trouble = () => undefined;
  await reply(clones[0], ...agent.args());
  expect(forge.pulls.length).toEqual(2);
  expect(agent.calls().length).toEqual(2);
});

test("the token follows a renamed repository, and never leaves the remote's host", async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases });
  const [clone] = clones;
  forge.root = '/moved';
  const movedTo =
    (start) =>
    ({ url }) =>
      url.pathname.startsWith(GITEA.root)
        ? [301, '', { location: url.pathname.replace(GITEA.root, start) + url.search }]
        : undefined;
  forge.trouble = movedTo('/moved');
  expect((await publish(clone, 'a')).pull_request.number).toBe(1);

  const other = await serve(() => [200, []]);
  forge.trouble = movedTo(other.origin);
  expect(problemOf(await reply(clone, 'sync'))).toContain(`redirects to ${other.origin}`);
  clone.git('config', 'phaseline.forgeUrl', other.origin.replace('127.0.0.1', 'localhost'));
  expect(problemOf(await reply(clone, 'sync'))).toContain("only to the remote's own host");
  expect(other.requests).toEqual([]);
});

test("an SSH remote's pages may be on another port of its host", async () => {
  const { forge, clones } = await teamOn({ ...GITEA, addressOf: () => 'git@127.0.0.1:team/shop.git' }, 1, { phases });
  clones[0].git('config', 'phaseline.forgeUrl', `${forge.origin}/git/`);
  expect((await publish(clones[0], 'a')).pull_request.number).toBe(1);
});

test('a missing gh, and a remote that is a folder, are named', async () => {
  const { origin, clones } = await teamOn({ ...GITEA, forge: 'github' }, 1, { phases });
  const [clone] = clones;
  const bin = tempFolder();
  symlinkSync(join(clone.git('--exec-path'), 'git'), join(bin, 'git'));
  await (await clone.agent({ env: { PATH: bin }, cold: true })).land('a').then((done) => {
    expect(problemOf(done)).toContain('needs the program gh');
  });
  clone.git('remote', 'set-url', 'origin', origin.root);
  expect(problemOf(await reply(clone, 'sync'))).toContain('its forge is unknown');
});
