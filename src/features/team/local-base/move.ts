/** Moves the local base outside a landing, and commits edits of the control files on it. */
import { basename } from 'node:path';
import { requireNoChangesInTheWay, requireRootOnBase, requireTip } from '../../../core/base-branch.js';
import { gitPathOf } from '../../../core/project.js';
import { CONTROL_KINDS } from '../../../core/store/control-files.js';
import { runningAttempts, withAttempt } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import type { Message } from '../../../files/commit-message.js';
import { editPlan } from '../../../files/plan/edit.js';
import { idOfRecordFile } from '../../../files/record-files/record-file.js';
import { sameBytes } from '../../../platform/disk/disk.js';
import { changesBetween, fileAt } from '../../../platform/git/commits.js';
import { readStatus, type StatusEntry } from '../../../platform/git/status.js';
import { claimsElsewhere } from '../../../work/attempt/claims.js';
import {
  commitWithControlFiles,
  isIgnoredControlFile,
  mergeInControlFiles,
} from '../../../work/records/control-commit.js';
import { movingBase } from '../../../work/workspace/root.js';

interface LocalBase {
  tip: string;
  /** The root's status. */
  status: readonly StatusEntry[];
  /** Plans the steps that take the base to a later commit, whose control files the transaction has taken in. */
  moveTo(commit: string): Promise<void>;
}

/** The local base, ready to be moved, whether the root is on it or on a running phase's branch. */
export async function openLocalBase(tx: Transaction, base: string): Promise<LocalBase> {
  const { project } = tx;
  const { checkout } = project;
  const branch = await checkout.branch();
  const inRoot = runningAttempts(tx.state).find((attempt) => !attempt.worktree && attempt.branch === branch);
  const tip = inRoot ? await requireTip(project, base) : await requireRootOnBase(project, base);
  if (inRoot) await mergeInControlFiles(tx, inRoot.controls_from, tip);
  const status = (await readStatus(checkout)).entries;
  async function moveTo(commit: string): Promise<void> {
    if (inRoot) {
      tx.commitAt(await movingBase(project, { base, from: tip, to: commit, reason: 'sync' }));
      tx.state = withAttempt(tx.state, { ...inRoot, controls_from: commit });
      return;
    }
    const changes = await changesBetween(checkout, tip, commit);
    const paths = changes.map(({ path }) => path);
    // Git removes a record file that is gone; all other control files are the transaction's to write.
    const remaining = changes.filter(({ path, kind }) => kind !== 'D' || !idOfRecordFile(basename(path)));
    requireNoChangesInTheWay(project, status, paths);
    const controls = remaining.map(({ path }) => path).filter(project.layout.controlTest());
    tx.commitAt({ do: 'advance', branch: base, from: tip, to: commit, controls });
  }
  return { tip, status, moveTo };
}

export const PLAN_TRAILER = 'Phaseline-Plan: updated';
const PLAN_UPDATE: Message = { subject: 'Update the plan', trailers: [PLAN_TRAILER] };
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
export async function commitPlanEdits(tx: Transaction, local: LocalBase, message = PLAN_UPDATE): Promise<string> {
  const { tip, status } = local;
  return (await commitWithControlFiles(tx, { code: tip, parents: [tip], status, message })).commit;
}
