const folded = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/**
 * A test that every word of the search is in some text, whatever its case and accents. With `wholeNumbers`, "agent-1"
 * does not find agent-10.
 */
export function searchFor(search: string, wholeNumbers = false): (...texts: (string | undefined)[]) => boolean {
  const words = folded(search)
    .split(/\s+/)
    .map((word) => {
      // The start of a commit's hash is no number.
      const isNumbered = wholeNumbers && /\d$/.test(word) && !/^[0-9a-f]{6,}$/.test(word);
      return new RegExp(word.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&') + (isNumbered ? '(?!\\d)' : ''));
    });
  return (...texts) => {
    const all = folded(texts.join(' '));
    return words.every((word) => word.test(all));
  };
}
