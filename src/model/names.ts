import { createHash, randomBytes } from 'node:crypto';
import { quote } from 'shlex';
import { LIMITS } from './limits.js';

export function digest(value: unknown, length = 12): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, length);
}

/** 12 hex digits, for audit records, history entries and sessions. */
export function newId(): string {
  return randomBytes(6).toString('hex');
}

const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

function isPlainWord(text: string): boolean {
  const legal = /^[\p{L}\p{N}_][\p{L}\p{N}_.+-]*$/u.test(text) && !/\.\.|\.$|\.lock$/.test(text);
  return legal && !WINDOWS_DEVICE.test(text) && Buffer.byteLength(text) <= 100;
}

/** One path or ref component for an id: the id itself where that is safe everywhere, else a unique stand-in. */
export function slugOf(id: string): string {
  return isPlainWord(id) ? id : standInFor(id);
}

/** A name that no other id has, even where case does not count. */
export function standInFor(id: string): string {
  const words = id
    .normalize('NFKD')
    .replace(/[^A-Za-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
  return `${words.slice(0, 40) || 'phase'}-${digest(id, 8)}`;
}

export function branchOf(id: string, prefix: string): string {
  if (prefix + id === 'HEAD') return standInFor(id);
  return prefix + (id.length <= 100 && id.split('/').every(isPlainWord) ? id : slugOf(id));
}

export function attemptRef(id: string, attempt: number): string {
  return `refs/phaseline/attempts/${slugOf(id)}/${attempt}`;
}

/** Whether two refs or paths cannot both exist everywhere: one is a folder of the other, or only case tells them apart. */
export function clashes(a: string, b: string): boolean {
  const [first = '', second = ''] = [a, b].map((name) => `${name.normalize('NFC').toLowerCase()}/`);
  return first.startsWith(second) || second.startsWith(first);
}

/** The first few of a list, for a message. */
export function shortList(items: readonly string[], most = 8, between = ', '): string {
  return items.slice(0, most).join(between) + (items.length > most ? ` and ${items.length - most} more` : '');
}

export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Someone's text inside a message: in quotes, on one line, and short. */
export function quoted(text: string): string {
  const shown = JSON.stringify(text.length > 80 ? `${text.slice(0, 77)}...` : text);
  return shown.replace(/\p{Cc}/gu, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
}

export function faultOfId(id: string): string | undefined {
  if (id.trim() === '') return 'The id is empty. Give the phase an id.';
  if (id.length > LIMITS.idLength)
    return `The id ${quoted(id)} is longer than ${LIMITS.idLength} characters. Shorten it.`;
  if (/[\p{Cc}\u2028\u2029]/u.test(id)) return `The id ${quoted(id)} has a line break or control character. Remove it.`;
  return undefined;
}

/** A time as the files hold it. */
export function toTheSecond(time: string | number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, 'Z');
}

// Command lines that a person can paste, or that phaseline gives to a shell.

/** One word for a POSIX shell, whatever it holds. */
export const shellWord = quote;

/** A command line about a phase that a person can paste into a shell, whatever the id. */
export function commandFor(verb: string, id: string): string {
  return `phaseline ${verb} ${id.startsWith('-') ? '-- ' : ''}${shellWord(id)}`;
}

/** A line of shell that runs in a folder of the project. */
export function inFolder(dir: string, line: string): string {
  return dir === '.' ? line : `cd ${shellWord(dir.startsWith('-') ? `./${dir}` : dir)} && ${line}`;
}
