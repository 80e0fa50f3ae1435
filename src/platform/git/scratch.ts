import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { processName } from '../live-processes.js';

/** An index of our own, the trace of a running Git command, the note of a merge or of a commit's hooks, or a folder of hooks. */
type ScratchKind = 'index' | 'trace' | 'merge' | 'hooks' | 'other-hooks';

let count = 0;

export function scratchFolder(checkout: { commonDir: string }): string {
  return join(checkout.commonDir, 'phaseline', 'tmp');
}

/** A new path that names this process, so that what a dead one left can be told and cleared away. */
export function scratchPath(checkout: { commonDir: string }, kind: ScratchKind): string {
  const folder = scratchFolder(checkout);
  if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  return join(folder, `${processName()}.${++count}.${kind}`);
}

const abandoned = new Set<string>();

/** Leaves a scratch file that could not be dealt with (the disk is full) to the next sweep. */
export function abandonScratch(path: string): void {
  abandoned.add(path);
}

export function isAbandoned(path: string): boolean {
  return abandoned.has(path);
}
