import { z } from 'zod';
import { text } from '../../engine/arguments.js';
import { defineOperation } from '../define.js';
import { describeSession, type EntryRow, entryRow } from '../history/get-history.js';
import { damageWarnings, openHistory } from '../history/open.js';

export type EntryInFull = EntryRow & { capsules: string[] };

export const boardHistory = defineOperation({
  name: 'turns',
  description: "The history's sessions, and the latest turns of one with their hand-over notes.",
  readOnly: true,
  input: z.strictObject({ session: text.optional(), limit: z.int().min(1).optional() }),
  whole: () => true,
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
