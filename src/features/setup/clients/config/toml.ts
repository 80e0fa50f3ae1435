// Edits of TOML that leave every other byte as it is.

import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import { malformed } from '../../../../files/json-text.js';
import { isJsonObject } from '../../../../model/json.js';
import { Refusal } from '../../../../model/refusal.js';
import { lineEndOf } from '../../../../model/text/encoding.js';
import { type ConfigSyntax, literal, positionAt, splice } from './syntax.js';

/** A `[header]` or a `key = value` in TOML text. smol-toml gives values but no offsets. */
type Entry = {
  kind: 'header' | 'value';
  /** The full path from the root. */
  path: string[];
  /** How many keys of the path come from the table around it. */
  depth: number;
  keyStart: number;
  /** The span of the value, or of the header. */
  start: number;
  end: number;
};

const TOKEN = /#.*|"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w.+:-]+|\n|\S/g;

function keysOf(source: string): string[] {
  const keys: string[] = [];
  for (let table: unknown = parse(`${source} = 0`); typeof table === 'object'; ) {
    const [key, inner] = Object.entries(table as object)[0] as [string, unknown];
    keys.push(key);
    table = inner;
  }
  return keys;
}

/** Every header and value, inline tables included, of text that is known to be valid. */
function entriesIn(text: string): Entry[] {
  const tokens = [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith('#'));
  const entries: Entry[] = [];
  let at = 0;
  const peek = (): string => tokens[at]?.[0] ?? '\n';
  const offset = (): number => tokens[at]?.index ?? text.length;
  const endOfPrevious = (): number => (tokens[at - 1]?.index ?? 0) + (tokens[at - 1]?.[0].length ?? 0);

  function readPair(table: string[]): void {
    const keyStart = offset();
    while (peek() !== '=') at++;
    const path = [...table, ...keysOf(text.slice(keyStart, offset()))];
    at++;
    const start = offset();
    if (peek() === '{') {
      for (at++; peek() !== '}'; ) {
        if (peek() === ',' || peek() === '\n') at++;
        else readPair(path);
      }
      at++;
    } else {
      for (let open = 0; open > 0 || !['\n', ',', '}'].includes(peek()); at++) {
        open += Number(peek() === '[') - Number(peek() === ']');
      }
    }
    entries.push({ kind: 'value', path, depth: table.length, keyStart, start, end: endOfPrevious() });
  }

  for (let table: string[] = []; at < tokens.length; ) {
    const start = offset();
    if (peek() === '\n') at++;
    else if (peek() !== '[') readPair(table);
    else {
      while (peek() !== '\n') at++;
      const end = endOfPrevious();
      table = keysOf(text.slice(start, end).replace(/^\[+|\]+$/g, ''));
      entries.push({ kind: 'header', path: table, depth: 0, keyStart: start, start, end });
    }
  }
  return entries;
}

type Table = Record<string, unknown>;

function readToml(file: string, text: string): Table {
  try {
    return structuredClone(parse(text, { integersAsBigInt: 'asNeeded' }));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = error.message.split('\n')[0]?.replace('Invalid TOML document: ', '') ?? 'this is not TOML';
    throw malformed(file, error.line, error.column, cause);
  }
}

function startsWith(path: string[], prefix: string[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}

/** A table may be written as a header, inline, or as dotted keys, and can only be added to in the same way. */
function withValue(text: string, table: string[], key: string, value: string): string {
  const path = [...table, key];
  const pair = (depth: number): string => `${path.slice(depth).join('.')} = ${value}`;
  const entries = entriesIn(text);
  const eol = lineEndOf(text);

  // Inner values come first, so this is the key itself or else the closest inline table around it.
  const around = entries.find((entry) => entry.kind === 'value' && startsWith(path, entry.path));
  if (around?.path.length === path.length) return splice(text, around.start, around.end, value);
  if (around) {
    const depth = around.path.length;
    const last = entries.findLast((entry) => entry.start > around.start && entry.end < around.end);
    const end = last?.end ?? around.start + 1;
    return splice(text, end, end, last ? `, ${pair(depth)}` : ` ${pair(depth)} `);
  }

  const own = entries.filter((entry) => startsWith(entry.path, table));
  const sibling = own.findLast((entry) => entry.kind === 'value' && entry.depth <= table.length);
  const previous = sibling ?? own.find((entry) => entry.path.length === table.length);
  if (previous) {
    const end = previous.end + text.slice(previous.end).search(/\r?\n|$/);
    const indent = text.slice(text.lastIndexOf('\n', previous.keyStart) + 1, previous.keyStart);
    return splice(text, end, end, eol + indent + pair(sibling?.depth ?? table.length));
  }
  if (table.length === 0) return pair(0) + eol + (text === '' ? '' : eol) + text;
  const gap = text === '' ? '' : text.endsWith('\n') ? eol : eol + eol;
  return `${text}${gap}[${table.join('.')}]${eol}${pair(table.length)}${eol}`;
}

export const TOML_SYNTAX: ConfigSyntax = {
  tableAt(file, text, path) {
    let table: unknown = readToml(file, text);
    for (const [index, key] of path.entries()) {
      table = (table as Table)[key];
      if (table === undefined) return undefined;
      if (isJsonObject(table) && !(table instanceof Date)) continue;
      const entry = entriesIn(text).find((candidate) => isDeepStrictEqual(candidate.path, path.slice(0, index + 1)));
      throw malformed(file, ...positionAt(text, entry?.start ?? 0), `"${key}" must be a table`);
    }
    return table;
  },

  withValues(file, original, path, values) {
    let text = original;
    for (const [key, value] of Object.entries(values)) text = withValue(text, path, key, literal(value));
    const intended = readToml(file, original);
    let table = intended;
    for (const key of path) {
      table[key] ??= {};
      table = table[key] as Table;
    }
    Object.assign(table, values);
    if (isDeepStrictEqual(readToml(file, text), intended)) return text;
    const hint = `Set ${Object.keys(values)
      .map((key) => [...path, key].join('.'))
      .join(' and ')} there by hand.`;
    throw new Refusal('INVALID_ARGUMENT', `${file} cannot be edited without changing its other settings.`, hint);
  },

  // At the front, where no comment and no last comma is in the way.
  withItems(_file, text, path, key, items) {
    const { start } = entriesIn(text).find((entry) => isDeepStrictEqual(entry.path, [...path, key])) as Entry;
    return splice(text, start + 1, start + 1, `${items.map(literal).join(', ')}, `);
  },
};
