import { z } from 'zod';
import { text } from '../../engine/arguments.js';
import { rowsThatFit } from '../../engine/fit-rows.js';
import { shorten, sizeOf } from '../../engine/reply-size.js';
import type { Turn } from '../../history/turn.js';
import { LIMITS } from '../../plan/limits.js';
import { defineOperation } from '../define.js';
import { type Comparison, compareTurns } from './compare.js';
import { damageWarnings, openHistory } from './open.js';

const USUAL_TURNS = 50;

export type TurnRow = {
  id: string;
  parent: string | null;
  label: string;
  timestamp: string;
  checkpoint?: true;
  capsule?: true;
  /** The merge commit of the phase that this turn landed. */
  landed?: string;
  /** For a rewind: the head that it left. */
  abandoned?: string;
};

export type HistoryReply = {
  session: string | null;
  head: string | null;
  total: number;
  /** The latest, oldest first. */
  turns: TurnRow[];
  compare?: Comparison;
  truncated?: string;
};

export function turnRow({ id, parent, label, timestamp, checkpoints, capsules, landed, abandoned }: Turn): TurnRow {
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
  whole: ({ limit = 0 }) => limit > USUAL_TURNS,
  rest: `A limit over ${USUAL_TURNS} gives the reply whole.`,
  async run({ session, limit = USUAL_TURNS, compare }, project, call): Promise<HistoryReply> {
    const history = await openHistory(project, call);
    const recent = history.recentTurns(limit, session);
    const tree = compare || recent?.damaged ? history.treeJoining(compare ?? [], session) : undefined;
    damageWarnings(tree).forEach(call.warn);
    const reply: HistoryReply = {
      session: recent?.session ?? null,
      head: recent?.head ?? null,
      total: recent?.total ?? 0,
      turns: [],
      compare: compare && (await compareTurns(tree, compare, project)),
    };
    // The oldest turns give way, where cutting the reply would drop the newest.
    const room = limit > USUAL_TURNS ? Infinity : LIMITS.replyBytes - sizeOf([reply, ...call.warnings]) - 150;
    reply.turns = rowsThatFit(recent?.turns.toReversed() ?? [], turnRow, room).reverse();
    const earlier = reply.total - reply.turns.length;
    if (earlier > 0)
      reply.truncated = `Earlier turns not listed: ${earlier}. A limit of ${Math.max(reply.total, USUAL_TURNS + 1)} lists all.`;
    return reply;
  },
});
