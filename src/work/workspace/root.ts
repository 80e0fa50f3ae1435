import { busyRefusal, requireNoChangesInTheWay, requireRootAttached, requireTip } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf, withAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { shortList } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import { branchRef, type Checkout } from '../../platform/git/checkout.js';
import { changesBetween } from '../../platform/git/commits.js';
import { resetPaths } from '../../platform/git/staging.js';
import { readStatus, type StatusEntry } from '../../platform/git/status.js';
import type { Step } from '../../platform/git/steps/run-step.js';
import { mergeInControlFiles } from '../records/control-commit.js';
import { signParked } from './sign-parked.js';
import { planTrashCleanup } from './trash.js';
import { type BaseMove, codeAmong, pathsOf, type RemoteLanding, type SavedWork, Workspace } from './workspace.js';

type Switch = { tip: string; snapshot: string; at: string; controls: string[]; leftovers: string[] };

export class RootWorkspace extends Workspace {
  async checkout(): Promise<Checkout | undefined> {
    const { checkout } = this.project;
    return (await checkout.branch()) === this.attempt.branch ? checkout : undefined;
  }

  protected requireAnyCheckout(): Checkout {
    return this.project.checkout;
  }

  requireStartingPoint(): Promise<string> {
    return requireRootAttached(this.project, this.attempt.base);
  }

  async open(tx: Transaction, baseTip: string, was: string | undefined): Promise<Attempt> {
    const { attempt } = this;
    const { checkout } = this.project;
    const { entries, ignored } = await readStatus(checkout, { ignored: true });
    const files = codeAmong(this.project, entries);
    if (files.length > 0) {
      const message = `The root has uncommitted changes, which would be mixed into the phase: ${shortList(files)}.`;
      const hint =
        'Commit, ignore or move them first (leave PLAN.md as it is), or set parallel: true to work in a worktree.';
      throw new Refusal('DIRTY_TREE', message, hint, { files });
    }
    const parked = attempt.parked_work?.tip === was ? attempt.parked_work : undefined;
    const work = was && (parked?.parent ?? (await signParked(checkout, was)));
    const committed = work ? await this.withControlsOf(tx.rules, work, baseTip) : baseTip;
    const at = parked ? await this.withControlsOf(tx.rules, parked.tip, baseTip, committed) : committed;
    tx.commitAt({ do: 'enterBranch', branch: attempt.branch, at, was, from: baseTip });
    if (parked) tx.follow({ do: 'uncommit', path: checkout.top, tip: at, to: committed });
    return { ...attempt, prepared: true, prepared_at: Date.now() + 1, ignored, parked_work: undefined };
  }

  async adopt(): Promise<Attempt | undefined> {
    return (await this.checkout()) && this.attempt;
  }

  async controlFilesBase(): Promise<string> {
    return this.attempt.controls_from;
  }

  /** The base's changes may be new rules, so they are merged into the root's copies before any gate is judged. */
  override async followBase(call: Call): Promise<boolean> {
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
  async leaveOutControlFiles(_call: Call, changes: StatusEntry[], head: string, merging?: string): Promise<Attempt> {
    await resetPaths(this.project.checkout, merging ?? head, pathsOf(changes.filter(({ staged }) => staged !== '.')));
    return this.attempt;
  }

  requireBaseTip(): Promise<string> {
    return requireTip(this.project, this.attempt.base);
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

  async vacate(tx: Transaction, saved: SavedWork, controls: string[], keepBranch: boolean): Promise<void> {
    const { tip, root, snapshot, baseTip } = saved;
    if (root && tip) await this.switchToBase(tx, { tip, snapshot, at: baseTip, controls, leftovers: root.leftovers });
    else if (controls.length > 0) tx.follow({ do: 'syncIndex', branch: this.attempt.base, paths: controls });
    if (!keepBranch) this.release(tx, { saved: snapshot, drop_tip: root && tip ? snapshot : tip });
  }

  async vacateLanded(tx: Transaction, { verified, baseTip }: RemoteLanding, later?: SavedWork): Promise<void> {
    const { checkout, layout } = this.project;
    const controls = pathsOf(await changesBetween(checkout, verified, baseTip)).filter(layout.controlTest());
    if (later) return this.vacate(tx, { ...later, baseTip }, controls, false);
    await this.switchToBase(tx, { tip: verified, snapshot: verified, at: baseTip, controls, leftovers: [] });
    this.release(tx, { saved: verified, drop_tip: verified });
  }

  private async switchToBase(tx: Transaction, move: Switch): Promise<void> {
    const { branch, base } = this.attempt;
    await noteDetaching(tx, base, move.at);
    const trash = this.project.layout.local(this.trash);
    tx.follow({ do: 'leaveBranch', branch, base, ...move, trash });
    tx.afterwards.push(planTrashCleanup(this.top, move.leftovers, trash));
  }
}

type Move = Record<'base' | 'from' | 'to' | 'reason', string>;

/**
 * The step that moves the base while the root is on a phase's branch. A person may have checked the base out meanwhile.
 * Their checkout is fast-forwarded, since moving the ref alone would leave the reverse of the move staged there. So is
 * a root that is detached at its tip.
 */
export async function movingBase(project: Project, { base, from, to, reason }: Move): Promise<Step> {
  if (await project.checkout.isDetachedOn(base)) {
    const changed = (await changesBetween(project.checkout, from, to)).map(({ path }) => path);
    return { do: 'advance', branch: base, from, to, controls: changed.filter(project.layout.controlTest()) };
  }
  const other = await project.checkout.siblingOn(base);
  if (!other) return { do: 'setRefs', updates: [{ ref: branchRef(base), from, to }], reason };
  const unfinished = await other.unfinished();
  if (unfinished) throw busyRefusal(other.top, unfinished);
  const paths = (await changesBetween(other, from, to)).map(({ path }) => path);
  requireNoChangesInTheWay(project, (await readStatus(other)).entries, paths, other);
  return { do: 'advance', branch: base, from, to, controls: [], top: other.top };
}

/** For when the root leaves a phase's branch: two checkouts cannot share the base, so the steps detach it `at` the tip. */
async function noteDetaching(tx: Transaction, base: string, at: string): Promise<void> {
  const other = await tx.project.checkout.siblingOn(base);
  if (!other) return;
  tx.state = { ...tx.state, detached: { base, at } };
  tx.warnings.push(
    `"${base}" is checked out in ${other.top}, so the root is left detached at its tip. The next start puts the root back on it, once it is free.`,
  );
}

async function reattach(tx: Transaction): Promise<undefined> {
  const { project } = tx;
  const { checkout, layout } = project;
  if (!tx.state.detached) return;
  const { base, at } = tx.state.detached;
  const tip = await checkout.tipOf(base);
  if (tip && (await checkout.isDetachedAt(at))) {
    if ((await checkout.siblingOn(base)) || (await checkout.unfinished())) return;
    const paths = (await changesBetween(checkout, at, tip)).map(({ path }) => path);
    requireNoChangesInTheWay(project, (await readStatus(checkout)).entries, paths);
    await mergeInControlFiles(tx, at, tip);
    tx.commitAt({ do: 'reattach', branch: base, from: at, to: tip, controls: paths.filter(layout.controlTest()) });
  }
  tx.state = { ...tx.state, detached: undefined };
}

/** Puts a root that we left detached back on the base, if that is free and nobody has moved the root since. */
export async function returnToBase(project: Project, call: Call): Promise<void> {
  if (project.state.read().detached) await transact(project, call, reattach, { inHistory: false });
}
