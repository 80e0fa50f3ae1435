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

/** `wanted`, or a name beside it if that is taken. */
export function freePath(wanted: string): string {
  let path = wanted;
  for (let n = 2; statOf(path); n++) path = `${wanted}.${n}`;
  return path;
}

/** Moves a file, link or folder to a free path at `wanted`. Links are moved, never followed. */
export function setAside(path: string, wanted: string): string | undefined {
  if (!statOf(path)) return undefined;
  const target = freePath(wanted);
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
