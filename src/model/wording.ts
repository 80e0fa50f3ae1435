import { LIMITS } from './limits.js';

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
