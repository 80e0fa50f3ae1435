/** Something wrong in a control file. The message names the cause and the fix; lines and columns count from 1. */
export type Problem = { file: string; line: number; column: number; message: string };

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
