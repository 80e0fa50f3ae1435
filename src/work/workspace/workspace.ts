// Defines `Workspace`, the folder and branch in which an attempt works. Its versions are in root.ts and worktree.ts.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { busyRefusal, wrongBranch } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import { passEnvOf } from '../../core/mask-secrets.js';
import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { composeMessage } from '../../files/commit-message.js';
import { shortList, slugOf } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { AGAIN, advice, Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { inScope } from '../../model/scope/scope.js';
import { statOf } from '../../platform/disk/disk.js';
import { branchRef, type Checkout } from '../../platform/git/checkout.js';
import { buildTree, commitTree } from '../../platform/git/commit-tree.js';
import { changesBetween, type FileChange, isAncestor, mergeBase, parentsOf } from '../../platform/git/commits.js';
import { resetPaths, restorePaths } from '../../platform/git/staging.js';
import { isNew, readStatus, type StatusEntry, underAnyOf, withoutSlash } from '../../platform/git/status.js';
import { runStep } from '../../platform/git/steps/run-step.js';
import type { Variables } from '../../toolchains/toolchain.js';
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

export type Tips = { head: string; baseTip: string };

/** `commit` lands the `verified` work on `baseTip`. It changes the control files `controls`. */
export type BaseMove = { baseTip: string; verified: string; commit: string; controls: string[] };

/** `saved` holds all that may be deleted. The branch goes too if it is still at `drop_tip`. */
export type Release = { saved: string; drop_tip: string | undefined; keep_modules?: boolean };

/** The remote's base, now at `baseTip`, has taken the `verified` work. */
export type RemoteLanding = { verified: string; baseTip: string; submodules: boolean };

type BothSides = { own: readonly FileChange[]; incoming: readonly FileChange[] };

/** `announce` hears of the log before `setup` runs. */
export type SetupRenewal = { rules: Rules; commit: string; signal: AbortSignal; announce(log: string): void };

/**
 * Where an attempt works. `workspaceFor` gives the version that an attempt has. A method that takes a transaction only
 * plans its steps, and one that gives an attempt gives it as it is afterwards. What only one version needs does nothing here.
 */
export abstract class Workspace {
  /** Whether it is the person's own checkout. */
  readonly isRoot: boolean;
  /** The top level of its checkout, and the project's folder in it, where the agent works. */
  readonly top: string;
  readonly folder: string;
  /** Where its leftovers go, relative to the root. */
  readonly trash: string;

  constructor(
    readonly project: Project,
    readonly attempt: Attempt,
  ) {
    this.isRoot = !attempt.worktree;
    this.top = attempt.worktree || project.checkout.top;
    this.folder = this.isRoot ? project.root : join(this.top, withoutSlash(project.layout.prefix));
    this.trash = trashOf(attempt);
  }

  /** Undefined when the worktree is gone, or the root has left the attempt's branch. */
  abstract checkout(): Promise<Checkout | undefined>;
  protected abstract requireAnyCheckout(): Checkout;

  // Starting

  /** The base's tip, if the root's state lets this workspace be opened. */
  abstract requireStartingPoint(): Promise<string>;
  /** Checks the branch out: from `branchTip` if it exists, else anew from the base. */
  abstract open(tx: Transaction, baseTip: string, branchTip: string | undefined): Promise<Attempt>;
  /** Takes over a checkout that is on the branch already, although the local store does not know of it. */
  abstract adopt(): Promise<Attempt | undefined>;

  /** What an agent's commands need in order to load this workspace's code. */
  async agentVariables(): Promise<Variables> {
    return {};
  }

  // The control files, of which only the root's copies count

  /** The base commit against which changes to the root's copies are judged. */
  abstract controlFilesBase(): Promise<string>;
  /** Keeps their uncommitted `changes` out of the commit that is about to be made on `head`. */
  abstract leaveOutControlFiles(call: Call, changes: StatusEntry[], head: string, merging?: string): Promise<Attempt>;

  /** Takes in what the base has changed in them since. Returns whether it had moved. */
  async followBase(_call: Call): Promise<boolean> {
    return false;
  }

  /** Saves what the branch's own commits did to these paths, if that would be lost otherwise. */
  async keepControlEdits(_call: Call, _paths: readonly string[], _tips: Tips): Promise<Attempt> {
    return this.attempt;
  }

  /** Gives the branch the base's, so that a merge cannot clash in them. The root's are uncommitted, and must not be touched at all. */
  async settleControlFiles(rules: Rules, { head, baseTip }: Tips, { own, incoming }: BothSides): Promise<void> {
    const { project, attempt, isRoot } = this;
    const isControl = project.layout.controlTest();
    const paths = pathsOf([...own, ...incoming]).filter(isControl);
    if (!(isRoot ? paths : pathsOf(own)).some(isControl)) return;
    const checkout = this.requireAnyCheckout();
    const settled = await this.withControlsOf(rules, head, baseTip);
    const updates = [{ ref: branchRef(attempt.branch), from: head, to: settled }];
    if (settled !== head) await runStep(checkout, { do: 'setRefs', updates, reason: 'control files' });
    await (isRoot ? resetPaths : restorePaths)(checkout, settled, paths);
  }

  /**
   * The commit with the control files that `base` has, so that switching to it leaves the root's copies alone. It is given
   * an ancestor as a second parent: a rebase then drops it, where it would otherwise replay the base's own changes.
   */
  protected async withControlsOf(rules: Rules, commit: string, base: string, parent: string = commit): Promise<string> {
    const { checkout, layout } = this.project;
    const paths = pathsOf(await changesBetween(checkout, commit, base)).filter(layout.controlTest());
    if (paths.length === 0) return commit;
    const tree = await buildTree(checkout, { from: commit, take: { commit: base, paths } });
    const fork = await mergeBase(checkout, parent, base);
    const ancestor = fork === parent ? (await parentsOf(checkout, parent)).slice(0, 1) : [fork];
    const message = composeMessage({ subject: "Take the base's control files" }, rules.commit_style);
    return commitTree(checkout, tree, [parent, ...ancestor], message);
  }

  // Landing

  /** The base's tip, if the root's state lets work land from here. */
  abstract requireBaseTip(): Promise<string>;
  /** Moves the base, as the commit point, and leaves the root on it. `release` follows. */
  abstract land(tx: Transaction, move: BaseMove): Promise<void>;

  /** New changes in the root that fit the phase, and so were probably meant for this workspace. */
  async misplacedFiles(_phase: Phase, _rootStatus?: readonly StatusEntry[]): Promise<string[]> {
    return [];
  }

  /** Gives the root's submodules the commits that these changes point at. */
  async handOverSubmodules(_call: Call, _changes: readonly FileChange[]): Promise<void> {}

  /** Runs `setup` again if what it reads has changed. The caller holds the checks lock. Undefined when it was stopped. */
  async renewSetup(_call: Call, _renewal: SetupRenewal): Promise<Attempt | undefined> {
    return this.attempt;
  }

  /** The root's status, given the workspace's `own`. Refuses if a person's changes are in the way of the landing. */
  async requireClearRoot(own: readonly StatusEntry[], _tips: Tips): Promise<readonly StatusEntry[]> {
    return own;
  }

  // Ending

  /** Clears saved work out, and releases the workspace. `controls` are the control files that the base has changed. */
  abstract vacate(tx: Transaction, saved: SavedWork, controls: string[], keepBranch: boolean): Promise<void>;
  /** The same, for work that has landed on the remote. `later` is what was done here since. */
  abstract vacateLanded(tx: Transaction, landing: RemoteLanding, later?: SavedWork): Promise<void>;

  /** Gives up the branch, and the worktree if it is one. */
  release(tx: Transaction, { drop_tip }: Release): void {
    if (drop_tip) tx.follow({ do: 'deleteBranch', branch: this.attempt.branch, tip: drop_tip });
  }

  /** Once it is vacated: tells of the trash, and gives its path. The removal of a worktree does that itself. */
  reportTrash(call: Call): string | undefined {
    if (!this.isRoot || !existsSync(this.project.layout.local(this.trash))) return undefined;
    call.warn(`What Git does not hold of phase "${this.attempt.phase.id}" was moved to ${this.trash}.`);
    return this.trash;
  }

  /** For a workspace without a checkout. A worktree's HEAD went with it. */
  async requireNothingStranded(): Promise<void> {
    if (this.isRoot) await this.requireNothingOffBranch(this.project.checkout);
  }

  /** Refuses when HEAD has commits that neither the attempt's branch nor its base has: a plain switch would drop them. */
  private async requireNothingOffBranch(checkout: Checkout): Promise<void> {
    const { branch, base } = this.attempt;
    const head = await checkout.resolve('HEAD');
    const [tip, baseTip] = [await checkout.tipOf(branch), await checkout.tipOf(base)];
    if (!head || (await checkout.unfinished())) return;
    for (const known of [tip, baseTip]) if (known && (await isAncestor(checkout, head, known))) return;
    const found = await checkout.branch();
    const isAhead = !tip || (await isAncestor(checkout, tip, head));
    const command = isAhead
      ? `git switch -C ${branch}`
      : `git switch ${branch} && git merge --no-edit ${head.slice(0, 12)}`;
    const { code, message } = wrongBranch(checkout.top, found, branch);
    // In the root, it may be a person who went to a branch of their own.
    const unless =
      found && this.isRoot && tip ? `If they are not the phase's, leave them with git switch ${branch}. ` : '';
    const hint = `${unless}To bring them along, run there: ${command}`;
    throw new Refusal(code, `${message} It has commits that the phase lacks.`, hint);
  }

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
    const checkout = this.requireAnyCheckout();
    await this.requireAtRest(checkout);
    const branch = await checkout.branch();
    if (branch === this.attempt.branch) return checkout;
    await this.requireNothingOffBranch(checkout);
    throw wrongBranch(checkout.top, branch, this.attempt.branch);
  }

  /** A name that is not UTF-8 cannot be handed back to Git, so its file would be passed over without a word. */
  requireReadableNames(entries: readonly StatusEntry[]): void {
    const files = entries
      .filter(({ path, unstaged }) => path.includes('\ufffd') && !'.D'.includes(unstaged))
      .filter(({ path }) => !statOf(join(this.top, path)))
      .map(({ path }) => this.project.layout.fromTop(path));
    if (files.length === 0) return;
    const hint = advice`Rename them, or stage them yourself with git add -A, then ${AGAIN}.`;
    throw new Refusal('UNSAFE_FILES', `These file names are not UTF-8: ${shortList(files)}.`, hint, { files });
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

/** The paths among the changes that are no control files, relative to the project. */
export function codeAmong({ layout }: Project, changes: readonly { path: string }[]): string[] {
  const isControl = layout.controlTest();
  return changes.flatMap(({ path }) => (isControl(path) ? [] : layout.fromTop(path)));
}

/** Undefined if the attempt's branch or its base is gone. */
export async function tipsOf({ checkout }: Project, { branch, base }: Attempt): Promise<Tips | undefined> {
  const [head, baseTip] = [await checkout.tipOf(branch), await checkout.tipOf(base)];
  return head && baseTip ? { head, baseTip } : undefined;
}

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

/** `spared` are no longer ignored, but were when the attempt began. */
export type Uncommitted = Record<'work' | 'controls' | 'spared', StatusEntry[]>;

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
