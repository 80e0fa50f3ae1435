import { z } from 'zod';
import { text } from '../../engine/arguments.js';
import { rowsThatFit } from '../../engine/fit-rows.js';
import { shorten, sizeOf } from '../../engine/reply-size.js';
import type { HistoryTree } from '../../history/tree.js';
import type { HistoryEntry } from '../../history/turn.js';
import { LIMITS } from '../../plan/limits.js';
import { defineOperation } from '../define.js';
import { type Comparison, compareEntries } from './compare.js';
import { damageWarnings, openHistory } from './open.js';

const USUAL_ENTRIES = 50;

export type EntryRow = {
  id: string;
  parent: string | null;
  label: string;
  timestamp: string;
  checkpoint?: true;
  capsule?: true;
  /** The merge commit of the phase that this entry landed. */
  landed?: string;
  /** For a rewind: the head that it left. */
  abandoned?: string;
};

export type HistoryReply = {
  session: string | null;
  head: string | null;
  total: number;
  /** The latest, oldest first. */
  turns: EntryRow[];
  compare?: Comparison;
  truncated?: string;
};

export function entryRow({
  id,
  parent,
  label,
  timestamp,
  checkpoints,
  capsules,
  landed,
  abandoned,
}: HistoryEntry): EntryRow {
  return {
    id,
    parent: parent ?? null,
    label: shorten(label, 200),
    timestamp: timestamp.replace(/\.\d+Z$/, 'Z'),
    checkpoint: checkpoints.length > 0 || undefined,
    capsule: capsules.length > 0 || undefined,
    landed: landed?.commit,
    abandoned,
  };
}

/** The latest entries of a tree that was read whole, as `get_history` lists them. */
export function listEntries({ session, head, entries }: HistoryTree, limit = entries.length) {
  return { session, head: head ?? null, total: entries.length, turns: entries.slice(-limit).map(entryRow) };
}

/** What a reply says of a session's end, which is absent before the first entry. */
export function describeSession(recent: { session: string; head?: string; total: number } | undefined) {
  return { session: recent?.session ?? null, head: recent?.head ?? null, total: recent?.total ?? 0 };
}

export const getHistory = defineOperation({
  name: 'get_history',
  description: 'List the latest turns and checkpoints of the history tree.',
  readOnly: true,
  input: z.strictObject({
    session: text.optional(),
    limit: z.int().min(1).optional(),
    compare: z
      .array(text)
      .refine((names) => names.length === 1 || names.length === 2, 'must name one or two turns')
      .optional()
      .describe('Two turn ids or labels'),
  }),
  whole: ({ limit = 0 }) => limit > USUAL_ENTRIES,
  rest: `A limit over ${USUAL_ENTRIES} gives the reply whole.`,
  async run({ session, limit = USUAL_ENTRIES, compare }, project, call): Promise<HistoryReply> {
    const history = await openHistory(project, call);
    const recent = history.recentEntries(limit, session);
    const tree = compare || recent?.damaged ? history.treeJoining(compare ?? [], session) : undefined;
    damageWarnings(tree).forEach(call.warn);
    const reply: HistoryReply = {
      ...describeSession(recent),
      turns: [],
      compare: compare && (await compareEntries(tree, compare, project)),
    };
    // Drop the oldest entries here, since cutting the reply later would drop the newest.
    const room = limit > USUAL_ENTRIES ? Infinity : LIMITS.replyBytes - sizeOf([reply, ...call.warnings]) - 150;
    reply.turns = rowsThatFit(recent?.entries.toReversed() ?? [], entryRow, room).reverse();
    const earlier = reply.total - reply.turns.length;
    if (earlier > 0)
      reply.truncated = `Earlier turns not listed: ${earlier}. A limit of ${Math.max(reply.total, USUAL_ENTRIES + 1)} lists all.`;
    return reply;
  },
});
