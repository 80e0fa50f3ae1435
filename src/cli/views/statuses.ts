import type { Status } from '../../plan/phase.js';
import { colour } from '../terminal.js';

type Look = { text: string; paint(text: string): string };

/** Each has a mark of its own, so that nothing depends on colour. */
const LOOKS: Record<Status | 'locked', [mark: string, paint: Look['paint']]> = {
  pending: ['○', String],
  in_progress: ['●', colour.cyan],
  completed: ['✓', colour.green],
  failed: ['✗', colour.red],
  locked: ['■', colour.red],
  deferred: ['»', colour.magenta],
  blocked: ['!', colour.yellow],
  skipped: ['-', colour.dim],
};

export function statusCell(status: Status, locked = false): Look {
  const name = locked ? 'locked' : status;
  const [mark, paint] = LOOKS[name];
  return { text: `${mark} ${name}`, paint };
}
