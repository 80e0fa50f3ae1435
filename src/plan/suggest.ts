import { distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a misspelling of. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase();
  let best: string | undefined;
  let limit = wanted.length < 3 ? 1 : Math.min(3, Math.max(2, Math.floor(wanted.length / 3)));
  for (const candidate of candidates) {
    if (Math.abs(candidate.length - wanted.length) > limit) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    // With every character replaced, nothing is left to be alike.
    if (edits > limit || edits >= Math.max(wanted.length, candidate.length)) continue;
    best = candidate;
    limit = edits - 1;
  }
  return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}
