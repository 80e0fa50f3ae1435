// Runs the commands of checks, `setup` and agents: with a time limit, a masked log, and no process left behind.

import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  closeSync,
  existsSync,
  fchmodSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { Writable } from 'node:stream';
import { newId } from '../../model/names.js';
import { afterAwake, awakeTime } from '../awake-clock.js';
import { readPart } from '../disk/disk.js';
import { ifPossible } from '../if-possible.js';
import { killMarked } from '../live-processes.js';
import { learnEnvironment } from '../secrets/known-values.js';
import { maskCertain, maskLog, maskSecrets, stripEscapes } from '../secrets/mask.js';
import { learnWorkspace } from '../secrets/settings-files.js';
import { cleanEnvironment, withheldTokens } from './environment.js';

export interface ShellOptions {
  cwd: string;
  /** Added to our own. A variable that is undefined here is withheld. */
  env: Record<string, string | undefined>;
  /** The forge tokens that it is given, by name, as `pass_env` lists them. All others are withheld. */
  passEnv?: readonly string[] | 'all';
  /** The file that its output is added to. A file, unlike a pipe, cannot be held open by a stray child. */
  log: string;
  /** Its time limit. Neither here nor in the result does the time count for which the machine slept. */
  seconds: number;
  input?: string;
  signal?: AbortSignal;
  /** Let what it started in the background live on, as `setup` may want. */
  leaveChildren?: boolean;
  /** Keep only the head and the tail of its output, 1 MB in all. */
  bounded?: boolean;
  /** End it as Ctrl-C would, with time for its last words. */
  gently?: boolean;
  /** The sandbox to start it in: a program that takes the command as its last arguments. */
  sandbox?: readonly string[];
  /** Tell stdout from stderr, for `hasStdout`. */
  watchStdout?: boolean;
}

export interface ShellResult {
  ended: 'passed' | 'failed' | 'timed out' | 'stopped';
  /** `exit 1`, `timed out after 30 s`, ... */
  how: string;
  /** Its exit code, unless a signal ended it or it could not be started. */
  code?: number;
  seconds: number;
  /** The end of the output, without escape sequences or secrets. */
  output: string;
  /** With `watchStdout`: whether it printed anything but white space there. */
  hasStdout?: boolean;
}

export const GENTLE_SECONDS = 5;

/** Node's pipes are sockets, which cannot be opened as /dev/stdin. */
function openInput(path: string, input: string): number {
  writeFileSync(path, maskCertain(input), { mode: 0o600 });
  const file = openSync(path, 'r');
  rmSync(path);
  return file;
}

type Files = [stdin: number | 'ignore', stdout: number, stderr: number];

function launch(command: string | readonly string[], options: ShellOptions, files: Files, mark: string): ChildProcess {
  const inherited = cleanEnvironment();
  if (options.passEnv !== 'all') for (const name of withheldTokens(options.passEnv)) delete inherited[name];
  const env = { ...inherited, GIT_TERMINAL_PROMPT: '0', ...options.env, PHASELINE_RUN: mark };
  const common = { cwd: options.cwd, env, windowsHide: true };
  if (process.platform === 'win32') {
    const line =
      typeof command === 'string' ? command : command.map((word) => `"${word.replaceAll('"', '""')}"`).join(' ');
    return spawn(line, { ...common, shell: true, stdio: files });
  }
  const argv = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  const ending = options.gently ? `kill -INT 0; sleep ${GENTLE_SECONDS}; kill -9 0` : 'kill -9 0';
  // The pipe on descriptor 3 closes when we die, even by `kill -9`; the watcher then ends the whole process group.
  const watched = `(read done <&3 || { ${ending}; }) >/dev/null 2>&1 & exec "$@" 3<&-`;
  const args = ['-c', watched, 'sh', ...(options.sandbox ?? []), ...argv];
  return spawn('/bin/sh', args, { ...common, detached: true, stdio: [...files, 'pipe'] });
}

function signalTree({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  if (pid === undefined) return;
  if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
  // It may have ended already.
  else ifPossible(() => process.kill(-pid, signal));
}

/** The last `bytes` of a log from `start` on, fit to be shown or committed. */
export function tailOf(path: string, bytes: number, start = 0): string {
  const { size } = statSync(path);
  // Secrets are masked over a wider window, so that the cut cannot hide the start of one.
  const from = Math.max(start, size - bytes - 16_384);
  const text = String(readPart(path, from, Math.max(0, size - from)));
  return maskSecrets(stripEscapes(text)).trimEnd().slice(-bytes);
}

/** Runs `work` with a signal that is aborted once `isStopped`, or when any process makes `stopFile`. */
export async function stoppable<T>(
  isStopped: () => boolean,
  stopFile: string,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const watch = setInterval(() => (isStopped() || existsSync(stopFile)) && stop.abort(), 50);
  try {
    return await work(stop.signal);
  } finally {
    clearInterval(watch);
    rmSync(stopFile, { force: true });
  }
}

/** Runs a shell line, or a program with its arguments, and ends every process that it started. */
export async function runCommand(command: string | readonly string[], options: ShellOptions): Promise<ShellResult> {
  mkdirSync(dirname(options.log), { recursive: true });
  const log = openSync(options.log, 'a', 0o600);
  // Some file systems have no modes.
  ifPossible(() => fchmodSync(log, 0o600));
  const heading = fstatSync(log).size;
  appendFileSync(log, `$ ${[command].flat().join(' ')}\n`);
  learnEnvironment();
  learnWorkspace(options.cwd);
  const [start, began] = [fstatSync(log).size, awakeTime()];
  const mark = newId();
  const stdin = options.input === undefined ? 'ignore' : openInput(`${options.log}.${mark}`, options.input);
  const relay = options.watchStdout ? relayStdout(`${options.log}.${mark}.out`, options.log) : undefined;
  const child = launch(command, options, [stdin, relay?.file ?? log, log], mark);
  closeSync(log);
  const endLog = options.bounded ? boundLog(options.log, start) : undefined;
  if (stdin !== 'ignore') closeSync(stdin);
  const watcher = (child.stdio[3] as Writable | undefined)?.on('error', () => {});
  let interrupted: 'timed out' | 'stopped' | undefined;
  let grace: NodeJS.Timeout | undefined;
  const interrupt = (why: 'timed out' | 'stopped'): void => {
    interrupted ??= why;
    signalTree(child, options.gently ? 'SIGINT' : 'SIGTERM');
    grace ??= setTimeout(() => signalTree(child, 'SIGKILL'), options.gently ? GENTLE_SECONDS * 1000 : 500);
  };
  const stop = (): void => interrupt('stopped');
  const limit = afterAwake(options.seconds * 1000, () => interrupt('timed out'));
  options.signal?.addEventListener('abort', stop);
  if (options.signal?.aborted) stop();
  const { how, ...exit } = await new Promise<Pick<ShellResult, 'how' | 'code'>>((resolve) => {
    child.on('error', (error) => resolve({ how: error.message }));
    child.on('exit', (code, signal) =>
      resolve(code === null ? { how: `killed by ${signal}` } : { how: `exit ${code}`, code }),
    );
  });
  limit.cancel();
  clearTimeout(grace);
  options.signal?.removeEventListener('abort', stop);
  const passed = exit.code === 0 && !interrupted;
  if (passed && options.leaveChildren) watcher?.end('\n', () => watcher.destroy());
  else {
    signalTree(child, 'SIGKILL');
    killMarked(`PHASELINE_RUN=${mark}`);
    watcher?.destroy();
  }
  const hasStdout = relay?.end();
  endLog?.();
  // The command may have written a .env of its own.
  learnWorkspace(options.cwd);
  const output = passed ? '' : tailOf(options.log, 3000, start);
  ifPossible(() => maskLog(options.log, heading));
  return {
    ended: interrupted ?? (passed ? 'passed' : 'failed'),
    how: interrupted === 'timed out' ? `timed out after ${options.seconds} s` : how,
    ...exit,
    seconds: Math.round((awakeTime() - began) / 100) / 10,
    output,
    ...(relay && { hasStdout }),
  };
}

// What is done to a log while its command writes it: telling stdout from stderr, and keeping it small.

/**
 * Gives a command a `file` of its own for stdout, and adds what comes there to the log as it comes. `end` passes on the
 * rest, and says whether there was anything but white space.
 */
function relayStdout(path: string, log: string): { file: number; end(): boolean } {
  const [file, buffer] = [openSync(path, 'a+', 0o600), Buffer.allocUnsafe(2 ** 16)];
  // Without a name, it is gone however we end.
  rmSync(path);
  let [offset, hasSpoken] = [0, false];

  function passOn(): void {
    for (let size = buffer.length; size === buffer.length; offset += size) {
      size = readSync(file, buffer, 0, buffer.length, offset);
      hasSpoken ||= /\S/.test(buffer.toString('latin1', 0, size));
      if (size > 0) appendFileSync(log, buffer.subarray(0, size));
    }
  }

  const watch = setInterval(() => ifPossible(passOn), 50);
  return {
    file,
    end() {
      clearInterval(watch);
      ifPossible(passOn);
      closeSync(file);
      return hasSpoken;
    },
  };
}

const [HEAD, TAIL] = [256 * 1024, 768 * 1024];
/** How far a log may grow between two cuts while its command runs. */
const SLACK = 16 * 2 ** 20;

/**
 * Keeps what a command adds to a log, from `start` on, to its head and its tail. The command writes to the file itself,
 * always at its end, so the file is cut back under it. Returns what to call once the command has ended.
 */
function boundLog(path: string, start: number): () => void {
  const file = openSync(path, 'r+');
  const headEnd = start + HEAD;
  let [tail, cutOff] = [Buffer.alloc(0), 0];
  const size = (): number => fstatSync(file).size;

  function cut(): void {
    // What comes while the tail is read would be lost, and may be the last words, so that is read too.
    for (let from = headEnd, end = size(), round = 0; end > from && round < 8; from = end, end = size(), round++) {
      const piece = Buffer.alloc(Math.min(end - from, TAIL));
      readSync(file, piece, 0, piece.length, end - piece.length);
      tail = Buffer.concat([tail, piece]).subarray(-TAIL);
      cutOff += end - from;
    }
    ftruncateSync(file, headEnd);
  }

  const watch = setInterval(() => ifPossible(() => size() > headEnd + SLACK && cut()), 100);
  return () => {
    clearInterval(watch);
    ifPossible(() => {
      if (cutOff === 0 && size() <= headEnd + TAIL) return;
      cut();
      const megabytes = ((cutOff - tail.length) / 2 ** 20).toFixed(1);
      appendFileSync(path, Buffer.concat([Buffer.from(`\n[about ${megabytes} MB of output left out]\n`), tail]));
    });
    closeSync(file);
  };
}
