// Names a process so that another can tell whether it still lives, and finds the processes that we started.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { ifPossible } from './if-possible.js';
import { namesIn } from './trash.js';

export const HAS_PROC = process.platform === 'linux' && existsSync('/proc/self/stat');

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
export function processIds(): string[] {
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
