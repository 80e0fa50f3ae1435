import {
  closeSync,
  cpSync,
  type Dirent,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { errorCode, ifPossible } from '../if-possible.js';

/** `lstat` that takes a file in a folder's place for "not there". */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** A folder that is gone or cannot be read has no names. */
export function namesIn(folder: string): string[] {
  return ifPossible(() => readdirSync(folder)) ?? [];
}

export function entriesAt(folder: string): Dirent[] {
  return ifPossible(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function withFile<T>(path: string, flags: string | number, work: (file: number) => T): T {
  const file = openSync(path, flags);
  try {
    return work(file);
  } finally {
    closeSync(file);
  }
}

export function readPart(path: string, from: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return withFile(path, 'r', (file) => buffer.subarray(0, readSync(file, buffer, 0, length, from)));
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
    if (errorCode(error) !== 'EXDEV') throw error;
    cpSync(path, target, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    rmSync(path, { recursive: true });
  }
  return target;
}

/** A folder in the person's home, unless `variable` names another. */
export function homeFolder(usual: string, variable = ''): string {
  return process.env[variable] || join(homedir(), usual);
}
