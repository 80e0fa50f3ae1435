import type { Json } from './json.js';
import type { Plan, PlanEdit, Status } from './phase.js';
import { originOf, type Session, type SessionStatus, sessionsOf } from './session.js';

/** How a session's status is written on its phase. */
export const WRITTEN_STATUS: Record<SessionStatus, Status> = {
  active: 'pending',
  paused: 'blocked',
  completed: 'completed',
  cancelled: 'skipped',
};

/** The fields that give an item or a session this status, with no default and no stale blocker left behind. */
export function statusFields(status: Status): Record<string, Json> {
  return {
    status: status === 'pending' ? null : status,
    ...(status !== 'blocked' && { blocker: null, blocked_at: null }),
  };
}

/** Brings the status written on a session in line with its items. */
export function followItems(plan: Plan, id: string, now: string): PlanEdit[] {
  const session = sessionsOf(plan).get(id);
  if (!session || session.phase.status === WRITTEN_STATUS[session.status]) return [];
  const completed_at = session.status === 'completed' ? now : null;
  return [{ op: 'set', id, fields: { ...statusFields(WRITTEN_STATUS[session.status]), completed_at } }];
}

/** Lets the parent of a child session go on, and the item that the child came from. */
export function resumeParent(plan: Plan, child: Session, resolution?: string): PlanEdit[] {
  const parent = sessionsOf(plan).get(child.parent ?? '');
  if (!parent) return [];
  const awaited = parent.activeChild === child.id;
  const edits: PlanEdit[] = awaited ? [{ op: 'set', id: parent.id, fields: { active_child_session: null } }] : [];
  const origin = originOf(child, parent);
  if (!origin) return edits;
  const fields = {
    ...(awaited && origin.status === 'blocked' && statusFields('pending')),
    ...(resolution && { child_session_resolution: resolution }),
  };
  return [...edits, { op: 'set', id: origin.id, fields }];
}
