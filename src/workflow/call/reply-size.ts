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

function capped(value: unknown, cap: number, path: string, cut: Set<string>): unknown {
  if (typeof value === 'string') {
    if (value.length > cap) cut.add(path);
    return shorten(value, cap);
  }
  if (Array.isArray(value)) {
    const most = Math.max(3, Math.floor(cap / 40));
    if (value.length > most) cut.add(`${path} (${most} of ${value.length})`);
    return value.slice(0, most).map((item) => capped(item, cap, path, cut));
  }
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value);
  const most = Math.max(40, cap / 40);
  if (entries.length > most) cut.add(path || 'fields');
  return Object.fromEntries(
    entries
      .filter(([key], index) => index < most || key === 'warnings')
      .map(([key, inner]) => [shorten(key, cap), capped(inner, cap, path ? `${path}.${key}` : key, cut)]),
  );
}

/** Brings a reply under the size limit by cutting its longest texts and lists, and says what was cut. */
export function fitReply(
  reply: JsonObject,
  rest = 'Run the phaseline command without --json to see all of it.',
): JsonObject {
  let fitted = reply;
  for (let cap = 6000; cap >= 20 && sizeOf(fitted) > LIMITS.replyBytes; cap = Math.floor(cap * 0.75)) {
    const cut = new Set<string>();
    const smaller = capped(reply, cap, '', cut) as JsonObject;
    fitted = { ...smaller, truncated: `Cut to fit: ${shorten([...cut].join(', '), 300)}. ${rest}` };
  }
  return fitted;
}
