/** What a list of globs covers, and whether two such lists overlap. */
import { Cache } from '../collections.js';
import { contains, isExclusion, scopeOf } from './compiled.js';
import { overlapOf, startApart } from './overlap.js';

type ScopeOptions = {
  /** For file systems on which `Readme.md` and `README.md` are one file. */
  ignoreCase?: boolean;
};

const NONE: readonly string[] = [];
const answers = new Cache<string | undefined>(20_000);

/**
 * Whether a list of globs covers a path, which is relative to the project and written with `/`. A pattern whose last
 * name has no wildcard also covers everything under that name.
 */
export function inScope(scope: readonly string[], path: string, { ignoreCase = false }: ScopeOptions = {}): boolean {
  if (scope.length === 0) return false;
  const relative = path.normalize('NFC').replace(/^(?:\.\/)+|\/$/g, '');
  if (/^(?:\/|$)|(?:^|\/)\.\.(?:\/|$)/.test(relative)) return false;
  return contains(scopeOf(scope, ignoreCase), relative, ignoreCase);
}

/**
 * A path that is in both scopes and not in `shared`, whether or not the file exists. A bare name that looks like a
 * file's (`a.ts`, `Makefile`) is taken for a directory only if the other pattern spells it as one. Patterns too
 * intricate to decide count as overlapping.
 */
export function scopeOverlap(
  a: readonly string[],
  b: readonly string[],
  shared: readonly string[] = NONE,
  { ignoreCase = false }: ScopeOptions = {},
): string | undefined {
  if (a.length === 0 || b.length === 0) return undefined;
  const first = scopeOf(a, ignoreCase);
  const second = scopeOf(b, ignoreCase);
  if (startApart(first, second)) return undefined;
  const exempt = scopeOf(shared, ignoreCase, false);
  const question = `${first.id} ${second.id} ${exempt.id}`;
  if (!answers.has(question)) answers.set(question, overlapOf(first, second, exempt, ignoreCase));
  return answers.get(question);
}

/** A path that `before` covers and `now` does not. */
export function pathLeftOut(before: readonly string[], now: readonly string[]): string | undefined {
  // Patterns that cannot be read exactly do not even cover themselves, so what only grew is not searched.
  const grew = before.every((pattern, at) => pattern === now[at]) && !now.slice(before.length).some(isExclusion);
  return grew ? undefined : scopeOverlap(before, before, now);
}

/** A root, a home or a drive, at the start of the path or of a choice in leading braces. `\[` is an escape. */
const ABSOLUTE = /^(?:\{(?:[^{}]*,)?)?(?:\/|\\(?![[\](){}!*?])|(?:~|[a-z]:)(?:[/\\]|$))/i;
const PARENT = /(?:^|[/\\{,])\.\.(?:$|[/\\},])/;

/** Whether a path or glob can name something outside the project root, on any platform. */
export function leavesProject(path: string): boolean {
  const pattern = path.trim().replace(/^!+/, '');
  return ABSOLUTE.test(pattern) || PARENT.test(pattern);
}
