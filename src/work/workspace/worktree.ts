// A worktree as a workspace. The root stays on the base meanwhile, and the worktree's control files never land.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { requireNoChangesInTheWay, requireRootOnBase } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { FILE_NAMES } from '../../core/store/control-files.js';
import { keepBackup } from '../../core/store/patch-files.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { isPlanArchive } from '../../files/audit-log/archive.js';
import { idOfRecordFile } from '../../files/record-files/record-file.js';
import { shortList, slugOf } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { AGAIN, ALLOW, advice, CALL, Refusal, START_RESUMING, toolNamed } from '../../model/refusal.js';
import { inScope } from '../../model/scope/scope.js';
import { freePath, readIfThere, statOf } from '../../platform/disk/disk.js';
import { Checkout } from '../../platform/git/checkout.js';
import { changesBetween, type FileChange, fileAt, mergeBase } from '../../platform/git/commits.js';
import { restorePaths } from '../../platform/git/staging.js';
import { isNew, readStatus, type StatusEntry } from '../../platform/git/status.js';
import type { BranchMove } from '../../platform/git/steps/enter.js';
import { copySubmoduleCommit, updateSubmodule } from '../../platform/git/worktrees/submodules.js';
import { ownerOf, worktreeAt } from '../../platform/git/worktrees/worktrees.js';
import { processName } from '../../platform/live-processes.js';
import type { Variables } from '../../toolchains/toolchain.js';
import { packagesIn } from '../../toolchains/toolchains.js';
import { Isolation } from './isolation.js';
import { signParked } from './sign-parked.js';
import { projectFolderIn } from './warm/setup-plan.js';
import { lastSetupIn, WarmWorktree } from './warm/warm-worktree.js';
import {
  allowedBy,
  type BaseMove,
  pathsOf,
  type Release,
  type RemoteLanding,
  type SavedWork,
  type SetupRenewal,
  type Tips,
  Workspace,
} from './workspace.js';
import { reserveWorktreePath, takeIdle, worktreePath } from './worktrees/pool.js';

/** Saves a control file that was changed in a worktree, says where, and returns its bytes. */
export function keepControlCopy(project: Project, call: Call, top: string, path: string): Buffer | undefined {
  const file = join(top, path);
  const bytes = statOf(file)?.isFile() ? readIfThere(file) : undefined;
  const kept = bytes ? `It is saved as ${keepBackup(project.layout, basename(path), bytes)}. ` : '';
  const name = project.layout.fromTop(path);
  call.warn(
    advice`${name} was changed in the worktree, but only the root's copy counts. ${kept}Use ${toolNamed('update_phase')} or ${toolNamed('add_phases')}.`,
  );
  return bytes;
}

function verifyIn({ files }: Project, kind: 'plan' | 'spec', id: string, bytes: Buffer | undefined): string {
  const verify =
    kind === 'spec' ? files.tryParse(kind, bytes)?.rules.verify : files.tryParse(kind, bytes)?.byId.get(id)?.verify;
  return JSON.stringify(verify ?? []);
}

export class WorktreeWorkspace extends Workspace {
  async checkout(): Promise<Checkout | undefined> {
    return worktreeAt(this.project.checkout, this.top);
  }

  protected requireAnyCheckout(): Checkout {
    const checkout = worktreeAt(this.project.checkout, this.top);
    if (checkout) return checkout;
    const message = `The worktree of phase "${this.attempt.phase.id}" is gone from ${this.top}.`;
    throw new Refusal('WRONG_WORKSPACE', message, advice`${CALL} ${START_RESUMING} to rebuild it from the branch.`);
  }

  requireStartingPoint(): Promise<string> {
    return this.requireBaseTip();
  }

  async open(tx: Transaction, baseTip: string, was: string | undefined): Promise<Attempt> {
    const { project, attempt } = this;
    const parked = attempt.parked_work?.tip === was ? attempt.parked_work : undefined;
    const at = was === undefined || parked ? was : await signParked(project.checkout, was);
    const placement = { branch: attempt.branch, at: at ?? baseTip, was };
    // A running attempt that has lost its worktree keeps its slot.
    const isRunning = attemptOf(tx.state, attempt.phase.id)?.stage === 'running';
    const idle = isRunning ? undefined : await takeIdle(tx, placement.at);
    const path = idle?.attempt.worktree ?? (await this.add(tx, placement));
    if (idle) tx.commitAt({ do: 'enterBranch', ...placement, from: idle.saved, top: path });
    if (parked) tx.follow({ do: 'uncommit', path, tip: parked.tip, to: parked.parent });
    // Under `run`, what is misplaced in the root is the inspection's to find.
    const isStatusNeeded = !tx.call.caller.isRun || project.layout.prefix !== '';
    const entries = isStatusNeeded ? (await readStatus(project.checkout)).entries : [];
    const prepared = !(await this.needsPreparing(tx, entries));
    return {
      ...attempt,
      worktree: path,
      prepared,
      slot: (idle?.attempt ?? attempt).slot,
      prepared_at: undefined,
      ignored: idle?.attempt.ignored ?? [],
      copied: [],
      root_dirty: pathsOf(entries),
      parked_work: prepared ? undefined : parked,
    };
  }

  /** Plans a new worktree, and gives its path. That is worked out again, since the project may have been moved. */
  private async add(tx: Transaction, placement: BranchMove): Promise<string> {
    const { project, attempt, top } = this;
    const path = worktreePath(tx, attempt.phase.id, attempt.slot);
    await reserveWorktreePath(tx, path, placement.was === undefined);
    const stale = statOf(path) && freePath(project.layout.local(this.trash, 'stale-folder'));
    const former = top === path || statOf(top) ? undefined : top;
    if (stale) tx.warnings.push(`A stale folder was in the worktree's place, and was moved to ${stale}.`);
    tx.commitAt({ do: 'addWorktree', ...placement, path, owner: project.root, stale, former });
    return path;
  }

  /** Whether checking the branch out is not enough, so that `prepareWorktree` has to follow. */
  private async needsPreparing({ rules, call }: Transaction, rootStatus: readonly StatusEntry[]): Promise<boolean> {
    const { checkout, layout } = this.project;
    if (rules.reuse_worktrees || rules.setup?.length || rules.copy.length > 0) return true;
    if (existsSync(join(checkout.top, '.gitmodules'))) return true;
    // A package that no commit holds yet has no folder in the worktree.
    if (layout.prefix && rootStatus.some((entry) => entry.path === `${layout.prefix}PLAN.md` && isNew(entry)))
      return true;
    // Under `run`, the toolchains' own installs stand in for a missing `setup`.
    if (!call.caller.isRun || rules.setup) return false;
    return packagesIn(await projectFolderIn(this.project, checkout, 'tracked')).length > 0;
  }

  async adopt(): Promise<Attempt | undefined> {
    const { project, attempt } = this;
    // A reused worktree is not named for its phase, and is known by its branch.
    const holder = await project.checkout.siblingOn(attempt.branch);
    const checkout = holder && ownerOf(holder) === project.root ? holder : await this.checkout();
    if (!checkout) return undefined;
    // Nothing says when it was prepared, so any ignored file that setup did not make may be the agent's.
    return { ...attempt, worktree: checkout.top, slot: lastSetupIn(checkout)?.slot ?? attempt.slot, prepared_at: 1 };
  }

  /** They find the root's tools, as checks do. */
  override async agentVariables(): Promise<Variables> {
    const { project } = this;
    const checkout = await this.checkout();
    return checkout ? new Isolation(project, checkout, await projectFolderIn(project, checkout), false).forAgent() : {};
  }

  async controlFilesBase(): Promise<string> {
    return (await this.project.checkout.tipOf(this.attempt.base)) ?? this.attempt.controls_from;
  }

  /** The edits are saved, and the files put back. */
  async leaveOutControlFiles(call: Call, changes: StatusEntry[], head: string, merging?: string): Promise<Attempt> {
    // What a merge has staged is the base's.
    const paths = pathsOf(changes.filter(({ unstaged }) => !merging || unstaged !== '.'));
    const attempt = await this.saveControlCopies(call, paths, merging ?? head);
    await restorePaths(this.requireAnyCheckout(), merging ?? head, paths);
    return attempt;
  }

  override async keepControlEdits(call: Call, paths: readonly string[], { head, baseTip }: Tips): Promise<Attempt> {
    if (paths.length === 0) return this.attempt;
    return this.saveControlCopies(call, paths, await mergeBase(this.requireAnyCheckout(), baseTip, head));
  }

  /** The attempt gets a note if `verify` was changed since `original`. */
  private async saveControlCopies(call: Call, paths: readonly string[], original: string): Promise<Attempt> {
    const { project, attempt } = this;
    const checkout = this.requireAnyCheckout();
    let rewrote: string | undefined;
    // A branch that is back from its pull request has what phaseline added for that, and gets it anew.
    for (const path of paths.filter((each) => !idOfRecordFile(basename(each)) && !isPlanArchive(basename(each)))) {
      const bytes = keepControlCopy(project, call, this.top, path);
      for (const kind of ['plan', 'spec'] as const) {
        if (path !== gitPathOf(project, kind)) continue;
        const before = verifyIn(project, kind, attempt.phase.id, await fileAt(checkout, original, path));
        if (before !== verifyIn(project, kind, attempt.phase.id, bytes)) rewrote = FILE_NAMES[kind];
      }
    }
    return rewrote ? project.updateAttempt(call, attempt, { rewrote }) : attempt;
  }

  /** On another branch, the root would have that branch's plan and rules. */
  requireBaseTip(): Promise<string> {
    return requireRootOnBase(this.project, this.attempt.base);
  }

  override async misplacedFiles({ file_scope }: Phase, rootStatus?: readonly StatusEntry[]): Promise<string[]> {
    const { checkout, layout } = this.project;
    const { by_run, root_dirty, allowed } = this.attempt;
    // A person works in the root beside `run`, whose inspection finds what its agent did there.
    if (by_run) return [];
    const [isControl, wasDirty] = [layout.controlTest(), new Set(root_dirty)];
    return pathsOf(rootStatus ?? (await readStatus(checkout)).entries)
      .filter((path) => !isControl(path) && !wasDirty.has(path))
      .map(layout.fromTop)
      .filter((path) => (file_scope.length === 0 || inScope(file_scope, path)) && !inScope(allowed, path));
  }

  override async handOverSubmodules(call: Call, changes: readonly FileChange[]): Promise<void> {
    const { project, attempt } = this;
    const ref = `refs/phaseline/${slugOf(attempt.phase.id)}/${attempt.number}`;
    for (const change of changes.filter(movesSubmodule)) {
      await copySubmoduleCommit(this.requireAnyCheckout(), project.checkout, change, ref);
      call.warn(
        `The phase moves the submodule ${project.layout.fromTop(change.path)}. Once it has landed, run in the root: git submodule update --init`,
      );
    }
  }

  override async renewSetup(call: Call, renewal: SetupRenewal): Promise<Attempt | undefined> {
    const [checkout, { rules, signal }] = [this.requireAnyCheckout(), renewal];
    if (!rules.setup?.length) return this.attempt;
    return new WarmWorktree(this, call, checkout, rules.verify_timeout, signal).renew(rules.setup, renewal);
  }

  override async requireClearRoot(_own: readonly StatusEntry[], { head, baseTip }: Tips): Promise<StatusEntry[]> {
    const { checkout, layout } = this.project;
    const { entries } = await readStatus(checkout);
    // Usually only the control files have changed, and those are never in the way.
    if (!pathsOf(entries).every(layout.controlTest()))
      requireNoChangesInTheWay(this.project, entries, pathsOf(await changesBetween(checkout, baseTip, head)));
    return entries;
  }

  async land(tx: Transaction, { baseTip, commit, controls }: BaseMove): Promise<void> {
    tx.commitAt({ do: 'advance', branch: this.attempt.base, from: baseTip, to: commit, controls });
  }

  /** The worktree is removed, or wiped for reuse, after the transaction: `teardown` is too slow to run under its lock. */
  override release(tx: Transaction, release: Release): void {
    const { attempt } = this;
    const { saved, drop_tip, keep_modules = false } = release;
    const { commonDir } = this.project.checkout;
    // In a copy of the repository, the attempt's path still leads to the original's worktree.
    if ((Checkout.at(this.top)?.commonDir ?? commonDir) !== commonDir) {
      super.release(tx, release);
      return;
    }
    const { teardown, verify_timeout: seconds } = tx.rules;
    const reuse = tx.rules.reuse_worktrees ? ('wanted' as const) : undefined;
    const removal = { attempt, saved, drop_tip, keep_modules, reuse, teardown, seconds };
    const closing = [...tx.state.closing, { ...removal, closer: processName(), since: Date.now() }];
    tx.state = { ...tx.state, closing };
    tx.call.removals.add(attempt.phase.id);
  }

  async vacate(tx: Transaction, saved: SavedWork, controls: string[], keepBranch: boolean): Promise<void> {
    const { tip, snapshot, submodules } = saved;
    // The index follows the branch, or the saved work would look unsaved when the worktree is removed.
    if (keepBranch && tip !== snapshot) tx.follow({ do: 'uncommit', path: this.top, tip: snapshot, to: snapshot });
    if (controls.length > 0) tx.follow({ do: 'syncIndex', branch: this.attempt.base, paths: controls });
    this.release(tx, { saved: snapshot, drop_tip: keepBranch ? undefined : tip, keep_modules: submodules });
  }

  async vacateLanded(tx: Transaction, { verified, submodules }: RemoteLanding, later?: SavedWork): Promise<void> {
    if (later) await this.vacate(tx, later, [], false);
    else this.release(tx, { saved: verified, drop_tip: verified, keep_modules: submodules });
  }
}

// A workspace's submodules as its work lands. Each worktree has clones of its own.

/** The checks would pass on changes that no commit holds, and that therefore cannot land. */
export function requireCleanSubmodules(project: Project, attempt: Attempt, status: readonly StatusEntry[]): void {
  const isAllowed = allowedBy(project, attempt);
  const files = status
    .filter(({ path, dirtyInside }) => dirtyInside && !isAllowed(path))
    .map(({ path }) => project.layout.fromTop(path));
  if (files.length === 0) return;
  const hint = advice`Commit them inside the submodule or undo them, then ${AGAIN}. Name it ${ALLOW} to land without them.`;
  throw new Refusal('DIRTY_TREE', `Submodules have uncommitted changes: ${shortList(files)}.`, hint, { files });
}

const movesSubmodule = ({ submodule, kind }: FileChange): boolean => Boolean(submodule) && kind !== 'D';

/** Moves submodules to where a merge of the base put them. One left behind would be committed as a step back. */
export async function followSubmodules(
  project: Project,
  checkout: Checkout,
  incoming: readonly FileChange[],
): Promise<void> {
  for (const change of incoming.filter(movesSubmodule)) {
    if (checkout !== project.checkout)
      await copySubmoduleCommit(project.checkout, checkout, change, 'refs/phaseline/base');
    await updateSubmodule(checkout, change.path);
  }
}
