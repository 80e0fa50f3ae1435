// A person's walk through the items that wait for a decision, for `obo review` and the dashboard.

import { z } from 'zod';
import { phaseId } from '../../../core/arguments.js';
import { attemptOf } from '../../../core/store/state.js';
import { readAndWarn, readProject, type View } from '../../../core/view.js';
import { approvalDigest, holdsApproval } from '../../../model/gates.js';
import { isFinished, isSession, type Phase } from '../../../model/phase.js';
import { phaseOf } from '../../../model/readiness.js';
import { offeredItems, type Session } from '../../../model/review-session.js';
import { isGated } from '../../../work/attempt/approval.js';
import { briefOf } from '../../../work/attempt/describe-phase.js';
import { defineQuery } from '../../define-operation.js';
import { describeItem, type ItemDetails, otherFields } from './describe-item.js';
import { approveItem, markBlocked, markSkip } from './edit-items.js';
import { defineReviewOperation, ITEM_ARGS, itemAt, pausedRefusal, readSession, SESSION_ARGS } from './find.js';

function awaitsDecision(view: View, item: Phase): boolean {
  if (attemptOf(view.state, item.id)?.stage === 'running') return false;
  if (item.approval_status !== 'approved') return item.approval_status !== 'denied';
  return isGated(view, item) && !holdsApproval(item, () => view.plan.brief(item.id));
}

/** The ids of the items that wait for a person's decision, best first. */
export function waitingIn(view: View, session: Session): string[] {
  const offered = session.status === 'active' ? offeredItems(view.plan, view.rules, session) : [];
  return offered.filter((item) => awaitsDecision(view, item)).map(({ id }) => id);
}

/** `seen` is given back with a decision, which is refused if the item has changed since. */
function showItem(view: View, phase: Phase) {
  const brief = view.plan.brief(phase.id);
  const runs = phase.verify.length > 0 && { runs: phase.verify };
  const item: ItemDetails = { ...describeItem(view, phase), brief, ...runs };
  return { item, seen: approvalDigest(phase, brief) };
}

export const itemsToDecide = defineReviewOperation({
  name: 'obo_items_to_decide',
  description: "The items that wait for a person's decision, best first, and the item `show` in full.",
  readOnly: true,
  input: z.strictObject({ ...SESSION_ARGS, show: z.string().optional() }),
  whole: () => true,
  async run({ session_file, show }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    if (session.status === 'paused') throw pausedRefusal(call, session);
    const waiting = waitingIn(view, session);
    const open = session.items.filter((item) => !isFinished(item));
    const phase = session.items.find(({ id }) => id === show);
    return {
      title: session.phase.name,
      waiting,
      open: open.length,
      held: open.filter((item) => awaitsDecision(view, item)).length - waiting.length,
      shown: phase && showItem(view, phase),
    };
  },
});

/** What each decision is called afterwards, and the status that it gives the item. */
const DECISIONS = {
  approve: { outcome: 'approved', next: 'pending', status: 'approved', mode: 'immediate' },
  later: { outcome: 'approved for later', next: 'deferred', status: 'approved', mode: 'delayed' },
  deny: { outcome: 'denied', next: 'skipped', status: 'denied' },
} as const;

export const decideItem = defineReviewOperation({
  name: 'obo_decide',
  description:
    'Approve an item for now or for later, deny and so skip it, skip it or block it. It replaces an earlier decision.',
  idempotent: true,
  input: z.strictObject({
    ...ITEM_ARGS,
    decision: z.enum(['approve', 'later', 'deny', 'skip', 'block']),
    note: z.string().optional(),
    seen: z.string().optional(),
  }),
  async run({ decision, note, seen, ...address }, project, call) {
    const { item_id } = address;
    if (decision === 'skip' || decision === 'block') {
      const marked = await (decision === 'skip'
        ? markSkip.run({ ...address, reason: note }, project, call)
        : markBlocked.run({ ...address, blocker: note || 'No reason was given' }, project, call));
      return { item_id, outcome: marked.action };
    }
    const { outcome, next, ...approval } = DECISIONS[decision];
    const { status } = itemAt((await readAndWarn(project, call)).plan, call, address);
    const setAside = status === 'skipped' || status === 'deferred' || status === 'blocked';
    const lifecycle_status = setAside || decision !== 'approve' ? next : undefined;
    await approveItem(project, call, { ...address, lifecycle_status }, { ...approval, note: note || undefined, seen });
    return { item_id, outcome };
  },
});

type ItemInFull = { prose: string; fields: [label: string, text: string][]; seen?: string };

export const boardItem = defineQuery({
  name: 'item',
  description: 'A review session, or one of its items as `obo review` shows it.',
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project, call): Promise<ItemInFull> {
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, phase_id);
    const prose = briefOf(view, phase);
    if (isSession(phase)) return { prose, fields: [] };
    const { item, seen } = showItem(view, phase);
    const { priority_score, urgency, importance, effort, dependencies, approved_by, approved_via } = item;
    const score = `${priority_score}: urgency ${urgency}, importance ${importance}, effort ${effort}, dependencies ${dependencies}`;
    const fields: ItemInFull['fields'] = [['score', score], ...otherFields(item).filter(([key]) => key !== 'phase_id')];
    if (approved_via) fields.push(['decided by', approved_by ? `${approved_by} (${approved_via})` : approved_via]);
    return { prose, fields, seen };
  },
});
