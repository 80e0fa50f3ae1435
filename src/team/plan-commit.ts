import { claimsElsewhere } from '../attempt/elsewhere.js';
import { commitWithControlFiles } from '../engine/control-commit.js';
import { isIgnoredControlFile } from '../engine/local-files.js';
import { gitPathOf } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { editPlan } from '../files/plan/edit.js';
import { fileAt } from '../git/commits.js';
import { CONTROL_KINDS } from '../store/control-files.js';
import { runningAttempts } from '../store/state.js';
import { sameBytes } from '../system/disk.js';
import type { LocalBase } from './move-base.js';

export const PLAN_TRAILER = 'Phaseline-Plan: updated';
/** Matches the message of a commit that phaseline made of the control files. */
export const OWN_COMMIT = /^Phaseline-(Plan|Entry): /m;

/** Whether the root's control files differ from the commit's. `in_progress` does not count, since the claim says that. */
export async function hasPlanEdits(tx: Transaction, commit: string): Promise<boolean> {
  const { project } = tx;
  const running = [
    ...runningAttempts(tx.state).map(({ phase }) => phase.id),
    ...claimsElsewhere(project, tx).map(({ phase }) => phase),
  ];
  for (const kind of CONTROL_KINDS) {
    const ours = tx.documents[kind]?.bytes;
    const committed = await fileAt(project.checkout, commit, gitPathOf(project, kind));
    if (!ours || sameBytes(ours, committed) || (!committed && (await isIgnoredControlFile(project, commit, kind))))
      continue;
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
