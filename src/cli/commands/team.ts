import { Argument, type Command } from 'commander';
import type { DrivenKind } from '../../workflow/team/merge-driver.js';
import { oneLine } from '../terminal.js';

export function addTeamCommands(program: Command): void {
  program
    .command('sync')
    .description("Exchange the plan, the audit log and the base branch with the team's remote.")
    .addHelpText('after', '\nNeeds "remote: origin" in SPEC.md.\n\nExample:\n  phaseline sync')
    .action(async (_options, command: Command) => {
      const { runOperation } = await import('../run-operation.js');
      const { sync } = await import('../../workflow/team/sync.js');
      await runOperation(command, sync, {}, (reply) =>
        [
          `${reply.base} is at ${reply.commit?.slice(0, 12)}${reply.pushed ? `, pushed to ${reply.remote}` : reply.changed ? `, updated from ${reply.remote}` : ', unchanged'}.`,
          ...reply.completed.map((id) => `Completed ${id}: its pull request is merged.`),
          ...reply.waiting.map((id) => `${id} waits for its pull request.`),
          ...reply.running.map(({ id, owner }) => `${id} is running: ${owner}.`),
          ...(reply.merge_driver_installed
            ? ['git pull now merges PLAN.md by phase and AGENTS.md by entry in this clone.']
            : []),
        ]
          .map(oneLine)
          .join('\n'),
      );
    });
  program
    .command('merge-driver')
    .description('Merge PLAN.md by phase or AGENTS.md by entry. Git runs this; --install sets it up, as sync does.')
    .addArgument(new Argument('[kind]').choices(['plan', 'log']))
    .argument('[files...]', "Git's %O %A %B")
    .option('--install', 'set the driver up in this clone')
    .addHelpText('after', '\nExample:\n  phaseline merge-driver --install')
    .action(async (kind: DrivenKind | undefined, [ancestor, ours, theirs]: string[], { install }, command: Command) => {
      const { runMergeDriver, setUpMergeDriver } = await import('../../workflow/team/merge-driver.js');
      if (install) {
        const { runOperation } = await import('../run-operation.js');
        await runOperation(
          command,
          setUpMergeDriver,
          {},
          () => 'git pull merges PLAN.md by phase and AGENTS.md by entry in this clone.',
        );
        return;
      }
      if (!kind || !ancestor || !ours || !theirs) command.error('error: give --install, or a kind and three files');
      const clashes = await runMergeDriver(kind, ancestor, ours, theirs);
      for (const clash of clashes)
        process.stderr.write(
          `${kind === 'plan' ? 'PLAN.md' : 'AGENTS.md'}: ${oneLine(clash)}. Check the file, then git add it.\n`,
        );
      if (clashes.length > 0) process.exitCode = 1;
    });
}
