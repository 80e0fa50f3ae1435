import { busyRefusal, requireNoChangesInTheWay } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { transact } from '../../core/transact.js';
import type { Transaction } from '../../core/transaction.js';
import { branchRef } from '../../platform/git/checkout.js';
import { changesBetween } from '../../platform/git/commits.js';
import { readStatus } from '../../platform/git/status.js';
import type { Step } from '../../platform/git/steps/run-step.js';
import { mergeInControlFiles } from '../records/control-commit.js';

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
export async function noteDetaching(tx: Transaction, base: string, at: string): Promise<void> {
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
