import { describe, expect, test } from 'vitest';
import { testChanges } from '../../src/formats/test-changes.js';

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
