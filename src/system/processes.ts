import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { ifPossible } from './if-possible.js';
import { childMark, HAS_PROC, processIds } from './process-name.js';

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
