import { isDeepStrictEqual } from 'node:util';
import { checkInputSize } from '../../../../files/json-text.js';
import { isJsonObject, type Json, type JsonObject } from '../../../../model/json.js';
import { decodeText, type Encoding, encodeText } from '../../../../model/text/encoding.js';
import { JSON_SYNTAX } from './json.js';
import type { ConfigSyntax } from './syntax.js';
import { TOML_SYNTAX } from './toml.js';

/** One of a client's files, most of which are JSON or TOML. An edit gives a new text, in which every other byte is as it was. */
export class ConfigFile {
  readonly text: string;
  private readonly encoding: Encoding;
  private readonly syntax: ConfigSyntax;

  constructor(
    readonly file: string,
    bytes: Buffer = Buffer.alloc(0),
  ) {
    checkInputSize(file, bytes.length);
    ({ text: this.text, encoding: this.encoding } = decodeText(file, bytes));
    this.syntax = file.endsWith('.toml') ? TOML_SYNTAX : JSON_SYNTAX;
  }

  encode(text: string): Buffer {
    return encodeText(text, this.encoding);
  }

  table(path: string[]): JsonObject | undefined {
    const table = this.syntax.tableAt(this.file, this.text, path);
    return isJsonObject(table) ? table : undefined;
  }

  set(path: string[], values: Record<string, Json>): string {
    return this.syntax.withValues(this.file, this.text, path, values);
  }

  /** A value that someone chose stays. */
  setMissing(path: string[], values: Record<string, Json>): string {
    const table = this.table(path) ?? {};
    const missing = Object.entries(values).filter(([key]) => table[key] === undefined);
    return missing.length > 0 ? this.set(path, Object.fromEntries(missing)) : this.text;
  }

  /** Adds what a list lacks. A list that is not there yet starts with the client's `defaults`. */
  list(path: string[], key: string, items: readonly Json[], defaults: readonly Json[] = []): string {
    const value = this.table(path)?.[key];
    const present: readonly Json[] = value === undefined ? defaults : Array.isArray(value) ? value : [value];
    const missing = items.filter((item) => !present.some((other) => isDeepStrictEqual(other, item)));
    if (missing.length === 0) return this.text;
    if (Array.isArray(value)) return this.syntax.withItems(this.file, this.text, path, key, missing);
    return this.set(path, { [key]: [...present, ...missing] });
  }
}
