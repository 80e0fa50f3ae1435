// Defines `Workspace`, the folder and branch in which an attempt works. Its versions are in root.ts and worktree.ts.
import { join } from 'node:path';
import { busyRefusal, wrongBranch } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import { passEnvOf } from '../../core/mask-secrets.js';
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { AGAIN, advice } from '../../model/advice.js';
import { slugOf, some } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { inScope } from '../../model/scope/scope.js';
import { statOf } from '../../platform/disk/paths.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { type FileChange, isAncestor } from '../../platform/git/commits.js';
import { isNew, readStatus, type StatusEntry, underAnyOf } from '../../platform/git/status.js';
import type { Variables } from '../../toolchains/toolchain.js';
import { requireNothingOffBranch } from './off-branch-commits.js';
import type { CommandSite } from './warm/warm-checkout.js';

/** An attempt's commits and uncommitted changes in one commit, and what it takes to clear them out of its workspace. */
export interface SavedWork {
  /** The branch's tip with all uncommitted work. */
  snapshot: string;
  /** Whether the snapshot holds nothing but the files on disk, so that taking the commit back loses nothing. */
  undoable: boolean;
  baseTip: string;
  /** The branch's tip, if the branch still exists. */
  tip: string | undefined;
  /** What the workspace was on, which an agent may have taken off the branch. */
  head?: string;
  files: string[];
  submodules: boolean;
  /** Set when the root itself is on the branch: its status, and the attempt's files that a switch would leave there. */
  root?: { status: readonly StatusEntry[]; leftovers: string[]; nested: string[] };
}

/** The workspace's commit, and the base's. */
export type Tips = { head: string; baseTip: string };

/** `commit` lands the `verified` work on `baseTip`. It changes the control files `controls`. */
export type BaseMove = { baseTip: string; verified: string; commit: string; controls: string[] };

/** `saved` holds all that may be deleted. The branch goes too if it is still at `drop_tip`. */
export type Release = { saved: string; drop_tip: string | undefined; keep_modules: boolean };

/** The remote's base, now at `baseTip`, has taken the `verified` work. */
export type RemoteLanding = { verified: string; baseTip: string; submodules: boolean };

/** `announce` hears of the log before `setup` runs. */
export type SetupRenewal = { rules: Rules; commit: string; signal: AbortSignal; announce(log: string): void };

/**
 * Where an attempt works. `workspaceFor` gives the version that an attempt has. A method that takes a transaction only
 * plans its steps, and one that gives an attempt gives it as it is afterwards.
 */
export abstract class Workspace {
  constructor(
    readonly project: Project,
    readonly attempt: Attempt,
  ) {}

  /** Whether it is the person's own checkout. */
  abstract readonly isRoot: boolean;
  /** The top level of its checkout. */
  abstract readonly top: string;
  /** The project's folder in it, where the agent works. */
  abstract readonly folder: string;

  /** Undefined when the worktree is gone, or the root has left the attempt's branch. */
  abstract checkout(): Promise<Checkout | undefined>;
  /** The checkout, on whichever branch. */
  protected abstract requireAnyCheckout(): Checkout;
  /** For a workspace without a checkout: refuses while commits that its branch lacks would be left behind. */
  abstract requireNothingStranded(): Promise<void>;

  // Starting

  /** The base's tip, if the root's state lets this workspace be opened. */
  abstract requireStartingPoint(): Promise<string>;
  /** Checks the branch out: from `branchTip` if it exists, else anew from the base. */
  abstract open(tx: Transaction, baseTip: string, branchTip: string | undefined): Promise<Attempt>;
  /** Takes over a checkout that is on the branch already, although the local store does not know of it. */
  abstract adopt(): Promise<Attempt | undefined>;
  /** What an agent's commands need in order to load this workspace's code. */
  abstract agentVariables(): Promise<Variables>;

  // The control files, of which only the root's copies count

  /** Git's paths of those that are in use here, and that a commit must leave alone. */
  abstract liveControlFiles(): string[];
  /** The base commit against which changes to the root's copies are judged. */
  abstract controlFilesBase(): Promise<string>;
  /** Takes in what the base has changed in them since. Returns whether it had moved. */
  abstract followBase(call: Call): Promise<boolean>;
  /** Keeps their uncommitted `changes` out of the commit that is about to be made on `head`. */
  abstract leaveOutControlFiles(
    call: Call,
    changes: readonly StatusEntry[],
    commits: { head: string; merging: string | undefined },
  ): Promise<Attempt>;
  /** Saves what the branch's own commits did to these `paths`, if that would be lost otherwise. */
  abstract keepControlEdits(call: Call, paths: readonly string[], tips: Tips): Promise<Attempt>;
  /** Before a merge of the base, which must not clash in them. Either side has changed the files given. */
  abstract settleControlFiles(
    rules: Rules,
    tips: Tips,
    changed: { own: readonly FileChange[]; incoming: readonly FileChange[] },
  ): Promise<void>;

  // Landing

  /** The base's tip, if the root's state lets work land from here. */
  abstract requireBaseTip(): Promise<string>;
  /** New changes in the root that fit the phase, and so were probably meant for this workspace. */
  abstract misplacedFiles(phase: Phase, rootStatus?: readonly StatusEntry[]): Promise<string[]>;
  /** Gives the root's submodules the commits that these changes point at. */
  abstract handOverSubmodules(call: Call, changes: readonly FileChange[]): Promise<void>;
  /** Runs `setup` again if what it reads has changed. The caller holds the checks lock. Undefined when it was stopped. */
  abstract renewSetup(call: Call, renewal: SetupRenewal): Promise<Attempt | undefined>;
  /** The root's status, given the workspace's `own`. Refuses if a person's changes are in the way of landing `head`. */
  abstract requireClearRoot(own: readonly StatusEntry[], tips: Tips): Promise<readonly StatusEntry[]>;
  /** Moves the base, as the commit point, and leaves the root on it. `release` follows. */
  abstract land(tx: Transaction, move: BaseMove): Promise<void>;

  // Ending

  /** Gives up the branch, and the worktree if it is one. */
  abstract release(tx: Transaction, release: Release): void;
  /** Clears saved work out, and releases the workspace. `controls` are the control files that the base has changed. */
  abstract vacate(tx: Transaction, saved: SavedWork, controls: readonly string[], keepBranch: boolean): Promise<void>;
  /** The same, for work that has landed on the remote. `later` is what was done here since. */
  abstract vacateLanded(tx: Transaction, landing: RemoteLanding, later?: SavedWork): Promise<void>;
  /** Once it is vacated: tells of the trash, unless the removal of a worktree does, and gives its path. */
  abstract reportTrash(call: Call): string | undefined;

  /** Refuses in the middle of a rebase or the like. A merge of the base is the agent's to conclude, and may go on. */
  async requireAtRest(checkout: Checkout): Promise<void> {
    const unfinished = await checkout.unfinished();
    if (!unfinished) return;
    const { base, bridge } = this.attempt;
    const [merging, baseTip] = [await checkout.resolve('MERGE_HEAD'), await this.project.checkout.tipOf(base)];
    const isOfBase = merging && (merging === bridge || (baseTip && (await isAncestor(checkout, merging, baseTip))));
    if (unfinished !== 'merge' || !isOfBase) throw busyRefusal(checkout.top, unfinished);
  }

  /** The checkout, on the attempt's branch and fit to commit in. */
  async requireCheckout(): Promise<Checkout> {
    const { attempt } = this;
    const checkout = this.requireAnyCheckout();
    await this.requireAtRest(checkout);
    const branch = await checkout.branch();
    if (branch === attempt.branch) return checkout;
    await requireNothingOffBranch(attempt, checkout);
    throw wrongBranch(checkout.top, branch, attempt.branch);
  }

  /** Where its `setup` and `teardown` run. */
  commandSite(seconds: number): CommandSite {
    const { project, attempt } = this;
    return {
      cwd: this.folder,
      env: phaseVariables(project, attempt),
      passEnv: passEnvOf(project),
      log: project.phaseFile('logs', attempt.phase.id, '.setup.log'),
      seconds,
      signal: project.stopping.signal,
    };
  }
}

export function pathsOf(files: readonly { path: string }[]): string[] {
  return files.map(({ path }) => path);
}

/** Where an attempt's leftovers go, relative to the root. */
export function trashOf(attempt: Attempt): string {
  return `.phaseline/trash/${slugOf(attempt.phase.id)}-${attempt.number}`;
}

/** What `verify`, `setup` and the other commands are told. */
export function phaseVariables(project: Project, attempt: Attempt): Record<string, string> {
  return { PHASELINE_PHASE: attempt.phase.id, PHASELINE_ROOT: project.root, PHASELINE_SLOT: String(attempt.slot) };
}

/** A test for the paths that the agent has named in `allow`, as they are or by a pattern. */
export function allowedBy({ layout }: Project, { allowed }: Attempt): (path: string) => boolean {
  return (path) => allowed.includes(layout.fromTop(path)) || inScope(allowed, layout.fromTop(path));
}

/** A test for paths that were ignored when the attempt began, and that nobody has asked to commit. */
export function sparedBy(project: Project, attempt: Attempt): (path: string) => boolean {
  const [wasIgnored, isAllowed] = [underAnyOf(attempt.ignored), allowedBy(project, attempt)];
  return (path) => wasIgnored(path) && !isAllowed(path);
}

export interface Uncommitted {
  work: StatusEntry[];
  controls: StatusEntry[];
  /** No longer ignored, but ignored when the attempt began. */
  spared: StatusEntry[];
}

export function classifyStatus(project: Project, attempt: Attempt, entries: readonly StatusEntry[]): Uncommitted {
  const [isControl, isSpared] = [project.layout.controlTest(), sparedBy(project, attempt)];
  const sorted: Uncommitted = { work: [], controls: [], spared: [] };
  for (const entry of entries) {
    if (isControl(entry.path)) sorted.controls.push(entry);
    else if (isNew(entry) && isSpared(entry.path)) sorted.spared.push(entry);
    else sorted.work.push(entry);
  }
  return sorted;
}

/** The attempt's own changes that are not committed. Without a checkout there are none. */
export async function uncommittedWork(
  project: Project,
  attempt: Attempt,
  checkout: Checkout | undefined,
): Promise<StatusEntry[]> {
  return classifyStatus(project, attempt, checkout ? (await readStatus(checkout)).entries : []).work;
}

/** A name that is not UTF-8 cannot be handed back to Git, so its file would be passed over without a word. */
export function requireReadableNames({ layout }: Project, checkout: Checkout, entries: readonly StatusEntry[]): void {
  const files = entries
    .filter(({ path, unstaged }) => path.includes('\ufffd') && !'.D'.includes(unstaged))
    .filter(({ path }) => !statOf(join(checkout.top, path)))
    .map(({ path }) => layout.fromTop(path));
  if (files.length === 0) return;
  const hint = advice`Rename them, or stage them yourself with git add -A, then ${AGAIN}.`;
  throw new Refusal('UNSAFE_FILES', `These file names are not UTF-8: ${some(files)}.`, hint, { files });
}
