import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';
import { list } from '../usage.js';

export function addSetupCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/setup.js'));
  add('init', 'Set a repository up, and connect an agent.')
    .description('Add what is missing of SPEC.md, PLAN.md and AGENTS.md. What is there stays as it is.')
    .option('--client <name>', 'connect claude, codex, gemini, opencode, cursor or vscode (repeatable)', list)
    .option('--guard', 'have Claude Code, Codex and Gemini CLI run phaseline guard before they edit')
    .option('--convert', 'give a PLAN.md of prose its list of phases, keeping its text')
    .examples('init --client claude --guard', 'init --root .    # one package of a monorepo');
  program
    .command('guard')
    .summary('Keep an agent off the base: a hook for its client.')
    .description(
      "Read a client's before-tool event on stdin. Exit 2 for an edit of the project's code outside a running phase's workspace, and for a Git command that would move the base. init --guard installs it.",
    )
    .examples('guard < event.json')
    .action(async (_flags, command) => (await import('../guard.js')).runGuard(command.optsWithGlobals().root));
  add('doctor', 'Check the set-up, and say how to fix it.')
    .description('Check Git, Node, the three files, worktrees, branches and clients. Exits 1 if it finds an error.')
    .option('--fix', 'mend what can be mended without losing anything')
    .option('--checks', "test the checks: they must pass on the base, and fail when each language's source is broken")
    .option('--encoding <name>', 'what to convert files that are not Unicode from, if not windows-1252')
    .examples('doctor', 'doctor --checks', 'doctor --fix', 'doctor --fix --encoding windows-1251');
}
