// Names a process so that another can tell whether it still lives, and finds the processes that we started.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { lazy } from '../model/collections.js';
import { errorCode, ifPossible } from './if-possible.js';

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/stat');
const procFile = (pid: number, name: string) => ifPossible(() => readFileSync(`/proc/${pid}/${name}`, 'latin1'));
const procLink = (pid: number, name: string) => ifPossible(() => readlinkSync(`/proc/${pid}/${name}`));

/** When the process started, which tells it from a later one with its number. Undefined once it has ended. */
function startOf(pid: number): string | undefined {
  const stat = HAS_PROC ? procFile(pid, 'stat') : undefined;
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (fields) return fields[0] === 'Z' || fields[0] === 'X' ? undefined : fields[19];
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) !== 'EPERM') return undefined;
  }
  return '0';
}

export function isRunning(pid: number): boolean {
  return startOf(pid) !== undefined;
}

const ownStart = lazy(() => startOf(process.pid) ?? '0');

/** Tells this machine and container from others. */
const ownSpace = lazy(() => {
  const space = `${hostname()} ${ifPossible(() => readlinkSync('/proc/self/ns/pid'))}`;
  return createHash('sha1').update(space).digest('hex').slice(0, 8);
});

/** A name for this process that another one can check. */
export function processName(): string {
  return `${process.pid}-${ownStart()}-${ownSpace()}`;
}

/** The process name inside the name of a draft or a scratch file. */
export function makerOf(fileName: string): string | undefined {
  return /(?:^|\.)(\d+-\d+-[0-9a-f]{8})(?:\.|$)/.exec(fileName)?.[1];
}

/** Undefined for a process on another machine or in another container, of which we cannot know. */
export function isAlive(name: string): boolean | undefined {
  const [pid, start, space] = name.split('-');
  if (space !== ownSpace()) return undefined;
  const found = startOf(Number(pid));
  return found !== undefined && (found === start || found === '0');
}

function processIds(): number[] {
  return HAS_PROC ? readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? Number(name) : [])) : [];
}

/** Whether a process is known to have the file open. */
export function isOpenAnywhere(realPath: string): boolean {
  const descriptorsOf = (pid: number): string[] => ifPossible(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return processIds().some((pid) => descriptorsOf(pid).some((fd) => procLink(pid, `fd/${fd}`) === realPath));
}

const CHILD_MARK = 'phaseline.parent=';

/** On the command line of every Git child, so that one that outlives its killed parent can be found. */
export function childMark(pid: number): string {
  return `${CHILD_MARK}${pid}.`;
}

export function isChildMark(word: string): boolean {
  return word.startsWith(CHILD_MARK);
}

/** Ends the processes that inherited `variable`, which finds those that left their process group. Linux only. */
export function killMarked(variable: string): void {
  for (const pid of processIds())
    if (procFile(pid, 'environ')?.includes(variable)) ifPossible(() => process.kill(pid, 'SIGKILL'));
}

/** A process shows no command line while it starts another program, as a wrapper around Git does. */
function settledLine(pid: number): string {
  // Kernel threads and processes that have ended have no executable.
  for (let wait = 1; wait < 1000 && procLink(pid, 'exe') !== undefined; wait *= 2) {
    const line = procFile(pid, 'cmdline');
    if (line !== '') return line ?? '';
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, wait);
  }
  return '';
}

function commandLines(): string[] {
  if (HAS_PROC) return processIds().map((pid) => procFile(pid, 'cmdline') || settledLine(pid));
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
