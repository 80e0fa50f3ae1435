import { Refusal } from '../plan/refusal.js';
import type { Call } from './call.js';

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
