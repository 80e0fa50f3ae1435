/** Moves the local base outside a landing, and commits edits of the control files on it. */
import { basename } from 'node:path';
import { requireNoChangesInTheWay, requireRootOnBase, requireTip } from '../engine/base.js';
import { movingBase } from '../engine/base-elsewhere.js';
import { mergeInControlFiles } from '../engine/control-commit.js';
import type { Transaction } from '../engine/transaction.js';
import { idOfRecordFile } from '../files/merge/record-file.js';
import { changesBetween } from '../git/commits.js';
import { readStatus, type StatusEntry } from '../git/status.js';
import { runningAttempts, withAttempt } from '../store/state.js';

export interface LocalBase {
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
    tx.commitAt({
      do: 'advance',
      branch: base,
      from: tip,
      to: commit,
      controls: remaining.map(({ path }) => path).filter(project.layout.controlTest()),
    });
  }
  return { tip, status, moveTo };
}
