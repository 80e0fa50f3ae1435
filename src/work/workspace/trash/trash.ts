import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Call } from '../../../core/call.js';
import { some } from '../../../model/names.js';
import { freePath, setAside } from '../../../platform/disk/paths.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { trashOf, type Workspace } from '../workspace.js';
import { sortIgnored } from './disposable.js';

/** Moves files out of a workspace into its attempt's trash, and says so. */
export class Trash {
  private readonly moved: string[] = [];
  /** Relative to the root. */
  readonly path: string;

  constructor(
    private readonly workspace: Workspace,
    private readonly call: Call,
  ) {
    this.path = trashOf(workspace.attempt);
  }

  keep = (name: string, from = join(this.workspace.top, name)): void => {
    if (setAside(from, this.workspace.project.layout.local(this.path, name))) this.moved.push(name);
  };

  /** Warns of what was moved since the last report, and gives the trash's path if anything was. */
  report(what: string): string | undefined {
    if (this.moved.length === 0) return undefined;
    this.call.warn(`${what} was moved to ${this.path}: ${some(this.moved.splice(0))}.`);
    return this.path;
  }
}

/**
 * For `paths` that a transaction is about to move whole from `top` to `trash`: gives a function that then deletes their disposable
 * parts there. That is no step of its own, since after a crash someone may have written in them, and keeping is safe.
 */
export function planTrashCleanup(top: string, paths: readonly string[], trash: string): () => void {
  const { disposable } = sortIgnored(top, paths);
  const targets = paths.flatMap((path) => {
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
    for (const path of targets) ifPossible(() => remove(path));
  };
}
