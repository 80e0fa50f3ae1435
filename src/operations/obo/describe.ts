import { z } from 'zod';
import { nextCursor } from '../../engine/arguments.js';
import { fitReply, sizeOf } from '../../engine/reply-size.js';
import type { View } from '../../engine/view.js';
import { type ItemRecord, itemRecord } from '../../formats/oboe/records.js';
import { hasLapsed, isLocked } from '../../plan/gates.js';
import type { JsonObject } from '../../plan/json.js';
import { LIMITS } from '../../plan/limits.js';
import { type Channel, isFinished, type Phase } from '../../plan/phase.js';
import { unmetDependencies } from '../../plan/readiness.js';
import type { Tally } from '../../plan/session.js';
import { attemptOf } from '../../store/state.js';

export type ItemDetails = ItemRecord & {
  /** What `start_phase` and the other phase tools call it. */
  phase_id: string;
  approved_via?: Channel;
  approval_lapsed?: true;
  waits_for?: string[];
  locked?: true;
  branch?: string;
};

export function describeItem({ plan, rules, state }: View, item: Phase): ItemDetails {
  const unmet = isFinished(item) ? [] : unmetDependencies(plan, item);
  const branch = attemptOf(state, item.id)?.branch;
  return {
    ...itemRecord(item, rules),
    phase_id: item.id,
    approved_via: item.approved_via,
    // Beside a decision, a name that only came with the item must not pass for whoever made it.
    ...((item.approved_by || item.approved_via) && { approved_by: item.approved_by }),
    ...(hasLapsed(item, () => plan.brief(item.id)) && { approval_lapsed: true }),
    ...(unmet.length > 0 && { waits_for: unmet.map(({ id }) => id) }),
    ...(isLocked(item, rules) && { locked: true }),
    ...(branch && { branch }),
  };
}

export function describeWithBrief(view: View, item: Phase): ItemDetails {
  const brief = view.plan.brief(item.id);
  return { ...describeItem(view, item), ...(brief && { brief }) };
}

export function progressOf({ completed, total, open }: Tally) {
  return { completed, total, remaining: open };
}

export const paging = { limit: z.int().min(1).optional(), cursor: nextCursor.optional() };

/** A list that a person could go through comes whole, although that passes the usual size of a reply. */
const WHOLE = { rows: 60, bytes: 40_000 };
const PAGE_BYTES = LIMITS.replyBytes - 1000;

/** One page of a list: all of it, `limit` rows, or as many as fit a reply. */
export function pageOf<T, Row extends JsonObject>(
  all: readonly T[],
  describe: (entry: T) => Row,
  from: number,
  limit?: number,
): { rows: Row[]; total: number; next_cursor?: string; truncated?: string } {
  let rows = all.slice(from, from + (limit ?? WHOLE.rows)).map(describe);
  if (limit === undefined && (all.length > WHOLE.rows || sizeOf(rows) > WHOLE.bytes)) {
    let room = PAGE_BYTES;
    const end = rows.findIndex((row) => {
      room -= sizeOf(row) + 1;
      return room < 0;
    });
    if (end === 0) rows = [fitReply(rows[0] as Row, 'Pass limit to get rows whole.') as Row];
    else if (end > 0) rows = rows.slice(0, end);
  }
  const next = from + rows.length;
  if (next >= all.length) return { rows, total: all.length };
  const truncated = `${rows.length} of ${all.length}. Pass next_cursor as cursor for more, or a larger limit.`;
  return { rows, total: all.length, next_cursor: String(next), truncated };
}
