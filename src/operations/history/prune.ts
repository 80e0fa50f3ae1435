import { z } from 'zod';
import { text } from '../../engine/arguments.js';
import type { Project } from '../../engine/project.js';
import { loadLocked, type View } from '../../engine/view.js';
import { deleteRefs, listRefs } from '../../git/refs.js';
import { History } from '../../history/history.js';
import { DEFAULT_RULES } from '../../plan/rules.js';
import { recordsNewestFirst } from '../../store/archives.js';
import { readTime } from '../audit/period.js';
import { defineOperation } from '../define.js';

export type SavedAttempt = { ref: string; commit: string; date: string };

/** Found through the audit log, which knows when each failed, and which are this project's. */
async function savedBefore({ checkout, layout }: Project, log: View['log'], time: number): Promise<SavedAttempt[]> {
  const refs = new Map(Object.entries(await listRefs(checkout, 'refs/phaseline/attempts/')));
  const old: SavedAttempt[] = [];
  for (const record of refs.size > 0 ? recordsNewestFirst(layout, log?.records ?? []) : []) {
    if (record.type !== 'attempt') continue;
    const { saved_ref: ref, commit, date } = record;
    if (ref && commit && refs.get(ref) === commit && refs.delete(ref) && Date.parse(date) < time)
      old.push({ ref, commit, date });
  }
  return old.reverse();
}

export const pruneSessions = defineOperation({
  name: 'history_prune',
  description: 'Delete old history sessions, never the current one, and list or drop the saved attempts of that age.',
  destructive: true,
  input: z.strictObject({
    older_than: text,
    drop_attempts: z.boolean().optional(),
    only: z.array(text).optional().describe('Drop no other refs than these'),
    dry_run: z.boolean().optional(),
  }),
  whole: () => true,
  async run({ older_than, drop_attempts = false, only, dry_run = false }, project, call) {
    const time = readTime('--older-than', older_than).first;
    return project.withLock(call, async () => {
      const { spec, log } = (await loadLocked(project)).reading.documents;
      const dir = project.historyDir({ ...DEFAULT_RULES, history: spec?.rules.history || true });
      const sessions = dir ? new History(dir).prune(new Date(time), dry_run) : [];
      const attempts = (await savedBefore(project, log, time)).filter(({ ref }) => only?.includes(ref) ?? true);
      if (drop_attempts && !dry_run) await deleteRefs(project.checkout, attempts);
      return {
        sessions: sessions.map(({ id }) => id),
        dropped_attempts: drop_attempts ? attempts : [],
        kept_attempts: drop_attempts ? [] : attempts,
        dry_run: dry_run || undefined,
      };
    });
  },
});
