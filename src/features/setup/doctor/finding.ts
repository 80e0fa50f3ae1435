export type Finding = {
  /** An error stops phases from starting or landing; a warning may; a note is for the record. */
  level: 'ok' | 'note' | 'warning' | 'error';
  message: string;
  /** What a person can do about it. */
  fix?: string;
  /** What `--fix` does, given only where it cannot lose anything. It may `tell` what it did. */
  repair?(tell: (sentence: string) => void): unknown;
};

function findingAt(level: Finding['level']) {
  return (message: string, fix?: string, repair?: Finding['repair']): Finding => ({ level, message, fix, repair });
}

export const ok = findingAt('ok');
export const note = findingAt('note');
export const warning = findingAt('warning');
export const error = findingAt('error');

export function orOk(findings: Finding[], message: string): Finding[] {
  return findings.length > 0 ? findings : [ok(message)];
}
