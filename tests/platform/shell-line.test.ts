import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/model/names.js';
import { isFlat, readShellLine, statementsIn } from '../../src/platform/shell/parse.js';

const commandsOf = (line: string) => readShellLine(line).map(({ words }) => words.join(' '));

test.each([
  ['line ends, with CRLF too', 'a b\r\nc \\\r\n d\r\n', ['a b', 'c d']],
  ['a here-document', 'cat <<E\nrm x\nE\nls', ['cat', 'ls']],
  ['a substitution inside quotes', 'echo "$(git commit)"', ['echo $(git commit)', 'git commit']],
  ['control flow', 'for f in a b; do if [[ a > b ]]; then rm $f; fi; done', ['rm $f']],
  ['wrappers', 'A=1 env B=2 timeout 5 npx vitest run', ['vitest run']],
  ['the lines after a syntax error', 'a && && b\n./check.sh', ['a', 'b', './check.sh']],
  ["a recipe's case arm", '*) ./unit.sh ;;', ['*', './unit.sh']],
  ["a recipe's elif", 'elif ./a.sh; then', ['./a.sh']],
  ["a recipe's end of a loop", 'done && ./a.sh', ['./a.sh']],
  ["zsh's glob qualifier", 'ls *.js(N); git commit', ['ls *.js', 'N', 'git commit']],
  ["PowerShell's brackets", 'git add (Get-Item a); git commit', ['git add', 'Get-Item a', 'git commit']],
])('the commands of a line are found past %s', (_, line, commands) => {
  expect(commandsOf(line)).toEqual(commands);
});

test('a command has its outputs, and what is piped into it', () => {
  expect(readShellLine('echo x 2>&1 | tee a >> b')).toMatchObject([
    { outputs: [] },
    { words: ['tee', 'a'], outputs: ['b'], fedBy: ['echo', 'x'] },
  ]);
});

test('only a single command in the foreground is a plain statement', () => {
  const statements = statementsIn('a "#" && b || c; d | e # note\ntime f; g &\nh > log');
  expect(Object.fromEntries(statements.map(({ text, isPlain }) => [text, isPlain]))).toEqual({
    'a "#"': true,
    'b || c': false,
    'd | e': false,
    'time f': true,
    g: false,
    'h > log': false,
  });
});

test('a quoted arrow is no redirection, and a quoted substitution still runs', () => {
  expect(isFlat("pip install 'a>=1'")).toBe(true);
  expect(isFlat('pip install "$(cat list)"')).toBe(false);
});

test.skipIf(process.platform === 'win32').each(["it's", '$HOME `x` "y"', '', '*\n!'])(
  'the word %j reaches a program as it is',
  (word) => {
    expect(execFileSync('sh', ['-c', `printf %s ${shellWord(word)}`], { encoding: 'utf8' })).toBe(word);
  },
);

test('a line with a syntax error is not flat', () => {
  expect(isFlat('npm ci ) && ./build.sh')).toBe(false);
});
