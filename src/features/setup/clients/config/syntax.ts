import type { Json } from '../../../../model/json.js';

/** What a configuration language must do for us. Each method refuses a broken file. */
export type ConfigSyntax = {
  /** The table at `path`, or undefined where there is none yet. */
  tableAt(file: string, text: string, path: string[]): unknown;
  /** Sets keys of the table at `path`, creating it if need be. */
  withValues(file: string, text: string, path: string[], values: Record<string, Json>): string;
  /** Adds to the list that is at `key` in the table at `path`. */
  withItems(file: string, text: string, path: string[], key: string, items: readonly Json[]): string;
};

/** A value on one line. All but objects are spelled the same in JSON and TOML. */
export function literal(value: Json): string {
  return Array.isArray(value)
    ? `[${value.map(literal).join(', ')}]`
    : JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

export function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

/** The line and column of an offset, counted from 1. */
export function positionAt(text: string, offset: number): [line: number, column: number] {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return [lines.length, (lines.at(-1)?.length ?? 0) + 1];
}
