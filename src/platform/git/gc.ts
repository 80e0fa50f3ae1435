import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../model/refusal.js';
import { readIfThere } from '../disk/disk.js';
import { anyCommandLine, isRunning } from '../live-processes.js';

/** `git gc --prune=now` deletes the objects that a call has just made, and that no ref points at yet. */

const MOST_TRIES = 3;

const WRITES =
  /^(add|commit(-tree)?|fetch|hash-object|merge(-tree)?|mktree|reset|switch|update-\w+|worktree|write-tree)$/;

/** A gc with Git's usual two weeks of grace is no danger, and may run for long in the background. */
function isPruning(commonDir: string): boolean {
  const pid = Number.parseInt(String(readIfThere(join(commonDir, 'gc.pid'))), 10);
  return pid > 0 && isRunning(pid) && anyCommandLine(/\bgc\b.*--prune=/);
}

/**
 * Holds a command that makes objects or moves refs until such a gc has ended. That decides first what is unreachable
 * and deletes it later, so a branch that moved in between would be left pointing at nothing.
 */
export async function waitForGc(commonDir: string, [command = '']: readonly string[]): Promise<void> {
  while (WRITES.test(command) && isPruning(commonDir)) await sleep(100);
}

/** Does `work` again when Git misses an object. It must make its objects anew, and be safe to repeat. */
export async function retryIfPruned<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal && error.details.missing_object) || tries === MOST_TRIES) throw error;
    }
  }
}
