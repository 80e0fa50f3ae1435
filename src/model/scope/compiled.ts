import { fold, type Glob, globsOf } from './glob.js';
import type { Dialect } from './tokens.js';

const MAX_PATTERN_LENGTH = 2048;
const MAX_SCOPE_SIZE = 300_000;
const MAX_CACHE_SIZE = 1_000_000;

/** A glob, and how many of the scope's exclusions come before it and so do not apply to it. */
export type Inclusion = { glob: Glob; spared: number };

export type Scope = {
  readonly id: number;
  readonly inclusions: readonly Inclusion[];
  readonly exclusions: readonly Glob[];
  readonly byPrefix: readonly Inclusion[];
  readonly size: number;
};

const caches = [0, 1, 2, 3].map(() => new Map<string, Scope>());
let cachedSize = 0;
let scopes = 0;

export function scopeOf(patterns: readonly string[], ignoreCase: boolean, wide = true): Scope {
  const cache = caches[Number(ignoreCase) + 2 * Number(wide)];
  const key = patterns.length === 1 ? (patterns[0] ?? '') : patterns.join('\0');
  let scope = cache?.get(key);
  if (scope) return scope;
  scope = compile(patterns, { ignoreCase, wide });
  if (cachedSize > MAX_CACHE_SIZE) {
    for (const full of caches) full.clear();
    cachedSize = 0;
  }
  cachedSize += scope.size + key.length / 16;
  cache?.set(key, scope);
  return scope;
}

export function contains({ inclusions, exclusions }: Scope, path: string, ignoreCase: boolean): boolean {
  const folded = fold(path, ignoreCase);
  // The last inclusion that matches is the one that the fewest exclusions apply to.
  const inclusion = inclusions.findLast(({ glob }) => glob.matches(path, folded));
  return !!inclusion && !exclusions.some((glob, index) => index >= inclusion.spared && glob.matches(path, folded));
}

export const isExclusion = (pattern: string): boolean => /^\s*!(?!\()/.test(pattern);

/** An exclusion applies to the patterns before it. One that comes first applies to all, or to the whole project. */
function compile(patterns: readonly string[], dialect: Dialect): Scope {
  const typed = patterns.map((pattern) => pattern.trim()).filter(Boolean);
  const firstClaim = typed.findIndex((pattern) => !isExclusion(pattern));
  if (firstClaim < 0 && typed.length > 0) typed.unshift('**');
  const ordered = firstClaim > 0 ? [...typed.slice(firstClaim), ...typed.slice(0, firstClaim)] : typed;
  const inclusions: Inclusion[] = [];
  const exclusions: Glob[] = [];
  let size = 8;
  for (const pattern of ordered) {
    const excludes = isExclusion(pattern);
    const wide = dialect.wide !== excludes;
    const text = excludes ? pattern.slice(1) : pattern;
    const full = size > MAX_SCOPE_SIZE;
    const tooLong = text.length > MAX_PATTERN_LENGTH;
    if ((full || tooLong) && !wide) continue;
    const read = globsOf(full ? '**' : tooLong ? leadingDirectory(text) : text, { ...dialect, wide });
    size += read.size + Math.min(text.length, MAX_PATTERN_LENGTH);
    if (excludes) exclusions.push(...read.globs);
    else inclusions.push(...read.globs.map((glob) => ({ glob, spared: exclusions.length })));
    if (full) break;
  }
  const byPrefix = inclusions.toSorted((a, b) => compare(a.glob.prefix, b.glob.prefix));
  return { id: scopes++, inclusions, exclusions, byPrefix, size };
}

const compare = (a: string, b: string): number => (a < b ? -1 : Number(a > b));

const leadingDirectory = (text: string): string => `${/^[\p{L}\p{N}_./-]*\//u.exec(text.slice(0, 256))?.[0] ?? ''}**`;
