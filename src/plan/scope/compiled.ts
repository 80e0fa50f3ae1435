import { fold, type Glob, globsOf } from './glob.js';
import type { Reading } from './tokens.js';

const MAX_PATTERN_LENGTH = 2048;
const MAX_SCOPE_SIZE = 300_000;
const MAX_CACHE_SIZE = 1_000_000;

/** A glob, and how many of the scope's exclusions come before it and so leave it alone. */
export type Claim = { glob: Glob; spared: number };

export type Scope = {
  readonly id: number;
  readonly claims: readonly Claim[];
  readonly exclusions: readonly Glob[];
  /** Every path in the scope starts with one of these. Sorted, and none starts with another. */
  readonly prefixes: readonly string[];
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

export function contains({ claims, exclusions }: Scope, path: string, ignoreCase: boolean): boolean {
  const folded = fold(path, ignoreCase);
  // The last claim that matches is the one that the fewest exclusions apply to.
  const claim = claims.findLast(({ glob }) => glob.matches(path, folded));
  return !!claim && !exclusions.some((glob, index) => index >= claim.spared && glob.matches(path, folded));
}

/** An exclusion applies to the patterns before it. One that comes first applies to all, or to the whole project. */
function compile(patterns: readonly string[], reading: Reading): Scope {
  const typed = patterns.map((pattern) => pattern.trim()).filter(Boolean);
  const isExclusion = (pattern: string) => pattern.startsWith('!') && !pattern.startsWith('!(');
  const firstClaim = typed.findIndex((pattern) => !isExclusion(pattern));
  const ordered =
    firstClaim >= 0
      ? [...typed.slice(firstClaim), ...typed.slice(0, firstClaim)]
      : typed.length > 0
        ? ['**', ...typed]
        : [];
  const claims: Claim[] = [];
  const exclusions: Glob[] = [];
  let size = 8;
  for (const pattern of ordered) {
    const excludes = isExclusion(pattern);
    const wide = reading.wide !== excludes;
    const text = excludes ? pattern.slice(1) : pattern;
    const full = size > MAX_SCOPE_SIZE;
    const tooLong = text.length > MAX_PATTERN_LENGTH;
    if ((full || tooLong) && !wide) continue;
    const read = globsOf(full ? '**' : tooLong ? leadingDirectory(text) : text, { ...reading, wide });
    size += read.size + Math.min(text.length, MAX_PATTERN_LENGTH);
    if (excludes) exclusions.push(...read.globs);
    else claims.push(...read.globs.map((glob) => ({ glob, spared: exclusions.length })));
    if (full) break;
  }
  return { id: scopes++, claims, exclusions, prefixes: prefixesOf(claims), size };
}

function leadingDirectory(pattern: string): string {
  return `${/^[\p{L}\p{N}_./-]*\//u.exec(pattern.slice(0, 256))?.[0] ?? ''}**`;
}

function prefixesOf(claims: readonly Claim[]): string[] {
  const prefixes: string[] = [];
  for (const prefix of claims.map(({ glob }) => glob.prefix).sort()) {
    const last = prefixes.at(-1);
    if (last === undefined || !prefix.startsWith(last)) prefixes.push(prefix);
  }
  return prefixes;
}
