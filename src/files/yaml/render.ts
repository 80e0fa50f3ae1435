import { DUMP_SCHEMA } from 'js-yaml';
import { entriesOf, isJsonObject, type Json } from '../../model/json.js';
import type { ScalarStyle } from './nodes.js';

export type Style = {
  lineBreak: string;
  /** Keys and text are double-quoted, as in JSON. */
  quoted?: boolean;
  /** No block scalars, which swallow a comment that happens to be indented below them. */
  oneLine?: boolean;
};

const LONGEST_FLOW = 80;
const INVISIBLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/gu;
const INDICATOR = /^[\s\-?:,[\]{}#&*!|>'"%@`]|^\.\.\.|^<<|\s$|: |:$| #/;
/** Also what YAML 1.2 readers with other number ranges would take for a number. */
const NUMERIC = /^[+.]?\d[\d._]*(?:e[-+]?\d+)?$/i;

function doubleQuoted(text: string): string {
  return JSON.stringify(text).replace(INVISIBLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Text on one line, quoted like the value that it replaces where that is possible. */
function renderText(text: string, style: Style, inFlow: boolean, like: ScalarStyle = 'plain'): string {
  if (like === 'double' || style.quoted || text.search(INVISIBLE) >= 0) return doubleQuoted(text);
  if (like === 'single') return `'${text.replaceAll("'", "''")}'`;
  if (text === '' || INDICATOR.test(text) || (inFlow && /[,[\]{}]/.test(text))) return doubleQuoted(text);
  const readsAsText = !NUMERIC.test(text) && DUMP_SCHEMA.checkImplicitScalarTag(text) === DUMP_SCHEMA.defaultScalarTag;
  return readsAsText ? text : doubleQuoted(text);
}

export function renderInline(value: Json, style: Style, inFlow: boolean, like?: ScalarStyle): string {
  if (typeof value === 'string') return renderText(value, style, inFlow, like);
  if (Array.isArray(value)) return `[${value.map((item) => renderInline(item, style, true, like)).join(', ')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const pairs = entriesOf(value).map(([key, item]) => renderFlowPair(key, item, style));
  return `{${pairs.join(', ')}}`;
}

export function renderFlowPair(key: string, value: Json, style: Style): string {
  return `${renderText(key, style, true)}: ${renderInline(value, style, true)}`;
}

function blockScalar(text: string, style: Style, indent: number): string | undefined {
  if (style.oneLine || !text.includes('\n') || /^\s|\n\n$|[ \t](?:\n|$)/.test(text)) return undefined;
  if (text.replace(/[\n\t]/g, '').search(INVISIBLE) >= 0) return undefined;
  const lines = text.replace(/\n$/, '').split('\n');
  const header = text.endsWith('\n') ? '|' : '|-';
  return [header, ...lines.map((line) => line && ' '.repeat(indent) + line)].join(style.lineBreak);
}

/** The members of a collection that reads better on several lines; nothing for a short, flat one. */
function blockMembers(value: Json, style: Style, indent: number): string[] | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  const flat = Object.values(value).every((item) =>
    typeof item === 'string' ? !item.includes('\n') : typeof item !== 'object' || item === null,
  );
  if (flat && renderInline(value, style, true).length <= LONGEST_FLOW) return undefined;
  if (isJsonObject(value)) return entriesOf(value).map(([key, item]) => renderPair(key, item, style, indent));
  return value.map((item) => renderItem(item, style, indent));
}

/** What follows the colon of a key at this indentation: a space or a line break, then the value. */
export function renderAfterKey(value: Json, style: Style, indent: number, like?: ScalarStyle): string {
  const margin = style.lineBreak + ' '.repeat(indent + 2);
  const members = blockMembers(value, style, indent + 2);
  if (members) return margin + members.join(margin);
  const block = typeof value === 'string' ? blockScalar(value, style, indent + 2) : undefined;
  return ` ${block ?? renderInline(value, style, false, like)}`;
}

/** `key: value`, whose first line the caller indents. */
export function renderPair(key: string, value: Json, style: Style, indent: number): string {
  return `${renderText(key, style, false)}:${renderAfterKey(value, style, indent)}`;
}

/** `- value`, whose first line the caller indents. `gap` is the distance from the dash to the value. */
export function renderItem(value: Json, style: Style, indent: number, like?: ScalarStyle, gap = 2): string {
  const pairs = isJsonObject(value) ? entriesOf(value) : [];
  if (pairs.length === 0) return `-${renderAfterKey(value, style, indent, like)}`;
  const margin = style.lineBreak + ' '.repeat(indent + gap);
  return '-'.padEnd(gap) + pairs.map(([key, item]) => renderPair(key, item, style, indent + gap)).join(margin);
}
