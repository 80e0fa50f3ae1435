import { z } from 'zod';
import { pageStart } from '../../engine/paging.js';
import { linksOf, sessionRecord, sessionRow } from '../../formats/oboe/records.js';
import { readItemStatus } from '../../formats/oboe/values.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES } from '../../plan/rules.js';
import { byScore, handleOf, itemStatus, sessionsOf, tallyOf } from '../../plan/session.js';
import { describeItem, describeWithBrief, pageOf, paging } from './describe.js';
import {
  base,
  defineReviewOperation,
  itemOf,
  ofItem,
  ofSession,
  readIfPlanned,
  readSession,
  sessionFilter,
} from './find.js';

export const listSessions = defineReviewOperation({
  name: 'obo_list_sessions',
  description: 'List the one-by-one review sessions.',
  readOnly: true,
  input: z.strictObject({
    ...base,
    status_filter: z.string().optional().describe('active, paused, completed, cancelled or incomplete'),
    ...paging,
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
  const message = `Several sessions could be meant: ${some([only, ...others].map(({ file }) => file))}.`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Name one with --session.');
}

export const sessionStatus = defineReviewOperation({
  name: 'obo_session_status',
  description: "Count a session's items by status, approval and category.",
  readOnly: true,
  input: z.strictObject(ofSession),
  async run({ session_file }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    const tally = tallyOf(session, view.rules);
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
  input: z.strictObject(ofSession),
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
  input: z.strictObject({ ...ofSession, status_filter: z.string().optional(), ...paging }),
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
  input: z.strictObject(ofItem),
  rest: 'PLAN.md has all of it.',
  async run({ session_file, item_id }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    return describeWithBrief(view, itemOf(session, call, item_id));
  },
});
