import { z } from 'zod';
import type { Call } from '../../engine/call.js';
import { transact } from '../../engine/transact.js';
import { readAndWarn, type View } from '../../engine/view.js';
import { advice } from '../../plan/advice.js';
import { Refusal } from '../../plan/refusal.js';
import { handleOf, offeredItems, type Session, tallyOf } from '../../plan/session.js';
import { describeWithBrief, type ItemDetails, progressOf } from './describe.js';
import { defineReviewOperation, ofSession, readSession, sessionOf, wayTo } from './find.js';
import { moveItem } from './mark.js';

type NothingNext = { message: string; blocked?: number; waiting?: number; active_child_session?: null };

export function pausedRefusal(call: Call, { id, activeChild = '' }: Session): Refusal {
  const child = handleOf(activeChild);
  return new Refusal(
    'INVALID_TRANSITION',
    `The session "${id}" is paused for its child session "${activeChild}".`,
    advice`Go through ${child}, then finish it with ${wayTo(call, 'complete_child_session', 'complete-child')}.`,
    { active_child_session: child },
  );
}

function nextIn(view: View, session: Session): ItemDetails | NothingNext {
  if (session.status === 'cancelled') return { message: 'The session was cancelled.' };
  const [item] = offeredItems(view.plan, view.rules, session);
  if (item) return describeWithBrief(view, item);
  const { open, blocked } = tallyOf(session, view.rules);
  if (open === 0) return { message: 'No item is left: all are completed or skipped.' };
  const waiting = open - blocked;
  const message = `No item can be taken up now: ${blocked} blocked, ${waiting} waiting for a dependency or an unlock.`;
  return { message, blocked, waiting, active_child_session: null };
}

export const nextItem = defineReviewOperation({
  name: 'obo_next',
  description: 'The next item to put to the person: the best in progress, else pending, else deferred.',
  readOnly: true,
  input: z.strictObject(ofSession),
  rest: 'PLAN.md has all of it.',
  async run({ session_file }, project, call) {
    const { view, session } = await readSession(project, call, session_file);
    if (session.status === 'paused') throw pausedRefusal(call, session);
    return nextIn(view, session);
  },
});

/** In Oboe 0.3 a pause is an answer, not a refusal, and the item can be taken up in the same call. */
export const takeNextItem = defineReviewOperation({
  name: 'oboe_next',
  description: nextItem.description,
  idempotent: true,
  input: z.strictObject({ ...ofSession, mark_in_progress: z.boolean().optional() }),
  rest: 'PLAN.md has all of it.',
  async run({ session_file, mark_in_progress }, project, call) {
    const answer = (view: View) => {
      const session = sessionOf(view.plan, call, session_file);
      const progress = progressOf(tallyOf(session, view.rules));
      if (session.status !== 'paused') return { ...nextIn(view, session), progress };
      const { message, hint, details } = pausedRefusal(call, session);
      return { status: 'paused', message, ...details, action_required: hint };
    };
    if (!mark_in_progress) return answer(await readAndWarn(project, call));
    return transact(project, call, async (tx) => {
      const session = sessionOf(tx.plan, call, session_file);
      const [item] = session.status === 'active' ? offeredItems(tx.plan, tx.rules, session) : [];
      if (item) await moveItem(tx, item, 'in_progress');
      return answer(tx);
    });
  },
});
