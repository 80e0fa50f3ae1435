import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { makerOf } from '../git/process-name.js';
import { isAlive, processName } from './processes.js';

/** Tokens that this process has given back, by the folder that they lie in. */
const spares = new Map<string, string[]>();
let made = 0;

function removeSpares(): void {
  for (const token of [...spares.values()].flat()) rmSync(token, { recursive: true, force: true });
}

function removeTokensOfTheDead(folder: string): void {
  for (const name of readdirSync(folder)) {
    const maker = name.startsWith('token.') && makerOf(name);
    if (maker && isAlive(maker) === false) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/**
 * A folder whose one entry names this process; renamed into place, it is a lock. Tokens are used again, because
 * removing a folder can cost a millisecond of disk time, and renaming one does not.
 */
export function takeToken(folder: string): string {
  const spare = spares.get(folder)?.pop();
  if (spare && existsSync(join(spare, processName()))) return spare;
  if (made === 0) process.once('exit', removeSpares);
  const token = join(folder, `token.${processName()}.${++made}`);
  mkdirSync(join(token, processName()), { recursive: true });
  removeTokensOfTheDead(folder);
  return token;
}

export function keepToken(folder: string, token: string): void {
  spares.set(folder, [...(spares.get(folder) ?? []), token]);
}
