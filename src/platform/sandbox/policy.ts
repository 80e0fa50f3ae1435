import { join } from 'node:path';
import { packageRoot } from '../own-package.js';

/** What a confined command may do. Paths are real ones, and where two overlap, the longer one counts. */
export interface Policy {
  writable: readonly string[];
  readOnly: readonly string[];
  /** With this, nothing else is writable but temporary folders, and no other host can be reached. */
  strict?: { hidden: readonly string[]; domains: readonly string[] };
}

/** What the launcher is told. `env` has the command's own values of the variables that the launcher must not go by. */
export type Launch = Policy & { env: Record<string, string | undefined> };

export function holds(outer: string, inner: string): boolean {
  return inner.startsWith(`${outer}/`);
}

/** Each path with whether it can be written, in the order in which they overrule each other. */
export function layersOf({ writable, readOnly }: Policy): [path: string, isWritable: boolean][] {
  const layers = new Map([...writable, ...readOnly].map((path) => [path, !readOnly.includes(path)]));
  const sorted = [...layers].sort(([a], [b]) => a.length - b.length);
  // Another phase's worktree may vanish while it is being mounted, and the folder that holds it is enough.
  const isInReadOnly = (path: string): boolean => sorted.findLast(([outer]) => holds(outer, path))?.[1] === false;
  return sorted.filter(([path, isWritable]) => isWritable || !isInReadOnly(path));
}

/** The words to put before a command so that it runs confined. `added` is what its environment has over ours. */
export function launcherFor(policy: Policy, added: Record<string, string | undefined> = {}): string[] {
  // These may lead into the workspace, and the launcher itself is not confined.
  const { PATH, NODE_OPTIONS } = { ...process.env, ...added } as Launch['env'];
  const launch: Launch = { ...policy, env: { PATH, NODE_OPTIONS } };
  const env = ['/usr/bin/env', '-u', 'NODE_OPTIONS', `PATH=${process.env.PATH ?? ''}`];
  return [...env, process.execPath, join(packageRoot(), 'dist', 'confine.js'), JSON.stringify(launch)];
}
