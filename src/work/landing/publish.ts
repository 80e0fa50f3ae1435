import type { Project } from '../../core/project.js';
import { attemptOf, withoutAttempt } from '../../core/store/state.js';
import { transact } from '../../core/transact.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { attemptTrailers, unmarkedTrailers } from '../../files/audit-log/trailers.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { looseRuleMarks } from '../../model/gates.js';
import { landingTerms } from '../../model/held-changes.js';
import { buildTree, commitTree } from '../../platform/git/commit-tree.js';
import { auditRecordFor, recordMessage } from '../attempt/audit-record.js';
import { hasNewBrief } from '../attempt/briefing.js';
import { freeAttemptRef } from '../ledger/past-attempts.js';
import { commitWithControlFiles } from '../records/control-commit.js';
import { workspaceFor } from '../workspace/select.js';
import {
  availableNow,
  describeLanding,
  keepCommits,
  type Landed,
  noteLanding,
  type Waiting,
  warnOfMisplaced,
} from './completion.js';
import { type Batch, type Landing, termsOf, topOf, type Verified } from './landing.js';
import { baseMergeMessage } from './merge-base.js';

export type ReleaseLease = () => Promise<void>;

/** Waits until no other clone is checking work for the base. Undefined once `keepWaiting` says no. */
export type TakeLease = (keepWaiting: (holder: string) => boolean) => Promise<ReleaseLease | undefined>;

/** Where verified work goes. */
export interface Publisher {
  /** Whether it can land several phases at once. */
  takesBatches: boolean;
  /** The reply for a phase that has been published, and has yet to reach the base. */
  waiting?(view: View, id: string): Waiting | undefined | Promise<Waiting | undefined>;
  /** Refuses a base on which nothing could be published. It is asked before that base is merged into the work. */
  requireUsableBase?(): Promise<void>;
  takeLease?: TakeLease;
  publish(landing: Landing, batch: Batch): Promise<Published>;
}

/**
 * The reply for the batch's first phase. Otherwise nothing was changed: `overtaken`, since something has moved after
 * the checks, or `one by one`, since the phases cannot go together.
 */
export type Published = Landed | Waiting | 'overtaken' | 'one by one';

export type Landings = [LandingCommit, ...LandingCommit[]];

export async function replyForLanding(project: Project, view: View, { work, commit }: LandingCommit): Promise<Landed> {
  return { ...describeLanding(work.phase.id, commit, work.files.length), available: await availableNow(project, view) };
}

async function moveLocalBase(tx: Transaction, batch: Batch): Promise<Landed | undefined> {
  const landings = await buildLandings(tx, batch);
  if (!landings) return undefined;
  const [first] = landings;
  const { commit, controls } = landings.at(-1) ?? first;
  const { attempt, baseTip, commit: verified } = first.work;
  await workspaceFor(tx.project, attempt).land(tx, { baseTip, verified, commit, controls });
  for (const { work, entry, commit: own } of landings) {
    const { commit: tip, submodules } = work;
    tx.follow(...keepCommits(entry.saved_ref, tip));
    workspaceFor(tx.project, work.attempt).release(tx, { saved: tip, drop_tip: tip, keep_modules: submodules });
    noteLanding(tx, work.attempt, own, work.files.length);
  }
  return replyForLanding(tx.project, tx, first);
}

/** Lands on this clone's own base. */
export const LOCAL_PUBLISHER: Publisher = {
  takesBatches: true,
  publish: async ({ project, call }, batch) =>
    (await transact(project, call, (tx) => moveLocalBase(tx, batch))) ?? 'overtaken',
};

/** The work with its attempt as it is now, if nothing that the gates and the checks relied on has moved since. */
async function ifUnmoved(tx: Transaction, candidate: Verified): Promise<Verified | undefined> {
  const { project } = tx;
  const { baseTip, commit } = candidate;
  const attempt = attemptOf(tx.state, candidate.phase.id);
  if (attempt?.id !== candidate.attempt.id) return undefined;
  const phase = tx.phase(candidate.phase.id);
  if (termsOf({ ...landingTerms(tx, phase), attempt }, commit) !== termsOf(candidate, commit)) return undefined;
  if (hasNewBrief(tx, phase, attempt)) return undefined;
  const workspace = workspaceFor(project, attempt);
  if ((await workspace.requireBaseTip()) !== baseTip || (await workspace.controlFilesBase()) !== baseTip)
    return undefined;
  if ((await project.checkout.tipOf(attempt.branch)) !== commit) return undefined;
  return { ...candidate, attempt };
}

/** One phase's landing. `controls` are the paths whose index entries must follow it. */
export type LandingCommit = { work: Verified; commit: string; controls: string[]; entry: AttemptRecord };

/** For a member, the merge of the base that it would have made itself: the code that was checked, and the base's control files. */
async function codeToLand({ project, rules }: Transaction, work: Verified, before?: LandingCommit): Promise<string> {
  if (!before || !work.member) return work.commit;
  const take = { commit: before.commit, paths: before.controls };
  const tree = await buildTree(project.checkout, { from: work.member.stacked, take });
  return commitTree(project.checkout, tree, [work.head, before.commit], baseMergeMessage(work.attempt, rules));
}

async function buildLanding(tx: Transaction, work: Verified, before?: LandingCommit): Promise<LandingCommit> {
  const { attempt, files, report, evidence, status } = work;
  const phase = tx.phase(work.phase.id);
  const onto = before?.commit ?? work.baseTip;
  const code = await codeToLand(tx, work, before);
  const isSquash = tx.rules.merge_style === 'squash';
  const hasCommits = code !== onto;
  const saved_ref =
    isSquash && hasCommits ? (await freeAttemptRef(tx.project, tx, phase.id, attempt.number)).ref : undefined;
  const marks = [...(work.marks ?? []), ...(evidence.marks ?? []), ...looseRuleMarks(work.rules, work.phase)];
  const entry = auditRecordFor(tx, phase, attempt, {
    outcome: 'completed',
    executor: report.executor_name ?? attempt.executor,
    summary: report.summary,
    problems: report.problems,
    commit: hasCommits ? work.head : undefined,
    saved_ref,
    usage: report.usage,
    files,
    out_of_scope: work.outside.length > 0 ? work.outside : undefined,
    ...evidence,
    marks: marks.length > 0 ? marks : undefined,
  });
  tx.state = withoutAttempt(tx.state, phase.id);
  tx.setStatus(phase, 'completed');
  tx.record([entry]);
  const records = recordMessage(entry);
  const message = { ...records, phase, subject: `${isSquash ? 'Land' : 'Merge'} phase ${phase.id}: ${entry.name}` };
  const trailers = [...attemptTrailers(entry), ...unmarkedTrailers(work.unmarked)];
  const shape = isSquash
    ? { parents: [onto] as const }
    : { parents: [onto, code] as const, records: { ...records, trailers } };
  const recipe = { code, strays: work.strays, status, message, after: before?.entry.id, ...shape };
  const { commit, controls } = await commitWithControlFiles(tx, recipe);
  return { work, commit, controls: [...new Set([...(before?.controls ?? []), ...controls])], entry };
}

/**
 * Builds the landings one on the other, with the plan and the log as they will be after each. No ref moves.
 * Undefined when overtaken.
 */
export async function buildLandings(tx: Transaction, batch: Batch): Promise<Landings | undefined> {
  const live = await Promise.all(batch.map((work) => ifUnmoved(tx, work)));
  const [first, ...members] = live.filter((work) => work !== undefined);
  if (!first || live.includes(undefined)) return undefined;
  const tips = { baseTip: first.baseTip, head: topOf(batch) };
  const status = await workspaceFor(tx.project, first.attempt).requireClearRoot(first.status, tips);
  await warnOfMisplaced(tx, first, status);
  const built: Landings = [await buildLanding(tx, { ...first, status })];
  for (const member of members) built.push(await buildLanding(tx, member, built.at(-1)));
  return built;
}
