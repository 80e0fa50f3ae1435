/** An error stops phases from starting or landing; a warning may; a note is for the record. */
export type Level = 'ok' | 'note' | 'warning' | 'error';

export type Finding = { check: string; level: Level; message: string; fix?: string };

/** `repair` is given only where it cannot lose anything. */
export type Symptom = Finding & { repair?(): Promise<unknown> | unknown };

/** A word for a shell. */
export function quoted(word: string): string {
  return /^[\w./:@+\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The symptoms, or word that there are none. */
export function orFine(symptoms: Symptom[], check: string, message: string): Symptom[] {
  return symptoms.length > 0 ? symptoms : [{ check, level: 'ok', message }];
}
