import { z } from 'zod';
import { nextCursor } from '../../../core/arguments.js';
import { fitReply, pageStart, rowsThatFit, sizeOf } from '../../../core/reply-size.js';
import { transact } from '../../../core/transaction.js';
import { readAndWarn, type View } from '../../../core/view.js';
import type { JsonObject } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { shortList } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import {
  byScore,
  countItems,
  handleOf,
  itemStatus,
  offeredItems,
  type Session,
  sessionsOf,
} from '../../../model/review-session.js';
import { DEFAULT_RULES } from '../../../model/rules.js';
import { readItemStatus } from '../oboe/read-items.js';
import { linksOf, sessionRecord, sessionRow } from '../oboe/records.js';
import { describeItem, describeWithBrief, type ItemDetails, progressOf } from './describe-item.js';
import { moveItem } from './edit-items.js';
import {
  BASE_DIR_ARG,
  defineReviewOperation,
  ITEM_ARGS,
  itemOf,
  pausedRefusal,
  readIfPlanned,
  readSession,
  requireSession,
  SESSION_ARGS,
  sessionFilter,
} from './find.js';

const PAGE_ARGS = { limit: z.int().min(1).optional(), cursor: nextCursor.optional() };

/** A list that a person could go through comes whole, although that passes the usual size of a reply. */
const WHOLE = { rows: 60, bytes: 40_000 };
const PAGE_BYTES = LIMITS.replyBytes - 1000;

/** One page of a list: all of it, `limit` rows, or as many as fit a reply. */
function pageOf<T, Row extends JsonObject>(all: T[], describe: (entry: T) => Row, from: number, limit?: number) {
  let rows = all.slice(from, from + (limit ?? WHOLE.rows)).map(describe);
  if (limit === undefined && (all.length > WHOLE.rows || sizeOf(rows) > WHOLE.bytes)) {
    const fitting = rowsThatFit(rows, (row) => row, PAGE_BYTES, 0);
    const cutToFit = (row: Row): Row => fitReply(row, 'Pass limit to get rows whole.') as Row;
    rows = fitting.length > 0 ? fitting : rows.slice(0, 1).map(cutToFit);
  }
  const next = from + rows.length;
  const truncated = `${rows.length} of ${all.length}. Pass next_cursor as cursor for more, or a larger limit.`;
  return { rows, total: all.length, ...(next < all.length && { next_cursor: String(next), truncated }) };
}

export const listSessions = defineReviewOperation({
  name: 'obo_list_sessions',
  description: 'List the one-by-one review sessions.',
  readOnly: true,
  input: z.strictObject({
    ...BASE_DIR_ARG,
    status_filter: z.string().optional().describe('active, paused, completed, cancelled or incomplete'),
    ...PAGE_ARGS,
  }),
  whole: () => true,
  async run({ status_filter, limit, cursor }, project, call) {
    const wanted = sessionFilter(status_filter);
    const view = await readIfPlanned(project, call);
    const sessions = view ? [...sessionsOf(view.plan).values()] : [];
    const all = sessions.filter(wanted);
    const from = pageStart(call, cursor, all.length, sessions.length);
    const { rows, ...page } = pageOf(all, (session) => sessionRow(session, view?.rules ?? DEFAULT_RULES), from, limit);
    return { sessions: rows, ...page };
  },
});

/** The only session that a caller who names none can mean. With `child`, one that its parent waits for. */
export function impliedSession(sessions: readonly ReturnType<typeof sessionRow>[], child: boolean): string {
  const awaited = new Set(sessions.map((row) => row.active_child_session));
  const current = sessions.filter(({ file, status }) =>
    awaited.has(file) ? status !== 'paused' : !child && status === 'active',
  );
  const [only, ...others] = current.length > 0 || child ? current : sessions;
  if (only && others.length === 0) return only.file;
  if (!only) {
    const hint = `Open one: phaseline obo ${child ? 'create-child' : 'create'} --title TITLE -i items.json`;
    throw new Refusal('PHASE_NOT_FOUND', `There is no ${child ? 'open child' : 'review'} session.`, hint);
  }
  const message = `Several sessions could be meant: ${shortList([only, ...others].map(({ file }) => file))}.`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Name one with --session.');
}

export const sessionStatus = defineReviewOperation({
  name: 'obo_session_status',
  description: "Count a session's items by status, approval and category.",
  readOnly: true,
  input: z.strictObject(SESSION_ARGS),
  async run({ session_file }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    const tally = countItems(session, view.rules);
    const approval = { unreviewed: 0, approved: 0, denied: 0 };
    const categories = new Map<string, { total: number; completed: number }>();
    for (const { approval_status = 'unreviewed', category = 'General', status } of session.items) {
      approval[approval_status]++;
      const { total, completed } = categories.get(category) ?? { total: 0, completed: 0 };
      categories.set(category, { total: total + 1, completed: completed + Number(status === 'completed') });
    }
    return {
      session_file: handleOf(session.id),
      title: session.phase.name,
      status: session.status,
      ...tally,
      pct_done: Math.floor((100 * tally.done) / (tally.total || 1)),
      approval,
      categories: Object.fromEntries(categories),
      ...linksOf(session),
    };
  },
});

export const getSession = defineReviewOperation({
  name: 'oboe_get_session',
  description: "A session's title, dates and links, without its items.",
  readOnly: true,
  input: z.strictObject(SESSION_ARGS),
  async run({ session_file }, project, call) {
    const record = sessionRecord((await readSession(project, call, session_file)).session);
    const { completed_at = null, cancelled_at = null, cancel_reason = null } = record;
    return { ...record, completed_at, cancelled_at, cancel_reason };
  },
});

export const listItems = defineReviewOperation({
  name: 'obo_list_items',
  description: "List a session's items, highest priority first.",
  readOnly: true,
  input: z.strictObject({ ...SESSION_ARGS, status_filter: z.string().optional(), ...PAGE_ARGS }),
  whole: () => true,
  async run({ session_file, status_filter, limit, cursor }, project, call) {
    const wanted = status_filter && status_filter !== 'all' && readItemStatus('status_filter', status_filter);
    const { view, session } = await readSession(project, call, session_file);
    const all = byScore(session.items.filter((item) => !wanted || itemStatus(item, view.rules) === wanted));
    const from = pageStart(call, cursor, all.length, session.items.length);
    const { rows, ...page } = pageOf(all, (item) => describeItem(view, item), from, limit);
    return { items: rows, ...page };
  },
});

export const getItem = defineReviewOperation({
  name: 'obo_get_item',
  description: 'Get one item.',
  readOnly: true,
  input: z.strictObject(ITEM_ARGS),
  rest: 'PLAN.md has all of it.',
  async run({ session_file, item_id }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    return describeWithBrief(view, itemOf(session, call, item_id));
  },
});

type NothingNext = { message: string; blocked?: number; waiting?: number; active_child_session?: null };

function nextIn(view: View, session: Session): ItemDetails | NothingNext {
  if (session.status === 'cancelled') return { message: 'The session was cancelled.' };
  const [item] = offeredItems(view.plan, view.rules, session);
  if (item) return describeWithBrief(view, item);
  const { open, blocked } = countItems(session, view.rules);
  if (open === 0) return { message: 'No item is left: all are completed or skipped.' };
  const waiting = open - blocked;
  const message = `No item can be taken up now: ${blocked} blocked, ${waiting} waiting for a dependency or an unlock.`;
  return { message, blocked, waiting, active_child_session: null };
}

export const nextItem = defineReviewOperation({
  name: 'obo_next',
  description: 'The next item to put to the person: the best in progress, else pending, else deferred.',
  readOnly: true,
  input: z.strictObject(SESSION_ARGS),
  rest: 'PLAN.md has all of it.',
  async run({ session_file }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    if (session.status === 'paused') throw pausedRefusal(call, session);
    return nextIn(view, session);
  },
});

/** In Oboe 0.3 a pause is an answer, not a refusal, and the item can be taken up in the same call. */
export const oboeNextItem = defineReviewOperation({
  name: 'oboe_next',
  description: nextItem.description,
  idempotent: true,
  input: z.strictObject({ ...SESSION_ARGS, mark_in_progress: z.boolean().optional() }),
  rest: 'PLAN.md has all of it.',
  async run({ session_file, mark_in_progress }, project, call) {
    const answer = (view: View) => {
      const session = requireSession(view.plan, call, session_file);
      const progress = progressOf(countItems(session, view.rules));
      if (session.status !== 'paused') return { ...nextIn(view, session), progress };
      const { message, hint, details } = pausedRefusal(call, session);
      return { status: 'paused', message, ...details, action_required: hint };
    };
    if (!mark_in_progress) return answer(await readAndWarn(project, call));
    return transact(project, call, async (tx) => {
      const session = requireSession(tx.plan, call, session_file);
      const [item] = session.status === 'active' ? offeredItems(tx.plan, tx.rules, session) : [];
      if (item) await moveItem(tx, item, 'in_progress');
      return answer(tx);
    });
  },
});
