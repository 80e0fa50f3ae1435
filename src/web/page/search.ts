const folded = (text: string): string => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** A test that every word of the search is in some text, whatever its case and accents. */
export function searchFor(search: string): (...texts: (string | undefined)[]) => boolean {
  const words = folded(search).split(/\s+/);
  return (...texts) => {
    const all = folded(texts.join(' '));
    return words.every((word) => all.includes(word));
  };
}
