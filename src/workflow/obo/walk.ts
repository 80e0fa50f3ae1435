import { z } from 'zod';
import { holdsApproval, substanceOf } from '../../plan/gates.js';
import { isFinished, type Phase } from '../../plan/phase.js';
import { type ItemStatus, offeredItems } from '../../plan/session.js';
import { attemptOf } from '../../store/state.js';
import { isGated, type Verdict } from '../approval.js';
import type { View } from '../project/view.js';
import { judgeItem } from './approve.js';
import { describeItem, type ItemDetails } from './describe.js';
import { defineReviewOperation, itemAt, ofItem, ofSession, readReviews, sessionOf } from './find.js';
import { pausedRefusal } from './next.js';

export type ItemOnShow = {
  item: ItemDetails;
  brief?: string;
  verify: readonly string[];
  /** Given back with a decision, which is refused if the item has changed since. */
  seen: string;
};

function awaitsDecision(view: View, item: Phase): boolean {
  if (attemptOf(view.state, item.id)?.stage === 'running') return false;
  if (item.approval_status !== 'approved') return item.approval_status !== 'denied';
  return isGated(view, item) && !holdsApproval(item, () => view.plan.brief(item.id));
}

export const itemsToDecide = defineReviewOperation({
  name: 'obo_items_to_decide',
  description: "The items that wait for a person's decision, best first, and the item `show` in full.",
  readOnly: true,
  input: z.strictObject({ ...ofSession, show: z.string().optional() }),
  whole: () => true,
  async run({ session_file, show }, project, call) {
    const view = await readReviews(project, call);
    const session = sessionOf(view.plan, call, session_file);
    if (session.status === 'paused') throw pausedRefusal(call, session);
    const offered = session.status === 'cancelled' ? [] : offeredItems(view.plan, view.rules, session);
    const waiting = offered.filter((item) => awaitsDecision(view, item)).map(({ id }) => id);
    const open = session.items.filter((item) => !isFinished(item));
    const phase = session.items.find(({ id }) => id === show);
    const brief = phase && view.plan.brief(phase.id);
    const shown: ItemOnShow | undefined = phase && {
      item: describeItem(view, phase),
      brief,
      verify: phase.verify,
      seen: substanceOf(phase, brief),
    };
    return {
      title: session.phase.name,
      waiting,
      open: open.length,
      held: open.filter((item) => awaitsDecision(view, item)).length - waiting.length,
      shown,
    };
  },
});

const VERDICTS = {
  approve: { status: 'approved', mode: 'immediate' },
  later: { status: 'approved', mode: 'delayed' },
  deny: { status: 'denied' },
} satisfies Record<string, Verdict>;

export const decideItem = defineReviewOperation({
  name: 'obo_decide',
  description: 'Approve an item for now or for later, or deny and so skip it. It replaces an earlier decision.',
  idempotent: true,
  input: z.strictObject({
    ...ofItem,
    decision: z.enum(['approve', 'later', 'deny']),
    note: z.string().optional(),
    seen: z.string().optional(),
  }),
  async run({ decision, note, seen, ...address }, project, call) {
    const { status } = itemAt((await readReviews(project, call)).plan, call, address);
    const setAside = status === 'skipped' || status === 'deferred' || status === 'blocked';
    const next: Record<typeof decision, ItemStatus | undefined> = {
      approve: setAside ? 'pending' : undefined,
      later: 'deferred',
      deny: 'skipped',
    };
    return judgeItem(project, call, address, { ...VERDICTS[decision], note: note || undefined, seen }, next[decision]);
  },
});
