import type { Command } from 'commander';
import { getProjectState } from '../../workflow/get-project-state.js';
import { restore } from '../../workflow/restore.js';
import { setApproval } from '../../workflow/set-approval.js';
import { unlock } from '../../workflow/unlock.js';
import { validate } from '../../workflow/validate.js';
import { runOperation } from '../run-operation.js';
import { oneLine } from '../terminal.js';

export function addPlanCommands(program: Command): void {
  program
    .command('status')
    .description('Show the phases, what is running and the next step.')
    .action(async (_options, command: Command) => {
      await runOperation(command, getProjectState, {}, ({ phases, next }) =>
        [...phases.map(({ id, status }) => oneLine(`${id} ${status}`)), oneLine(next)].join('\n'),
      );
    });
  for (const [name, approval_status] of [
    ['approve', 'approved'],
    ['deny', 'denied'],
  ] as const) {
    program
      .command(`${name} <id>`)
      .option('--note <text>', 'a note for the agent and the audit log')
      .action(async (phase_id: string, { note }, command: Command) => {
        await runOperation(command, setApproval, { phase_id, approval_status, note }, () =>
          oneLine(`${phase_id}: ${approval_status}`),
        );
      });
  }
  program.command('unlock <id>').action(async (phase_id: string, _options, command: Command) => {
    await runOperation(command, unlock, { phase_id }, () => oneLine(`Unlocked ${phase_id}`));
  });
  program.command('validate').action(async (_options, command: Command) => {
    await runOperation(command, validate, {}, ({ files, phases }) => `${files.join(', ')}: valid, ${phases} phases`);
  });
  program.command('restore').action(async (_options, command: Command) => {
    await runOperation(command, restore, {}, ({ restored }) =>
      restored.length > 0 ? `Restored ${restored.join(', ')}` : 'Nothing to restore.',
    );
  });
}
