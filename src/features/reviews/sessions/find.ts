// The arguments that Oboe's tools share, and finding the session or the item that they name.

import { resolve } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import { locate } from '../../../core/locate.js';
import type { Operation } from '../../../core/operation.js';
import type { Project } from '../../../core/project.js';
import { runningAttempts } from '../../../core/store/state.js';
import { readAndWarn, type View } from '../../../core/view.js';
import type { JsonObject } from '../../../model/json.js';
import { quoted, shortList } from '../../../model/names.js';
import type { Phase, Plan } from '../../../model/phase.js';
import { Advice, advice, Refusal } from '../../../model/refusal.js';
import {
  findItem,
  handleOf,
  idInHandle,
  itemIdIn,
  SESSION_STATUSES,
  type Session,
  sessionsOf,
} from '../../../model/review-session.js';
import { didYouMean } from '../../../model/spellings.js';
import { defineOperation } from '../../define-operation.js';
import { coordinatorOf, fetchClaimsForDecision } from '../../team/mode.js';
import { readChoice } from '../oboe/read-items.js';

export const sessionName = z.string().min(1);
export const BASE_DIR_ARG = { base_dir: z.string().optional() };
export const SESSION_ARGS = { ...BASE_DIR_ARG, session_file: sessionName };
export const ITEM_ARGS = { ...SESSION_ARGS, item_id: z.string().min(1) };

async function requireOwnProject(project: Project, folder: string): Promise<void> {
  const root = resolve(project.root, folder);
  if (root === project.root) return;
  const named = await locate({ root }).catch(() => undefined);
  if (named?.layout.root === project.root) return;
  const message = `base_dir ${quoted(folder)} is not this server's project, which is ${project.root}.`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Leave base_dir out, or start a server in that project.');
}

/** An operation that takes Oboe's `base_dir`, which can only name the project that it runs in. */
export function defineReviewOperation<Input extends z.ZodObject, Output extends JsonObject>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return defineOperation({
    ...operation,
    async run(input, project, call) {
      if (typeof input.base_dir === 'string') await requireOwnProject(project, input.base_dir);
      if (operation.readOnly) return operation.run(input, project, call);
      if (input.item_id !== undefined) await fetchClaimsForDecision(project, call);
      const running = (): number => runningAttempts(project.state.read()).length;
      const before = running();
      const reply = await operation.run(input, project, call);
      // If the decision parked a running item, the other clones must learn of it.
      if (running() < before) await (await coordinatorOf(project, call)).shareOutcome();
      return reply;
    },
  });
}

/** Names a review tool in advice: as `obo_…` or `oboe_…`, whichever this caller uses, or as its command. */
export function reviewTool(call: Call, tool: string, command: string): Advice {
  const name = `${call.tool.startsWith('oboe_') ? 'oboe' : 'obo'}_${tool}`;
  return new Advice([{ is: 'review tool', name, command }]);
}

/** Undefined where there is no PLAN.md yet. */
export function readIfPlanned(project: Project, call: Call): Promise<View | undefined> {
  return readAndWarn(project, call).catch((error: unknown) => {
    if (error instanceof Refusal && error.code === 'NO_PLAN') return undefined;
    throw error;
  });
}

export function requireSession(plan: Plan, call: Call, given: string): Session {
  const sessions = sessionsOf(plan);
  const id = idInHandle(given);
  const session = sessions.get(given) ?? sessions.get(given.replace(/\.json$/, '')) ?? sessions.get(id);
  if (session) return session;
  const why = plan.byId.has(id) ? ' That phase has no "kind: session".' : didYouMean(id, sessions.keys());
  const hint = advice`${reviewTool(call, 'list_sessions', 'sessions')} lists them.`;
  throw new Refusal('PHASE_NOT_FOUND', `There is no session ${quoted(given)}.${why}`, hint);
}

export async function readSession(project: Project, call: Call, given: string) {
  const view = await readAndWarn(project, call);
  return { view, session: requireSession(view.plan, call, given) };
}

export function sessionFilter(given: string | undefined): (session: Session) => boolean {
  const wanted = readChoice('status_filter', given || 'all', [...SESSION_STATUSES, 'incomplete', 'all']);
  if (wanted === 'incomplete') return ({ status }) => status === 'active' || status === 'paused';
  return ({ status }) => wanted === 'all' || status === wanted;
}

export function itemOf(session: Session, call: Call, itemId: string): Phase {
  const item = findItem(session, itemId.trim());
  if (item) return item;
  const ids = shortList(session.items.map(({ id }) => String(itemIdIn(session.id, id))));
  const message = `The session "${session.id}" has no item ${quoted(itemId)}. It has: ${ids || 'none'}.`;
  throw new Refusal('PHASE_NOT_FOUND', message, advice`${reviewTool(call, 'list_items', 'list')} lists them.`);
}

export type ItemAddress = { session_file: string; item_id: string };

export function itemAt(plan: Plan, call: Call, { session_file, item_id }: ItemAddress): Phase {
  return itemOf(requireSession(plan, call, session_file), call, item_id);
}

export function pausedRefusal(call: Call, { id, activeChild = '' }: Session): Refusal {
  const child = handleOf(activeChild);
  const message = `The session "${id}" is paused for its child session "${activeChild}".`;
  const hint = advice`Go through ${child}, then finish it with ${reviewTool(call, 'complete_child_session', 'complete-child')}.`;
  return new Refusal('INVALID_TRANSITION', message, hint, { active_child_session: child });
}
