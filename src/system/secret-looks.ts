// Tells a value that a generator made from one that somebody typed as a stand-in.

/** Whether a stretch of it mixes letters and digits as no word or version does. */
export function isRandom(value: string, length: number): boolean {
  const stretches = value.replace(/(?<=[0-9a-f]{4})-(?=[0-9a-f]{4})/g, '').match(/[A-Za-z0-9+=]+/g) ?? [];
  return stretches.some((part) => part.length >= length && /\d[A-Za-z]/.test(part) && /[A-Za-z]\d/.test(part));
}

const STAND_IN = /secret|pass|token|key|test|dev|local|change|replace|your|example|sample|dummy|fake|placeholder/i;

/** Letters that spell nothing: too many for a word, in jumbled case, or with no vowel for long. */
function isJumbled(value: string): boolean {
  const letters = value.replace(/[^A-Za-z]/g, '');
  if (/[A-Za-z]{16}|[a-z][A-Z][a-z]?[A-Z][a-z]/.test(value)) return true;
  return letters.length >= 12 && /[^aeiouy]{6}/i.test(letters);
}

export function looksGenerated(value: string): boolean {
  return isRandom(value, 8) || (!STAND_IN.test(value) && isJumbled(value));
}

/** Such as dev-secret-1 or password123, which tests and examples rightly spell out. */
export function isPlainWords(value: string): boolean {
  return value.split(/[-_ .:/]/).every((word) => /^\p{L}{0,19}\d*$/u.test(word)) && !looksGenerated(value);
}
