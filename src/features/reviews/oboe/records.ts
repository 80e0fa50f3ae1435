/** Gives review sessions and their items in Oboe's shapes, for replies and for export. */
import type { Json, JsonObject } from '../../../model/json.js';
import type { ApprovalMode, ApprovalStatus, Phase, PriorityFactors } from '../../../model/phase.js';
import { factorsOf, priorityScore } from '../../../model/readiness.js';
import {
  countItems,
  handleOf,
  type ItemStatus,
  itemIdIn,
  itemStatus,
  type Session,
} from '../../../model/review-session.js';
import type { Rules } from '../../../model/rules.js';
import { keptIn, ownKeysOf } from './read-items.js';

export type ItemRecord = JsonObject &
  PriorityFactors & {
    id: number | string;
    title: string;
    status: ItemStatus;
    blocker: JsonObject | null;
    approval_status: ApprovalStatus;
    approval_mode: ApprovalMode | null;
    priority_score: number;
  };

/** An item as Oboe has it: every key present, then the item's own. */
export function itemRecord(item: Phase, rules: Rules): ItemRecord {
  const session = item.parent ?? '';
  const own = ownKeysOf(item);
  const or = (key: string, fallback: Json): Json => (own[key] === undefined ? fallback : own[key]);
  const id = itemIdIn(session, item.id);
  const known: ItemRecord = {
    id: keptIn(item).id === String(id) ? String(id) : id,
    title: item.name,
    description: item.description ?? or('description', ''),
    category: item.category ?? or('category', 'General'),
    ...factorsOf(item.priority),
    priority_score: priorityScore(item),
    status: itemStatus(item, rules),
    resolution: item.resolution ?? or('resolution', null),
    skip_reason: or('skip_reason', null),
    blocker: typeof item.blocker === 'string' ? { summary: item.blocker } : (item.blocker ?? null),
    blocked_at: or('blocked_at', null),
    approval_status: item.approval_status ?? 'unreviewed',
    approval_mode: item.approval_mode ?? (item.approval_status === 'approved' ? 'immediate' : null),
    approved_at: item.approved_at ?? null,
    approval_note: item.approval_note ?? or('approval_note', null),
    ...(item.depends_on.length > 0 && { depends_on: item.depends_on.map((other) => itemIdIn(session, other)) }),
    ...(item.file_scope.length > 0 && { file_scope: item.file_scope }),
    ...(item.parallel && { parallel: true }),
  };
  return { ...known, ...own, ...known };
}

export function linksOf({ phase, parent, children, activeChild }: Session) {
  const { child_session_files: imported, parent_item_id = null } = phase.extra;
  const files = [...(Array.isArray(imported) ? imported.map(String) : []), ...children.map(handleOf)];
  return {
    parent_session_file: parent === undefined ? null : handleOf(parent),
    parent_item_id,
    child_session_files: [...new Set(files)],
    active_child_session: activeChild === undefined ? null : handleOf(activeChild),
  };
}

/** A session as Oboe has it, without its items. */
export function sessionRecord(session: Session): JsonObject & ReturnType<typeof linksOf> {
  const { phase } = session;
  const own = ownKeysOf(phase);
  const known = {
    session_file: handleOf(session.id),
    created: own.created ?? null,
    title: phase.name,
    description: phase.description ?? '',
    status: session.status,
    ...linksOf(session),
  };
  return { ...known, ...own, ...known };
}

/** What Oboe's file for the session would hold. */
export function sessionFile(session: Session, rules: Rules): JsonObject {
  const record = { ...sessionRecord(session), items: session.items.map((item) => itemRecord(item, rules)) };
  // A session that was imported without the child it waits for goes on here, but is still paused for Oboe.
  const awaited = session.phase.extra.active_child_session;
  const absent = typeof awaited === 'string' && !session.children.includes(awaited);
  if (!absent || !record.child_session_files.includes(handleOf(awaited)) || session.phase.status !== 'blocked')
    return record;
  return { ...record, status: 'paused', active_child_session: handleOf(awaited) };
}

/** A session's line in a list, and in Oboe's index.json. */
export function sessionRow(session: Session, rules: Rules) {
  const { pending, in_progress, deferred, blocked, open } = countItems(session, rules);
  const { parent_session_file, active_child_session } = linksOf(session);
  const { created } = session.phase.extra;
  return {
    file: handleOf(session.id),
    title: session.phase.name,
    status: session.status,
    pending,
    in_progress,
    deferred,
    blocked,
    actionable: pending + in_progress,
    open,
    created: typeof created === 'string' ? created.slice(0, 10) : null,
    parent_session_file,
    active_child_session,
  };
}
