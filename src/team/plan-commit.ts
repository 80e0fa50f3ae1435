import { claimsElsewhere } from '../attempt/elsewhere.js';
import { sameCode } from '../attempt/review.js';
import { requireTip } from '../engine/base.js';
import { commitWithControlFiles } from '../engine/control-commit.js';
import { isLocal } from '../engine/local-files.js';
import { gitPathOf } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { readTrailers, sealTrailer } from '../files/audit/seal.js';
import { composeMessage } from '../files/commit-message.js';
import { editPlan } from '../files/plan/edit.js';
import { commitTree } from '../git/build.js';
import { branchRef } from '../git/checkout.js';
import { fileAt } from '../git/commits.js';
import { commitsMentioning } from '../git/log.js';
import { KINDS } from '../store/control-files.js';
import { runningAttempts, withControlsFrom } from '../store/state.js';
import { sameBytes } from '../system/disk.js';
import type { LocalBase } from './move-base.js';

export const PLAN_TRAILER = 'Phaseline-Plan: updated';
/** Matches the message of a commit that phaseline made of the control files. */
export const OWN_COMMIT = /^Phaseline-(Plan|Entry): /m;

/** Whether the root's control files say more than the commit's. That a phase is running is told by its claim. */
export async function hasNewsFor(tx: Transaction, commit: string): Promise<boolean> {
  const { project } = tx;
  const running = [
    ...runningAttempts(tx.state).map(({ phase }) => phase.id),
    ...claimsElsewhere(project, tx).map(({ phase }) => phase),
  ];
  for (const kind of KINDS) {
    const ours = tx.documents[kind]?.bytes;
    const committed = await fileAt(project.checkout, commit, gitPathOf(project, kind));
    if (!ours || sameBytes(ours, committed) || (!committed && (await isLocal(project, commit, kind)))) continue;
    const plan = kind === 'plan' ? project.files.tryParse(kind, committed) : undefined;
    const edits = running
      .filter((id) => tx.plan.byId.get(id)?.status === 'in_progress')
      .map((id) => ({ op: 'set', id, fields: { status: 'in_progress' } }) as const);
    if (!sameBytes(ours, plan && editPlan(plan, edits).bytes)) return true;
  }
  return false;
}

/** A commit on top of the local base with the edits of the control files that it lacks. No ref moves. */
export async function commitPlanEdits(tx: Transaction, { tip, status }: Omit<LocalBase, 'moveTo'>): Promise<string> {
  const message = { subject: 'Update the plan', trailers: [PLAN_TRAILER] };
  return (await commitWithControlFiles(tx, { code: tip, parents: [tip], status, message })).commit;
}

/**
 * Under `merge_style: squash` the base is to stay linear. Where all that was just merged with the remote's tip is
 * phaseline's own bookkeeping, one commit of the same tree, with the same seals, takes its place.
 */
export async function straighten(tx: Transaction, base: string, theirs: string): Promise<undefined> {
  const { project, rules } = tx;
  const { checkout } = project;
  const tip = await requireTip(project, base);
  if (rules.merge_style !== 'squash' || tip === theirs || !(await sameCode(project, theirs, tip))) return;
  const commits = await commitsMentioning(checkout, `${theirs}..${tip}`, '');
  if (!commits.every(({ message }) => OWN_COMMIT.test(message))) return;
  const seals = commits.flatMap(({ message }) => readTrailers(message).seals).map(sealTrailer);
  const message = composeMessage(
    { subject: 'Update the plan', trailers: [PLAN_TRAILER, ...new Set(seals)] },
    rules.commit_style,
  );
  const to = await commitTree(checkout, `${tip}^{tree}`, [theirs], message);
  tx.commitAt({ do: 'setRefs', updates: [{ ref: branchRef(base), from: tip, to }], reason: 'straighten' });
  tx.state = withControlsFrom(tx.state, tip, to);
}
