import { join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { some } from '../plan/names.js';
import type { Attempt } from '../store/state.js';
import { setAside } from '../system/trash.js';
import { trashOf } from './workspace.js';

/** Moves files out of an attempt's worktree into its trash, and says so. */
export class Keeper {
  private readonly moved: string[] = [];

  constructor(
    private readonly project: Project,
    private readonly attempt: Attempt,
  ) {}

  keep = (name: string, from = join(this.attempt.worktree ?? this.project.checkout.top, name)): void => {
    if (setAside(from, this.project.layout.local(trashOf(this.attempt), name))) this.moved.push(name);
  };

  /** Gives the trash, if anything went there. */
  tell(call: Call, what: string): string | undefined {
    if (this.moved.length === 0) return undefined;
    const trash = trashOf(this.attempt);
    call.warn(`${what} was moved to ${trash}: ${some(this.moved.splice(0))}.`);
    return trash;
  }
}
