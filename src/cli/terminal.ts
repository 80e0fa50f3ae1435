import pc from 'picocolors';
import { stripEscapes } from '../system/secrets.js';

function wantsColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb';
}

export const colour = pc.createColors(wantsColour(process.stdout));
export const errorColour = pc.createColors(wantsColour(process.stderr));

/** Users' text, made safe for a terminal. */
export function plain(text: unknown): string {
  return stripEscapes(String(text));
}

/** Users' text, made safe for one line of a terminal. */
export function oneLine(text: unknown): string {
  // A mark that turns the direction of writing would turn the rest of the row too.
  return plain(text)
    .replace(/[\u202a-\u202e\u2066-\u2069]/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

export function print(text: string): void {
  if (text !== '') process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** JSON escapes ESC, but not the 8-bit controls that a terminal also obeys. */
export function withoutHighControls(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
}

export function printJson(value: unknown): void {
  print(withoutHighControls(JSON.stringify(value)));
}

// `phaseline audit | head` is not an error.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
