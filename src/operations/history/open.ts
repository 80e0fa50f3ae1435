// Opening the history, and the operations that list, begin, continue and prune its sessions.
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { load } from '../../engine/view.js';
import { History } from '../../history/history.js';
import type { HistoryTree } from '../../history/tree.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';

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
  const lines = `${tree.damagedLines.length === 1 ? 'line' : 'lines'} ${some(tree.damagedLines.map(String))}`;
  return [`History session ${tree.session} is damaged at ${lines}; the rest was read.`];
}
