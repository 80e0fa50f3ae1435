import { isLocked } from './gates.js';
import type { Json } from './json.js';
import { isFinished, isSession, type Phase, type Plan, type PlanEdit, type Status } from './phase.js';
import { priorityScore, unmetDependencies } from './readiness.js';
import type { Rules } from './rules.js';

export const ITEM_STATUSES = ['pending', 'in_progress', 'deferred', 'blocked', 'completed', 'skipped'] as const;
export const SESSION_STATUSES = ['active', 'paused', 'completed', 'cancelled'] as const;

export type ItemStatus = (typeof ITEM_STATUSES)[number];
export type SessionStatus = (typeof SESSION_STATUSES)[number];

/** A review session as the plan has it. Its status follows from its items, so a hand edit shows at once. */
export interface Session {
  readonly id: string;
  readonly phase: Phase;
  readonly status: SessionStatus;
  /** In file order. */
  readonly items: readonly Phase[];
  /** The session that it came from, which an import may have left behind. */
  readonly parent: string | undefined;
  readonly children: readonly string[];
  /** The child session that it is paused for. */
  readonly activeChild: string | undefined;
}

export function handleOf(id: string): string {
  return `${id}.json`;
}

/** The id in a handle such as `session_1.json`, or in a path that ends in one. */
export function idInHandle(handle: string): string {
  return (handle.trim().split(/[\\/]/).at(-1) ?? '').replace(/\.json$/i, '');
}

function linkIn(phase: Phase, key: string): string | undefined {
  const value = phase.extra[key];
  return typeof value === 'string' || typeof value === 'number' ? String(value).replace(/\.json$/i, '') : undefined;
}

function statusOf(phase: Phase, items: readonly Phase[], paused: boolean): SessionStatus {
  if (phase.status === 'skipped') return 'cancelled';
  if (paused) return 'paused';
  return (items.length > 0 ? items.every(isFinished) : phase.status === 'completed') ? 'completed' : 'active';
}

const indexes = new WeakMap<Plan, ReadonlyMap<string, Session>>();

/** The plan's sessions by id, in file order. */
export function sessionsOf(plan: Plan): ReadonlyMap<string, Session> {
  const known = indexes.get(plan);
  if (known) return known;
  const parentOf = (phase: Phase): string | undefined =>
    phase.parent ?? (isSession(phase) ? linkIn(phase, 'parent_session_file') : undefined);
  const members = new Map(plan.phases.filter(isSession).map((phase) => [phase.id, [] as Phase[]]));
  for (const phase of plan.phases) members.get(parentOf(phase) ?? '')?.push(phase);
  const sessions = new Map<string, Session>();
  for (const [id, own] of members) {
    const phase = plan.byId.get(id) as Phase;
    const items = own.filter((member) => !isSession(member));
    const children = own.filter(isSession);
    const awaited = linkIn(phase, 'active_child_session');
    const activeChild = children.find((child) => child.id === awaited && child.status !== 'skipped')?.id;
    const status = statusOf(phase, items, activeChild !== undefined);
    const parent = parentOf(phase);
    sessions.set(id, { id, phase, status, items, parent, children: children.map((child) => child.id), activeChild });
  }
  indexes.set(plan, sessions);
  return sessions;
}

/** What a session calls one of its phases: 3 for `<session>.3`, else the id as it was typed. */
export function itemIdIn(session: string, id: string): number | string {
  const own = id.startsWith(`${session}.`) ? id.slice(session.length + 1) : id;
  return /^(0|[1-9]\d{0,14})$/.test(own) ? Number(own) : own;
}

export function findItem({ id, items }: Session, itemId: string): Phase | undefined {
  return items.find((item) => item.id === `${id}.${itemId}`) ?? items.find((item) => item.id === itemId);
}

/** Items have no `failed`: one that can be tried again is pending, and a locked one is blocked. */
export function itemStatus(item: Phase, rules: Rules): ItemStatus {
  if (item.status !== 'failed') return item.status;
  return isLocked(item, rules) ? 'blocked' : 'pending';
}

export type ItemCounts = Record<ItemStatus | 'total' | 'open' | 'done', number>;

export function countItems({ items }: Session, rules: Rules): ItemCounts {
  const counts = { pending: 0, in_progress: 0, deferred: 0, blocked: 0, completed: 0, skipped: 0 };
  for (const item of items) counts[itemStatus(item, rules)]++;
  const done = counts.completed + counts.skipped;
  return { total: items.length, ...counts, open: items.length - done, done };
}

/** Highest score first; ties keep file order. */
export function byScore(items: readonly Phase[]): Phase[] {
  return [...items].sort((a, b) => priorityScore(b) - priorityScore(a));
}

/** The items that can be taken up now: those in progress, then pending, then deferred, each by score. */
export function offeredItems(plan: Plan, rules: Rules, session: Session): Phase[] {
  const ready = byScore(session.items).filter(
    (item) => !isLocked(item, rules) && unmetDependencies(plan, item).length === 0,
  );
  return ['in_progress', 'pending', 'deferred'].flatMap((status) =>
    ready.filter((item) => itemStatus(item, rules) === status),
  );
}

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
  const origin = findItem(parent, linkIn(child.phase, 'parent_item_id') ?? '');
  if (!origin) return edits;
  const fields = {
    ...(awaited && origin.status === 'blocked' && statusFields('pending')),
    ...(resolution && { child_session_resolution: resolution }),
  };
  return [...edits, { op: 'set', id: origin.id, fields }];
}
