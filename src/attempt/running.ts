// The attempts that are running, here and in other clones, and which phases can start beside them.
import type { View } from '../engine/view.js';
import { advice, CALL, calling, START_RESUMING } from '../plan/advice.js';
import type { Status } from '../plan/phase.js';
import { phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { invalidTransition, type MovedBy, wayToStart } from '../plan/transitions.js';
import { type Attempt, attemptOf } from '../store/state.js';

export function requireRunning(view: View, id: string, to: Status, by: MovedBy | 'commit_phase'): Attempt {
  const phase = phaseOf(view.plan, id);
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running') return attempt;
  if (phase.status !== 'in_progress' && by !== 'commit_phase') throw invalidTransition(phase, to, by);
  if (phase.status !== 'in_progress')
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" is not running: it is ${phase.status}.`, wayToStart(phase));
  throw new Refusal(
    'INVALID_TRANSITION',
    `Phase "${id}" is not running: it is marked in_progress, but this checkout has no record of an attempt.`,
    advice`If nobody else is on it, ${CALL} ${START_RESUMING}, which picks up any branch it has.`,
  );
}

export function isTakenOver(attempt: Attempt): boolean {
  return attempt.team?.lost !== undefined;
}

/** A parked attempt that was lost is not refused: starting its phase clears it away. */
export function requireNotTakenOver(attempt: Attempt | undefined): void {
  if (!attempt?.team?.lost || attempt.stage === 'parked') return;
  throw new Refusal(
    'CLAIM_LOST',
    `Phase "${attempt.phase.id}" was taken over by ${attempt.team.lost}, so it cannot land from here.`,
    advice`${calling('fail_phase')}: it saves this work to a ref and clears the workspace, and does not count as a failure.`,
  );
}
