import { expect, test } from 'vitest';
import { Checkout } from '../../../src/platform/git/checkout.js';
import { replayAll } from '../../../src/platform/git/replay-all.js';
import { Repo } from '../../support/repo.js';

/** Commits each step, then undoes those whose names start with `landing`, latest first. Null removes a file. */
async function undoLandings(files, steps) {
  const repo = Repo.create({ files });
  // Git is run by this process, which has none of the repository's environment.
  repo.git('config', 'user.name', 'Tester');
  repo.git('config', 'user.email', 'tester@example.com');
  const changes = [];
  for (const [name, edits] of Object.entries(steps)) {
    for (const [path, text] of Object.entries(edits))
      if (text === null) repo.git('rm', '-q', path);
      else repo.write(path, text);
    const commit = repo.commitAll(name);
    if (name.startsWith('landing')) changes.unshift({ name, from: commit, to: `${commit}^1` });
  }
  const { tree, failed } = await replayAll(Checkout.at(repo.root), 'HEAD', changes, () => false);
  if (failed) return { failedAt: failed.change.name };
  const paths = repo.git('ls-tree', '-r', '--name-only', tree).split('\n');
  return Object.fromEntries(
    paths.filter((path) => path !== 'README.md').map((path) => [path, repo.git('show', `${tree}:${path}`)]),
  );
}

test("keeps a person's edits, between the landings and after them", async () => {
  const steps = {
    landing1: { list: 'A\nb\nc\nd\ne\nf\ng\n', 'new/one': '1', old: null },
    between: { list: 'A\nb\nc\nD\ne\nf\ng\n', mine: 'mine' },
    landing2: { list: 'AA\nb\nc\nD\ne\nf\ng\n' },
    landing3: { 'new/one': '3' },
    after: { list: 'AA\nb\nc\nD\ne\nf\nG\n' },
  };
  expect(await undoLandings({ list: 'a\nb\nc\nd\ne\nf\ng\n', old: 'old' }, steps)).toEqual({
    list: 'a\nb\nc\nD\ne\nf\nG',
    mine: 'mine',
    old: 'old',
  });
});

test('names the change that conflicts, among several', async () => {
  const landings = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`landing${n}`, { [n]: `${n}` }]));
  expect(await undoLandings({}, { ...landings, after: { 2: 'mine' } })).toEqual({ failedAt: 'landing2' });
});

test.each([
  ['a folder where a file comes back', 'a', 'a/b'],
  ['a file where a folder comes back', 'a/b', 'a'],
])('never replaces what a person made: %s', async (_what, removed, mine) => {
  const steps = { landing1: { [removed]: null }, between: { [mine]: 'mine' }, landing2: { other: '2' } };
  expect(await undoLandings({ [removed]: 'old' }, steps)).toEqual({ failedAt: 'landing1' });
});

const SETTINGS = 'one\ntwo\nthree\nfour\nfive\n';

test('a file that one landing deleted and a like one that another added are not taken for a rename', async () => {
  const steps = {
    landing1: { 'billing/config': null },
    landing2: { 'shop/settings': SETTINGS },
    after: { 'shop/settings': `${SETTINGS}mine\n` },
  };
  expect(await undoLandings({ 'billing/config': SETTINGS }, steps)).toEqual({ failedAt: 'landing2' });
});

test("a person's new file stays in a folder that a landing made", async () => {
  const steps = { landing1: { 'lib/x': null }, landing2: { 'app/x': SETTINGS }, after: { 'app/mine': 'mine' } };
  expect(await undoLandings({ 'lib/x': SETTINGS }, steps)).toEqual({ 'lib/x': SETTINGS.trim(), 'app/mine': 'mine' });
});

test.each([
  [
    'added to a folder that a landing renamed',
    { 'lib/x': null, 'lib/y': null, 'app/x': SETTINGS, 'app/y': 'y' },
    { 'app/mine': 'mine' },
  ],
  ['renamed the folder to which a file comes back', { 'lib/y': null }, { 'lib/x': null, 'app/x': SETTINGS }],
])('it is a conflict that a person %s', async (_what, landing1, after) => {
  const steps = { landing1, landing2: { other: '2' }, after };
  expect(await undoLandings({ 'lib/x': SETTINGS, 'lib/y': 'y' }, steps)).toEqual({ failedAt: 'landing1' });
});
