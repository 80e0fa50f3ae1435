import { z } from 'zod';
import { linksOf, sessionRecord, sessionRow } from '../../formats/oboe/records.js';
import { readChoice, readItemStatus } from '../../formats/oboe/values.js';
import { DEFAULT_RULES } from '../../plan/rules.js';
import {
  byScore,
  handleOf,
  itemStatus,
  SESSION_STATUSES,
  type Session,
  sessionsOf,
  tallyOf,
} from '../../plan/session.js';
import { describeItem, pageOf, paging } from './describe.js';
import {
  base,
  defineReviewOperation,
  itemAt,
  ofItem,
  ofSession,
  readIfPlanned,
  readReviews,
  sessionOf,
} from './find.js';

export function sessionFilter(given: string | undefined): (session: Session) => boolean {
  const wanted = readChoice('status_filter', given || 'all', [...SESSION_STATUSES, 'incomplete', 'all']);
  if (wanted === 'incomplete') return ({ status }) => status === 'active' || status === 'paused';
  return ({ status }) => wanted === 'all' || status === wanted;
}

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
  async run({ status_filter, ...asked }, project, call) {
    const wanted = sessionFilter(status_filter);
    const view = await readIfPlanned(project, call);
    const all = view ? [...sessionsOf(view.plan).values()].filter(wanted) : [];
    const { rows, ...page } = pageOf(all, (session) => sessionRow(session, view?.rules ?? DEFAULT_RULES), asked);
    return { sessions: rows, ...page };
  },
});

export const sessionStatus = defineReviewOperation({
  name: 'obo_session_status',
  description: "Count a session's items by status, approval and category.",
  readOnly: true,
  input: z.strictObject(ofSession),
  async run({ session_file }, project, call) {
    const { plan, rules } = await readReviews(project, call);
    const session = sessionOf(plan, call, session_file);
    const tally = tallyOf(session, rules);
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
    const record = sessionRecord(sessionOf((await readReviews(project, call)).plan, call, session_file));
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
  async run({ session_file, status_filter, ...asked }, project, call) {
    const wanted = status_filter && status_filter !== 'all' && readItemStatus('status_filter', status_filter);
    const view = await readReviews(project, call);
    const { items } = sessionOf(view.plan, call, session_file);
    const all = byScore(items.filter((item) => !wanted || itemStatus(item, view.rules) === wanted));
    const { rows, ...page } = pageOf(all, (item) => describeItem(view, item), asked);
    return { items: rows, ...page };
  },
});

export const getItem = defineReviewOperation({
  name: 'obo_get_item',
  description: 'Get one item.',
  readOnly: true,
  input: z.strictObject(ofItem),
  rest: 'PLAN.md has all of it.',
  async run(address, project, call) {
    const view = await readReviews(project, call);
    const item = itemAt(view.plan, call, address);
    const brief = view.plan.brief(item.id);
    return { ...describeItem(view, item), ...(brief && { brief }) };
  },
});
