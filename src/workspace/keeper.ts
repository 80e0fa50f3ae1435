import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { some } from '../plan/names.js';
import type { Attempt } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import { freePath, setAside } from '../system/trash.js';
import { sortIgnored } from './disposable.js';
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

/**
 * For `paths` that a transaction is about to move whole from `top` to `trash`: gives what then deletes their disposable
 * parts there. That is no step of its own, since after a crash someone may have written in them, and keeping is safe.
 */
export function weedingOfTrash(top: string, paths: readonly string[], trash: string): () => void {
  const { disposable } = sortIgnored(top, paths);
  const doomed = paths.flatMap((path) => {
    const target = freePath(join(trash, path));
    const parts = disposable.filter((part) => part === path || part.startsWith(`${path}/`));
    return parts.map((part) => target + part.slice(path.length));
  });
  const remove = (path: string): void => {
    rmSync(path, { recursive: true, force: true });
    // This throws at the first folder that holds something else.
    for (let folder = dirname(path); folder !== dirname(trash); folder = dirname(folder)) rmdirSync(folder);
  };
  return () => {
    for (const path of doomed) ifPossible(() => remove(path));
  };
}
