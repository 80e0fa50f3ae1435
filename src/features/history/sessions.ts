// Opening the history, and the operations that list, begin, continue and prune its sessions.

import { z } from 'zod';
import { parseIfJson, phaseId, text } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import { History } from '../../core/history/history.js';
import type { HistoryTree } from '../../core/history/tree.js';
import type { Project } from '../../core/project.js';
import { recordsNewestFirst } from '../../core/store/archives.js';
import { transact } from '../../core/transaction.js';
import { load, loadLocked, type View } from '../../core/view.js';
import { isJsonObject } from '../../model/json.js';
import { newId, shortList } from '../../model/names.js';
import { readTime } from '../../model/period.js';
import { Refusal } from '../../model/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../model/rules.js';
import { deleteRefs, listRefs } from '../../platform/git/refs.js';
import { showingNews } from '../../work/attempt/briefing.js';
import { defineOperation, defineQuery } from '../define-operation.js';

export function requireHistory(project: Project, rules: Rules): History {
  const dir = project.historyDir(rules);
  if (dir) return new History(dir);
  const cause = project.options.history === false ? '--no-history' : '`history: false` in SPEC.md';
  throw new Refusal('INVALID_ARGUMENT', `History is turned off by ${cause}.`, 'Remove that to keep a history.');
}

/** The project's history, which can be read even when its plan is missing or invalid. */
export async function openHistory(project: Project, call: Call): Promise<History> {
  const { reading } = await load(project, call);
  return requireHistory(project, reading.documents.spec?.rules ?? DEFAULT_RULES);
}

export function requireEntries(tree: HistoryTree | undefined): HistoryTree & { head: string } {
  if (tree?.head !== undefined) return { ...tree, head: tree.head };
  const hint = 'Make a checkpoint first, or take up an earlier session with: phaseline history continue';
  throw new Refusal('INVALID_ARGUMENT', 'This history session has no turns yet.', hint);
}

export function damageWarnings(tree: HistoryTree | undefined): string[] {
  if (!tree?.damagedLines.length) return [];
  const lines = `${tree.damagedLines.length === 1 ? 'line' : 'lines'} ${shortList(tree.damagedLines.map(String))}`;
  return [`History session ${tree.session} is damaged at ${lines}; the rest was read.`];
}

export const listHistorySessions = defineQuery({
  name: 'history_list',
  description: 'List the history sessions, the one written to last first.',
  input: z.strictObject({ limit: z.int().min(1).optional() }),
  run: async ({ limit }, project, call) => ({ sessions: (await openHistory(project, call)).listSessions(limit) }),
});

export const newSession = defineOperation({
  name: 'history_new',
  description: 'Begin an empty history session. The last hand-over note, and those of phases under way, come along.',
  input: z.strictObject({ model: text.optional() }),
  async run({ model }, project, call) {
    const history = await openHistory(project, call);
    const { reading, state } = await load(project, call);
    const failed = reading.documents.plan?.phases.filter(({ status }) => status === 'failed') ?? [];
    const phases = new Set([...state.attempts.map(({ phase }) => phase), ...failed].map(({ id }) => id));
    return project.withLock(call, async () => {
      const previous = history.head()?.session;
      return { session: history.startSession(model, [...phases]), previous };
    });
  },
});

export const continueSession = defineOperation({
  name: 'history_continue',
  description: 'Make an earlier history session the current one. Plan and code stay as they are.',
  input: z.strictObject({ session: text }),
  async run({ session }, project, call) {
    const history = await openHistory(project, call);
    return project.withLock(call, async () => ({
      session: history.continueSession(session),
      head: history.head()?.entry ?? null,
    }));
  },
});

/** Found through the audit log, which knows when each failed, and which are this project's. */
async function savedBefore({ checkout, layout }: Project, log: View['log'], time: number) {
  const refs = new Map(Object.entries(await listRefs(checkout, 'refs/phaseline/attempts/')));
  const old: { ref: string; commit: string; date: string }[] = [];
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

const LONGEST_LABEL = 200;

/** A total, or the counts as a model's API reports them: `{"input": 900, "output": 300}`. */
function totalOf(given: unknown): unknown {
  const counts = parseIfJson(given);
  if (!isJsonObject(counts)) return given;
  const parts = Object.values(counts);
  if (!parts.every((part) => typeof part === 'number')) return given;
  return counts.total ?? counts.total_tokens ?? counts.totalTokens ?? parts.reduce((sum, part) => sum + part, 0);
}

export const checkpoint = defineOperation({
  name: 'checkpoint',
  description: 'Name this point so that rewind can return to it, and leave a hand-over note.',
  input: z.strictObject({
    label: text,
    capsule: z.string().optional().describe('Note for the next agent'),
    phase_id: phaseId.optional().describe('Keep the note with this phase'),
    model: z.string().optional(),
    tokens: z.preprocess(totalOf, z.int().min(0)).optional(),
  }),
  run: showingNews(({ label: typed, capsule, phase_id, model, tokens }, project, call) =>
    transact(project, call, async (tx) => {
      const label = typed.trim();
      if (label.length > LONGEST_LABEL) {
        const message = `The label is longer than ${LONGEST_LABEL} characters.`;
        throw new Refusal('INVALID_ARGUMENT', message, 'Give a short label, and put the rest in capsule.');
      }
      const history = requireHistory(project, tx.rules);
      const phase = phase_id && tx.phase(phase_id).id;
      const id = newId();
      tx.historyEntry = {
        id,
        label,
        checkpoint: { label, capsule: capsule?.trim() ? capsule : undefined, phase, model, tokens },
      };
      return { turn: id, label, session: history.session(), phase_id: phase };
    }),
  ),
});
