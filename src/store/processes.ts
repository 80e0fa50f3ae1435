import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { HAS_PROC, ifPossible, processIds } from '../git/process-name.js';
import { childMark } from '../git/run.js';

export { isAlive, processName } from '../git/process-name.js';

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

function commandLines(): string[] {
  if (HAS_PROC) return ofEachProcess('cmdline').map(([, line]) => line);
  const [program, ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', '(Get-CimInstance Win32_Process).CommandLine']
      : ['ps', '-axww', '-o', 'args='];
  return [ifPossible(() => execFileSync(program, args, { encoding: 'latin1', windowsHide: true })) ?? ''];
}

/** Whether a Git command that the named, dead process started is still at work. */
export function hasGitChild(name: string): boolean {
  const mark = childMark(Number.parseInt(name, 10));
  return commandLines().some((line) => line.includes(mark));
}
