import { posix } from 'node:path';
import type { Command } from '../../formats/shell-commands.js';
import { without } from '../../plan/lists.js';
import { inScope } from '../../plan/scope.js';
import type { Package } from '../../toolchains/index.js';
import { hasTestName, isInTestFolder, isSample } from '../../toolchains/paths.js';

/** A package's files that have a test's name, or that lie among the tests and hold one. They are relative to the project. */
function testFilesOf({ toolchain: { source, tests }, folder, dir }: Package): string[] {
  const isTest = (path: string): boolean =>
    hasTestName(path) || (isInTestFolder(path) && tests !== undefined && folder.text(path).search(tests.start) >= 0);
  return folder.files.flatMap((path) =>
    source?.test(path) && !isSample(path) && isTest(path) ? posix.join(dir, path) : [],
  );
}

const EXCLUDING = /^--(?:ignore(?:-glob)?|deselect|exclude|testPathIgnorePatterns)$/;

/** Those of the test files that a command names, by a path, a folder or a glob, and those that it excludes so. */
function namedBy({ words, cwd }: Command, { toolchain }: Package, files: readonly string[]) {
  // The runner's own words, as in `npm test`, name no folder.
  const [runner = ''] = toolchain.checks?.test?.exec(words.join(' ')) ?? [];
  const rest = words.slice(runner.trim().split(' ').length).flatMap((word) => {
    const [option = '', value] = word.split('=');
    return value && EXCLUDING.test(option) ? [option, value] : word;
  });
  const filesNamed = (isExcluded: boolean): string[] => {
    const paths = rest.filter((word, at) => !/^[-!]/.test(word) && EXCLUDING.test(rest[at - 1] ?? '') === isExcluded);
    const globs = paths.map((path) => posix.join(cwd, path));
    return files.filter((file) => inScope(globs, file));
  };
  return { picked: filesNamed(false), excluded: filesNamed(true) };
}

/** Beside a folder of tests, such a file is more often a helper or a script. */
const mayBeHelper = (path: string): boolean => !isInTestFolder(path) && /^test(?!s?\.)/.test(posix.basename(path));

/**
 * Whether these test commands, between them, run all of a package's tests. What they exclude is not wanted, unless CI
 * `hasOthers`, which may run it.
 */
export function runAllTests(commands: readonly Command[], each: Package, hasOthers: boolean): boolean {
  const lines = commands.map(({ words }) => words);
  if (commands.length === 0 || each.toolchain.testsAll?.(lines, each.folder) === false) return false;
  const files = testFilesOf(each);
  const run = commands.flatMap((command) => {
    const { picked, excluded } = namedBy(command, each, files);
    return without(picked.length > 0 ? picked : files, hasOthers ? excluded : []);
  });
  const missed = without(files, run);
  return run.some(isInTestFolder) ? missed.every(mayBeHelper) : missed.length === 0;
}
