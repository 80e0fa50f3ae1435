import type { Command } from 'commander';
import { examples, list } from './usage.js';

export function addSetupCommands(program: Command): void {
  program
    .command('init')
    .summary('Set a repository up, and connect an agent.')
    .description('Add what is missing of SPEC.md, PLAN.md and AGENTS.md. What is there stays as it is.')
    .option('--client <name>', 'connect claude, cursor, vscode, codex or gemini (repeatable)', list)
    .addHelpText('after', examples('init --client claude', 'init --root .    # one package of a monorepo'))
    .action(async ({ client }: { client?: string[] }, command: Command) => {
      await (await import('../views/init.js')).runInit(command, client);
    });
  program
    .command('doctor')
    .summary('Check the set-up, and say how to fix it.')
    .description('Check Git, Node, the three files, worktrees, branches and clients. Exits 1 if it finds an error.')
    .option('--fix', 'mend what can be mended without losing anything')
    .addHelpText('after', examples('doctor', 'doctor --fix'))
    .action(async ({ fix }, command: Command) => (await import('../views/doctor.js')).runDoctor(command, fix));
}
