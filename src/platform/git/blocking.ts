// Short questions to Git from code that cannot wait for a promise. A failure is a no.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ifPossible } from '../if-possible.js';
import type { Checkout } from './checkout.js';
import { literal } from './pathspec.js';
import { gitSync } from './run.js';

function ask(cwd: string, ...args: string[]): string | undefined {
  return ifPossible(() => String(gitSync(cwd, args)).trim());
}

/** The tracked files that match the pathspecs, relative to the top level. */
export function trackedFilesSync(cwd: string, pathspecs: readonly string[]): string[] {
  return (ask(cwd, 'ls-files', '-z', '--full-name', '--', ...pathspecs) ?? '').split('\0').filter(Boolean);
}

export function isIgnoredSync(cwd: string, path: string): boolean {
  return ask(cwd, 'check-ignore', '-q', path) !== undefined;
}

export function aliasSync(cwd: string, name: string): string | undefined {
  return ask(cwd, 'config', '--get', `alias.${name}`);
}

export function previousBranchSync(cwd: string): string | undefined {
  return ask(cwd, 'rev-parse', '--abbrev-ref', '@{-1}');
}

export function resolveCommitSync(cwd: string, revision: string): string | undefined {
  return ask(cwd, 'rev-parse', '-q', '--verify', `${revision}^{commit}`);
}

/** The tracked files in a folder that a sparse checkout leaves off the disk. Other checkouts start no process. */
export function skippedFiles({ top, gitDir }: Checkout, folder: string): string[] {
  if (!existsSync(join(gitDir, 'info', 'sparse-checkout'))) return [];
  const listed = String(gitSync(top, ['ls-files', '-t', '-z', '--', literal(folder)])).split('\0');
  return listed.filter((line) => line.startsWith('S ')).map((line) => line.slice(2));
}

/** One of those, as a checkout would write it. */
export function skippedFile({ top }: Checkout, path: string): Buffer {
  return gitSync(top, ['cat-file', '--filters', `:0:${path}`]);
}
