// `rewind`: takes the plan and the code to another history entry, by a new commit that passes the checks and gates.
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import type { Transaction } from '../../engine/transaction.js';
import { type HistoryPath, pathBetween } from '../../history/difference.js';
import { findEntry, type HistoryTree, lineTo } from '../../history/tree.js';
import type { HistoryEntry, WorkMove } from '../../history/turn.js';
import { AGAIN, advice } from '../../plan/advice.js';
import { digest, some } from '../../plan/names.js';
import { decisionTag, searchLog } from '../../store/log-search.js';
import { damageWarnings, openHistory, requireEntries, requireHistory } from './open.js';
import { rewindConflict } from './rewind-guards.js';

/** The way from the head of the history to an entry. */
export type Route = { tree: HistoryTree & { head: string }; target: HistoryEntry; path: HistoryPath };

function routeIn(found: HistoryTree | undefined, name: string): Route {
  const tree = requireEntries(found);
  const target = findEntry(tree, name);
  return { tree, target, path: pathBetween(tree, tree.head, target.id) };
}

/** The route as it is when a rewind is asked for. It takes no lock. */
export async function askedRoute(project: Project, call: Call, name: string): Promise<Route> {
  return routeIn((await openHistory(project, call)).treeJoining([name]), name);
}

/** The route as it is now. Work that has landed since the rewind was asked for is not the caller's to lose unseen. */
export function currentRoute(tx: Transaction, asked: Route): Route {
  const history = requireHistory(tx.project, tx.rules);
  const { session, entry } = history.head() ?? {};
  const isSame = session === asked.tree.session && entry === asked.tree.head;
  const route = isSame ? asked : routeIn(history.treeJoining([asked.target.id]), asked.target.id);
  damageWarnings(route.tree).forEach(tx.warn);
  const isAsked = ({ commit, undone }: WorkMove): boolean =>
    asked.path.moves.some((move) => move.commit === commit && move.undone === undone);
  const others = isSame ? [] : route.path.moves.filter((move) => !isAsked(move)).map(({ phase }) => phase);
  if (others.length === 0) return route;
  throw rewindConflict(
    `The work of ${some(others.map((id) => `"${id}"`))} reached or left the base while the rewind waited, and the rewind would take that back too.`,
    advice`If that is wanted, ${AGAIN}.`,
    { phase_id: others[0] },
  );
}

/**
 * The id of a rewind's line in the log. It follows from the two ends, so that the line is known when it comes back from
 * the remote. No two rewinds leave the same head, since each makes a new one.
 */
export function lineIdOf({ tree, target }: Route, from = tree.head): string {
  return digest([tree.session, from, target.id]);
}

export function loggedRewinds(tx: Transaction): Set<string> {
  return new Set(searchLog(tx.project.layout, tx, [decisionTag('rewound')]).map(({ record }) => record.id));
}

/**
 * The head from which this rewind has reached the base already, though the history lacks it: its pull request was merged,
 * or its process died after the push.
 */
export function publishedFrom(tx: Transaction, route: Route): string | undefined {
  if (!tx.rules.remote) return undefined;
  const { tree } = route;
  const [logged, line] = [loggedRewinds(tx), lineTo(tree, tree.head)];
  // An earlier rewind that the history has accounts for all that was written before it.
  const settled = tree.entries.findLast(({ abandoned }) => abandoned !== undefined);
  const since = settled ? line.slice(line.indexOf(settled)) : line;
  return since.findLast(({ id }) => logged.has(lineIdOf(route, id)))?.id;
}
