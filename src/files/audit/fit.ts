import { spellOut } from './quoting.js';

/** What quoting adds to each line. */
const LINE_COST = 4;
const NOTE_COST = 48;

function costOf(text: string): number {
  return Buffer.byteLength(spellOut(text)) + LINE_COST * (text.split('\n').length - 1);
}

/** The longest start or end of the text that fits, in whole lines or words where that loses little. */
function edgeOf(text: string, bytes: number, side: 'head' | 'tail'): string {
  const take = (length: number): string => (side === 'head' ? text.slice(0, length) : text.slice(text.length - length));
  let length = Math.min(bytes, text.length);
  for (let cost = costOf(take(length)); cost > bytes; cost = costOf(take(length))) {
    length = Math.floor((length * bytes) / cost);
  }
  const edge = take(length).replace(/^\p{Cs}|\p{Cs}$/gu, '');
  for (const separator of ['\n', ' ']) {
    const whole =
      side === 'head' ? edge.slice(0, edge.lastIndexOf(separator) + 1) : edge.slice(edge.indexOf(separator) + 1);
    if (whole.length < edge.length && whole.length > edge.length * 0.7) return whole.trim();
  }
  return edge.trim();
}

/** Cuts the middle out of a text that would take more than `bytes` in the log, and says so in its place. */
export function fitInLog(text: string, bytes: number, headShare = 0.7): string {
  if (text.length <= bytes && costOf(text) <= bytes) return text;
  const room = Math.max(0, bytes - NOTE_COST);
  const head = edgeOf(text, Math.floor(room * headShare), 'head');
  const tail = edgeOf(text, Math.floor(room * (1 - headShare)), 'tail');
  const note = `[... ${text.length - head.length - tail.length} characters cut ...]`;
  return [head, note, tail].filter(Boolean).join(text.includes('\n') ? '\n' : ' ');
}
