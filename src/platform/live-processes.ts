// Names a process so that another can tell whether it still lives, and finds the processes that we started.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { namesIn } from './disk/paths.js';
import { ifPossible } from './if-possible.js';

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/stat');

/** When the process started, which tells it from a later one with its number. Undefined once it has ended. */
function startOf(pid: number): string | undefined {
  if (HAS_PROC) {
    const stat = ifPossible(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
    const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (fields) return fields[0] === 'Z' || fields[0] === 'X' ? undefined : fields[19];
  }
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return undefined;
  }
  return '0';
}

export function isRunning(pid: number): boolean {
  return startOf(pid) !== undefined;
}

let self: { start: string; space: string } | undefined;

function identity(): { start: string; space: string } {
  self ??= {
    start: startOf(process.pid) ?? '0',
    space: createHash('sha1')
      .update(`${hostname()} ${ifPossible(() => readlinkSync('/proc/self/ns/pid'))}`)
      .digest('hex')
      .slice(0, 8),
  };
  return self;
}

/** A name for this process that another one can check. */
export function processName(): string {
  return `${process.pid}-${identity().start}-${identity().space}`;
}

/** The process name inside the name of a draft or a scratch file. */
export function makerOf(fileName: string): string | undefined {
  return /(?:^|\.)(\d+-\d+-[0-9a-f]{8})(?:\.|$)/.exec(fileName)?.[1];
}

/** Undefined for a process on another machine or in another container, of which we cannot know. */
export function isAlive(name: string): boolean | undefined {
  const [pid, start, space] = name.split('-');
  if (space !== identity().space) return undefined;
  const found = startOf(Number(pid));
  return found !== undefined && (found === start || found === '0');
}

/** The numbers of all processes. Linux only. */
function processIds(): string[] {
  return HAS_PROC ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
}

/** Whether a process is known to have the file open. */
export function isOpenAnywhere(realPath: string): boolean {
  return processIds().some((pid) =>
    namesIn(`/proc/${pid}/fd`).some((fd) => ifPossible(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === realPath),
  );
}

const CHILD_MARK = 'phaseline.parent=';

/** On the command line of every Git child, so that one that outlives its killed parent can be found. */
export function childMark(pid: number): string {
  return `${CHILD_MARK}${pid}.`;
}

export function isChildMark(word: string): boolean {
  return word.startsWith(CHILD_MARK);
}

function ofEachProcess(file: string): [pid: number, text: string][] {
  return processIds().map((pid) => [
    Number(pid),
    ifPossible(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '',
  ]);
}

/** Ends the processes that inherited `variable`, which finds those that left their process group. Linux only. */
export function killMarked(variable: string): void {
  for (const [pid, environment] of ofEachProcess('environ')) {
    if (environment.includes(variable)) ifPossible(() => process.kill(pid, 'SIGKILL'));
  }
}

/** False for kernel threads and for processes that have ended, which have no executable. */
function isProgram(pid: number): boolean {
  return ifPossible(() => readlinkSync(`/proc/${pid}/exe`)) !== undefined;
}

/** A process shows no command line while it starts another program, as a wrapper around Git does. */
function settledLine(pid: number): string {
  for (let wait = 1; wait < 1000 && isProgram(pid); wait *= 2) {
    const line = ifPossible(() => readFileSync(`/proc/${pid}/cmdline`, 'latin1'));
    if (line !== '') return line ?? '';
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
  }
  return '';
}

function commandLines(): string[] {
  if (HAS_PROC) return ofEachProcess('cmdline').map(([pid, line]) => line || settledLine(pid));
  const [program, ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', '(Get-CimInstance Win32_Process).CommandLine']
      : ['ps', '-axww', '-o', 'args='];
  return [spawnSync(program, args, { encoding: 'latin1', windowsHide: true }).stdout ?? ''];
}

/** Whether a Git command that the named, dead process started is still at work. */
export function hasGitChild(name: string): boolean {
  const mark = childMark(Number.parseInt(name, 10));
  return commandLines().some((line) => line.includes(mark));
}

/** Whether a process has a command line that matches. Its words may be parted by NUL. */
export function anyCommandLine(pattern: RegExp): boolean {
  return commandLines().some((line) => pattern.test(line));
}
