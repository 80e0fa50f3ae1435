export type Values = Record<string, string | string[]>;

/** What a configuration language must do for us. Both methods refuse a broken file. */
export type Syntax = {
  /** The table at `path`, or undefined where there is none yet. */
  tableAt(file: string, text: string, path: string[]): unknown;
  /** Sets keys of the table at `path`, creating it if need be. With `ascii`, other characters are escaped. */
  withValues(file: string, text: string, path: string[], values: Values, ascii: boolean): string;
};

/** A string or a list of strings on one line, spelled the same in JSON and TOML. */
export function literal(value: string | string[]): string {
  return typeof value === 'string' ? JSON.stringify(value) : `[${value.map(literal).join(', ')}]`;
}

export function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** The line and column of an offset, counted from 1. */
export function positionAt(text: string, offset: number): [line: number, column: number] {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return [lines.length, (lines.at(-1)?.length ?? 0) + 1];
}
