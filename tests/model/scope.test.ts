import { describe, expect, test } from 'vitest';
import { inScope, scopeOverlap } from '../../src/model/scope/scope.js';

const list = (patterns) => (patterns === '' ? [] : patterns.split(' '));

describe('inScope', () => {
  test.each([
    ['src/**/*.ts', 'src/a.ts src/x/.y/b.ts src/.a.ts', 'src/a.css lib/a.ts src/a.ts/b'],
    ['src/api', 'src/api src/api/a/b.ts', 'src/api-v2/a.ts src'],
    ['./src//api/', 'src/api/a.ts ./src/api/a.ts src/api/new/', 'src/apis'],
    ['/src/lib/../api', 'src/api/a.ts', 'src/lib/a.ts'],
    ['src\\api\\**', 'src/api/a.ts', 'src/a.ts'],
    ['src/*', 'src/a.ts', 'src/a/b.ts'],
    ['src/*/', 'src/a/b.ts', 'src/a.ts'],
    ['packages/*/src', 'packages/a/src/b.ts', 'packages/a/test/b.ts'],
    ['packages/chart.js', 'packages/chart.js/src/a.js', 'packages/chart.json'],
    ['**', '.env a/b', '../a .. a/../../b /etc/passwd'],
    ['.', 'a a/b', '../a'],
    ['../other/**', '', '../other/a other/a'],
    ['', '', 'a'],
    ['app/[id]/page.tsx', 'app/[id]/page.tsx app/i/page.tsx', 'app/id/page.tsx'],
    ['app/(group)/x.ts', 'app/(group)/x.ts', 'app/group/x.ts'],
    ['app/(shop)/[[...slug]]/[user-id]/**', 'app/(shop)/[[...slug]]/[user-id]/a.ts', 'app/(shop)/a.ts'],
    ['app/@modal/(.)photo/+page.ts', 'app/@modal/(.)photo/+page.ts', 'app/a'],
    ['app/\\[id\\]/*', 'app/[id]/a', 'app/i/a'],
    ['app\\[id]\\page.tsx', 'app/[id]/page.tsx', 'app/page.tsx'],
    ['{{name}}/a[ b{', '{{name}}/a[ b{', 'name/a['],
    ['[!a-c]?.[[:digit:]]', 'dé.1 d😀.2', 'ab.1 d/.1 dd.x'],
    ['{src/{a,b},lib}/*.{ts,}', 'src/a/x.ts lib/x.', 'src/c/x.ts'],
    ['v{8..11}/{01..03}{a..e..2}', 'v10/02c v8/01a', 'v7/01a v8/1a v8/01b'],
    ['+(a|bc).?(m)@(js|ts)', 'abca.mjs a.ts', '.js ab.js'],
    ['src/**.ts', 'src/a.ts src/a/b.ts', 'src/a.js'],
    ['src !src/gen !**/*.md', 'src/a.ts', 'src/gen/a.ts src/a.md'],
    ['!src/gen src', 'src/a.ts', 'src/gen/a.ts lib/a.ts'],
    ['src !src/gen src/gen/keep.ts', 'src/gen/keep.ts', 'src/gen/a.ts'],
    ['!docs', 'src/a.ts', 'docs/a.md'],
    ['caf\u00e9/* nai\u0308ve', 'cafe\u0301/a na\u00efve/a', 'cafe/a'],
  ])('%s', (scope, inside, outside) => {
    const paths = [...list(inside), ...list(outside)];
    expect(paths.filter((path) => inScope(list(scope), path))).toEqual(list(inside));
  });
});

describe('scopeOverlap', () => {
  test.each([
    ['src/**/*.ts', 'src/api/**', 'src/api/example.ts'],
    ['src/**', 'src/api/**', 'src/api/example'],
    ['src/api', 'src/api/users.ts', 'src/api/users.ts'],
    ['bin/**', 'bin/deploy', 'bin/deploy'],
    ['**', '**', 'example'],
    ['**', '.env', '.env'],
    ['**/*.test.ts', 'src/user*', 'src/user.test.ts'],
    ['src/test_*.py', 'src', 'src/test_example.py'],
    ['src/Shop.Api', '**/*.cs', 'src/Shop.Api/example.cs'],
    ['.github', '**/*.yml', '.github/example.yml'],
    ['packages/chart.js', 'packages/chart.js/src/*.js', 'packages/chart.js/src/example.js'],
    ['app/[id]/**', 'app/**/page.tsx', 'app/[id]/page.tsx'],
    ['app/[id]/page.tsx', 'app/[id]/page.tsx', 'app/[id]/page.tsx'],
    ['v{1..20}/a.ts', 'v{15..30}/*', 'v15/a.ts'],
    ['文档/**', '**/说明.md', '文档/说明.md'],
    ['src/!(old)/*.ts', 'src/new', 'src/new/example.ts'],
  ])('%s and %s share %s', (a, b, example) => {
    expect(scopeOverlap(list(a), list(b))).toBe(example);
    expect(scopeOverlap(list(b), list(a))).toBe(example);
  });

  test.each([
    ['src/*.ts', 'src/*.css'],
    ['src/api', 'src/api-v2'],
    ['src/**/*.ts', 'src/**/*.css'],
    ['src/a.ts', 'src/**/*.css'],
    ['Makefile .gitignore', '**/*.css'],
    ['src/{a.ts,b.ts}', 'src/**/*.css'],
    ['src/[a-m]*', 'src/[!a-m]*'],
    ['src/*.ts', 'src/*/**'],
    ['src !src/api', 'src/api/**'],
    ['src/** !**/*.test.ts', '**/*.test.ts'],
    ['app/(shop)/**', 'app/(admin)/**'],
    ['.?', '?.'],
    ['', '**'],
  ])('%s and %s share nothing', (a, b) => {
    expect(scopeOverlap(list(a), list(b))).toBeUndefined();
    expect(scopeOverlap(list(b), list(a))).toBeUndefined();
  });

  test('leaves shared files out', () => {
    expect(scopeOverlap(['a', 'package.json'], ['b', 'package.json'], ['package.json'])).toBeUndefined();
    expect(scopeOverlap(['*.json'], ['package{,-lock}.json'], ['*-lock.json'])).toBe('package.json');
    expect(scopeOverlap(['docs'], ['docs/*.md'], ['docs', '!docs/api.md'])).toBe('docs/api.md');
  });

  test('ignores case when asked, and keeps it in the example', () => {
    const options = { ignoreCase: true };
    expect(scopeOverlap(['Docs/README.md'], ['docs/*.MD'])).toBeUndefined();
    expect(scopeOverlap(['Docs/README.md'], ['docs/*.MD'], [], options)).toBe('Docs/README.md');
    expect(scopeOverlap(['[!a]*'], ['A*'], [], options)).toBeUndefined();
    expect(inScope(['É/[a-c]*'], 'é/B.ts', options)).toBe(true);
    expect(inScope(['É/[a-c]*'], 'é/B.ts')).toBe(false);
  });
});

test('many patterns that differ only in a name below ** are decided exactly', () => {
  const scope = (side) => Array.from({ length: 100 }, (_, n) => `src/**/${side}${n}/*.ts`);
  expect(scopeOverlap(scope('a'), scope('b'))).toBeUndefined();
  expect(scopeOverlap(scope('a'), [...scope('b'), 'src/x/*a99/y.*'])).toBe('src/x/a99/y.ts');
});

test('folders at any depth meet one inside the other, unless that is shared', () => {
  const [api, web] = [['src/**/api/**'], ['**/web/*.ts']];
  expect(scopeOverlap(api, web)).toBe('src/api/example/web/example.ts');
  expect(scopeOverlap(api, web, ['**/*.ts'])).toBeUndefined();
});
