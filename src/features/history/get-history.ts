// Reading the history: its latest entries, for `get_history` and the dashboard, and how two of them differ.

import { z } from 'zod';
import { text } from '../../core/arguments.js';
import type { HistoryEntry } from '../../core/history/entry.js';
import {
  findEntry,
  type HistoryTree,
  type PhaseDifference,
  pathBetween,
  phaseDifferences,
} from '../../core/history/tree.js';
import type { Project } from '../../core/project.js';
import { rowsThatFit, shorten, sizeOf } from '../../core/reply-size.js';
import { LIMITS } from '../../model/limits.js';
import { changesBetween } from '../../platform/git/commits.js';
import { codeAmong } from '../../work/workspace/workspace.js';
import { defineOperation, defineQuery } from '../define-operation.js';
import { damageWarnings, openHistory, requireEntries } from './sessions.js';

type EntryName = Pick<HistoryEntry, 'id' | 'label'>;

export type Comparison = {
  a: EntryName;
  b: EntryName;
  /** Where their lines part. */
  ancestor?: EntryName;
  only_a: number;
  only_b: number;
  phases: PhaseDifference[];
  /** What differs on the base branch. Absent when its commits are not at hand. */
  files?: string[];
};

async function filesBetween(project: Project, a?: string, b?: string): Promise<string[] | undefined> {
  if (!a || !b || !(await project.checkout.hasCommit(a)) || !(await project.checkout.hasCommit(b))) return undefined;
  return codeAmong(project, await changesBetween(project.checkout, a, b));
}

/** How two entries differ. With one name, the other entry is the head. */
export async function compareEntries(
  tree: HistoryTree | undefined,
  names: readonly string[],
  project?: Project,
): Promise<Comparison> {
  const whole = requireEntries(tree);
  const [a, b] = [findEntry(whole, names[0] ?? whole.head), findEntry(whole, names[1] ?? whole.head)];
  const between = pathBetween(whole, a.id, b.id);
  const named = ({ id, label }: HistoryEntry): EntryName => ({ id, label });
  return {
    a: named(a),
    b: named(b),
    ancestor: between.ancestor && named(between.ancestor),
    only_a: between.left.length,
    only_b: between.entered.length,
    phases: phaseDifferences(between),
    files: project && (await filesBetween(project, a.base, b.base)),
  };
}

const USUAL_ENTRIES = 50;

export type EntryRow = Pick<HistoryEntry, 'id' | 'label' | 'timestamp' | 'abandoned'> & {
  parent: string | null;
  checkpoint?: true;
  capsule?: true;
  /** The merge commit of the phase that this entry landed. */
  landed?: string;
};

export function entryRow(entry: HistoryEntry): EntryRow {
  const { id, parent, label, timestamp, checkpoints, capsules, landed, abandoned } = entry;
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
function describeSession(recent: { session: string; head?: string; total: number } | undefined) {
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
  async run({ session, limit = USUAL_ENTRIES, compare }, project, call) {
    const history = await openHistory(project, call);
    const recent = history.recentEntries(limit, session);
    const tree = compare || recent?.damaged ? history.treeJoining(compare ?? [], session) : undefined;
    damageWarnings(tree).forEach(call.warn);
    const reply = {
      ...describeSession(recent),
      turns: [],
      compare: compare && (await compareEntries(tree, compare, project)),
    };
    // Drop the oldest entries here, since cutting the reply later would drop the newest.
    const room = limit > USUAL_ENTRIES ? Infinity : LIMITS.replyBytes - sizeOf([reply, ...call.warnings]) - 150;
    const turns = rowsThatFit(recent?.entries.toReversed() ?? [], entryRow, room).reverse();
    const earlier = reply.total - turns.length;
    const truncated = `Earlier turns not listed: ${earlier}. A limit of ${Math.max(reply.total, USUAL_ENTRIES + 1)} lists all.`;
    return { ...reply, turns, ...(earlier > 0 && { truncated }) };
  },
});

export type EntryInFull = EntryRow & { capsules: string[] };

export const boardHistory = defineQuery({
  name: 'turns',
  description: "The history's sessions, and the latest turns of one with their hand-over notes.",
  input: z.strictObject({ session: text.optional(), limit: z.int().min(1).optional() }),
  async run({ session, limit = Number.POSITIVE_INFINITY }, project, call) {
    const history = await openHistory(project, call);
    const recent = history.recentEntries(limit, session);
    if (recent?.damaged) damageWarnings(history.tree(session)).forEach(call.warn);
    const sessions = history.listSessions(Number.POSITIVE_INFINITY);
    return {
      sessions: sessions.map(({ id, created, turns, current }) => ({ id, created, turns, current })),
      ...describeSession(recent),
      turns: (recent?.entries ?? []).map(
        (entry): EntryInFull => ({ ...entryRow(entry), capsules: entry.capsules.map((capsule) => capsule.text) }),
      ),
    };
  },
});
