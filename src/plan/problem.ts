/** Something wrong in a control file. The message names the cause and the fix; lines and columns count from 1. */
export type Problem = { file: string; line: number; column: number; message: string; stopsLanding?: true };

export function describeProblem({ file, line, column, message }: Problem): string {
  return `${file} line ${line}, column ${column}: ${message}`;
}

/** A control file whose text cannot be read at all, as opposed to one that reads but is invalid. */
export class Unreadable extends Error {
  constructor(readonly problem: Problem) {
    super(describeProblem(problem));
    this.name = 'Unreadable';
  }
}

/** The result, or nothing if the text that it works on turns out unreadable. */
export function unlessUnreadable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}
