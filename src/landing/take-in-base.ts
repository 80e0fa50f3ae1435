import type { Call } from '../engine/call.js';
import { absorbControlFiles } from '../engine/control-commit.js';
import type { Project } from '../engine/project.js';
import { transact } from '../engine/transact.js';
import { type Attempt, attemptOf, withAttempt } from '../store/state.js';
import { checkoutOf } from '../workspace/workspace.js';

/**
 * While the root is on a phase's branch, the base may gain changes to the control files. They are merged into the
 * root's copies before any gate is judged, since they may be new rules. Returns whether the base had moved.
 */
export async function takeInBase(project: Project, call: Call, attempt: Attempt): Promise<boolean> {
  const tip = await project.checkout.tipOf(attempt.base);
  if (attempt.worktree || !tip || tip === attempt.controls_from || !(await checkoutOf(project, attempt))) return false;
  await transact(
    project,
    call,
    async (tx) => {
      const live = attemptOf(tx.state, attempt.phase.id) ?? attempt;
      await absorbControlFiles(tx, live.controls_from, tip);
      tx.state = withAttempt(tx.state, { ...live, controls_from: tip });
      return {};
    },
    { turn: false },
  );
  return true;
}
