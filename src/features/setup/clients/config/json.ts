// Edits of JSON, with or without comments, that leave every other byte as it is.

import { getNodeValue, type Node, stripComments } from 'jsonc-parser';
import { jsonTree, malformed } from '../../../../files/json-text.js';
import { isJsonObject, type Json } from '../../../../model/json.js';
import { lineEndOf } from '../../../../model/text/encoding.js';
import { type ConfigSyntax, literal, positionAt, splice } from './syntax.js';

/** When a key is repeated, clients take the last. */
function valueOfKey(object: Node, key: string): Node | undefined {
  return object.children?.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** The objects along `path`, from the root to the deepest that exists. */
function objectsAlong(file: string, text: string, path: string[]): Node[] {
  const objects: Node[] = [];
  let node: Node | undefined = jsonTree(file, text);
  while (node) {
    const key = path[objects.length - 1];
    if (node.type !== 'object') {
      throw malformed(file, ...positionAt(text, node.offset), `${key ? `"${key}"` : 'the file'} must be an object`);
    }
    const next: string | undefined = path[objects.push(node) - 1];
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

export const JSON_SYNTAX: ConfigSyntax = {
  tableAt(file, text, path) {
    const table = objectsAlong(file, withRoot(text), path)[path.length];
    return table && structuredClone(getNodeValue(table));
  },

  withValues(file, original, path, values) {
    let text = withRoot(original);
    const deepest = (): Node => objectsAlong(file, text, path).at(-1) as Node;
    for (const key of path.slice(objectsAlong(file, text, path).length - 1)) {
      text = withMember(text, deepest(), {}, key);
    }
    for (const [key, value] of Object.entries(values)) {
      const table = deepest();
      const old = valueOfKey(table, key);
      text = old
        ? splice(text, old.offset, old.offset + old.length, literal(value))
        : withMember(text, table, value, key);
    }
    return text;
  },

  withItems(file, original, path, key, items) {
    const listIn = (text: string) => valueOfKey(objectsAlong(file, text, path).at(-1) as Node, key) as Node;
    return items.reduce<string>((text, item) => withMember(text, listIn(text), item), original);
  },
};
