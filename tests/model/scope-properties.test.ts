// @module-tag slow
import fc from 'fast-check';
import picomatch from 'picomatch';
import { describe, expect, test } from 'vitest';
import { inScope, scopeOverlap } from '../../src/model/scope/scope.js';

const settings = { seed: 3, numRuns: 400 };

const NAMES = ['a', 'b', 'A', 'é', 'ab', 'ba', '.a', 'a.b'];
const under = (paths) => paths.flatMap((path) => NAMES.map((name) => `${path}/${name}`));
const PATHS = [...NAMES, ...under(NAMES), ...under(under(NAMES))];

const PIECES = [
  'a',
  'b',
  'A',
  'é',
  '.a',
  '.b',
  '*',
  '*',
  '?',
  '[ab]',
  '[^a]',
  '[a-b]',
  '{a,b}',
  '{a,{b,ab}}',
  '{a..b}',
  '{a/b,b}',
];
const EXTGLOBS = ['@(a|b)', '+(a|b)', 'b?(a)', 'a*(b)', '!(a)', '**.b'];

function scopes(pieces) {
  const name = fc
    .array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 2 })
    .filter((parts) => !/\*\*/.test(parts.join('')) || parts.length === 1)
    .map((parts) => parts.join(''));
  const glob = fc
    .array(fc.oneof({ arbitrary: name, weight: 3 }, fc.constant('**')), { minLength: 1, maxLength: 3 })
    .map((names) => names.join('/'));
  return fc
    .tuple(fc.array(glob, { minLength: 1, maxLength: 2 }), fc.array(glob, { maxLength: 1 }))
    .map(([claims, exclusions]) => [...claims, ...exclusions.map((one) => `!${one.replace(/^!/, '@')}`)]);
}

/** picomatch, plus the one rule that it lacks: a bare name covers what is under it. */
function reference(scope, nocase) {
  const matcher = (globs) => {
    const isBare = (glob) => !/(?:[*?](?!\()|!\()[^/]*$/.test(glob);
    // picomatch forgets to escape the dots of a pattern that has a range in braces.
    const all = globs
      .flatMap((glob) => (isBare(glob) ? [glob, `${glob}/**`] : [glob]))
      .map((glob) => glob.replaceAll('{a..b}', '[a-b]'));
    return picomatch(all, { dot: true, nocase });
  };
  const isExclusion = (glob) => /^!(?!\()/.test(glob);
  const claimed = matcher(scope.filter((glob) => !isExclusion(glob)));
  const excluded = matcher(scope.filter(isExclusion).map((glob) => glob.slice(1)));
  return (path) => claimed(path) && !excluded(path);
}

// Left out: a slash in braces beside a wildcard, which makes one alternative bare and the other not; `)?`, which
// picomatch takes for a regular expression's "optional"; and `a/**/!(a)`, which it lets match `a`.
const BEYOND_REFERENCE = /[*?)][^/]*\{a\/b|\{a\/b,b\}[^/]*[*?(]|\)\?|\*\*\/!/;
const plain = (pieces) => scopes(pieces).filter((scope) => !scope.some((glob) => BEYOND_REFERENCE.test(glob)));

describe('against picomatch', () => {
  test('inScope gives the same answers', () => {
    const check = (scope, ignoreCase) => {
      const matches = reference(scope, ignoreCase);
      expect(PATHS.find((path) => inScope(scope, path, { ignoreCase }) !== matches(path))).toBeUndefined();
    };
    fc.assert(fc.property(plain(PIECES), fc.boolean(), check), settings);
  }, 60_000);

  test.each([
    ['globs', PIECES],
    ['extglobs', [...PIECES, ...EXTGLOBS]],
  ])(
    'with %s, no overlap is missed and every example is real',
    (kind, pieces) => {
      const answers = { overlap: 0, none: 0 };
      const check = (a, b, shared, ignoreCase) => {
        const options = { ignoreCase };
        const example = scopeOverlap(a, b, shared, options);
        const [inA, inB, inShared] = [a, b, shared].map((scope) => reference(scope, ignoreCase));
        const overlaps = (path) => inA(path) && inB(path) && !inShared(path);
        answers[example === undefined ? 'none' : 'overlap']++;
        if (example === undefined) {
          expect(PATHS.find(overlaps)).toBeUndefined();
          return;
        }
        expect(example.split('/').filter((name) => ['', '.', '..'].includes(name))).toEqual([]);
        expect(inScope(a, example, options), example).toBe(true);
        expect(inScope(b, example, options), example).toBe(true);
        // picomatch reads `[a-b]` as a name only when the path is the whole pattern.
        if (kind === 'globs' && !example.includes('[')) {
          expect(overlaps(example), example).toBe(true);
        }
      };
      const shared = fc.oneof(fc.constant([]), plain(pieces));
      fc.assert(fc.property(plain(pieces), plain(pieces), shared, fc.boolean(), check), settings);
      expect(Math.min(answers.overlap, answers.none)).toBeGreaterThan(settings.numRuns / 10);
    },
    60_000,
  );
});

test('any text is a pattern, and a path in both scopes means an overlap', () => {
  const text = (chars) => fc.string({ unit: fc.constantFrom(...chars), maxLength: 8 });
  const pattern = text('ab//**?[]{}(),|!@+-.\\😀');
  const check = (a, b, paths) => {
    const example = scopeOverlap([a], [b]);
    const inBoth = (path) => inScope([a], path) && inScope([b], path);
    if (example === undefined) expect([...paths, a, b].find(inBoth)).toBeUndefined();
    else {
      expect(inBoth(example), example).toBe(true);
    }
  };
  fc.assert(fc.property(pattern, pattern, fc.array(text('ab/.')), check), {
    ...settings,
    numRuns: settings.numRuns * 5,
  });
}, 60_000);

describe('patterns that would blow up', () => {
  const MB = 1024 * 1024;

  test.each([
    ['many stars', `${'*a'.repeat(500)}b`, `${'a'.repeat(600)}b`],
    ['many braces', '{a,b}'.repeat(30), 'ab'.repeat(15)],
    ['a huge range', 'v{1..99999999999}', 'v12345'],
    ['many ranges', '{1..999}'.repeat(200), '7'.repeat(200)],
    ['nested repeats', `${'+('.repeat(30)}a${')'.repeat(30)}b`, `${'a'.repeat(200)}b`],
    ['deep braces', `${'{a,'.repeat(400)}b${'}'.repeat(400)}`, 'b'],
    ['unclosed brackets', '{[('.repeat(600), '{[('.repeat(600)],
    ['many globstars', `${'**/a/'.repeat(300)}b`, `${'a/'.repeat(300)}b`],
    ['a long memory', `*a${'?'.repeat(40)}`, 'a'.repeat(41)],
    ['a megabyte', `src/${'*a'.repeat(MB / 2)}`, `src/${'a'.repeat(MB / 2)}`],
  ])('%s still match and overlap', (_, pattern, path) => {
    expect(inScope([pattern], path)).toBe(true);
    expect(scopeOverlap([pattern], ['**'])).toBeDefined();
    expect(scopeOverlap([pattern], [pattern], ['zzz'])).toBeDefined();
    expect(scopeOverlap([`one/${pattern}`], [`two/${pattern}`])).toBeUndefined();
  });

  test('braces too many to spell out stay exact', () => {
    expect(inScope(['{a,b}'.repeat(30)], `${'a'.repeat(29)}c`)).toBe(false);
    expect(scopeOverlap(['{a,b}'.repeat(30)], [`${'a'.repeat(29)}c`])).toBeUndefined();
  });

  test('what cannot be read exactly exempts nothing', () => {
    expect(scopeOverlap(['a'], ['a'], ['b'.repeat(MB)])).toBe('a');
    expect(scopeOverlap(['v7'], ['v*', '!v{10..99999}'])).toBe('v7');
  });

  test('long lists of files are decided exactly', () => {
    const files = (kind) => Array.from({ length: 5000 }, (_, n) => `src/${n}/${kind}.ts`);
    expect(scopeOverlap(files('a'), files('b'))).toBeUndefined();
    expect(scopeOverlap(files('a'), [...files('b'), 'src/4999/a.ts'])).toBe('src/4999/a.ts');
  });
});
