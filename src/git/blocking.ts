// Short questions to Git from code that cannot wait for a promise. A failure is a no.
import { ifPossible } from '../system/if-possible.js';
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
