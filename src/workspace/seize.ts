import { rmSync } from 'node:fs';
import { NeedsPhase } from '../engine/restart.js';
import type { Transaction } from '../engine/transaction.js';
import { attemptOf } from '../store/state.js';
import { writeAtomically } from '../system/disk.js';
import { stopChecks, stopFile } from './activity.js';
import { finishRemovalsOf } from './closing.js';

/**
 * Declares that a transaction will change the phase's workspace. Unless the call holds it already, the transaction starts
 * again once its `setup` and its checks are stopped, its last worktree is gone and its lock is taken.
 */
export function seize({ project, call, state }: Transaction, id: string): void {
  if (project.holdsPhase(call, id)) return;
  const stopSetup = attemptOf(state, id)?.prepared === false ? stopFile(project, id, 'setup') : undefined;
  throw new NeedsPhase((work) => {
    if (stopSetup) writeAtomically(stopSetup, '');
    return project.holdPhase(call, id, async () => {
      if (stopSetup) rmSync(stopSetup, { force: true });
      await stopChecks(project, call, id);
      await finishRemovalsOf(project, call, id);
      return work();
    });
  });
}
