import { expect, test } from 'vitest';
import { readPatch } from '../../../src/faces/web/page/diff/patch.js';
import { draw, neighbourhood } from '../../../src/faces/web/page/views/graph-layout.js';
import { tracksOf } from '../../../src/faces/web/page/views/history-layout.js';
import { Repo } from '../../support/repo.js';

test("Git's patch is read by file, whatever the names and lines look like", () => {
  const repo = Repo.create({ files: { 'a b/c.sql': 'keep\n-- comment\n', old: 'same text\n' } });
  repo.write('a b/c.sql', 'keep\n++ b/fake\r\nif (admin\u202e) {');
  repo.write('image.bin', '\0\x01');
  repo.git('mv', 'old', 'new');
  repo.commitAll('Change');
  const [edited, binary, renamed] = readPatch(repo.git('diff', '-M', 'HEAD^'));

  expect(edited).toMatchObject({ path: 'a b/c.sql', added: 2, removed: 1 });
  expect(edited.lines.slice(1, 5)).toEqual([
    { kind: 'same', number: 1, text: 'keep' },
    { kind: 'removed', number: 2, text: '-- comment' },
    { kind: 'added', number: 2, text: '++ b/fake' },
    { kind: 'added', number: 3, text: 'if (admin‹U+202E›) {' },
  ]);
  expect(binary).toMatchObject({ path: 'image.bin', lines: [{ text: expect.stringContaining('Binary') }] });
  expect(renamed.path).toBe('old → new');
});

test('a patch that was cut short shows the lines that are there', () => {
  const [file] = readPatch('diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -7,3 +7,3 @@\n keep\n-old\n');

  expect(file.lines.slice(1)).toEqual([
    { kind: 'same', number: 7, text: 'keep' },
    { kind: 'removed', number: 8, text: 'old' },
  ]);
});

test('a large or dense graph is cut to the phases nearest its centre', () => {
  const ids = Array.from({ length: 500 }, (_, index) => `p${index}`);
  const chain = ids.map((id, index) => ({ id, depends_on: ids.slice(Math.max(0, index - 1), index) }));
  const dense = ids.slice(0, 50).map((id, index) => ({ id, depends_on: ids.slice(0, index) }));

  expect(neighbourhood(chain, ['p250']).ids).toEqual(ids.slice(220, 280));
  expect(neighbourhood(dense, ['p25']).ids).toContain('p25');
  expect(neighbourhood(dense, ['p25']).edges.length).toBeLessThanOrEqual(120);
});

test('what blocks a phase is drawn before what follows it, and each cut is counted', () => {
  const ids = Array.from({ length: 200 }, (_, index) => `p${index}`);
  const chain = ids.map((id, index) => ({ id, depends_on: ids.slice(Math.max(0, index - 1), index) }));
  const { ids: drawn, cuts } = neighbourhood(
    chain.map((card) => ({ ...card, waits_for: card.depends_on })),
    ['p100'],
  );

  expect(drawn).toEqual(ids.slice(46, 106));
  expect([...cuts].filter(([, { before, after }]) => before + after > 0).sort()).toEqual([
    ['p105', { before: 0, after: 1 }],
    ['p46', { before: 1, after: 0 }],
  ]);
});

test('a phase is drawn to the right of its dependencies, whatever its id', () => {
  const cards = [{ id: '__proto__' }, { id: 'constructor', depends_on: ['__proto__'] }];
  const { places } = draw(neighbourhood(cards, []));

  expect(places.get('constructor').x).toBeGreaterThan(places.get('__proto__').x);
});

test('turns that were undone get a track of their own, which joins the line to the head', () => {
  const parents = { rewound: 'first', third: 'second', second: 'first', first: null };
  const turns = Object.entries(parents).map(([id, parent]) => ({ id, parent }));

  expect(tracksOf(turns, 'rewound')).toMatchObject([
    { track: 0, joining: [], passing: [], current: true },
    { track: 1, joining: [], passing: [0], current: false },
    { track: 1, joining: [1], passing: [0], current: false },
    { track: 0, joining: [0, 1], passing: [], current: true },
  ]);
});
