import { checkpoint } from '../../operations/history/checkpoint.js';
import { revertPhase } from '../../operations/history/revert-phase.js';
import { rewind } from '../../operations/history/rewind.js';
import { commandFor } from '../../plan/shell-words.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { oneLine } from '../terminal.js';
import { showRevert, showRewind } from './views.js';

export const ACTIONS = {
  checkpoint: (command, { phase, ...flags }, label) =>
    runOperation(command, checkpoint, { label, phase_id: phase, ...flags }, (made) =>
      oneLine(`Checkpoint ${made.turn}. To return here: ${commandFor('rewind', made.label)}`),
    ),
  rewind: (command, { dryRun }, to) => runOperation(command, rewind, { to, dry_run: dryRun }, showRewind),
  revert: (command, { withDependents, dryRun }, phase_id) =>
    runOperation(command, revertPhase, { phase_id, with_dependents: withDependents, dry_run: dryRun }, showRevert),
} satisfies Actions;
