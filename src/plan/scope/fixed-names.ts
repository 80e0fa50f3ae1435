import { has, SLASH } from './char-set.js';
import { ANY_DIRECTORIES, ANYTHING_UNDER, type GlobToken } from './tokens.js';

/** The literal text that a name starts with, and ends with. If it is `whole`, that is all of it. */
type Name = { start: string; end: string; whole: boolean };

/** The names that every match of a glob has at a known distance from the start of its path, and from the end. */
export type FixedNames = { first: readonly Name[]; last: readonly Name[] };

function maySpanNames(token: GlobToken): boolean {
  if (typeof token === 'string') return token === '/';
  return 'set' in token ? has(token.set, SLASH) : token.options.some((option) => option.some(maySpanNames));
}

/** Reads names until their depth is no longer known. `edge` is the one such token that is sure to end a name. */
function outlinesOf(tokens: readonly GlobToken[], edge: GlobToken): string[][] {
  const names: string[][] = [];
  let name: string[] = [];
  for (const token of tokens) {
    if (token === edge) break;
    if (token === '/') {
      names.push(name);
      name = [];
    } else if (maySpanNames(token)) return names;
    else name.push(typeof token === 'string' ? token : '*');
  }
  return [...names, name];
}

export function fixedNamesOf(tokens: readonly GlobToken[], fold: (text: string) => string): FixedNames {
  const nameOf = (outline: readonly string[]): Name => {
    const parts = fold(outline.join('')).split('*');
    return { start: parts[0] ?? '', end: parts.at(-1) ?? '', whole: parts.length === 1 };
  };
  return {
    first: outlinesOf(tokens, ANYTHING_UNDER).map(nameOf),
    last: outlinesOf(tokens.toReversed(), ANY_DIRECTORIES).map((outline) => nameOf(outline.reverse())),
  };
}

function mayBeSame(a: Name, b: Name): boolean {
  if (a.whole) return b.whole ? a.start === b.start : a.start.startsWith(b.start) && a.end.endsWith(b.end);
  if (b.whole) return mayBeSame(b, a);
  return (
    (a.start.startsWith(b.start) || b.start.startsWith(a.start)) && (a.end.endsWith(b.end) || b.end.endsWith(a.end))
  );
}

function differ(ours: readonly Name[], theirs: readonly Name[]): boolean {
  for (let at = Math.min(ours.length, theirs.length) - 1; at >= 0; at--)
    if (!mayBeSame(ours[at] as Name, theirs[at] as Name)) return true;
  return false;
}

/** The quick answer for most globs that start alike: at some depth they want different names. */
export function wantOtherNames(a: FixedNames, b: FixedNames): boolean {
  return differ(a.last, b.last) || differ(a.first, b.first);
}
