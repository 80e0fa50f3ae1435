import type { Command } from 'commander';
import { historyAsJson, historyAsMarkdown, historyInfo } from '../../formats/history-report.js';
import { readTree, type Tree } from '../../history/history.js';
import type { JsonObject } from '../../plan/json.js';
import { Call } from '../../workflow/call/call.js';
import { compareTurns } from '../../workflow/history/compare.js';
import { getHistory, turnRow } from '../../workflow/history/get-history.js';
import { damageWarnings, openHistory } from '../../workflow/history/open.js';
import type { Project } from '../../workflow/project/project.js';
import { openProject, printWarnings, runOperation, wantsJson } from '../run-operation.js';
import { print } from '../terminal.js';
import { showComparison, showInfo, showTree, showTurns } from './views.js';

type Source = { file?: string; session?: string; limit?: number };

/** The session that the options name. A file needs no project. */
async function openTree(command: Command): Promise<{ tree: Tree; project?: Project }> {
  const { file, session } = command.optsWithGlobals<Source>();
  if (file !== undefined) return { tree: readTree(file) };
  const { project, caller } = await openProject(command, true);
  const history = await openHistory(project, new Call('history', {}, caller));
  const empty = { head: undefined, turns: [], byId: new Map(), statuses: [], carried: [], damagedLines: [] };
  return { tree: history.tree(session) ?? { ...empty, session: history.session() }, project };
}

function answer<T extends JsonObject>(command: Command, tree: Tree, reply: T, render: (reply: T) => string): void {
  const warnings = damageWarnings(tree);
  if (wantsJson(command)) print(JSON.stringify(warnings.length > 0 ? { ...reply, warnings } : reply));
  else {
    print(render(reply));
    printWarnings(warnings);
  }
}

function listing({ session, head, turns }: Tree, limit = turns.length) {
  return { session, head: head ?? null, total: turns.length, turns: turns.slice(-limit).map(turnRow) };
}

export async function printTurns(command: Command): Promise<void> {
  const { file, session, limit } = command.optsWithGlobals<Source>();
  if (file === undefined) await runOperation(command, getHistory, { session, limit }, showTurns);
  else {
    const tree = readTree(file);
    answer(command, tree, listing(tree, limit ?? 50), showTurns);
  }
}

export async function printTree(command: Command): Promise<void> {
  const { tree } = await openTree(command);
  answer(command, tree, listing(tree), () => showTree(tree));
}

export async function printInfo(command: Command): Promise<void> {
  const { tree } = await openTree(command);
  answer(command, tree, historyInfo(tree), showInfo);
}

export async function printComparison(command: Command, names: readonly string[]): Promise<void> {
  const { tree, project } = await openTree(command);
  answer(command, tree, await compareTurns(tree, names, project), showComparison);
}

export async function printExport(command: Command, format: string): Promise<void> {
  const { tree } = await openTree(command);
  answer(command, tree, historyAsJson(tree), (json) =>
    format === 'json' ? JSON.stringify(json, null, 2) : historyAsMarkdown(tree),
  );
}
