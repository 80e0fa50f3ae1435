import type { Command } from 'commander';
import { commitPhase } from '../../workflow/commit-phase.js';
import { completePhase } from '../../workflow/complete-phase.js';
import { failPhase } from '../../workflow/fail-phase.js';
import { startPhase } from '../../workflow/start-phase.js';
import { runOperation } from '../run-operation.js';
import { plain } from '../terminal.js';

export function addWorkCommands(program: Command): void {
  program
    .command('start [id]')
    .description('Begin a phase on its own branch; without an id, the best available one.')
    .option('--executor <name>', 'who does the work')
    .option('--resume', 're-enter or take over a running phase')
    .action(async (phase_id: string | undefined, { executor, resume }, command: Command) => {
      await runOperation(command, startPhase, { phase_id, executor_name: executor, resume }, (reply) =>
        plain(
          `Started ${reply.phase_id} (attempt ${reply.attempt}) on ${reply.branch}\nWork in ${reply.workspace}\n${reply.brief}`,
        ),
      );
    });
  program
    .command('commit <id>')
    .description("Commit everything in a running phase's workspace.")
    .requiredOption('-m, --message <text>', 'the commit message')
    .option('--allow <path...>', 'accept files that were refused as unsafe')
    .action(async (phase_id: string, { message, allow }, command: Command) => {
      await runOperation(command, commitPhase, { phase_id, commit_message: message, allow }, ({ commit, files }) =>
        commit ? plain(`Committed ${commit.slice(0, 12)}: ${files.join(', ')}`) : 'Nothing to commit.',
      );
    });
  program
    .command('complete <id>')
    .description('Verify a running phase and merge it into the base.')
    .requiredOption('-s, --summary <text>', 'what was done')
    .option('--problems <text>', 'what went wrong or is left open')
    .option('--executor <name>', 'who did the work')
    .option('--allow <path...>', 'accept files that were refused as unsafe')
    .action(async (phase_id: string, { summary, problems, executor, allow }, command: Command) => {
      await runOperation(
        command,
        completePhase,
        { phase_id, summary, problems, executor_name: executor, allow },
        (reply) => plain(reply.next ?? `Landed ${phase_id} as ${reply.merge_commit?.slice(0, 12)}`),
      );
    });
  program
    .command('fail <id>')
    .description('Give up the running attempt. Its work is saved to a ref, then discarded.')
    .requiredOption('-e, --error <text>', 'what went wrong')
    .action(async (phase_id: string, { error }, command: Command) => {
      await runOperation(command, failPhase, { phase_id, error_log: error }, (reply) =>
        plain(`Failed ${phase_id}; its work is in ${reply.saved_ref}`),
      );
    });
}
