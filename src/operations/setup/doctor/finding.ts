/** An error stops phases from starting or landing; a warning may; a note is for the record. */
type Level = 'ok' | 'note' | 'warning' | 'error';

export type Finding = { check: string; level: Level; message: string; fix?: string };

/** `repair` is given only where it cannot lose anything. It may `tell` what it did. */
export type Symptom = Omit<Finding, 'check'> & { repair?(tell: (sentence: string) => void): unknown };

function symptomAt(level: Level) {
  return (message: string, fix?: string, repair?: Symptom['repair']): Symptom => ({ level, message, fix, repair });
}

export const fine = symptomAt('ok');
export const note = symptomAt('note');
export const warning = symptomAt('warning');
export const fault = symptomAt('error');

/** A word for a shell. */
export function shellWord(word: string): string {
  return /^[\w./:@+\\-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** The symptoms, or word that there are none. */
export function orFine(symptoms: Symptom[], message: string): Symptom[] {
  return symptoms.length > 0 ? symptoms : [fine(message)];
}
