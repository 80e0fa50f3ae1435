import { cpSync, lstatSync, mkdirSync, renameSync, rmSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';

/** `lstat` that takes a file in a folder's place for "not there". */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Moves a file, link or folder to `wanted`, or beside it if that is taken. Links are moved, never followed. */
export function setAside(path: string, wanted: string): string | undefined {
  if (!statOf(path)) return undefined;
  let target = wanted;
  for (let n = 2; statOf(target); n++) target = `${wanted}.${n}`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    renameSync(path, target);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EXDEV') throw error;
    cpSync(path, target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(path, { recursive: true });
  }
  return target;
}
