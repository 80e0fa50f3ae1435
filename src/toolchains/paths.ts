import { posix } from 'node:path';

const SAMPLE_FOLDER =
  /(?:^|\/)(?:\.[^/.][^/]*|_?examples?|samples?|demos?|playgrounds?|templates?|(?:__)?fixtures?(?:__)?|testdata|vendor|third[_-]?party|extern(?:al)?|deps|node_modules|docs?|website|bench(?:es|marks?)?|fuzz(?:ing)?)\//i;
const TEST_FOLDER = /(?:^|\/)(?:[Tt]ests?|__tests__|spec|e2e|[\w.]+\.Tests?)\//;
const TEST_NAME = /(?:[._-](?:test|spec)|^test[_-].*|[a-z]Tests?|^tests?)\.\w+$/;

/** Whether it lies in a folder of examples, fixtures, documentation or other people's code. */
export function isSample(path: string): boolean {
  return SAMPLE_FOLDER.test(path);
}

export function isInTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path);
}

/** Whether it has a name by which test runners find their files. */
export function hasTestName(path: string): boolean {
  return TEST_NAME.test(posix.basename(path));
}

/** Outside the folders of tests, a name such as `test_db.py` or `test-server.js` is more often a helper's or a script's. */
export function mayBeHelper(path: string): boolean {
  return !isInTestFolder(path) && /^test(?!s?\.)/.test(posix.basename(path));
}

/** The folders that hold a path, innermost first, without the top. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [folder, ...foldersAbove(folder)];
}

/** Whether it lies where a product's own code does, or has the name of an entry point, and is not named as a check. */
export function isProductSource(path: string): boolean {
  if (/test|check|verify|lint|spec|\bci\b/i.test(path)) return false;
  return /(?:^|\/)(?:(?:src|lib|app|cmd|dist)\/|(?:index|main|lib|app|cli|server|__main__)\.\w+$)/.test(path);
}
