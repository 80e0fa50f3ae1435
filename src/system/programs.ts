import { delimiter, resolve } from 'node:path';
import which from 'which';

export function isPath(command: string): boolean {
  return /[\\/]/.test(command);
}

/** The files that a shell in `cwd` could run for this name, the one that it would take first. */
export function findPrograms(command: string, cwd: string): string[] {
  const folders = (process.env.PATH ?? '').split(delimiter).map((folder) => resolve(cwd, folder));
  const name = isPath(command) ? resolve(cwd, command) : command;
  return [...(which.sync(name, { path: folders.join(delimiter), all: true, nothrow: true }) ?? [])];
}
