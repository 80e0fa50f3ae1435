import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { childMark } from '../git/run.js';

const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/stat');

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** When the process started, which tells it from a later one with its number. Undefined once it has ended. */
function startOf(pid: number): string | undefined {
  if (HAS_PROC) {
    const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'latin1'));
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

let self: { start: string; space: string } | undefined;

function identity(): { start: string; space: string } {
  self ??= {
    start: startOf(process.pid) ?? '0',
    space: createHash('sha1')
      .update(`${hostname()} ${attempt(() => readlinkSync('/proc/self/ns/pid'))}`)
      .digest('hex')
      .slice(0, 8),
  };
  return self;
}

/** A name for this process that another one can check. */
export function processName(): string {
  return `${process.pid}-${identity().start}-${identity().space}`;
}

/** Undefined for a process on another machine or in another container, of which we cannot know. */
export function isAlive(name: string): boolean | undefined {
  const [pid, start, space] = name.split('-');
  if (space !== identity().space) return undefined;
  const found = startOf(Number(pid));
  return found !== undefined && (found === start || found === '0');
}

function ofEachProcess(file: string): [pid: number, text: string][] {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.map((pid) => [Number(pid), attempt(() => readFileSync(`/proc/${pid}/${file}`, 'latin1')) ?? '']);
}

/** Ends the processes that inherited `variable`, which finds those that left their process group. Linux only. */
export function killMarked(variable: string): void {
  if (!HAS_PROC) return;
  for (const [pid, environment] of ofEachProcess('environ')) {
    if (environment.includes(variable)) attempt(() => process.kill(pid, 'SIGKILL'));
  }
}

function commandLines(): string[] {
  if (HAS_PROC) return ofEachProcess('cmdline').map(([, line]) => line);
  const [program, ...args] =
    process.platform === 'win32'
      ? ['powershell', '-NoProfile', '-Command', '(Get-CimInstance Win32_Process).CommandLine']
      : ['ps', '-axww', '-o', 'args='];
  return [attempt(() => execFileSync(program, args, { encoding: 'latin1', windowsHide: true })) ?? ''];
}

/** Whether a Git command that the named, dead process started is still at work. */
export function hasGitChild(name: string): boolean {
  const mark = childMark(Number.parseInt(name, 10));
  return commandLines().some((line) => line.includes(mark));
}
