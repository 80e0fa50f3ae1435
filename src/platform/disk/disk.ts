import {
  accessSync,
  close,
  closeSync,
  constants,
  cpSync,
  type Dirent,
  existsSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { LIMITS } from '../../model/limits.js';
import { AGAIN, advice, Refusal, type Words } from '../../model/refusal.js';
import { errorCode, ifPossible } from '../if-possible.js';
import { processName } from '../live-processes.js';

/** What a file probably holds. */
type Likely = readonly (Buffer | undefined)[];

const chunk = Buffer.allocUnsafeSlow(2 ** 18);

function holds(file: number, bytes: Buffer): boolean {
  for (let at = 0; ; ) {
    const read = readSync(file, chunk, 0, chunk.length, at);
    if (read === 0) return at === bytes.length;
    if (at + read > bytes.length || chunk.compare(bytes, at, at + read, 0, read) !== 0) return false;
    at += read;
  }
}

/** All of an open file. If that equals one of `likely`, it is that buffer: a large plan is read several times a call. */
export function readWhole(file: number, likely: Likely = [], size = fstatSync(file).size): Buffer {
  const known = likely.find((bytes) => bytes?.length === size && holds(file, bytes));
  if (known) return known;
  let buffer = Buffer.allocUnsafeSlow(size + 1);
  for (let length = 0; ; ) {
    // It may grow while it is read.
    if (length === buffer.length) buffer = Buffer.concat([buffer], length * 2);
    const read = readSync(file, buffer, length, buffer.length - length, length);
    if (read === 0) return buffer.subarray(0, length);
    length += read;
  }
}

export const isMissing = (error: unknown): boolean => errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR';

/** `check` sees the file before it is opened, and may throw. */
export function readIfThere(path: string, likely?: Likely, check?: (stats: Stats) => void): Buffer | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return undefined;
    check?.(stats);
    return likely ? withFile(path, 'r', (file) => readWhole(file, likely, stats.size)) : readFileSync(path);
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Reads a file that people write, refusing one over the size limit before it is in memory. */
export function readControlFile(path: string, likely?: Likely): Buffer | undefined {
  return readIfThere(path, likely, (stats) => {
    if (!stats.isFile()) throw new Refusal('PLAN_INVALID', `${path} is not a regular file.`, 'Move it out of the way.');
    if (stats.size <= LIMITS.controlFileBytes) return;
    const message = `${basename(path)} is ${(stats.size / 2 ** 20).toFixed(1)} MB; the limit is 16 MB.`;
    throw new Refusal('LIMIT_EXCEEDED', message, 'Move some of it to another file.');
  });
}

export function sameBytes(a: Buffer | undefined, b: Buffer | undefined): boolean {
  return a === b || (a !== undefined && b !== undefined && a.equals(b));
}

/** Where writing to `path` should put the bytes: the end of its chain of links, whether or not that exists. */
export function followLinks(path: string): string {
  let at = path;
  for (let hops = 0; hops < 40 && statOf(at)?.isSymbolicLink(); hops++)
    at = resolve(realpathSync(dirname(at)), readlinkSync(at));
  return at === path || !statOf(dirname(at)) ? at : join(realpathSync(dirname(at)), basename(at));
}

/** A rename would replace a read-only file without complaint, so the mode is checked first. */
export function requireWritable(path: string): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  if (mode === undefined || (mode & 0o200) !== 0) return;
  const hint = advice`Make it writable (chmod u+w ${basename(path)}) and ${AGAIN}.`;
  throw new Refusal('WRITE_FAILED', `${path} is read-only.`, hint);
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error));
}

/** Node's recursive mkdir says ENOENT on a read-only file system. The nearest folder that exists knows better. */
function causeOf(error: unknown): unknown {
  const { code, syscall, path } = (error ?? {}) as NodeJS.ErrnoException;
  if (code !== 'ENOENT' || syscall !== 'mkdir' || !path) return error;
  let folder = path;
  while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    return error;
  } catch (cause) {
    return cause;
  }
}

/** The refusal for an error of the file system that a person can mend. */
export function diskRefusal(thrown: unknown): Refusal | undefined {
  const error = causeOf(thrown);
  const { code = '', syscall = '', message: said } = (error ?? {}) as NodeJS.ErrnoException;
  const refusal = (hint: Words) => new Refusal('WRITE_FAILED', `A file could not be used: ${said}.`, hint);
  if (isDiskFull(error)) return refusal(advice`Free some disk space and ${AGAIN}.`);
  if (!['EACCES', 'EPERM', 'EROFS', 'EIO', 'EBUSY'].includes(code)) return undefined;
  const readOnly = /^(?:scandir|l?stat|read|opendir)$/.test(syscall) ? undefined : readOnlyRefusal(said);
  return readOnly ?? refusal(advice`Check its permissions, and that no program holds it, then ${AGAIN}.`);
}

/** Windows refuses to replace a file while an editor or a virus scanner has it open, usually for a moment. */
function renameOver(from: string, to: string): void {
  for (let wait = 5; ; wait *= 2) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (process.platform !== 'win32' || wait > 1000 || !['EPERM', 'EBUSY', 'EACCES'].includes(errorCode(error)))
        throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
    }
  }
}

/** Closes a replaced file later, and off the main thread: freeing its blocks is what takes the time. */
export function letGo(file: number): void {
  setImmediate(() => close(file, () => {}));
}

interface WriteOptions {
  /** Where to draft the file, so that a crash leaves nothing in the working tree. Default: beside it. */
  scratch?: string;
  /** For files that people own: flush to disk, and keep the mode and the owner. */
  durable?: boolean;
  /** Asked just before the rename; false leaves the file as it is. */
  unchanged?: () => boolean;
}

/** Replaces a file in one step. Returns false when `unchanged` said no. */
export function writeAtomically(path: string, bytes: Buffer | string, options: WriteOptions = {}): boolean {
  const { scratch = dirname(path), durable, unchanged } = options;
  const draft = join(scratch, `.${basename(path)}.${processName()}.draft`);
  for (const folder of new Set([scratch, dirname(path)])) if (!statOf(folder)) mkdirSync(folder, { recursive: true });
  try {
    withFile(draft, 'w', (file) => {
      writeFileSync(file, bytes);
      const old = durable ? statSync(path, { throwIfNoEntry: false }) : undefined;
      if (old) fchmodSync(file, old.mode);
      if (old && process.getuid?.() === 0) fchownSync(file, old.uid, old.gid);
      if (durable) fsyncSync(file);
    });
    if (unchanged && !unchanged()) {
      rmSync(draft);
      return false;
    }
    const replaced =
      unchanged || process.platform === 'win32' || !statOf(path)?.isFile() ? undefined : openSync(path, 'r');
    try {
      renameOver(draft, path);
    } finally {
      if (replaced !== undefined) letGo(replaced);
    }
    return true;
  } catch (error) {
    rmSync(draft, { force: true });
    if (errorCode(error) === 'EXDEV' && options.scratch)
      return writeAtomically(path, bytes, { ...options, scratch: undefined });
    throw error;
  }
}

/** Linux's sandboxes mount `.git` read-only; that of macOS denies the write. */
const DENIED =
  /read-only file system|\.git[\\/].*(?:permission denied|not permitted)|(?:permission denied|not permitted).*\.git(?:[\\/']|$)/i;

/** The refusal for what Git or the file system said, if that means a Git directory that takes no writes. */
export function readOnlyRefusal(said: string): Refusal | undefined {
  if (!DENIED.test(said)) return undefined;
  return new Refusal(
    'WRITE_FAILED',
    `The repository is read-only here, as .git is in an agent's sandbox such as Codex's. ${said}`,
    "Use phaseline's MCP tools, which run outside the sandbox, or run this command outside it. If there is no sandbox, check the permissions of .git.",
  );
}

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
