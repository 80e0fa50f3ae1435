import type { Reply } from '../../engine/operation.js';
import type { ItemDetails } from '../../operations/obo/describe.js';
import type { listItems, listSessions, sessionStatus } from '../../operations/obo/read.js';
import { approvalOf, otherFields } from '../../operations/obo/wording.js';
import { indent, table } from '../columns.js';
import { colour, oneLine, plain } from '../terminal.js';

/** A table under a heading row. The last column gives way on a narrow screen. */
function columns(heading: readonly string[], rows: readonly (readonly unknown[])[]): string {
  const head = heading.map((text) => ({ text, paint: colour.dim }));
  return table([head, ...rows.map((row) => row.map(oneLine))], [heading.length - 1]).join('\n');
}

export function renderSessions({ sessions }: Reply<typeof listSessions>): string {
  if (sessions.length === 0) return 'No sessions.';
  const rows = sessions.map(({ file, status, open, title }) => [file, status, open, title]);
  return columns(['SESSION', 'STATUS', 'OPEN', 'TITLE'], rows);
}

export function renderItems({ items }: Reply<typeof listItems>): string {
  if (items.length === 0) return 'No items.';
  const rows = items.map((item) => [item.id, item.priority_score, item.status, approvalOf(item), item.title]);
  return columns(['ID', 'SCORE', 'STATUS', 'APPROVAL', 'TITLE'], rows);
}

export function renderItem(item: ItemDetails): string {
  const { id, title, status, category, priority_score, urgency, importance, effort, dependencies } = item;
  const by = item.approved_via ? ` (${[item.approved_by, item.approved_via].filter(Boolean).join(', ')})` : '';
  const scores = `urgency ${urgency}, importance ${importance}, effort ${effort}, dependencies ${dependencies}`;
  const prose = [item.description, item.brief].filter(Boolean).map(plain).join('\n\n');
  return [
    colour.bold(oneLine(`#${id} ${title}`)),
    oneLine(`${status} · ${approvalOf(item)}${by} · ${category ?? 'General'}`),
    colour.dim(`score ${priority_score}: ${scores}`),
    ...(prose ? ['', indent(prose), ''] : []),
    ...otherFields(item).map(([label, text]) => `${colour.dim(`${oneLine(label)}:`)} ${oneLine(text)}`),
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
