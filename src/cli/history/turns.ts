import type { Command } from 'commander';
import { commandFor } from '../../plan/names.js';
import { checkpoint } from '../../workflow/history/checkpoint.js';
import { rewind } from '../../workflow/history/rewind.js';
import { runOperation } from '../run-operation.js';
import { oneLine } from '../terminal.js';
import { showRewind } from './views.js';

export async function makeCheckpoint(command: Command, args: Record<string, unknown>): Promise<void> {
  await runOperation(command, checkpoint, args, ({ turn, label }) =>
    oneLine(`Checkpoint ${turn}. To return here: ${commandFor('rewind', label)}`),
  );
}

export async function rewindTo(command: Command, args: Record<string, unknown>): Promise<void> {
  await runOperation(command, rewind, args, showRewind);
}
