import { type Archived, archive } from '../../../features/plans/archive.js';
import { addPhases, updatePhase } from '../../../features/plans/edit-phases.js';
import { type Revision, revisePlan } from '../../../features/plans/revise-plan.js';
import { restore, validate } from '../../../features/plans/validate-restore.js';
import { counted, shortList } from '../../../model/names.js';
import type { PhaseDetails } from '../../../work/attempt/describe-phase.js';
import type { CliCommand } from '../command.js';
import { list, repeated } from '../flags.js';
import { bold, colour, lines, oneLine, TICK } from '../terminal/output.js';
import { phaseHeading } from '../views/phase.js';

export function addCommands({ add }: CliCommand): void {
  withFieldFlags(add('add <id> <name>', 'Add a phase to PLAN.md.'))
    .examples(
      'add schema "Database schema"',
      `add api "REST API" --depends-on schema --parallel --file-scope 'src/{api,auth}/**'`,
    )
    .does((cli, id, name) =>
      cli.run(addPhases, { phases: [{ id, ...fieldsOf({ ...cli.flags, name }) }] }, ({ total }) => {
        return `${colour.green('Added')} ${bold(id)}. The plan has ${counted(total, 'phase')}.`;
      }),
    );
  withFieldFlags(add('update <id>', "Change a phase's fields or status.").option('--name <text>', 'a new name'))
    .description("Change a phase's fields. An empty value clears one. A new status parks a running phase.")
    .option('--no-require-approval', 'take that gate off, as only a person may')
    .option('--no-require-review', 'take that gate off, as only a person may')
    .option('--resolution <text>', "how it was settled, such as the answer to an agent's question")
    .option('--reason <text>', 'why, for the audit log')
    .examples(
      'update api --priority high',
      'update api --status blocked --reason "No API key yet"',
      `update api --depends-on ''`,
    )
    .does((cli, phase_id) => {
      if (Object.keys(cli.flags).every((key) => key === 'reason'))
        cli.wrongUsage('give something to change, such as --status or --name');
      return cli.run(updatePhase, { phase_id, ...fieldsOf(cli.flags) }, renderUpdate);
    });
  const revising = (usage: string, summary: string, argsOf?: (...words: string[]) => object): CliCommand =>
    add(usage, summary)
      .option('--reason <text>', 'why, for the audit log')
      .does((cli, phase_id, ...words) => {
        const args = { action: cli.command.name(), phase_id, ...argsOf?.(...words), ...cli.flags };
        return cli.run(revisePlan, args, renderRevision);
      });
  revising('split <id> <parts...>', 'Replace a phase by its parts, each given as ID or ID=NAME.', (...parts) => ({
    into: parts.map(partOf),
  })).examples('split api api-read "api-write=Write endpoints"', 'split api api api-docs --reason "The docs can wait"');
  revising('rename <id> <new-id>', 'Give a phase another id. Its links, heading and records follow.', (to) => ({
    to,
  })).examples('rename api rest-api');
  revising('move <id>', 'Move a phase in the list: before another, or to the end.')
    .option('--before <id>', 'the phase that is to come next')
    .examples('move docs --before api');
  revising('remove <id>', 'Take an open phase out of the plan.').examples('remove docs --reason "Not in this release"');
  add('archive', 'Move the finished phases and their briefs to a committed file.')
    .option('--dry-run', 'only say what would move')
    .examples('archive --dry-run', 'archive')
    .does((cli) => cli.run(archive, cli.flags, renderArchived));
  add('validate', 'Check the three files, and list every problem.')
    .examples('validate')
    .does((cli) =>
      cli.run(validate, {}, ({ files, phases }) => `${TICK} ${files.join(', ')}: valid, ${counted(phases, 'phase')}`),
    );
  add('restore', 'Bring back a broken or lost control file.')
    .description('Bring back the last good copy of a broken file, or the state that git checkout, stash or reset took.')
    .examples('restore')
    .does((cli) =>
      cli.run(restore, {}, ({ restored }) =>
        restored.length > 0 ? `${colour.green('Restored')} ${restored.join(', ')}` : 'Nothing to restore.',
      ),
    );
}

function withFieldFlags(command: CliCommand): CliCommand {
  return command
    .option('--status <status>', 'pending, deferred, blocked or skipped')
    .option('--description <text>', 'what the phase is to do')
    .option('--depends-on <ids>', 'phases that must finish first (commas, or repeat)', list)
    .option('--parallel', 'run in its own worktree, beside others')
    .option('--no-parallel', 'run alone')
    .option('--file-scope <globs>', 'the files it will change (commas, or repeat)', list)
    .option('--verify <command>', "a check beside SPEC.md's (repeat for more)", repeated)
    .option('--require-approval', 'a person approves it before it starts')
    .option('--require-review', 'a person reviews it before it lands')
    .option('--covers <heading>', 'a heading of SPEC.md that it fulfils (repeat for more)', repeated)
    .option('--priority <level>', 'high, medium, low, or factors as in urgency=5,effort=2')
    .option('--category <name>', 'a label of your own')
    .option('--blocker <text>', 'what holds it up');
}

type Flags = { priority?: string; verify?: string[]; covers?: string[] } & Record<string, unknown>;

/** `urgency=5,effort=2` as an object; a level or JSON goes on as it is. */
function priorityOf(typed: string | undefined): unknown {
  if (!typed || !/^\s*\w+\s*[=:]\s*\d+(\s*,\s*\w+\s*[=:]\s*\d+)*\s*$/.test(typed)) return typed;
  return Object.fromEntries([...typed.matchAll(/(\w+)\s*[=:]\s*(\d+)/g)].map(([, key, n]) => [key, Number(n)]));
}

function fieldsOf(flags: Flags): Record<string, unknown> {
  const [verify, covers] = [flags.verify, flags.covers].map((texts) => texts?.filter((text) => text.trim()));
  return { ...flags, priority: priorityOf(flags.priority), verify, covers };
}

const named = (ids: readonly string[]): string => shortList(ids.map(oneLine), 20);

function partOf(word: string): { id?: string; name?: string } {
  const [, id, name] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? [];
  return { id: id?.trim(), name: name?.trim() || undefined };
}

function freedLine(freed: readonly string[] = []): string {
  return freed.length > 0 ? `\nThat frees ${named(freed)}.` : '';
}

function renderUpdate({ freed, ...phase }: PhaseDetails & { freed?: string[] }): string {
  return `${colour.green('Updated')} ${phaseHeading(phase)}${freedLine(freed)}`;
}

function renderRevision({ action, phase_id, from = '', into = [], before, dependents = [], freed }: Revision): string {
  const id = bold(phase_id);
  const waiting = dependents.filter((other) => !freed?.includes(other));
  const note = (lead: string): string => (waiting.length > 0 ? `\n${lead}: ${named(waiting)}.` : '');
  switch (action) {
    case 'split':
      return `${colour.green('Split')} ${id} into ${named(into)}.${note('Waiting for all of them')}`;
    case 'rename':
      return `${colour.green('Renamed')} ${oneLine(from)} to ${id}.`;
    case 'move':
      return `${colour.green('Moved')} ${id} ${before ? `before ${oneLine(before)}` : 'to the end'}.`;
    case 'remove':
      return `${colour.green('Removed')} ${id}.${freedLine(freed)}${note('No longer depending on it')}`;
  }
}

function renderArchived({ archived, kept, remaining, file, dry_run }: Archived): string {
  const what = `${counted(archived.length, 'phase')}${file ? ` to ${file}` : ''}: ${named(archived)}`;
  const moved = `${dry_run ? 'Would archive' : colour.green('Archived')} ${what}.\nThat leaves ${counted(remaining, 'phase')} in the plan.`;
  const stays = kept.map(({ phase, why }) => oneLine(`${phase} stays: ${why}.`));
  return lines(archived.length > 0 ? moved : 'There is no finished phase to archive.', stays);
}
