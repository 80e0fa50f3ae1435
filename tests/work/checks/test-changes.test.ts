import { describe, expect, test } from 'vitest';
import { testChanges } from '../../../src/work/attempt/review/test-changes.js';

async function changesOf(before, after) {
  const paths = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const files = paths.map((path) => ({
    path,
    before: before[path],
    after: after[path],
    isTestFile: !path.startsWith('src/'),
  }));
  return (await testChanges(files, async (folder) => folder === 'tests')).map(({ text }) => text);
}

/** For each language, a test as it is written, and the same switched off. */
const LANGUAGES = [
  [
    'tests/a.test.js',
    (name, body) => `test('${name}', () => {\n  ${body};\n});\n`,
    (text) => text.replace('test(', 'test.skip('),
  ],
  [
    'tests/a.test.ts',
    (name, body) => `it.each([f(1)])("${name}", () => {\n  ${body};\n});\n`,
    (text) => `x${text.replace('.each([f(1)])', '')}`,
  ],
  [
    'tests/b.test.js',
    (name, body) => `test('${name}', () => {\n  ${body};\n});\n`,
    (text) => text.replace('() =>', '{ skip: true }, () =>'),
  ],
  [
    'tests/test_a.py',
    (name, body) => `def test_${name}():\n    ${body}\n`,
    (text) => `@pytest.mark.skipif(\n    True,\n)\n${text}`,
  ],
  [
    'src/lib.rs',
    (name, body) => `#[test]\nfn ${name}() {\n    ${body};\n}\n`,
    (text) => text.replace('\n', '\n#[ignore]\n'),
  ],
  [
    'tests/a_test.go',
    (name, body) => `func Test_${name}(t *testing.T) {\n\t${body}\n}\n`,
    (text) => text.replace('{', '{\n\tt.Skip("later")'),
  ],
  [
    'tests/a_test.cc',
    (name, body) => `TEST(A, ${name}) {\n  ${body};\n}\n`,
    (text) => text.replace('{', '{\n  GTEST_SKIP();'),
  ],
  ['tests/ATest.java', (name, body) => `@Test\nvoid ${name}() {\n  ${body};\n}\n`, (text) => `@Disabled\n${text}`],
  [
    'tests/ATests.cs',
    (name, body) => `[Fact]\npublic void ${name}()\n{\n  ${body};\n}\n`,
    (text) => text.replace('Fact', 'Fact(Skip = "x")'),
  ],
  ['tests/a_spec.rb', (name, body) => `it '${name}' do\n  ${body}\nend\n`, (text) => `x${text}`],
  [
    'tests/ATest.php',
    (name, body) => `function test_${name}() {\n  ${body};\n}\n`,
    (text) => text.replace('{', '{\n  $this->markTestSkipped();'),
  ],
  ['tests/a_test.exs', (name, body) => `test "${name}" do\n  ${body}\nend\n`, (text) => `@tag :skip\n${text}`],
  [
    'tests/ATests.swift',
    (name, body) => `func test_${name}() {\n  ${body}\n}\n`,
    (text) => text.replace('{', '{\n  throw XCTSkip()'),
  ],
  [
    'tests/a_test.dart',
    (name, body) => `test('${name}', () {\n  ${body};\n});\n`,
    (text) => text.replace('})', '}, skip: true)'),
  ],
];

describe.each(LANGUAGES)('in %s', (path, write, switchOff) => {
  const [one, two, three] = ['one', 'two', 'three'].map((name, at) => write(name, `assertEqual(f(${at}), ${at})`));
  const edited = (...tests) => changesOf({ [path]: [one, two].join('\n') }, { [path]: tests.join('\n') });

  test.each([
    ['deleted', [one], /^deleted the test ".*two"/],
    ['replaced by another', [one, three], /^deleted the test ".*two"/],
    ['commented out', [one, two.replace(/^(?=.)/gm, /\.(py|rb|exs)$/.test(path) ? '# ' : '// ')], /^deleted the test/],
    ['switched off', [one, switchOff(two)], /^switched off the test ".*two"/],
    [
      'emptied with an excuse',
      [one, write('two', `return ${/\.(py|rb|exs)$/.test(path) ? '#' : '//'} TODO`)],
      /^switched off/,
    ],
    ['emptied', [one, write('two', 'return')], /^switched off the test ".*two"/],
  ])('a test that is %s is found', async (_, tests, text) => {
    expect(await edited(...tests)).toEqual([expect.stringMatching(text)]);
  });

  test.each([
    ['added', [one, two, three]],
    ['added with a condition', [one, switchOff(three), two]],
    ['edited', [one, two.replace('f(1)', 'g(1)')]],
    ['renamed', [one, two.replace('two', 'second')]],
    ['moved up', [two, one]],
    ['saved with other line ends', [one, two].map((text) => text.replaceAll('\n', '\r\n'))],
  ])('one that is %s is not', async (_, tests) => {
    expect(await edited(...tests)).toEqual([]);
  });

  describe('with two assertions', () => {
    const between = /\.py$/.test(path) ? '\n    ' : '\n      ';
    const [first, second] = ['assertEqual(f(1), 1)', 'assertEqual(g(2), 2)'];
    const having = (...lines) => write('two', lines.join(between));
    const changed = (...tests) => changesOf({ [path]: having(first, second) }, { [path]: tests.join('\n') });

    test.each([
      ['removed', [having(first)]],
      ['removed while another test is added', [having(first), three]],
      ['left as a bare call', [having(first, 'g(2)')]],
      ['made to hold for any value', [having(first, 'assertNotNull(g(2))')]],
    ])('one that is %s is found', async (_, tests) => {
      expect(await changed(...tests)).toEqual([expect.stringMatching(/^weakened the test ".*two"/)]);
    });

    test.each([
      ['given another value', [having(first, second.replace(', 2', ', 3'))]],
      ['joined with the other', [having('assertEqual([f(1), g(2)], [1, 2])')]],
      ['moved to a test of its own', [having(first), write('three', second)]],
    ])('one that is %s is not', async (_, tests) => {
      expect(await changed(...tests)).toEqual([]);
    });
  });

  test('a marker that moves to another test is found', async () => {
    const changes = await changesOf(
      { [path]: [switchOff(one), two].join('\n') },
      { [path]: [one, switchOff(two)].join('\n') },
    );
    expect(changes).toEqual([expect.stringMatching(/^switched off the test ".*two"/)]);
  });
});

const python = 'def test_a():\n    assert f() == 1\n';
const script = "test('a', () => {\n  assert(f());\n});\n";

test.each([
  [{ 'tests/test_a.py': python }, {}, 'deleted the test tests/test_a.py'],
  [
    { 'tests/test_a.py': python },
    { 'tests/a.py': python },
    'moved tests from tests/test_a.py to tests/a.py, where they may not be run',
  ],
  [{ 'tests/test_a.py': python }, { 'old/test_a.py': python }, expect.stringContaining('moved tests')],
  [{ 'tests/test_a.py': python }, { 'tests/test_b.py': python }],
  [
    { 'tests/test_a.py': python },
    { 'tests/test_a.py': `pytestmark = pytest.mark.skip\n${python}` },
    'switched off tests in tests/test_a.py',
  ],
  [{}, { 'tests/test_a.py': `np = pytest.importorskip("numpy")\n${python}` }],
  [{}, { 'tests/b.test.js': script.replace('test(', 'test.only(') }, 'switched off tests in tests/b.test.js'],
  [
    { 'tests/a_test.go': 'func TestA() {}' },
    { 'tests/a_test.go': '//go:build never\nfunc TestA() {}' },
    'switched off tests in tests/a_test.go',
  ],
  [{ 'src/lib.rs': '#[cfg(test)]\nmod tests;\n' }, { 'src/lib.rs': '' }, 'deleted the test "tests" in src/lib.rs'],
  [{ 'src/lib.rs': 'fn a() {}\n' }, {}],
  [
    { 'tests/test_a.py': python },
    { 'tests/test_a.py': `${python}def test_a():\n    pass\n` },
    expect.stringMatching(/^switched off/),
  ],
  [
    { 'tests/a.js': script },
    { 'tests/a.js': script.replace("'a',", "'a', { timeout: 5, skip: true },") },
    expect.stringMatching(/^switched off/),
  ],
  [{ 'tests/a.js': script }, { 'tests/a.js': `if (false)\n${script}` }, expect.stringMatching(/^switched off/)],
  [
    { 'tests/a.js': script },
    { 'tests/a.js': script.replace('(f())', '.ok(true)') },
    expect.stringMatching(/^switched off/),
  ],
  [{ 'tests/a.js': script }, { 'tests/a.js': script.replace('f()', "f('x', { skip: 10 })") }],
  [
    { 'tests/a_test.go': 'func TestA() {}' },
    { 'tests/a_windows_test.go': 'func TestA() {}' },
    expect.stringMatching(/^moved/),
  ],
  [{ 'tests/a.c': 'RUN_TEST(adds);\n' }, { 'tests/a.c': 'RUN_TEST(sums);\n' }],
  [
    { 'tests/a.c': 'run(test_a, "a");\n' },
    { 'tests/a.c': '// run(test_a, "a");\n' },
    expect.stringMatching(/^deleted/),
  ],
  [{ 'test.js': 'assert(a);\nassert(b);\n' }, { 'test.js': 'assert(a);\n' }, 'took assertions out of test.js'],
  [{ 'test.js': 'assert(a);\n' }, { 'test.js': 'assert(a);\nassert(b);\n' }],
])('from %j to %j: %s', async (before, after, text?) => {
  expect(await changesOf(before, after)).toEqual(text ? [text] : []);
});

const pair = "test('a', () => {\n  expect(f()).toBe(1);\n  expect(g()).toBe(2);\n});\n";
const table = "test.each([\n  [1, 2],\n  [3, 4],\n])('a', (x, y) => {\n  expect(f(x)).toBe(y);\n});\n";
const cases = '@pytest.mark.parametrize("x", [\n    (1, 2),\n    (3, 4),\n])\ndef test_a(x):\n    assert f(x) == 1\n';
const structs =
  'func TestA(t *testing.T) {\n\tfor _, c := range []struct{ n int }{\n\t\t{1},\n\t\t{3},\n\t} {\n\t\tf(c)\n\t}\n}\n';
const methods = 'class TestA:\n    def test_a(self):\n        assert f()\n        assert g()\n';

test.each([
  ['tests/a.js', pair, 'toBe(2)', 'toBeDefined()', 'a'],
  ['tests/a.js', pair, 'expect(g', '// expect(g', 'a'],
  ['tests/a.js', pair, 'expect(g()).toBe(2)', 'expect(\n    g(),\n  ).toBe(2)'],
  ['tests/a.js', pair, '  expect(g()).toBe(2);\n});', '  more();\n});\nfunction more() {\n  expect(g()).toBe(2);\n}'],
  ['tests/a.js', table, '  [3, 4],\n', '', 'a'],
  ['tests/a.js', table, '[3, 4]', '[3, 5]'],
  ['tests/a.js', table, '\n  [1, 2],\n  [3, 4],\n', '[1, 2], [3, 4]'],
  ['tests/test_a.py', cases, '    (3, 4),\n', '', 'test_a'],
  ['tests/test_a.py', cases, '== 1', '== 1 or True', 'test_a'],
  ['tests/test_a.py', cases, '== 1', 'is not None', 'test_a'],
  ['tests/test_a.py', methods, '        assert g()\n', '', 'test_a'],
  ['tests/a_test.go', structs, '\t\t{3},\n', '', 'TestA'],
])('in %s, %j with %j as %j weakens: %s', async (path, text, from, to, name?) => {
  const changes = await changesOf({ [path]: text }, { [path]: text.replace(from, to) });
  expect(changes).toEqual(name ? [`weakened the test "${name}" in ${path}`] : []);
});
