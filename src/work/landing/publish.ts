/** The end of a landing: builds its commits, publishes them, and leaves the reply behind for a repeated call. */
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf, withoutAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { attemptTrailers, unmarkedTrailers } from '../../files/audit-log/trailers.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { looseRuleMarks } from '../../model/gates.js';
import { rulesForLanding } from '../../model/held-changes.js';
import { shortList } from '../../model/names.js';
import type { RefusalText } from '../../model/refusal.js';
import { buildTree, commitTree } from '../../platform/git/commit-tree.js';
import type { Step } from '../../platform/git/steps/run-step.js';
import { hasNewBrief } from '../attempt/briefing.js';
import { auditRecordFor, recordMessage } from '../attempt/end-attempt.js';
import { notify } from '../attempt/notify.js';
import { RunningPhases } from '../attempt/running.js';
import { freeAttemptRef, Ledger, lastFinish, noteFinish } from '../ledger/ledger.js';
import { commitWithControlFiles } from '../records/control-commit.js';
import { workspaceFor } from '../workspace/select.js';
import { finishWorktreeRemovals } from '../workspace/worktrees/removal.js';
import { baseMergeMessage } from './gather.js';
import { type Batch, checkInputsDigest, type LandingCall, type Verified, type Work } from './landing-call.js';
import type { TakeLease } from './merge-queue.js';

type Landed = {
  phase_id: string;
  status: 'completed';
  /** Absent for a phase that was completed without a landing. */
  merge_commit?: string;
  files_changed?: number;
  note?: string;
  available: string[];
  already?: true;
  trash?: string;
};

/** What a person needs to open a pull request themselves. */
export type PullRequestToOpen = { title: string; body: string; command: string };

/** The verified branch was pushed for a pull request. */
export type Waiting = {
  phase_id: string;
  status: 'waiting';
  branch: string;
  commit?: string;
  /** With `forge`, the one that was opened. */
  pull_request?: Readable<{ number: number; url: string } | PullRequestToOpen>;
  forge_error?: RefusalText;
  next: string;
  trash?: string;
};

export type LandingReply = Landed | Waiting;

/** Lets any field of the union be read before `status` has been looked at. */
type Readable<T, Key extends PropertyKey = T extends unknown ? keyof T : never> = T extends unknown
  ? T & { [Absent in Exclude<Key, keyof T>]?: undefined }
  : never;

/** While it is `verifying` the landing goes on, and the same call joins it again. */
export type Completion = Readable<LandingReply | { phase_id: string; status: 'verifying'; next: string }>;

export function describeLanding(id: string, commit: string, files: number): Omit<Landed, 'available'> {
  const note = files === 0 ? 'The phase made no changes.' : undefined;
  return { phase_id: id, status: 'completed', merge_commit: commit, files_changed: files, note };
}

async function availableNow(project: Project, view: View): Promise<string[]> {
  return (await new RunningPhases(project, view).available(20)).phases.map(({ id }) => id);
}

/** After a squash, the step that keeps the branch's own commits. It must come before the branch goes. */
export function keepCommits(ref: string | undefined, verified: string): Step[] {
  return ref ? [{ do: 'setRefs', updates: [{ ref, to: verified }], reason: 'squash' }] : [];
}

/** Adds the landing to the history, and stores the reply for a repeated call. */
export function noteLanding(tx: Transaction, { phase, number }: Attempt, commit: string, files: number): void {
  const reply = describeLanding(phase.id, commit, files);
  const turn = { base: commit, landed: { phase: phase.id, commit } };
  const call = { tool: 'complete_phase', args: { phase_id: phase.id }, label: `complete_phase ${phase.id}` };
  if (tx.historyEntry?.landed) tx.laterEntries.push({ ...turn, ...call, result: reply });
  else tx.historyEntry = turn;
  noteFinish(tx, phase.id, { attempt: number, reply });
}

function warnOfScope({ call }: LandingCall, { outside }: Work): void {
  if (outside.length > 0) call.warn(`Changed outside file_scope, as the audit record notes: ${shortList(outside)}.`);
}

async function warnOfMisplaced(project: Project, call: Call, work: Work, root?: Work['status']): Promise<void> {
  if (work.phase.file_scope.length === 0) return;
  const files = await workspaceFor(project, work.attempt).misplacedFiles(work.phase, root);
  if (files.length > 0)
    call.warn(`Not part of the phase, because they are in the root and not in its worktree: ${shortList(files)}.`);
}

/** The last step of a landing: removes the worktree, and runs `notify`. */
export async function closeLanding(landing: LandingCall, batch: Batch, published: LandingReply): Promise<LandingReply> {
  const { project, call } = landing;
  const [own] = batch;
  warnOfScope(landing, own);
  for (const mark of own.evidence.marks ?? []) call.warn(`The audit record notes: ${mark}.`);
  const closed = await finishWorktreeRemovals(project, call);
  const tell = ({ rules, attempt, commit, report: { summary } }: Verified): Promise<void> => {
    if (published.status === 'waiting')
      return notify(project, call, rules, 'review_wanted', attempt, { commit, reason: published.next, summary });
    const { merge_commit } = lastFinish(project, attempt.phase.id)?.reply ?? {};
    return notify(project, call, rules, 'landed', attempt, { merge_commit, summary });
  };
  await Promise.all(batch.map(tell));
  return { ...published, ...closed };
}

/** For a phase that is completed already. If this call `offered` the work, it landed in a batch, and is no repeat. */
export async function closeCompleted(landing: LandingCall, view: View, offered: Work | undefined): Promise<Landed> {
  const { project, call, id } = landing;
  const { reply, attempt } = lastFinish(project, id) ?? {};
  const known =
    reply?.status === 'completed' ? reply : { merge_commit: (await Ledger.of(project, view).commitOf(id))?.commit };
  const available = await availableNow(project, view);
  const completed: Landed = { ...known, phase_id: id, status: 'completed', already: true, available };
  if (!offered || attempt !== offered.attempt.number) return completed;
  warnOfScope(landing, offered);
  await warnOfMisplaced(project, call, offered);
  call.removals.add(id);
  return { ...completed, already: undefined, ...(await finishWorktreeRemovals(project, call)) };
}

/** Where verified work goes. */
export interface Publisher {
  /** Whether it can land several phases at once. */
  takesBatches: boolean;
  /** Takes in what other clones have done. */
  refresh?(): Promise<unknown>;
  /** The reply for a phase that has been published, and has yet to reach the base. */
  waiting?(view: View, id: string): Waiting | undefined | Promise<Waiting | undefined>;
  /** Refuses a base on which nothing could be published. It is asked before that base is merged into the work. */
  requireUsableBase?(): Promise<void>;
  takeLease?: TakeLease;
  publish(landing: LandingCall, batch: Batch): Promise<PublishOutcome>;
}

/**
 * The reply for the batch's first phase. Otherwise nothing was changed: `overtaken`, since something has moved after
 * the checks, or `one by one`, since the phases cannot go together.
 */
export type PublishOutcome = LandingReply | 'overtaken' | 'one by one';

export async function replyForLanding(project: Project, view: View, { work, commit }: LandingCommit): Promise<Landed> {
  return { ...describeLanding(work.phase.id, commit, work.files.length), available: await availableNow(project, view) };
}

/** The commit that holds the work of the whole batch. */
export function topOf(batch: Batch): string {
  return batch.at(-1)?.member?.stacked ?? batch[0].commit;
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
  const { baseTip, commit } = candidate;
  const attempt = attemptOf(tx.state, candidate.phase.id);
  if (attempt?.id !== candidate.attempt.id) return undefined;
  const phase = tx.phase(candidate.phase.id);
  if (checkInputsDigest({ ...rulesForLanding(tx, phase), attempt }, commit) !== checkInputsDigest(candidate, commit))
    return undefined;
  if (hasNewBrief(tx, phase, attempt)) return undefined;
  const workspace = workspaceFor(tx.project, attempt);
  if ((await workspace.requireBaseTip()) !== baseTip || (await workspace.controlFilesBase()) !== baseTip)
    return undefined;
  if ((await tx.project.checkout.tipOf(attempt.branch)) !== commit) return undefined;
  return { ...candidate, attempt };
}

/** One phase's landing. `controls` are the paths whose index entries must follow it. */
export type LandingCommit = { work: Verified; commit: string; controls: string[]; entry: AttemptRecord };

export type LandingCommits = [LandingCommit, ...LandingCommit[]];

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
export async function buildLandings(tx: Transaction, batch: Batch): Promise<LandingCommits | undefined> {
  const live = await Promise.all(batch.map((work) => ifUnmoved(tx, work)));
  const [first, ...members] = live.filter((work) => work !== undefined);
  if (!first || live.includes(undefined)) return undefined;
  const tips = { baseTip: first.baseTip, head: topOf(batch) };
  const status = await workspaceFor(tx.project, first.attempt).requireClearRoot(first.status, tips);
  await warnOfMisplaced(tx.project, tx.call, first, status);
  const built: LandingCommits = [await buildLanding(tx, { ...first, status })];
  for (const member of members) built.push(await buildLanding(tx, member, built.at(-1)));
  return built;
}
