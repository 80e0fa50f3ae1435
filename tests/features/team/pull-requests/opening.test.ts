// @module-tag slow
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { startCli } from '../../../support/background.js';
import { tempFolder } from '../../../support/repo.js';
import { parallel } from '../../runner/scripted.js';
import { createTeam, mergePullRequest } from '../team.js';
import { begin, GITEA, printed, publish, reply, TOKEN, teamOn } from './stand-in.js';

const phases = [parallel('a', { name: 'Add the cart' }), parallel('b')];

test('a phase opens one pull request, with its name and its report', async () => {
  const { forge, clones } = await teamOn(GITEA, 2, { phases });
  const agent = await clones[0].agent();
  await agent.work('a', { 'a.txt': 'a\n' });
  const args = { phase_id: 'a', summary: 'Thanks @all, closes #7', problems: `No tests yet for ${TOKEN}` };
  const pull_request = { number: 1, url: 'https://forge.example/team/shop/pull/1' };
  const expected = { status: 'waiting', pull_request, next: expect.stringContaining(pull_request.url) };
  expect(await agent.call('complete_phase', args)).toMatchObject(expected);
  expect(await agent.call('complete_phase', args)).toMatchObject(expected);
  expect((await reply(clones[1], 'sync')).pull_requests).toMatchObject([{ phase_id: 'a', state: 'open' }]);
  expect(forge.pulls).toMatchObject([{ title: 'Add the cart', head: 'feature/a', base: 'main' }]);
  for (const part of ['`Thanks @all, closes #7`', '`No tests yet for [masked]`', '`a.txt`'])
    expect(forge.pulls[0].body).toContain(part);
  expect(forge.requests.filter(({ method }) => method !== 'GET')).toHaveLength(1);
});

test('without a forge, the command that is given opens it, whatever the name holds', async () => {
  const name = `-it's "$(touch x)" \`touch x\`; a\\b`;
  const [clone] = createTeam(1, { phases: [parallel('a', { name })], rules: { land: 'push' } }).clones;
  const { title, body, command } = (await publish(clone, 'a')).pull_request;
  expect(title).toEqual(name);
  expect(body).toEqual(expect.stringContaining('Did a'));
  const bin = tempFolder();
  writeFileSync(join(bin, 'gh'), '#!/bin/sh\nprintf "%s\\n" "$@"; shift 9; cat "$1"', { mode: 0o755 });
  const env = { PATH: bin + delimiter + process.env.PATH };
  const output = execFileSync('sh', ['-c', command], { cwd: bin, env, encoding: 'utf8' });
  expect(output.split('\n').slice(0, 8)).toEqual([
    'pr',
    'create',
    '--base',
    'main',
    '--head',
    'feature/a',
    '--title',
    name,
  ]);
  expect(output).toContain(body);
  expect(await printed(clone, 'complete', 'a', '-s', 'Again')).toContain(command);
});

test.for([1, 3, 4])('kill -9 once the forge has acted on request %i leaves one pull request', async (at) => {
  const { forge, clones } = await teamOn(GITEA, 2, { phases });
  (await begin(clones[0], 'a')).write('a.txt', 'a\n');
  const victim = startCli(clones[0], ['complete', 'a', '-s', 'Did a']);
  forge.trouble = async (request) => {
    if (forge.requests.length !== at) return undefined;
    forge.answer(request);
    victim.child.kill('SIGKILL');
    return victim.exit.then(() => []);
  };
  expect(await victim.exit).toBe(null);
  if (at % 2) expect((await reply(clones[1], 'sync')).pull_requests).toMatchObject([{ number: 1 }]);
  expect((await reply(clones[0], 'complete', 'a', '-s', 'Did a')).pull_request.number).toBe(1);
  expect(forge.pulls).toHaveLength(1);
});

test('one that another clone opens at the same moment is taken, and one that was closed unnoticed stays closed', async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases });
  forge.trouble = ({ method, body }) => void (method === 'POST' && forge.open(body));
  expect(await publish(clones[0], 'a')).toMatchObject({ pull_request: { number: 1 } });
  forge.trouble = ({ method, body }) => (method === 'POST' ? forge.open(body) && [] : undefined);
  expect((await publish(clones[0], 'b')).forge_error.code).toBe('FORGE_FAILED');
  forge.pulls[1].state = 'closed';
  expect((await reply(clones[0], 'sync')).pull_requests[1]).toMatchObject({ number: 2, state: 'closed' });
  expect(forge.pulls).toHaveLength(2);
});

test('the report follows the work until someone edits it', async () => {
  const { forge, clones } = await teamOn(GITEA, 1, { phases });
  const again = async (summary) => {
    (await begin(clones[0], 'a', '--resume')).write('a.txt', summary);
    await reply(clones[0], 'complete', 'a', '-s', summary);
    return forge.pulls.map(({ body }) => body);
  };
  await publish(clones[0], 'a');
  expect(await again('Second go')).toEqual([expect.stringContaining('Second go')]);
  forge.pulls[0].body = 'My own words';
  expect(await again('Third go')).toEqual(['My own words']);
});

test('work that comes too late for a merged pull request gets another', async () => {
  const { forge, origin, clones } = await teamOn(GITEA, 1, { phases: [{ id: 'a', parallel: true }] });
  await publish(clones[0], 'a');
  (await begin(clones[0], 'a', '--resume')).write('later.txt', 'later\n');
  const merge_commit_sha = mergePullRequest(origin, 'feature/a', '--squash');
  Object.assign(forge.pulls[0], { state: 'closed', merged_at: '2026-01-01T00:00:00Z', merge_commit_sha });
  forge.trouble = () => [503, ''];
  expect((await reply(clones[0], 'complete', 'a', '-s', 'More')).status).toBe('waiting');
  forge.trouble = () => undefined;
  await reply(clones[0], 'sync');
  expect(forge.pulls).toMatchObject([{ state: 'closed' }, { state: 'open', body: expect.stringContaining('More') }]);
  expect(origin.git('show', 'feature/a:later.txt')).toBe('later');
});
