import { advice, startHint, toolNamed, type Words } from './advice.js';
import { isJsonObject } from './json.js';
import { type Phase, STATUSES, type Status } from './phase.js';
import { Refusal } from './refusal.js';

export type MovedBy = 'start_phase' | 'complete_phase' | 'fail_phase' | 'update_phase' | 'obo_*' | 'rewind';

type Statuses = readonly Status[];

const RUNNING: Statuses = ['in_progress'];
const move = (by: MovedBy, from: Statuses, to: Statuses, note: string) => ({ from, to, by, note });
const except = (left: Status): Status[] => STATUSES.filter((status) => status !== left);

/** The state machine. The reference docs are generated from it. */
export const TRANSITIONS = [
  move('start_phase', ['pending', 'failed', 'deferred'], RUNNING, 'Not while locked.'),
  move('start_phase', RUNNING, RUNNING, 'With `resume`, or when no attempt is live, as in a fresh clone.'),
  move('complete_phase', RUNNING, ['completed'], 'Once the checks pass.'),
  move('fail_phase', RUNNING, ['failed'], 'After `max_attempts` failures the phase is locked.'),
  move(
    'update_phase',
    except('completed'),
    ['pending', 'deferred', 'blocked', 'skipped'],
    'A running phase is parked with its branch. Skipping a locked phase needs a person.',
  ),
  move('obo_*', STATUSES, except('failed'), 'Review items that are only decisions. Gates and locks hold.'),
  move('rewind', ['completed'], ['pending'], 'Or by hand.'),
];

export function canMove(from: Status, to: Status, by: MovedBy): boolean {
  return TRANSITIONS.some((row) => row.by === by && row.from.includes(from) && row.to.includes(to));
}

/** What it takes to get a phase running. */
export function wayToStart({ id, status }: Phase): Words {
  if (status === 'completed') return 'Add a new phase for further work, or use rewind to undo this one.';
  if (canMove(status, 'in_progress', 'start_phase')) return startHint(id, true);
  return advice`Set it to pending with ${toolNamed('update_phase')}, then start "${id}".`;
}

export function invalidTransition(phase: Phase, to: Status, by: MovedBy): Refusal {
  const blocker = isJsonObject(phase.blocker) ? phase.blocker.summary : phase.blocker;
  const why = phase.status === 'blocked' && typeof blocker === 'string' && blocker ? ` (${blocker})` : '';
  const mover = by === 'rewind' ? by : toolNamed(by);
  const message = advice`Phase "${phase.id}" is ${phase.status}${why}; ${mover} cannot make it ${to}.`;
  const ends = phase.status === 'in_progress' && to !== 'in_progress';
  const hint = ends ? advice`Use ${toolNamed(to === 'failed' ? 'fail_phase' : 'complete_phase')}.` : wayToStart(phase);
  return new Refusal('INVALID_TRANSITION', message, hint);
}
