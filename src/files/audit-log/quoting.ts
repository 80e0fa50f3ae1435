/** How other people's text is put into Markdown so that it stays text, and how it is taken out again. */

const INVISIBLE = '(?![\\t\\n])[\\p{Cc}\\p{Cs}\\u200b\\u200e\\u200f\\u2028-\\u202e\\u2066-\\u2069\\ufeff]';
const UNSAFE = new RegExp(
  `${INVISIBLE}|\\{(?=U\\+)|(?<=phaseline):(?=begin|end)|(?<=<!--) (?=entry)|(?<=[0-9a-f]{12}),(?=\\s+seal)`,
  'gu',
);

function codePoint(character: string): string {
  return `{U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}}`;
}

/** Spells out as `{U+202E}` what a reader could not see, and breaks up our own markers. */
export function spellOut(text: string): string {
  return text.replace(UNSAFE, codePoint);
}

/** For code spans and trailers, which end at a line end and lose the blanks around them. */
export function onOneLine(text: string): string {
  return spellOut(text).replace(/^\s|\s$|[\t\n]/g, codePoint);
}

export function unspell(text: string): string {
  return text.replace(/\{U\+((?:10|[0-9A-F])?[0-9A-F]{4})\}/g, (all, hex: string, at: number) => {
    const character = String.fromCodePoint(Number.parseInt(hex, 16));
    if (character === ',' && /[0-9a-f]{12}$/.test(text.slice(Math.max(0, at - 12), at))) return character;
    // We never spell out plain characters, so doing that by hand is a change.
    return /[!-9;-z|}~]/.test(character) ? all : character;
  });
}

function backtickRuns(text: string): number[] {
  return (text.match(/`+/g) ?? []).map((run) => run.length);
}

/** A code span on one line, delimited as Prettier would. */
export function span(text: string): string {
  const body = onOneLine(text);
  const runs = new Set(backtickRuns(body));
  let length = 1;
  while (runs.has(length)) length++;
  const ticks = '`'.repeat(length);
  const padding = /^`|`$/.test(body) ? ' ' : '';
  return ticks + padding + (body || ' ') + padding + ticks;
}

/** A fenced block inside a quote inside a list item: no line of it looks like Markdown even to grep. */
export function quotedBlock(text: string): string[] {
  const fence = '`'.repeat(backtickRuns(text).reduce((longest, run) => Math.max(longest, run), 2) + 1);
  return [`${fence}text`, ...spellOut(text).split('\n'), fence].map((line) => `  > ${line}`.trimEnd());
}

/** Stands for a code span in a line's shape. */
export const SLOT = '\ufffc';

/** A line taken apart into our wording, with a `SLOT` for each code span, and the spans' text. */
export function readSpans(line: string): { shape: string; values: string[] } {
  const parts = line.split(/(`+)/);
  const values: string[] = [];
  let shape = '';
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at] ?? '';
    const close = at % 2 === 1 ? parts.indexOf(part, at + 1) : -1;
    if (close < 0) {
      shape += part;
      continue;
    }
    const inside = parts.slice(at + 1, close).join('');
    values.push(unspell(inside.trim()));
    shape += SLOT;
    at = close;
  }
  return { shape: squeeze(shape), values };
}

/** White space as a reader sees it, whatever a formatter did. */
export function squeeze(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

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
