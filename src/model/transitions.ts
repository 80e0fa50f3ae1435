import { advice, startHint, toolNamed, type Words } from './advice.js';
import { isJsonObject } from './json.js';
import { type Phase, STATUSES, type Status } from './phase.js';
import { Refusal } from './refusal.js';

export type MovedBy = 'start_phase' | 'complete_phase' | 'fail_phase' | 'update_phase' | 'obo_*' | 'rewind';

interface Transition {
  from: readonly Status[];
  to: readonly Status[];
  by: MovedBy;
  note: string;
}

const except = (left: Status): Status[] => STATUSES.filter((status) => status !== left);

/** The state machine. The reference docs are generated from it. */
export const TRANSITIONS: readonly Transition[] = [
  { from: ['pending', 'failed', 'deferred'], to: ['in_progress'], by: 'start_phase', note: 'Not while locked.' },
  {
    from: ['in_progress'],
    to: ['in_progress'],
    by: 'start_phase',
    note: 'With `resume`, or when no attempt is live, as in a fresh clone.',
  },
  { from: ['in_progress'], to: ['completed'], by: 'complete_phase', note: 'Once the checks pass.' },
  {
    from: ['in_progress'],
    to: ['failed'],
    by: 'fail_phase',
    note: 'After `max_attempts` failures the phase is locked.',
  },
  {
    from: except('completed'),
    to: ['pending', 'deferred', 'blocked', 'skipped'],
    by: 'update_phase',
    note: 'A running phase is parked with its branch. Skipping a locked phase needs a person.',
  },
  {
    from: STATUSES,
    to: except('failed'),
    by: 'obo_*',
    note: 'Review items that are only decisions. Gates and locks hold.',
  },
  { from: ['completed'], to: ['pending'], by: 'rewind', note: 'Or by hand.' },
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

function wayForward(phase: Phase, to: Status): Words {
  if (phase.status !== 'in_progress' || to === 'in_progress') return wayToStart(phase);
  return advice`Use ${toolNamed(to === 'failed' ? 'fail_phase' : 'complete_phase')}.`;
}

export function invalidTransition(phase: Phase, to: Status, by: MovedBy): Refusal {
  const blocker = isJsonObject(phase.blocker) ? phase.blocker.summary : phase.blocker;
  const why = phase.status === 'blocked' && typeof blocker === 'string' && blocker ? ` (${blocker})` : '';
  const mover = by === 'rewind' ? by : toolNamed(by);
  const message = advice`Phase "${phase.id}" is ${phase.status}${why}; ${mover} cannot make it ${to}.`;
  return new Refusal('INVALID_TRANSITION', message, wayForward(phase, to));
}
