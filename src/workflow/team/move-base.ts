import { branchRef } from '../../git/checkout.js';
import { changesBetween } from '../../git/commits.js';
import { readStatus, type StatusEntry } from '../../git/status.js';
import { runningAttempts, withAttempt } from '../../store/state.js';
import { requireClearWay } from '../attempt/landing.js';
import { requireBaseFree, requireRootOnBase, requireTip } from '../project/base.js';
import { absorbControlFiles } from '../project/control-commit.js';
import type { Transaction } from '../project/transaction.js';

export interface LocalBase {
  tip: string;
  /** The root's status. */
  status: readonly StatusEntry[];
  /** Plans the steps that take the base to a later commit, whose control files the transaction has taken in. */
  moveTo(commit: string): Promise<void>;
}

/** The local base, ready to be moved, whether the root is on it or on a running phase's branch. */
export async function openBase(tx: Transaction, base: string): Promise<LocalBase> {
  const { project } = tx;
  const { checkout } = project;
  const branch = await checkout.branch();
  const inRoot = runningAttempts(tx.state).find((attempt) => !attempt.worktree && attempt.branch === branch);
  const tip = inRoot ? await requireTip(project, base) : await requireRootOnBase(project, base);
  if (inRoot) {
    await requireBaseFree(project, base);
    await absorbControlFiles(tx, inRoot.controls_from, tip);
  }
  const status = (await readStatus(checkout)).entries;
  async function moveTo(commit: string): Promise<void> {
    if (inRoot) {
      tx.steps.push({ do: 'setRefs', updates: [{ ref: branchRef(base), from: tip, to: commit }], reason: 'sync' });
      tx.state = withAttempt(tx.state, { ...inRoot, controls_from: commit });
      return;
    }
    const paths = (await changesBetween(checkout, tip, commit)).map(({ path }) => path);
    requireClearWay(project, status, paths);
    tx.steps.push({
      do: 'advance',
      branch: base,
      from: tip,
      to: commit,
      controls: paths.filter(project.layout.controlTest()),
    });
  }
  return { tip, status, moveTo };
}
