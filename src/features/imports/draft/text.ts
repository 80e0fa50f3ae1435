/** Turns other tools' values into names, ids, descriptions and lists. */
import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Json, JsonObject } from '../../../model/json.js';
import { paragraphs } from '../../../model/names.js';

const SLUG_LENGTH = 40;

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}

function cutAtWord(text: string, length: number): string {
  const cut = [...text.slice(0, length * 2)].slice(0, length).join('');
  const space = cut.lastIndexOf(' ');
  return space > length / 2 ? cut.slice(0, space) : cut;
}

export function abridged(text: string, length: number): string {
  return text.length <= length ? text : `${cutAtWord(text, length - 1)}…`;
}

export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase();
  return plain.match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? [];
}

/** Depends on nothing but the text. A cut one ends in a digest, so that texts which begin alike stay apart. */
export function idFromWords(text: string): string {
  const words = wordsOf(text).join(' ');
  if (words !== '' && words.length <= SLUG_LENGTH) return words.replaceAll(' ', '-');
  const digest = createHash('sha256')
    .update(words || text)
    .digest('hex');
  return `${cutAtWord(words, SLUG_LENGTH - 5).trim() || 'task'} ${digest.slice(0, 4)}`.replaceAll(' ', '-');
}

export function subtaskId(parent: string, slug: string): string {
  return `${parent.length > 55 ? idFromWords(parent) : parent}.${slug}`;
}

/** Any value as text for a description: a list becomes bullets. */
export function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  if (Array.isArray(value)) return value.map((item) => `- ${textOf(item)}`).join('\n');
  return typeof value === 'object'
    ? JSON.stringify(value)
    : stripVTControlCharacters(String(value)).replace(/\r\n?/g, '\n').trim();
}

/** Those of the fields that have a value, each as a paragraph after its label. */
export function labelledTexts(record: JsonObject, labels: Record<string, string>): string {
  return paragraphs(
    ...Object.entries(labels).map(([key, label]) => textOf(record[key]) && label + textOf(record[key])),
  );
}

/** A list, or one value standing for a list, or several in one text with commas between them. */
export function listOf(value: Json | undefined): string[] {
  const items: readonly Json[] = Array.isArray(value) ? value : textOf(value).split(',');
  return items.map((item) => oneLine(textOf(item))).filter(Boolean);
}
