import type { JsonObject } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import { Refusal } from '../model/refusal.js';
import type { Call } from './call.js';

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? '');
}

export function onlyFilled<T extends Record<string, readonly unknown[]>>(lists: T): Partial<T> {
  return Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0)) as Partial<T>;
}

/** Keeps both ends of a long text: an error's cause is often at the end. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const head = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  return `${head}…${text.slice(text.length - half + 1).replace(/^[\udc00-\udfff]/, '')}`;
}

/** How long a text and a list may be. */
type Caps = { text: number; items: number };

/** Ids, branches and paths are of no use unless they are whole, so lists give way before texts get this short. */
const WHOLE_NAME = 400;

function* everTighter(): Generator<Caps> {
  for (let text = 6000; text > WHOLE_NAME; text = Math.floor(text * 0.75)) yield { text, items: Math.floor(text / 40) };
  for (const items of [10, 7, 5, 3, 2, 1]) yield { text: WHOLE_NAME, items };
  for (let text = 300; text >= 20; text = Math.floor(text * 0.75)) yield { text, items: 1 };
}

/** A page of a reviewer's comments. It is made to fit, and counts as heard once it is sent. */
const isReviewPage = (path: string, text: string): boolean =>
  /^(error\.)?review_note$/.test(path) && sizeOf(text) <= LIMITS.reviewPageBytes;

function capped(value: unknown, caps: Caps, path: string, cut: Set<string>): unknown {
  if (typeof value === 'string') {
    if (isReviewPage(path, value)) return value;
    if (value.length > caps.text) cut.add(path);
    return shorten(value, caps.text);
  }
  if (Array.isArray(value)) {
    // `next_cursor` has counted these rows. Whoever pages them gives three even when there is no room.
    const most = path === 'phases' ? Math.max(3, caps.items) : caps.items;
    if (value.length > most) cut.add(`${path} (${most} of ${value.length})`);
    return value.slice(0, most).map((item) => capped(item, caps, path, cut));
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  const most = Math.max(40, caps.items);
  if (entries.length > most) cut.add(path || 'fields');
  return Object.fromEntries(
    entries
      .filter(([key], index) => index < most || key === 'warnings')
      .map(([key, inner]) => [shorten(key, caps.text), capped(inner, caps, path ? `${path}.${key}` : key, cut)]),
  );
}

/** Cuts the longest texts and lists until the fields fit, and adds to `cut` what was cut. */
function fitFields(fields: JsonObject, bytes: number, cut: Set<string>): JsonObject {
  let [fitted, names] = [fields, new Set<string>()];
  for (const caps of everTighter()) {
    if (sizeOf(fitted) <= bytes) break;
    names = new Set();
    fitted = capped(fields, caps, '', names) as JsonObject;
  }
  for (const name of sizeOf(fitted) <= bytes ? names : ['the largest fields']) cut.add(name);
  if (sizeOf(fitted) <= bytes) return fitted;
  // Only a person's own keys can be nested so widely, and those are what goes.
  return Object.fromEntries(Object.entries(fitted).filter(([, inner]) => sizeOf(inner) < 150));
}

/** The fields that are cut before a `brief` is, down to so many bytes. */
const BACKGROUND = { keys: ['covers', 'dependencies', 'commits', 'changed_files'], bytes: 2500 };
const LONGEST_NOTE = 300;
const THE_REST = 'Run the phaseline command without --json to see all of it.';

/** Brings a reply under the size limit, and says what was cut. */
export function fitReply(reply: JsonObject, rest = THE_REST): JsonObject {
  if (sizeOf(reply) <= LIMITS.replyBytes) return reply;
  const note = (names: string): JsonObject => ({ truncated: `Cut to fit: ${names}. ${rest}` });
  const room = LIMITS.replyBytes - sizeOf(note('')) - LONGEST_NOTE;
  const isBackground = (key: string): boolean => 'brief' in reply && BACKGROUND.keys.includes(key);
  const background = Object.fromEntries(Object.entries(reply).filter(([key]) => isBackground(key)));
  const foreground = Object.fromEntries(Object.entries(reply).filter(([key]) => !isBackground(key)));
  const cut = new Set<string>();
  const main = fitFields(foreground, room - Math.min(sizeOf(background), BACKGROUND.bytes), cut);
  const fitted = { ...main, ...fitFields(background, room - sizeOf(main), cut) };
  let names = shorten([...cut].join(', '), LONGEST_NOTE);
  while (sizeOf(names) > LONGEST_NOTE) names = shorten(names, names.length - 10);
  return { ...fitted, ...note(names) };
}

/**
 * Where the page of a cursor starts, in the `listed` rows that a filter leaves of `all`. Rows leave a filter as work goes
 * on, so a cursor that the whole list could have given out only earns a warning.
 */
export function pageStart(call: Call, cursor: string | undefined, listed: number, all: number): number {
  const from = Number(cursor ?? 0);
  if (from === 0 || from < listed) return from;
  const hint = 'List again without a cursor.';
  if (from >= all) {
    const message = `Cursor ${cursor} is past the end of the list: it is no next_cursor, or rows have gone since.`;
    throw new Refusal('INVALID_ARGUMENT', message, hint);
  }
  call.warn(`Fewer rows match than before, so some may have moved to an earlier page. ${hint}`);
  return from;
}

/** The first rows that fit in so many bytes of a reply, and never fewer than `least`. Those after them are not described. */
export function rowsThatFit<T, Row>(items: readonly T[], describe: (item: T) => Row, bytes: number, least = 3): Row[] {
  const rows: Row[] = [];
  let room = bytes;
  for (const item of items) {
    const row = describe(item);
    room -= sizeOf(row) + 1;
    if (room < 0 && rows.length >= least) break;
    rows.push(row);
  }
  return rows;
}
