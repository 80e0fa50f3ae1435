import type { Command } from 'commander';
import { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { historyAsJson, historyAsMarkdown, historyInfo } from '../../formats/history-report.js';
import { readTree } from '../../history/read-tree.js';
import type { Tree } from '../../history/tree.js';
import { compareTurns } from '../../operations/history/compare.js';
import { getHistory, turnRow } from '../../operations/history/get-history.js';
import { damageWarnings, openHistory } from '../../operations/history/open.js';
import type { JsonObject } from '../../plan/json.js';
import type { Actions } from '../actions.js';
import { printReply, printWarnings, projectFor, runOperation, wantsJson } from '../run-operation.js';
import { showComparison, showInfo, showTree, showTurns } from './views.js';

/** The session that the options name. A file needs no project. */
async function openTree(command: Command): Promise<{ tree: Tree; project?: Project }> {
  const { file, session } = command.optsWithGlobals<{ file?: string; session?: string }>();
  if (file !== undefined) return { tree: readTree(file) };
  const { project, caller } = await projectFor(command, true);
  const history = await openHistory(project, new Call('history', {}, caller));
  const empty = { head: undefined, turns: [], byId: new Map(), statuses: [], carried: [], damagedLines: [] };
  return { tree: history.tree(session) ?? { ...empty, session: history.session() }, project };
}

function answer<T extends JsonObject>(command: Command, tree: Tree, reply: T, render: (reply: T) => string): void {
  const warnings = damageWarnings(tree);
  printReply(command, warnings.length > 0 ? { ...reply, warnings } : reply, render);
  if (!wantsJson(command)) printWarnings(warnings);
}

function listing({ session, head, turns }: Tree, limit = turns.length) {
  return { session, head: head ?? null, total: turns.length, turns: turns.slice(-limit).map(turnRow) };
}

export const ACTIONS = {
  async history(command, { file, session, limit }) {
    if (file === undefined) return runOperation(command, getHistory, { session, limit }, showTurns);
    const tree = readTree(file);
    answer(command, tree, listing(tree, limit ?? 50), showTurns);
  },
  async tree(command) {
    const { tree } = await openTree(command);
    answer(command, tree, listing(tree), () => showTree(tree));
  },
  async info(command) {
    const { tree } = await openTree(command);
    answer(command, tree, historyInfo(tree), showInfo);
  },
  async compare(command, _flags, ...names) {
    const { tree, project } = await openTree(command);
    answer(command, tree, await compareTurns(tree, names, project), showComparison);
  },
  async export(command, { format }) {
    const { tree } = await openTree(command);
    const render = (json: JsonObject) => (format === 'json' ? JSON.stringify(json, null, 2) : historyAsMarkdown(tree));
    answer(command, tree, historyAsJson(tree), render);
  },
} satisfies Actions;
