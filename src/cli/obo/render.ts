import { canonicalKey } from '../../files/spellings.js';
import type { SessionRow } from '../../formats/oboe/records.js';
import { itemKey } from '../../formats/oboe/values.js';
import type { Reply } from '../../workflow/call/operation.js';
import type { ItemDetails } from '../../workflow/obo/describe.js';
import type { sessionStatus } from '../../workflow/obo/read.js';
import { indent, table } from '../columns.js';
import { colour, oneLine, plain } from '../terminal.js';

/** A table under a heading row. The last column gives way on a narrow screen. */
function columns(heading: readonly string[], rows: readonly (readonly unknown[])[]): string {
  const head = heading.map((text) => ({ text, paint: colour.dim }));
  return table([head, ...rows.map((row) => row.map(oneLine))], [heading.length - 1]).join('\n');
}

export function renderSessions(sessions: readonly SessionRow[]): string {
  if (sessions.length === 0) return 'No sessions.';
  const rows = sessions.map(({ file, status, open, title }) => [file, status, open, title]);
  return columns(['SESSION', 'STATUS', 'OPEN', 'TITLE'], rows);
}

function approvalOf({ approval_status, approval_mode, approval_lapsed }: ItemDetails): string {
  if (approval_lapsed) return 'lapsed';
  return approval_mode === 'delayed' ? `${approval_status} for later` : approval_status;
}

export function renderItems(items: readonly ItemDetails[]): string {
  if (items.length === 0) return 'No items.';
  const rows = items.map((item) => [item.id, item.priority_score, item.status, approvalOf(item), item.title]);
  return columns(['ID', 'SCORE', 'STATUS', 'APPROVAL', 'TITLE'], rows);
}

/** The keys that the heading of an item shows, or that say nothing to a reader. */
const IN_HEADING = new Set(
  `id title description brief category urgency importance effort dependencies priority_score status
  approval_status approval_mode approved_via approved_by approved_at approval_lapsed blocked_at`.split(/\s+/),
);

function inWords(value: unknown): string {
  if (Array.isArray(value)) return value.map(inWords).join(', ');
  if (typeof value !== 'object' || value === null) return oneLine(value);
  return oneLine('summary' in value ? value.summary : JSON.stringify(value));
}

/** An item's own key may look like one of a phase's, such as `verify`; a reviewer must not take it for that. */
function labelOf(key: string): string {
  return `${oneLine(key)}${canonicalKey(key) && !itemKey(key) ? ' (no effect)' : ''}:`;
}

export function renderItem(item: ItemDetails): string {
  const { id, title, status, category, priority_score, urgency, importance, effort, dependencies } = item;
  const by = item.approved_via ? ` (${[item.approved_by, item.approved_via].filter(Boolean).join(', ')})` : '';
  const scores = `urgency ${urgency}, importance ${importance}, effort ${effort}, dependencies ${dependencies}`;
  const prose = [item.description, item.brief].filter(Boolean).map(plain).join('\n\n');
  const rest = Object.entries(item).filter(([key, value]) => !IN_HEADING.has(key) && (value ?? '') !== '');
  return [
    colour.bold(oneLine(`#${id} ${title}`)),
    oneLine(`${status} · ${approvalOf(item)}${by} · ${category ?? 'General'}`),
    colour.dim(`score ${priority_score}: ${scores}`),
    ...(prose ? ['', indent(prose), ''] : []),
    ...rest.map(([key, value]) => `${colour.dim(labelOf(key))} ${inWords(value)}`),
  ].join('\n');
}

export function renderStatus(reply: Reply<typeof sessionStatus>): string {
  const counted = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? `${count} ${name.replace('_', ' ')}` : []))
      .join(', ') || 'none';
  const { pending, in_progress, deferred, blocked, completed, skipped, active_child_session: child } = reply;
  const categories = Object.entries(reply.categories).map(([name, of]) => `${name} ${of.completed}/${of.total}`);
  return [
    `${colour.bold(oneLine(reply.title))} ${colour.dim(oneLine(reply.session_file))}`,
    oneLine(
      `${reply.status}${child ? ` for ${child}` : ''}: ${reply.done} of ${reply.total} done (${reply.pct_done}%)`,
    ),
    `Items: ${counted({ pending, in_progress, deferred, blocked, completed, skipped })}`,
    `Approval: ${counted(reply.approval)}`,
    oneLine(`Completed by category: ${categories.join(', ') || 'none'}`),
  ].join('\n');
}
