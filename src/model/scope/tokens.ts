/** Code points, as inclusive ranges. */
export type CharSet = readonly (readonly [low: number, high: number])[];

export const SLASH = 0x2f;
export const DOT = 0x2e;
const LAST = 0x10ffff;
/** No alphabet has letters with case above this. */
const LAST_CASED = 0x1e943;
const CASED_RANGE_LIMIT = 256;

export const ANY: CharSet = [[1, LAST]];
const NAME: CharSet = outside([]);

export function codeOf(char: string): number {
  return char.codePointAt(0) ?? 0;
}

export function has(set: CharSet, code: number): boolean {
  for (const range of set) if (code >= range[0] && code <= range[1]) return true;
  return false;
}

/** The characters of a file name that are not in `set`. */
function outside(set: CharSet): CharSet {
  const gaps: [number, number][] = [];
  let next = 1;
  for (const [low, high] of [...set, [SLASH, SLASH] as const].sort((a, b) => a[0] - b[0])) {
    if (low > next) gaps.push([next, low - 1]);
    next = Math.max(next, high + 1);
  }
  return next > LAST ? gaps : [...gaps, [next, LAST]];
}

/** Adds the other case of each letter; for a long range, of its first few hundred characters. */
export function inBothCases(set: CharSet): CharSet {
  const both = [...set];
  for (const [low, high] of set) {
    for (let code = low; code <= Math.min(high, low + CASED_RANGE_LIMIT, LAST_CASED); code++) {
      const char = String.fromCodePoint(code);
      for (const other of [char.toLowerCase(), char.toUpperCase()]) {
        const twin = codeOf(other);
        if ((twin < low || twin > high) && other.length === char.length) both.push([twin, twin]);
      }
    }
  }
  return both;
}

type Group = { options: readonly GlobToken[][]; repeat?: boolean; brace?: boolean; typed?: string };
/** A literal character, one of a set, or a choice. A repeated set may be absent; a repeated choice may not. */
export type GlobToken = string | { set: CharSet; repeat?: boolean } | Group;

export const ONE: GlobToken = { set: NAME };
export const STAR: GlobToken = { set: NAME, repeat: true };
/** `**` as typed. What it means depends on its neighbours, which are known once braces are expanded. */
export const GLOBSTAR: GlobToken = { set: ANY, repeat: true };

export type Dialect = {
  ignoreCase: boolean;
  /** Where a pattern cannot be read exactly: match too much (to include files), or too little (to exempt them). */
  wide: boolean;
};

const NOTHING: GlobToken = { options: [] };
const MAX_DEPTH = 32;
const MAX_RANGE_VALUES = 1000;
const MAX_CLASS_LENGTH = 256;
const ESCAPE = '\\';
const POSIX_CLASSES = new Map(
  Object.entries({
    alnum: 'a-zA-Z0-9',
    alpha: 'a-zA-Z',
    ascii: '\x01-\x7f',
    blank: ' \t',
    cntrl: '\x01-\x1f\x7f',
    digit: '0-9',
    graph: '!-~',
    lower: 'a-z',
    print: ' -~',
    punct: '!-/:-@[-`{-~',
    space: ' \t-\r',
    upper: 'A-Z',
    word: 'a-zA-Z0-9_',
    xdigit: 'a-fA-F0-9',
  }),
);

function optional(...tokens: GlobToken[]): Group {
  return { options: [[], tokens] };
}

export const ANY_DIRECTORIES = optional(GLOBSTAR, '/');
export const ANYTHING_UNDER = optional('/', GLOBSTAR);
const ANY_NUMBER: GlobToken[] = [optional('-'), { set: membersOf('0-9') }, { set: membersOf('0-9'), repeat: true }];

/** Reads a pattern in which a backslash is an escape. Whatever is not well formed is literal text. */
export function tokenize(pattern: string, dialect: Dialect): GlobToken[] {
  const hasWildcard = /[*?]/.test(pattern);
  let rangeValuesLeft = MAX_RANGE_VALUES;

  function sequence(text: string, depth: number): GlobToken[] {
    if (depth > MAX_DEPTH) return [dialect.wide ? GLOBSTAR : NOTHING];
    const tokens: GlobToken[] = [];
    for (let at = 0; at < text.length; ) {
      const [read, length] = next(text, at, depth);
      tokens.push(read);
      at += length;
    }
    return tokens;
  }

  function next(text: string, at: number, depth: number): [token: GlobToken, length: number] {
    const char = String.fromCodePoint(text.codePointAt(at) ?? 0);
    if (char === ESCAPE) return [text.charAt(at + 1), 2];
    const extglob = text[at + 1] === '(' && '@?*+!'.includes(char);
    const parts = extglob ? split(text, at + 1) : char === '{' || char === '(' ? split(text, at) : undefined;
    if (parts) {
      const length = parts.join(' ').length + (extglob ? 3 : 2);
      const range = char === '{' && parts.length === 1 ? rangeOf(parts.join()) : undefined;
      if (range) return [range, length];
      if (extglob || parts.length > 1) {
        const options = parts.map((part) => sequence(part, depth + 1));
        return [choice(char, options, parts.join().includes('/')), length];
      }
    }
    const brackets = char === '[' ? bracketsAt(text, at) : undefined;
    if (brackets) return [characterClass(brackets), brackets.length];
    if (char !== '*') return [char === '?' ? ONE : char, char.length];
    let stars = 1;
    while (text[at + stars] === '*' && !(text[at + stars + 1] === '(' && split(text, at + stars + 1))) stars++;
    return [stars > 1 ? GLOBSTAR : STAR, stars];
  }

  function choice(kind: string, options: GlobToken[][], crossesDirectories: boolean): GlobToken {
    if (kind === '!') return dialect.wide ? { set: crossesDirectories ? ANY : NAME, repeat: true } : NOTHING;
    if (kind === '?') return optional({ options });
    if (kind === '*') return optional({ options, repeat: true });
    return { options, repeat: kind === '+', brace: kind === '{' };
  }

  function rangeOf(text: string): GlobToken | undefined {
    const [, from, to, by] = /^(-?\d+|\p{L})\.\.(-?\d+|\p{L})(?:\.\.-?(\d+))?$/u.exec(text) ?? [];
    if (from === undefined || to === undefined || /\d/.test(from) !== /\d/.test(to)) return undefined;
    const numeric = /\d/.test(from);
    const ends = [from, to].map((end) => (numeric ? Number(end) : codeOf(end)));
    const [first = 0, last = 0] = ends;
    const step = (Number(by) || 1) * (first > last ? -1 : 1);
    const count = Math.floor((last - first) / step) + 1;
    if (count > rangeValuesLeft || !ends.every(Number.isSafeInteger) || from.length + to.length > 32) {
      return dialect.wide ? { options: [numeric ? ANY_NUMBER : [ONE]] } : NOTHING;
    }
    rangeValuesLeft -= count;
    const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
    const spell = (value: number) => (numeric ? String(value).padStart(width, '0') : String.fromCodePoint(value));
    return { options: Array.from({ length: count }, (_, index) => [...spell(first + index * step)]), brace: true };
  }

  function characterClass(brackets: string): GlobToken {
    const negated = /^.[!^]/.test(brackets);
    const body = brackets.slice(negated ? 2 : 1, -1).replaceAll(ESCAPE, '');
    const listed = membersOf(body.replace(/\[:([a-z]+):\]/g, (all, name) => POSIX_CLASSES.get(name) ?? all));
    const others = outside(dialect.ignoreCase ? inBothCases(listed) : listed);
    const token = { set: negated ? others : outside(others) };
    // Web frameworks name real directories `[id]` or `[...slug]`; nobody names one `[a-z]`.
    const isWord =
      !negated && !body.includes('[:') && (!body.includes('-') || /\p{L}/u.test(body.replace(/.-./gu, '')));
    return isWord || !hasWildcard ? { options: [[...brackets], [token]], ...(isWord && { typed: brackets }) } : token;
  }

  return sequence(pattern, 0);
}

function membersOf(body: string): CharSet {
  return [...body.matchAll(/(.)(?:-(.))?/gsu)]
    .map(([, low = '', high = low]) => [codeOf(low), codeOf(high)] as const)
    .filter(([low, high]) => low <= high);
}

/** The `[...]` that opens at `start`, if it closes within the same name. A `]` that comes first is a member. */
function bracketsAt(text: string, start: number): string | undefined {
  const first = start + (text[start + 1] === '!' || text[start + 1] === '^' ? 2 : 1);
  for (let at = first; at < Math.min(text.length, start + MAX_CLASS_LENGTH) && text[at] !== '/'; at++) {
    if (text[at] === ']' && at > first) return text.slice(start, at + 1);
    if (text[at] === ESCAPE) at++;
    else if (text.startsWith('[:', at)) at += (/^\[:[a-z]+:\]/.exec(text.slice(at, at + 10))?.[0].length ?? 1) - 1;
  }
  return undefined;
}

/** The alternatives of the `{a,b}` or `(a|b)` that opens at `start`, if it closes. */
function split(text: string, start: number): string[] | undefined {
  const [open, separator, close] = text[start] === '{' ? '{,}' : '(|)';
  const parts: string[] = [];
  let depth = 0;
  let from = start + 1;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === ESCAPE) at++;
    else if (char === open) depth++;
    else if (char === close && depth-- === 0) return [...parts, text.slice(from, at)];
    else if (char === separator && depth === 0) {
      parts.push(text.slice(from, at));
      from = at + 1;
    }
  }
  return undefined;
}
