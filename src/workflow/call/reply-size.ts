import type { JsonObject } from '../../plan/json.js';
import { LIMITS } from '../../plan/limits.js';

export function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? '');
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

/** Rows that `next_cursor` has counted. Whoever pages them gives this many even when there is no room. */
const PAGED = { path: 'phases', least: 3 };

function* everTighter(): Generator<Caps> {
  for (let text = 6000; text > WHOLE_NAME; text = Math.floor(text * 0.75)) yield { text, items: Math.floor(text / 40) };
  for (const items of [10, 7, 5, 3, 2, 1]) yield { text: WHOLE_NAME, items };
  for (let text = 300; text >= 20; text = Math.floor(text * 0.75)) yield { text, items: 1 };
}

function capped(value: unknown, caps: Caps, path: string, cut: Set<string>): unknown {
  if (typeof value === 'string') {
    if (value.length > caps.text) cut.add(path);
    return shorten(value, caps.text);
  }
  if (Array.isArray(value)) {
    const most = path === PAGED.path ? Math.max(PAGED.least, caps.items) : caps.items;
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

/** Brings a reply under the size limit by cutting its longest texts and lists, and says what was cut. */
export function fitReply(
  reply: JsonObject,
  rest = 'Run the phaseline command without --json to see all of it.',
): JsonObject {
  let fitted = reply;
  for (const caps of everTighter()) {
    if (sizeOf(fitted) <= LIMITS.replyBytes) return fitted;
    const cut = new Set<string>();
    const smaller = capped(reply, caps, '', cut) as JsonObject;
    fitted = { ...smaller, truncated: `Cut to fit: ${shorten([...cut].join(', '), 300)}. ${rest}` };
  }
  if (sizeOf(fitted) <= LIMITS.replyBytes) return fitted;
  // Only a person's own keys can be nested so widely, and those are what goes.
  const plain = Object.entries(fitted).filter(([, inner]) => sizeOf(inner) < 150);
  return { ...Object.fromEntries(plain), truncated: `Cut to fit: the largest fields. ${rest}` };
}
