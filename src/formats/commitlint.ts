import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { isJsonObject } from '../plan/json.js';
import { Folder } from '../toolchains/folder.js';

/** Whether commitlint is set up in this folder or above it in the repository. */
export function usesCommitlint(dir: string): boolean {
  const folder = new Folder(dir);
  const { commitlint, devDependencies } = folder.json('package.json');
  const isInstalled =
    isJsonObject(devDependencies) && ['commitlint', '@commitlint/cli'].some((name) => devDependencies[name]);
  if (commitlint || isInstalled || readdirSync(dir).some((name) => /^(\.commitlintrc|commitlint\.config\.)/.test(name)))
    return true;
  return !folder.has('.git') && dirname(dir) !== dir && usesCommitlint(dirname(dir));
}
