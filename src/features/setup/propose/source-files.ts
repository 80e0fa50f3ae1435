// Which files are a project's own code and which are its tests, and whether given commands run all of those tests.

import { posix } from 'node:path';
import { without } from '../../../model/collections.js';
import { inScope } from '../../../model/scope/scope.js';
import type { Folder } from '../../../toolchains/folder.js';
import { hasTestName, isInTestFolder, isSample, mayBeHelper } from '../../../toolchains/paths.js';
import type { Command } from '../../../toolchains/scripts/commands.js';
import {
  isCode,
  isTooling,
  type Package,
  packagesIn,
  TOOLCHAINS,
  toolchainOf,
} from '../../../toolchains/toolchains.js';

/** A language's source in one package. An `isMinor` one is a few files with no manifest, such as a maintainer's scripts. */
export type Source = { language: string; dir: string; files: string[]; isMinor: boolean };

/** Settings and scripts are no product code: a check that fails on its own broken settings says nothing about that. */
const TOOLING = /(?:^|\/)(?:\.[^/]*|[\w.-]*\.conf(?:ig)?\.\w+)$|(?:^|\/)(?:scripts|tools|ci|build)\//;

function isProductCode(path: string): boolean {
  const isManifest = TOOLCHAINS.some(({ manifest }) => manifest.test(posix.basename(path)));
  return (
    !isManifest &&
    !TOOLING.test(path) &&
    !isTooling(path) &&
    !hasTestName(path) &&
    !isInTestFolder(path) &&
    !isSample(path)
  );
}

/** The product's code among these files, by language and package. */
export function sourcesIn(project: Folder, files: readonly string[]): Source[] {
  const packages = packagesIn(project).reverse();
  const sources = new Map<string, Source>();
  const code = files.filter((path) => isCode(path) && isProductCode(path));
  for (const path of code) {
    const toolchain = toolchainOf(path);
    const home = packages.find(
      (each) => each.toolchain === toolchain && (each.dir === '.' || path.startsWith(`${each.dir}/`)),
    );
    const [language, dir] = [toolchain?.language ?? `*${posix.extname(path)}`, home?.dir ?? '.'];
    const source = sources.get(`${language}\0${dir}`) ?? { language, dir, files: [], isMinor: !home };
    sources.set(`${language}\0${dir}`, source);
    source.files.push(path);
  }
  return [...sources.values()].map((source) => ({
    ...source,
    isMinor: source.isMinor && source.files.length * 4 <= code.length,
  }));
}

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

/**
 * Whether these test commands, between them, run all of a package's tests. A file that they exclude counts as left out on
 * purpose, unless CI `hasOthers`: further test commands, which may be the ones that run it.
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
