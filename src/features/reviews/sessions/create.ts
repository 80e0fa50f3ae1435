import { z } from 'zod';
import { text } from '../../../core/arguments.js';
import { now } from '../../../core/project.js';
import type { Transaction } from '../../../core/transaction.js';
import type { Json, JsonObject } from '../../../model/json.js';
import { quoted, shortList } from '../../../model/names.js';
import { advice, Refusal } from '../../../model/refusal.js';
import { handleOf, idInHandle, itemIdIn, type Session } from '../../../model/review-session.js';
import { didYouMean } from '../../../model/spellings.js';
import { transacting } from '../../define-operation.js';
import { FACTORS, isPhaseKey, itemKey, readItems } from '../oboe/read-items.js';
import { moveItem } from './edit-items.js';
import {
  BASE_DIR_ARG,
  defineReviewOperation,
  itemOf,
  pausedRefusal,
  requireSession,
  reviewTool,
  SESSION_ARGS,
  sessionName,
} from './find.js';

const items = z.array(z.looseObject({}));
const NEW_SESSION_ARGS = {
  ...BASE_DIR_ARG,
  title: text,
  description: z.string().optional(),
  session_filename: z.string().optional(),
};
type NewSession = { title: string; description?: string; items: Record<string, unknown>[]; session_filename?: string };

/** Adds items below the session's last one. Approvals that come with them count as an agent's, so they open no gate. */
function addItems(tx: Transaction, session: Session, given: NewSession['items']): void {
  const present = session.items.map(({ id }) => id);
  const exists = (id: string): boolean => tx.plan.byId.has(id);
  const phases = readItems(given as Json[], { session: session.id, present, via: 'agent', exists });
  const taken = phases.find(({ id }) => exists(id));
  if (taken) throw new Refusal('INVALID_ARGUMENT', `The plan has a phase "${taken.id}".`, 'Give the item another id.');
  const above = [present.at(-1) ?? session.id, ...phases.map(({ id }) => id)];
  tx.edit(phases.map((phase, index) => ({ op: 'add', phase, after: above[index] })));
  tx.followSession(session.id);
  const own = [...new Set(given.flatMap(Object.keys))].filter((key) => !itemKey(key));
  for (const key of own.slice(0, 100)) {
    const guess = isPhaseKey(key) ? '' : didYouMean(key, [...FACTORS, 'description', 'category']);
    if (guess) tx.warnings.push(`The key ${quoted(key)} is kept, but has no effect.${guess}`);
  }
  const idle = own.filter(isPhaseKey);
  if (idle.length > 0) tx.warnings.push(`These keys are kept on the items, but have no effect: ${shortList(idle)}.`);
}

function freeId(tx: Transaction, wanted: string | undefined): string {
  const named = idInHandle(wanted ?? '');
  if (tx.plan.byId.has(named)) {
    const hint = advice`Add to it with ${reviewTool(tx.call, 'merge_items', 'merge')}, or choose another name.`;
    throw new Refusal('INVALID_ARGUMENT', `The plan has "${named}" already.`, hint);
  }
  if (named) return named;
  for (let time = Date.now(); ; time += 1000) {
    const id = `session_${new Date(time).toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '_')}`;
    if (!tx.plan.byId.has(id)) return id;
  }
}

function openSession(tx: Transaction, given: NewSession, links: JsonObject = {}): Session {
  const { title, description } = given;
  const id = freeId(tx, given.session_filename);
  const phase = { id, name: title, kind: 'session', description: description || undefined, created: now(), ...links };
  tx.edit([{ op: 'add', phase }]);
  addItems(tx, requireSession(tx.plan, tx.call, id), given.items);
  tx.logLines({ action: 'session opened', phase: id, note: title });
  return requireSession(tx.plan, tx.call, id);
}

async function create(given: NewSession, tx: Transaction) {
  const { id, status } = openSession(tx, given);
  const path = tx.project.files.pathOf('plan');
  return { session_file: handleOf(id), path, title: given.title, items_created: given.items.length, status };
}

export const createSession = defineReviewOperation({
  name: 'obo_create',
  description:
    'Open a session in PLAN.md to put findings to a person one by one. Give an overview, then loop: obo_next, ask, record the decision.',
  input: z.strictObject({
    ...NEW_SESSION_ARGS,
    items: items.describe(
      'Each: title, description, category, depends_on, file_scope, and 1-5 scores urgency, importance, effort, dependencies',
    ),
  }),
  run: transacting(create, { create: true }),
});

export const mergeItems = defineReviewOperation({
  name: 'obo_merge_items',
  description: 'Add items, as for a new session, to one that exists. A closed session opens again.',
  input: z.strictObject({ ...SESSION_ARGS, items }),
  run: transacting(async ({ session_file, items: given }, tx) => {
    const before = requireSession(tx.plan, tx.call, session_file);
    if (before.status === 'cancelled' && given.length > 0) {
      tx.set(before.id, { status: null, cancelled_at: null, cancel_reason: null });
      tx.logLines({ action: 'session reopened', phase: before.id });
    }
    addItems(tx, before, given);
    const session = requireSession(tx.plan, tx.call, before.id);
    return {
      status: 'ok',
      action: 'merged',
      session_file: handleOf(session.id),
      merged_count: given.length,
      total_items: session.items.length,
      session_status: session.status,
    };
  }),
});

export const createChildSession = defineReviewOperation({
  name: 'obo_create_child_session',
  description: 'Open a nested session. It pauses its parent, and blocks parent_item_id, until it is finished.',
  input: z.strictObject({
    parent_session_file: sessionName,
    ...NEW_SESSION_ARGS,
    items,
    parent_item_id: z.string().optional(),
  }),
  run: transacting(async ({ parent_session_file, parent_item_id, ...given }, tx) => {
    const parent = requireSession(tx.plan, tx.call, parent_session_file);
    if (parent.status === 'paused') throw pausedRefusal(tx.call, parent);
    if (parent.status === 'cancelled') {
      const hint = advice`Open a new one with ${reviewTool(tx.call, 'create', 'create')}.`;
      throw new Refusal('INVALID_TRANSITION', `The session "${parent.id}" was cancelled.`, hint);
    }
    const origin = parent_item_id ? itemOf(parent, tx.call, parent_item_id) : undefined;
    const child = openSession(tx, given, {
      parent: parent.id,
      parent_item_id: origin && String(itemIdIn(parent.id, origin.id)),
    });
    const session_file = handleOf(child.id);
    tx.set(parent.id, { active_child_session: child.id });
    if (origin) {
      const summary = `Waits for the session "${given.title}"`;
      const blocker = { type: 'child_session', session_file, title: given.title, summary };
      await moveItem(tx, origin, 'blocked', { fields: { blocker, blocked_at: now() }, note: summary });
    }
    tx.followSession(parent.id);
    return {
      status: 'ok',
      action: 'child_created',
      parent_session_file: handleOf(parent.id),
      parent_status: 'paused',
      parent_item_id: parent_item_id || null,
      child_session_file: session_file,
      child_status: child.status,
    };
  }),
});
