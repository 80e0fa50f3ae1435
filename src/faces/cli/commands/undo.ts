// checkpoint, rewind and revert.

import { type Revert, revertPhase } from '../../../features/history/revert-phase.js';
import { type Rewind, rewind } from '../../../features/history/rewind.js';
import { checkpoint } from '../../../features/history/sessions.js';
import { commandFor, shortList } from '../../../model/names.js';
import type { CliCommand } from '../command.js';
import { lines, oneLine } from '../terminal/output.js';

export function addCommands({ add }: CliCommand): void {
  add('checkpoint <label>', 'Name this point so that rewind can return to it, and leave a hand-over note.')
    .option('--capsule <text>', 'a note for whoever goes on from here')
    .option('--phase <id>', 'keep the note with this phase')
    .option('--model <name>', 'the model that did the work')
    .option('--tokens <count>', 'tokens used since the last checkpoint')
    .examples('checkpoint before-api --capsule "Schema is done; try REST first."')
    .does((cli, label) => {
      const { phase: phase_id, ...flags } = cli.flags;
      return cli.run(checkpoint, { label, phase_id, ...flags }, (made) =>
        oneLine(`Checkpoint ${made.turn}. To return here: ${commandFor('rewind', made.label)}`),
      );
    });
  add('rewind <to>', 'Take plan and code to a turn or checkpoint, by a new commit. Nothing is lost.')
    .option('--dry-run', 'only say what would change')
    .examples('rewind before-api --dry-run')
    .does((cli, to) => cli.run(rewind, { to, ...cli.flags }, renderRewind));
  add('revert <id>', 'Undo one landed phase by a new commit, through the checks. Later work stays.')
    .option('--with-dependents', 'also undo the completed phases that depend on it')
    .option('--dry-run', 'only say what would change, and run no check')
    .examples('revert api --dry-run', 'revert schema --with-dependents')
    .does((cli, phase_id) => cli.run(revertPhase, { phase_id, ...cli.flags }, renderRevert));
}

function row(name: string, text: string): string {
  return `  ${name.padEnd(9)}${oneLine(text)}`;
}

function renderRewind(reply: Rewind): string {
  const { label, to, undone, redone, changed, added, removed, files, kept, commit, dry_run, next } = reply;
  const target = oneLine(`"${label}" (${to})`);
  if (reply.already) return `Already at ${target}.`;
  const reset = changed.filter((id) => !undone.includes(id) && !redone.includes(id));
  const lists = { Undone: undone, Redone: redone, Reset: reset, Added: added, Removed: removed, Files: files };
  const made = next
    ? `Checked the rewind to ${target}.`
    : `Rewound to ${target}${commit ? ` with commit ${commit.slice(0, 12)}` : ''}.`;
  const foreseen = `A rewind to ${target} would work${files.length > 0 ? ', if the checks pass' : ''}.`;
  return lines(
    dry_run ? foreseen : made,
    Object.entries(lists).flatMap(([name, items]) =>
      items.length > 0 ? row(name, shortList(items, dry_run ? 200 : 20)) : [],
    ),
    kept.map(({ phase, why }) => row('Kept', `${phase} ${why}`)),
    reply.checks?.map(({ command }) => row('Passed', command)),
    dry_run ? 'Nothing was changed.' : oneLine(next ?? `To take it back: phaseline rewind ${reply.previous_head}`),
  );
}

function renderRevert(reply: Revert): string {
  const { phase_id, reverted, files, commit, dry_run, already, next } = reply;
  if (already) return oneLine(`Phase "${phase_id}" is reverted already.`);
  const verb = dry_run ? 'Would revert' : commit ? 'Reverted' : 'Checked the revert of';
  return lines(
    oneLine(`${verb} ${shortList(reverted, 20)}${commit ? ` with commit ${commit.slice(0, 12)}` : ''}.`),
    files.length > 0 && row('Files', shortList(files, dry_run ? 200 : 20)),
    reply.checks?.map(({ command }) => row('Passed', command)),
    oneLine(next ?? 'Nothing was changed, and no check was run.'),
  );
}
