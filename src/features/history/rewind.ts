import { z } from 'zod';
import { text } from '../../core/arguments.js';
import type { HistoryEntry, WorkMove } from '../../core/history/entry.js';
import { findEntry, type HistoryPath, type HistoryTree, lineTo, pathBetween } from '../../core/history/tree.js';
import type { Transaction } from '../../core/transaction.js';
import { rewindTrailers } from '../../files/audit-log/trailers.js';
import { isJsonObject } from '../../model/json.js';
import { commandFor, digest, newId, shortList } from '../../model/names.js';
import { type PlanEdit, subjectsOf } from '../../model/phase.js';
import { AGAIN, advice } from '../../model/refusal.js';
import type { ChangePreview, DirectChange, DirectProgress } from '../../work/landing/direct/change.js';
import { landDirect } from '../../work/landing/direct/land.js';
import { Ledger, lastFinish, noteFinish } from '../../work/ledger/ledger.js';
import { saveComments } from '../../work/records/archived-phases.js';
import { decisionTag, searchLog } from '../../work/records/log-search.js';
import { defineOperation } from '../define-operation.js';
import { directRemoteOf } from '../team/shared-base/publishers.js';
import { movedPhase, requireNoRunningDependent, requireRewindable, rewindCode, rewindConflict } from './rewind-code.js';
import { type Kept, rewindPlan } from './rewind-plan.js';
import { damageWarnings, openHistory, requireEntries, requireHistory } from './sessions.js';

/** The way from the head of the history to an entry. */
type Route = { tree: HistoryTree & { head: string }; target: HistoryEntry; path: HistoryPath };

function routeIn(found: HistoryTree | undefined, name: string): Route {
  const tree = requireEntries(found);
  const target = findEntry(tree, name);
  return { tree, target, path: pathBetween(tree, tree.head, target.id) };
}

/** The route as it is now. Work that has landed since the rewind was asked for is not the caller's to lose unseen. */
function currentRoute(tx: Transaction, asked: Route): Route {
  const history = requireHistory(tx.project, tx.rules);
  const { session, entry } = history.head() ?? {};
  const isSame = session === asked.tree.session && entry === asked.tree.head;
  const route = isSame ? asked : routeIn(history.treeJoining([asked.target.id]), asked.target.id);
  damageWarnings(route.tree).forEach(tx.warn);
  const isAsked = ({ commit, undone }: WorkMove): boolean =>
    asked.path.moves.some((move) => move.commit === commit && move.undone === undone);
  const others = route.path.moves.filter((move) => !isAsked(move)).map(({ phase }) => phase);
  if (others.length === 0) return route;
  throw rewindConflict(
    `The work of ${shortList(others.map((id) => `"${id}"`))} reached or left the base while the rewind waited, and the rewind would take that back too.`,
    advice`If that is wanted, ${AGAIN}.`,
    { phase_id: others[0] },
  );
}

/**
 * The id of a rewind's line in the log. It follows from the two ends, so that the line is known when it comes back from
 * the remote. No two rewinds leave the same head, since each makes a new one.
 */
function lineIdOf({ tree, target }: Route, from = tree.head): string {
  return digest([tree.session, from, target.id]);
}

function loggedRewinds(tx: Transaction): Set<string> {
  return new Set(searchLog(tx.project.layout, tx, [decisionTag('rewound')]).map(({ record }) => record.id));
}

/**
 * The head from which this rewind has reached the base already, though the history lacks it: its pull request was merged,
 * or its process died after the push.
 */
function publishedFrom(tx: Transaction, route: Route): string | undefined {
  if (!tx.rules.remote) return undefined;
  const { tree } = route;
  const [logged, line] = [loggedRewinds(tx), lineTo(tree, tree.head)];
  // An earlier rewind that the history has accounts for all that was written before it.
  const settled = tree.entries.findLast(({ abandoned }) => abandoned !== undefined);
  const since = settled ? line.slice(line.indexOf(settled)) : line;
  return since.findLast(({ id }) => logged.has(lineIdOf(route, id)))?.id;
}

/** With a `status`, the rewind is not made yet. */
export type Rewind = DirectProgress & {
  to: string;
  label: string;
  /** Phases whose landed work goes, latest first, and those whose work comes back. */
  undone: string[];
  redone: string[];
  /** Phases whose fields in PLAN.md change. */
  changed: string[];
  added: string[];
  removed: string[];
  files: string[];
  kept: Kept[];
  /** Rewinding to this entry takes the rewind back. */
  previous_head: string;
  dry_run?: true;
  already?: true;
  head?: string;
};

function describe({ label, undone, redone, changed, added, removed }: Rewind): string {
  const landed = new Set([...undone, ...redone]);
  const parts = { undid: undone, redid: redone, reset: changed.filter((id) => !landed.has(id)), added, removed };
  const done = Object.entries(parts).flatMap(([verb, ids]) =>
    ids.length > 0 ? [`${verb} ${shortList(ids, 20)}`] : [],
  );
  return `to "${label}"${done.length > 0 ? `: ${done.join('; ')}` : ''}`;
}

/** A repeated complete_phase must name the merge that is in force again, while attempt numbers go on from the last. */
function noteRedone(tx: Transaction, { entered }: HistoryPath): void {
  for (const { landed, result } of entered) {
    if (!landed) continue;
    const { phase, commit } = landed;
    const files_changed = isJsonObject(result) ? result.files_changed : undefined;
    const reply = { phase_id: phase, status: 'completed', merge_commit: commit, files_changed };
    noteFinish(tx, phase, { attempt: lastFinish(tx.project, phase)?.attempt ?? 0, reply });
  }
}

function emptyReply({ tree, target }: Route): Rewind {
  const lists = { undone: [], redone: [], changed: [], added: [], removed: [], files: [], kept: [] };
  return { to: target.id, label: target.label, ...lists, previous_head: tree.head };
}

/** `pushedFrom` is the head from which the base has the rewind already, so that only this clone has yet to follow. */
async function proposeRewind(tx: Transaction, asked: Route, pushedFrom?: string): Promise<ChangePreview<Rewind>> {
  const route = currentRoute(tx, asked);
  const { tree, target, path } = route;
  requireRewindable(tx, path);
  const from = path.moves.length > 0 ? (pushedFrom ?? publishedFrom(tx, route)) : undefined;
  const remaining = from ? pathBetween(tree, tree.head, from) : path;
  const ledger = Ledger.of(tx.project, tx);
  const phases = await Promise.all(remaining.moves.map((move) => movedPhase(ledger, move)));
  const before = tx.plan;
  const { edits, kept } = await rewindPlan(tx, path);
  requireNoRunningDependent(tx, before, path);
  const code = remaining.moves.length > 0 ? await rewindCode(tx, ledger, remaining) : undefined;

  const edited = (...ops: PlanEdit['op'][]): string[] => [
    ...new Set(edits.filter(({ op }) => ops.includes(op)).flatMap((edit) => subjectsOf(edit).slice(-1))),
  ];
  const reply: Rewind = {
    ...emptyReply(route),
    undone: [...new Set(path.undone.map(({ phase }) => phase))],
    redone: [...new Set(path.redone.map(({ phase }) => phase))],
    changed: edited('set', 'rename', 'move'),
    added: edited('add'),
    removed: edited('remove'),
    files: code?.files ?? [],
    kept,
    already: path.left.length + path.entered.length === 0 || undefined,
  };
  const candidate = code && {
    ...code,
    phases,
    message: { subject: `Rewind ${describe(reply)}`, trailers: rewindTrailers(remaining.moves) },
    command: commandFor('rewind', target.id),
    pullRequest: { branch: `rewind/${target.id}` },
  };
  function record(remark?: string): Rewind {
    if (reply.already) return { ...reply, head: tree.head };
    const line = { action: 'rewound', note: [describe(reply), remark].filter(Boolean).join('; ') };
    if (code) tx.logLines({ ...line, id: lineIdOf(route) });
    else if (!from || !loggedRewinds(tx).has(lineIdOf(route, from))) tx.logLines(line);
    noteRedone(tx, path);
    saveComments(tx, before.bytes);
    const head = newId();
    tx.historyEntry = { id: head, parent: target.id, label: `rewind to ${target.label}` };
    return { ...reply, head };
  }
  return { candidate, reply, record };
}

export const rewind = defineOperation({
  name: 'rewind',
  description:
    'Take plan and code to a turn or checkpoint, by a checked commit. Rewinding to previous_head redoes the work.',
  destructive: true,
  input: z.strictObject({ to: text.describe('Turn id or label'), dry_run: z.boolean().optional() }),
  async run({ to, dry_run = false }, project, call): Promise<Rewind> {
    const asked = routeIn((await openHistory(project, call)).treeJoining([to]), to);
    const change: DirectChange<Rewind> = {
      noun: 'rewind',
      key: to,
      dryRun: dry_run,
      movesCode: asked.path.moves.length > 0,
      propose: (tx) => proposeRewind(tx, asked),
      async afterPush(tx, pushed) {
        const { head, previous_head } = (await proposeRewind(tx, asked, pushed.previous_head)).record();
        return { ...pushed, head, previous_head };
      },
      // Whatever has happened since, a call that comes to collect must not take that back too.
      async isAnsweredBy({ head }) {
        if (head !== asked.tree.head)
          call.warn(advice`This rewind was made before the latest turns. To take those back too, ${AGAIN}.`);
        return true;
      },
      meanwhile: emptyReply(asked),
      hints: {
        checksFailed: 'Rewind to another turn, or add a phase that makes the change and mends the rest.',
        onceMerged: advice`${AGAIN}, which makes it a turn of the history`,
      },
    };
    const reply = await landDirect(project, call, change, directRemoteOf);
    return dry_run ? { ...reply, dry_run } : reply;
  },
});
