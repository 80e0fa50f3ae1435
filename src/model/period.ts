// Dates, times and ages as people type them.
import { Refusal } from './refusal.js';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: HOUR, d: DAY, w: 7 * DAY, y: 365 * DAY };
const AGE = /^(\d{1,6}) ?(s|m|h|d|w|y|(?:second|minute|hour|day|week|month|year)s?)(?: ago)?$/;
const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[t ](\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(z|utc|[+-]\d\d:?\d\d)?)?$/;

/** The first and last millisecond that a date, a time or an age stands for. The log is in UTC, so that is the default. */
export function readTime(name: string, typed: string): { first: number; last: number } {
  const text = typed.trim().toLowerCase();
  const [, count, unit = ''] = AGE.exec(text) ?? [];
  if (count) {
    const moment = Date.now() - Number(count) * (unit.startsWith('month') ? 30 * DAY : (UNITS[unit.charAt(0)] ?? 0));
    return { first: moment, last: moment };
  }
  const daysBack = ['today', 'yesterday'].indexOf(text);
  const dated = daysBack < 0 ? text : new Date(Date.now() - daysBack * DAY).toISOString().slice(0, 10);
  const [, day, minute, second, zone = 'z'] = MOMENT.exec(dated) ?? [];
  const first = Date.parse(`${day}T${minute ?? '00:00'}${second ?? ''}${/\d/.test(zone) ? zone : 'Z'}`);
  // JavaScript takes 30 February for a day in March.
  if (Number.isNaN(first) || new Date(`${day}`).toJSON()?.slice(0, 10) !== day) {
    const message = `${name} is not a date or an age: ${JSON.stringify(typed.slice(0, 60))}.`;
    const hint = 'Give a date (2026-03-01), a time (2026-03-01T14:30Z) or an age (12h, 30d, 2w).';
    throw new Refusal('INVALID_ARGUMENT', message, hint);
  }
  return { first, last: first + (second ? 1 : minute ? 60_000 : DAY) - 1 };
}

/** A test for a record's date. Both ends are included. */
export function readPeriod(since: string | undefined, until: string | undefined): (date: string) => boolean {
  if (since === undefined && until === undefined) return () => true;
  const first = since === undefined ? Number.NEGATIVE_INFINITY : readTime('since', since).first;
  const last = until === undefined ? Number.POSITIVE_INFINITY : readTime('until', until).last;
  if (first > last) throw new Refusal('INVALID_ARGUMENT', 'since is later than until.', 'Swap the two.');
  return (date) => Date.parse(date) >= first && Date.parse(date) <= last;
}
