import { posix } from 'node:path';
import type { Command } from '../../formats/shell-commands.js';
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

/** Those of the test files that a command names, by a path, a folder or a glob. One that names none runs them all. */
function pickedBy({ words, cwd }: Command, { toolchain }: Package, files: readonly string[]): readonly string[] {
  // The runner's own words, as in `npm test`, name no folder.
  const [runner = ''] = toolchain.checks?.test?.exec(words.join(' ')) ?? [];
  const paths = words
    .slice(runner.trim().split(' ').length)
    .flatMap((word) => (/^[-!]/.test(word) ? [] : posix.join(cwd, word)));
  const picked = files.filter((file) => inScope(paths, file));
  return picked.length > 0 ? picked : files;
}

/** Whether these test commands, between them, run all of a package's tests. */
export function runAllTests(commands: readonly Command[], each: Package): boolean {
  const lines = commands.map(({ words }) => words);
  if (commands.length === 0 || each.toolchain.testsAll?.(lines, each.folder) === false) return false;
  const files = testFilesOf(each);
  return new Set(commands.flatMap((command) => pickedBy(command, each, files))).size === files.length;
}
