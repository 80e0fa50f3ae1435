import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node, stripComments } from 'jsonc-parser';
import { parse, TomlError } from 'smol-toml';
import { checkInputSize, jsonTree, malformed } from '../../../files/json-text.js';
import { isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { Refusal } from '../../../model/refusal.js';
import { decodeText, type Encoding, encodeText, lineEndOf } from '../../../model/text/encoding.js';

/** One of a client's files, most of which are JSON or TOML. An edit gives a new text, in which every other byte is as it was. */
export abstract class ConfigFile {
  readonly text: string;
  private readonly encoding: Encoding;

  constructor(
    readonly file: string,
    bytes: Buffer = Buffer.alloc(0),
  ) {
    checkInputSize(file, bytes.length);
    ({ text: this.text, encoding: this.encoding } = decodeText(file, bytes));
  }

  encode(text: string): Buffer {
    return encodeText(text, this.encoding);
  }

  /** Undefined where there is none yet. Like every edit, it refuses a broken file. */
  abstract table(path: string[]): JsonObject | undefined;
  /** Creates the table if need be. */
  abstract set(path: string[], values: Record<string, Json>): string;
  protected abstract append(path: string[], key: string, items: readonly Json[]): string;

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
    if (Array.isArray(value)) return this.append(path, key, missing);
    return this.set(path, { [key]: [...present, ...missing] });
  }
}

export function configFile(file: string, bytes?: Buffer): ConfigFile {
  return file.endsWith('.toml') ? new TomlFile(file, bytes) : new JsonFile(file, bytes);
}

/** A value on one line. All but objects are spelled the same in JSON and TOML. */
function literal(value: Json): string {
  return Array.isArray(value)
    ? `[${value.map(literal).join(', ')}]`
    : JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}

function malformedAt(file: string, text: string, offset: number, cause: string): Refusal {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return malformed(file, lines.length, (lines.at(-1)?.length ?? 0) + 1, cause);
}

// JSON, with or without comments.

/** When a key is repeated, clients take the last. */
function valueOfKey(object: Node, key: string): Node | undefined {
  return object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** The objects along `path`, from the root to the deepest that exists. */
function objectsAlong(file: string, text: string, path: string[]): Node[] {
  const objects: Node[] = [];
  for (let node: Node | undefined = jsonTree(file, text); node; ) {
    const [key, next]: (string | undefined)[] = [path[objects.length - 1], path[objects.length]];
    if (node.type !== 'object')
      throw malformedAt(file, text, node.offset, `${key ? `"${key}"` : 'the file'} must be an object`);
    objects.push(node);
    node = next === undefined ? undefined : valueOfKey(node, next);
  }
  return objects;
}

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf('\n', offset), text.lastIndexOf('\r', offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? '';
}

/** Adds to an object or a list, and only inserts. jsonc-parser's `modify` would part the entry before from its comment. */
function withMember(text: string, object: Node, value: Json, key?: string): string {
  const close = object.offset + object.length - 1;
  const last = object.children?.at(-1);
  const lastEnd = last ? last.offset + last.length : object.offset + 1;
  const trailingComma = stripComments(text.slice(lastEnd, close)).includes(',');
  const end = text.slice(0, close).trimEnd().length;
  const eol = lineEndOf(text);
  const outer = indentAt(text, object.offset);
  const oneLine = !/[\r\n]/.test(text.slice(object.offset, close));
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const indent = last && indentAt(text, last.offset) !== outer ? indentAt(text, last.offset) : outer + step;
  const isNested = [value].flat().some(isJsonObject) && !(last && oneLine);
  const source = isNested ? JSON.stringify(value, null, step).replaceAll('\n', eol + indent) : literal(value);
  const member = key === undefined ? source : `${JSON.stringify(key)}: ${source}`;
  const before = last && oneLine ? ' ' : eol + indent;
  const after = (trailingComma ? ',' : '') + (!last && oneLine ? eol + outer : '');
  const added = splice(text, end, end, before + member + after);
  return last && !trailingComma ? splice(added, lastEnd, lastEnd, ',') : added;
}

/** A file that is empty, or holds only comments, gets its braces. */
function withRoot(text: string): string {
  if (stripComments(text).trim() !== '' || /\/\*(?![\s\S]*\*\/)/.test(text)) return text;
  const eol = lineEndOf(text);
  return `${text}${/[^\r\n]$/.test(text) ? eol : ''}{}${eol}`;
}

class JsonFile extends ConfigFile {
  table(path: string[]): JsonObject | undefined {
    const table = objectsAlong(this.file, withRoot(this.text), path)[path.length];
    return table && structuredClone(getNodeValue(table));
  }

  set(path: string[], values: Record<string, Json>): string {
    let text = withRoot(this.text);
    const objects = (): Node[] => objectsAlong(this.file, text, path);
    for (const key of path.slice(objects().length - 1)) text = withMember(text, objects().at(-1) as Node, {}, key);
    for (const [key, value] of Object.entries(values)) {
      const table = objects().at(-1) as Node;
      const old = valueOfKey(table, key);
      if (old) text = splice(text, old.offset, old.offset + old.length, literal(value));
      else text = withMember(text, table, value, key);
    }
    return text;
  }

  protected append(path: string[], key: string, items: readonly Json[]): string {
    const listIn = (text: string) => valueOfKey(objectsAlong(this.file, text, path).at(-1) as Node, key) as Node;
    return items.reduce<string>((text, item) => withMember(text, listIn(text), item), this.text);
  }
}

// TOML.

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
      for (let open = 0; open > 0 || !['\n', ',', '}'].includes(peek()); at++)
        open += Number(peek() === '[') - Number(peek() === ']');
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

function readToml(file: string, text: string): JsonObject {
  try {
    return structuredClone(parse(text, { integersAsBigInt: 'asNeeded' })) as JsonObject;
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

class TomlFile extends ConfigFile {
  private startOf(path: string[]): number {
    return entriesIn(this.text).find((entry) => isDeepStrictEqual(entry.path, path))?.start ?? 0;
  }

  table(path: string[]): JsonObject | undefined {
    let table = readToml(this.file, this.text);
    for (const [index, key] of path.entries()) {
      const inner: unknown = table[key];
      if (inner === undefined) return undefined;
      if (!isJsonObject(inner) || inner instanceof Date)
        throw malformedAt(this.file, this.text, this.startOf(path.slice(0, index + 1)), `"${key}" must be a table`);
      table = inner;
    }
    return table;
  }

  set(path: string[], values: Record<string, Json>): string {
    let { file, text } = this;
    for (const [key, value] of Object.entries(values)) text = withValue(text, path, key, literal(value));
    const intended = readToml(file, this.text);
    let table = intended as Record<string, unknown>;
    for (const key of path) {
      table[key] ??= {};
      table = table[key] as typeof table;
    }
    Object.assign(table, values);
    if (isDeepStrictEqual(readToml(file, text), intended)) return text;
    const keys = Object.keys(values).map((key) => [...path, key].join('.'));
    const hint = `Set ${keys.join(' and ')} there by hand.`;
    throw new Refusal('INVALID_ARGUMENT', `${file} cannot be edited without changing its other settings.`, hint);
  }

  /** At the front, where no comment and no last comma is in the way. */
  protected append(path: string[], key: string, items: readonly Json[]): string {
    const at = this.startOf([...path, key]) + 1;
    return splice(this.text, at, at, `${items.map(literal).join(', ')}, `);
  }
}
