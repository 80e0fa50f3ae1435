import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function isPath(command: string): boolean {
  return /[\\/]/.test(command);
}

/** The files that a shell in `cwd` could run for this name, the one that it would take first. */
export function findPrograms(command: string, cwd: string): string[] {
  const { PATH = '', PATHEXT = '.EXE;.CMD;.BAT' } = process.env;
  const endings = process.platform === 'win32' ? ['', ...PATHEXT.split(';')] : [''];
  const folders = isPath(command) ? ['.'] : PATH.split(delimiter);
  return folders.flatMap((folder) => endings.map((end) => resolve(cwd, folder, command + end))).filter(isProgram);
}
