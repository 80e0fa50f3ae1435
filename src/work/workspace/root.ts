// The person's own checkout as a workspace. Its control files are the ones in use, and stay uncommitted until the end.
import { existsSync } from 'node:fs';
import { requireRootAttached, requireTip } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import { type Attempt, attemptOf, withAttempt } from '../../core/store/state.js';
import { transact } from '../../core/transact.js';
import type { Transaction } from '../../core/transaction.js';
import { some } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { changesBetween, type FileChange } from '../../platform/git/commits.js';
import { resetPaths } from '../../platform/git/staging.js';
import { readStatus, type StatusEntry } from '../../platform/git/status.js';
import type { Variables } from '../../toolchains/toolchain.js';
import { mergeInControlFiles } from '../records/control-commit.js';
import { movingBase, noteDetaching } from './base-elsewhere.js';
import { takeBaseControlFiles, withControlsOf } from './control-files.js';
import { requireNothingOffBranch } from './off-branch-commits.js';
import { signParked } from './saving/sign-parked.js';
import { planTrashCleanup } from './trash/trash.js';
import {
  type BaseMove,
  pathsOf,
  type Release,
  type RemoteLanding,
  type SavedWork,
  type Tips,
  trashOf,
  Workspace,
} from './workspace.js';

export class RootWorkspace extends Workspace {
  readonly isRoot = true;

  get top(): string {
    return this.project.checkout.top;
  }

  get folder(): string {
    return this.project.root;
  }

  async checkout(): Promise<Checkout | undefined> {
    const { checkout } = this.project;
    return (await checkout.branch()) === this.attempt.branch ? checkout : undefined;
  }

  protected requireAnyCheckout(): Checkout {
    return this.project.checkout;
  }

  requireNothingStranded(): Promise<void> {
    return requireNothingOffBranch(this.attempt, this.project.checkout);
  }

  requireStartingPoint(): Promise<string> {
    return requireRootAttached(this.project, this.attempt.base);
  }

  async open(tx: Transaction, baseTip: string, was: string | undefined): Promise<Attempt> {
    const { attempt } = this;
    const { checkout, layout } = this.project;
    const { entries, ignored } = await readStatus(checkout, { ignored: true });
    const isControl = layout.controlTest();
    const files = entries.filter(({ path }) => !isControl(path)).map(({ path }) => layout.fromTop(path));
    if (files.length > 0) {
      throw new Refusal(
        'DIRTY_TREE',
        `The root has uncommitted changes, which would be mixed into the phase: ${some(files)}.`,
        'Commit, ignore or move them first (leave PLAN.md as it is), or set parallel: true to work in a worktree.',
        { files },
      );
    }
    const parked = attempt.parked_work?.tip === was ? attempt.parked_work : undefined;
    const committed = was
      ? await withControlsOf(tx, parked?.parent ?? (await signParked(checkout, was)), baseTip)
      : baseTip;
    const at = parked ? await withControlsOf(tx, parked.tip, baseTip, committed) : committed;
    tx.commitAt({ do: 'enterBranch', branch: attempt.branch, at, was, from: baseTip });
    if (parked) tx.follow({ do: 'uncommit', path: checkout.top, tip: at, to: committed });
    return { ...attempt, prepared: true, prepared_at: Date.now() + 1, ignored, parked_work: undefined };
  }

  async adopt(): Promise<Attempt | undefined> {
    return (await this.checkout()) && this.attempt;
  }

  async agentVariables(): Promise<Variables> {
    return {};
  }

  liveControlFiles(): string[] {
    const { layout } = this.project;
    return [...layout.controlPaths(), layout.archivePath()];
  }

  async controlFilesBase(): Promise<string> {
    return this.attempt.controls_from;
  }

  /** The base's changes may be new rules, so they are merged into the root's copies before any gate is judged. */
  async followBase(call: Call): Promise<boolean> {
    const { project, attempt } = this;
    const tip = await project.checkout.tipOf(attempt.base);
    if (!tip || tip === attempt.controls_from || !(await this.checkout())) return false;
    const absorb = async (tx: Transaction): Promise<undefined> => {
      const live = attemptOf(tx.state, attempt.phase.id) ?? attempt;
      await mergeInControlFiles(tx, live.controls_from, tip);
      tx.state = withAttempt(tx.state, { ...live, controls_from: tip });
    };
    await transact(project, call, absorb, { inHistory: false });
    return true;
  }

  /** They are only unstaged. */
  async leaveOutControlFiles(
    _call: Call,
    changes: readonly StatusEntry[],
    { head, merging }: { head: string; merging: string | undefined },
  ): Promise<Attempt> {
    await resetPaths(this.project.checkout, merging ?? head, pathsOf(changes.filter(({ staged }) => staged !== '.')));
    return this.attempt;
  }

  async keepControlEdits(): Promise<Attempt> {
    return this.attempt;
  }

  /** The files on disk have uncommitted changes, so the merge may not touch them at all. */
  async settleControlFiles(
    rules: Rules,
    tips: Tips,
    { own, incoming }: { own: readonly FileChange[]; incoming: readonly FileChange[] },
  ): Promise<void> {
    const { checkout, layout } = this.project;
    const paths = pathsOf([...own, ...incoming]).filter(layout.controlTest());
    if (paths.length > 0) await resetPaths(checkout, await takeBaseControlFiles(this, checkout, rules, tips), paths);
  }

  requireBaseTip(): Promise<string> {
    return requireTip(this.project, this.attempt.base);
  }

  async misplacedFiles(): Promise<string[]> {
    return [];
  }

  async handOverSubmodules(): Promise<void> {}

  /** `setup` never runs in the root. */
  async renewSetup(): Promise<Attempt> {
    return this.attempt;
  }

  async requireClearRoot(own: readonly StatusEntry[]): Promise<readonly StatusEntry[]> {
    return own;
  }

  /** The root has the landing's files already, so only HEAD and the index follow. */
  async land(tx: Transaction, { baseTip, verified, commit, controls }: BaseMove): Promise<void> {
    const { base, branch } = this.attempt;
    tx.commitAt(await movingBase(this.project, { base, from: baseTip, to: commit, reason: `land ${branch}` }));
    await noteDetaching(tx, base, commit);
    tx.follow(
      { do: 'pointHead', branch, tip: verified, base, at: commit },
      { do: 'syncIndex', branch: base, paths: controls, at: commit },
    );
  }

  release(tx: Transaction, { drop_tip }: Pick<Release, 'drop_tip'>): void {
    if (drop_tip) tx.follow({ do: 'deleteBranch', branch: this.attempt.branch, tip: drop_tip });
  }

  async vacate(tx: Transaction, saved: SavedWork, controls: readonly string[], keepBranch: boolean): Promise<void> {
    const { tip, root } = saved;
    if (root && tip) await this.switchToBase(tx, { ...saved, tip }, controls, root.leftovers);
    else if (controls.length > 0) tx.follow({ do: 'syncIndex', branch: this.attempt.base, paths: [...controls] });
    if (!keepBranch) this.release(tx, { drop_tip: root && tip ? saved.snapshot : tip });
  }

  async vacateLanded(tx: Transaction, { verified, baseTip }: RemoteLanding, later?: SavedWork): Promise<void> {
    const { checkout, layout } = this.project;
    const controls = pathsOf(await changesBetween(checkout, verified, baseTip)).filter(layout.controlTest());
    if (later) return this.vacate(tx, { ...later, baseTip }, controls, false);
    await this.switchToBase(tx, { tip: verified, snapshot: verified, baseTip }, controls, []);
    this.release(tx, { drop_tip: verified });
  }

  private async switchToBase(
    tx: Transaction,
    { tip, snapshot, baseTip: at }: { tip: string; snapshot: string; baseTip: string },
    controls: readonly string[],
    leftovers: string[],
  ): Promise<void> {
    const { branch, base } = this.attempt;
    await noteDetaching(tx, base, at);
    const trash = this.project.layout.local(trashOf(this.attempt));
    tx.follow({ do: 'leaveBranch', branch, tip, snapshot, base, at, controls: [...controls], leftovers, trash });
    tx.afterwards.push(planTrashCleanup(this.top, leftovers, trash));
  }

  reportTrash(call: Call): string | undefined {
    const trash = trashOf(this.attempt);
    if (!existsSync(this.project.layout.local(trash))) return undefined;
    call.warn(`What Git does not hold of phase "${this.attempt.phase.id}" was moved to ${trash}.`);
    return trash;
  }
}
