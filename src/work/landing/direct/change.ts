/** Defines a direct change: one to the base's code that no workspace holds, such as a revert or a rewind. */
import type { Transaction } from '../../../core/transaction.js';
import { requireSafetyKeys } from '../../../core/view.js';
import type { Message } from '../../../files/commit-message.js';
import type { CheckResult } from '../../../model/audit/record.js';
import { landingRequirements, protectedAmong } from '../../../model/gates.js';
import type { JsonObject } from '../../../model/json.js';
import { shortList } from '../../../model/names.js';
import type { Plan } from '../../../model/phase.js';
import type { Words } from '../../../model/refusal.js';
import { Refusal } from '../../../model/refusal.js';
import { changesBetween } from '../../../platform/git/commits.js';
import type { StatusEntry } from '../../../platform/git/status.js';
import { changesToChecks, reviewableAmong } from '../../attempt/review/check-changes.js';
import type { TakeLease } from '../merge-queue.js';

/** Code that is to follow the base's tip. No ref points at it. */
export interface DirectCode {
  base: string;
  tip: string;
  /** The result, with the tip's control files. */
  tree: string;
  /** Those that differ from the tip, relative to the project root. */
  files: string[];
  /** The root's status. */
  status: StatusEntry[];
}

/** A phase whose landed work goes or returns. `ids` are those that it may have before and after the change. */
export type MovedPhase = { phase: string; ids: readonly string[]; undone: boolean; wasReviewed: boolean };

export interface DirectCandidate extends DirectCode {
  phases: readonly MovedPhase[];
  message: Message;
  /** What a person runs to make the change that an agent may not. */
  command: string;
  /** For a protected base. With `reopens`, a record file reopens those phases; without, the control files go along. */
  pullRequest: { branch: string; reopens?: readonly string[] };
}

/** The change as it would be made just now. */
export interface ChangePreview<Reply> {
  /** Undefined when the base needs no commit. */
  candidate?: DirectCandidate;
  /** What would change. */
  reply: Reply;
  /** Adds the lines of the log, which end with `remark`, and the history entry. Gives the reply for a change that is made. */
  record(remark?: string): Reply;
}

/** What the pipeline adds to a reply. `waiting`: on `branch`, for a pull request. */
export type DirectProgress = {
  status?: 'verifying' | 'waiting';
  checks?: readonly CheckResult[];
  commit?: string;
  branch?: string;
  next?: string;
};

export interface DirectChange<Reply extends JsonObject> {
  /** What messages call it. */
  noun: string;
  /** Calls with the same key share one run. */
  key: string;
  dryRun: boolean;
  /** False where it is expected to need no commit, and so need not wait for the landing slot. */
  movesCode: boolean;
  /** Works the change out, or refuses it. It may edit the transaction, and is called anew for every step. */
  propose(tx: Transaction): Promise<ChangePreview<Reply>>;
  /** Once the commit has come back from the remote, records what only this clone keeps. */
  afterPush?(tx: Transaction, reply: Reply & DirectProgress): Promise<Reply & DirectProgress>;
  /** Whether a change that was made while nobody waited answers this call too. */
  isAnsweredBy(earlier: Reply & DirectProgress): Promise<boolean>;
  /** The reply while the checks run. */
  meanwhile: Reply;
  hints: { checksFailed: string; onceMerged: Words };
}

/** A team's remote, which takes a direct change before the local base does. */
export interface DirectRemote {
  name: string;
  /** Takes in what the remote has. */
  refresh(): Promise<unknown>;
  takeLease?: TakeLease;
  /**
   * Pushes the commit that `build` makes to the base, and gives its reply; or else to a branch for a pull request, and
   * gives its name. Undefined when there is no commit, or when the base has moved.
   */
  publish<Built extends DirectProgress>(
    candidate: DirectCandidate,
    build: (tx: Transaction) => Promise<Built | undefined>,
  ): Promise<Built | string | undefined>;
}

function describeMoved(phases: readonly MovedPhase[], why: string): string | undefined {
  const [first] = phases;
  if (!first) return undefined;
  const ids = phases.filter(({ undone }) => undone === first.undone).map(({ phase }) => `"${phase}"`);
  return `${first.undone ? 'undoes' : 'brings back'} ${shortList([...new Set(ids)])}, ${why}`;
}

/**
 * Why only a person may make a direct change, if that is so: what would need a review as a phase's work needs a person
 * here. The plan counts as it was `before` and as `tx` leaves it, so a change cannot take away its own gate.
 */
async function reasonForPerson(tx: Transaction, before: Plan, candidate: DirectCandidate): Promise<string | undefined> {
  const { tip, tree, files, phases } = candidate;
  const { project, rules } = tx;
  const guarded = protectedAmong(rules.protect, files);
  if (guarded.length > 0) return `changes the protected ${shortList(guarded)}`;
  const needsReview = ({ ids }: MovedPhase): boolean => {
    const versions = [before, tx.plan].flatMap((plan) => ids.flatMap((id) => plan.byId.get(id) ?? []));
    return versions.length > 0
      ? versions.some((phase) => landingRequirements(rules, phase).review)
      : landingRequirements(rules).review;
  };
  const reviewed = phases.filter(({ wasReviewed }) => wasReviewed);
  const why =
    describeMoved(phases.filter(needsReview), 'which needs review') ??
    describeMoved(reviewed, 'which a person reviewed');
  if (why || !landingRequirements(rules).protects_checks) return why;
  const changes = await changesBetween(project.checkout, tip, tree);
  const { verify, prove } = rules;
  const work = { from: async () => tip, to: tree, changes, verify, prove, movesPhases: true };
  const ofChecks = reviewableAmong(await changesToChecks(project, work));
  return ofChecks.length > 0 ? `changes the checks (it would have ${shortList(ofChecks, 4, '; ')})` : undefined;
}

/** The change, once it has passed the gates. */
export async function propose<Reply extends JsonObject>(
  tx: Transaction,
  change: DirectChange<Reply>,
): Promise<ChangePreview<Reply>> {
  const before = tx.plan;
  const proposal = await change.propose(tx);
  const { candidate } = proposal;
  if (candidate) requireSafetyKeys(tx);
  const why = candidate && !tx.call.isPerson && (await reasonForPerson(tx, before, candidate));
  if (!why) return proposal;
  const message = `The ${change.noun} ${why}, so it is a person's to make.`;
  throw new Refusal('REVIEW_REQUIRED', message, `Ask the person to run: ${candidate.command}`);
}
