/** Reads a glob pattern into tokens: literal characters, sets of characters, and choices. */
/** Code points, as inclusive ranges. */
export type CharSet = readonly (readonly [low: number, high: number])[];

export const SLASH = 0x2f;
export const DOT = 0x2e;
const LAST = 0x10ffff;
/** No alphabet has letters with case above this. */
const LAST_CASED = 0x1e943;
const CASED_RANGE_LIMIT = 256;

export const ANY: CharSet = [[1, LAST]];
export const NAME: CharSet = outside([]);

export function codeOf(char: string): number {
  return char.codePointAt(0) ?? 0;
}

export function has(set: CharSet, code: number): boolean {
  for (const range of set) if (code >= range[0] && code <= range[1]) return true;
  return false;
}

/** The characters of a file name that are not in `set`. */
export function outside(set: CharSet): CharSet {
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
