import { isDeepStrictEqual } from 'node:util';
import { parse, TomlError } from 'smol-toml';
import { lineEndOf } from '../../files/encoding.js';
import { isJsonObject } from '../../plan/json.js';
import { Refusal } from '../../plan/refusal.js';
import { malformed } from '../json-text.js';
import { literal, positionAt, type Syntax, splice } from './syntax.js';
import { type Place, placesIn } from './toml-places.js';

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
  const places = placesIn(text);
  const eol = lineEndOf(text);

  // Inner values come first, so this is the key itself or else the closest inline table around it.
  const around = places.find((place) => place.kind === 'value' && startsWith(path, place.path));
  if (around?.path.length === path.length) return splice(text, around.start, around.end, value);
  if (around) {
    const depth = around.path.length;
    const last = places.findLast((place) => place.start > around.start && place.end < around.end);
    const end = last?.end ?? around.start + 1;
    return splice(text, end, end, last ? `, ${pair(depth)}` : ` ${pair(depth)} `);
  }

  const own = places.filter((place) => startsWith(place.path, table));
  const sibling = own.findLast((place) => place.kind === 'value' && place.depth <= table.length);
  const previous = sibling ?? own.find((place) => place.path.length === table.length);
  if (previous) {
    const end = previous.end + text.slice(previous.end).search(/\r?\n|$/);
    const indent = text.slice(text.lastIndexOf('\n', previous.keyStart) + 1, previous.keyStart);
    return splice(text, end, end, eol + indent + pair(sibling?.depth ?? table.length));
  }
  if (table.length === 0) return pair(0) + eol + (text === '' ? '' : eol) + text;
  const gap = text === '' ? '' : text.endsWith('\n') ? eol : eol + eol;
  return `${text}${gap}[${table.join('.')}]${eol}${pair(table.length)}${eol}`;
}

export const tomlConfig: Syntax = {
  tableAt(file, text, path) {
    let table: unknown = readToml(file, text);
    for (const [index, key] of path.entries()) {
      table = (table as Table)[key];
      if (table === undefined) return undefined;
      if (isJsonObject(table) && !(table instanceof Date)) continue;
      const place = placesIn(text).find((candidate) => isDeepStrictEqual(candidate.path, path.slice(0, index + 1)));
      throw malformed(file, ...positionAt(text, place?.start ?? 0), `"${key}" must be a table`);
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
    const { start } = placesIn(text).find((place) => isDeepStrictEqual(place.path, [...path, key])) as Place;
    return splice(text, start + 1, start + 1, `${items.map(literal).join(', ')}, `);
  },
};
