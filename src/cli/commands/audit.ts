import type { Command } from 'commander';
import { commandAdder } from '../actions.js';
import type { CliCommand } from '../program.js';
import { formatOption, limitOption } from '../usage.js';

const actions = () => import('../history/audit.js');

export function addAuditCommands(program: CliCommand): void {
  const add = commandAdder(program, () => import('../views/report.js'));
  add('report', 'Sum up the project on one page of Markdown.')
    .description(
      'Print one page of Markdown: what landed and why, what is open, what it cost, and each requirement of SPEC.md.',
    )
    .examples('report > report.md', 'report --json');
  const audit = program
    .command('audit')
    .description('Show who did what, from AGENTS.md and its archives.')
    .option('--phase <id>', 'only this phase')
    .option('--executor <name>', 'only the attempts and decisions of this agent or person')
    .option('--since <when>', 'from this date, time or age, such as 2026-03-01 or 7d')
    .option('--until <when>', 'up to and including this date, time or age')
    .option('--path <path>', 'only the attempts that changed this file or folder')
    .addOption(limitOption('only the newest so many'))
    .addOption(formatOption('md', 'json', 'csv'))
    .examples('audit --path src/api', 'audit --since 7d --format csv > week.csv')
    .action(async (options, command: Command) => (await actions()).printAudit(command, options));
  audit
    .command('verify')
    .description(
      'Check the log against Git. Exit 1 if a record was altered, removed or invented, or a merge is missing.',
    )
    .examples('audit verify')
    .action(async (_options, command: Command) => (await actions()).printVerification(command));
  audit
    .command('replay')
    .argument('<id>', 'a phase, or the id of its entry')
    .description(
      "Repeat a landing's checks and proof in a clean checkout. It prints the commands first, and exits 1 if they fail.",
    )
    .option('--dry-run', 'only print the commands')
    .examples('audit replay api --dry-run', 'audit replay api')
    .action(async (id: string, { dryRun }, command: Command) =>
      (await import('../history/replay-checks.js')).runReplay(command, id, dryRun),
    );
  audit
    .command('redact')
    .argument('<id>', "a record's id, or a phase for all of its records")
    .argument('<text>', "what to take out; - reads it from stdin, which keeps it out of the shell's history")
    .description(
      "Take a secret out of the log, as a person. It is logged and committed, and the log still verifies. Git's history keeps the old text.",
    )
    .examples('audit redact 3f2a9c1b7d4e hunter2', 'audit redact api - < leaked.txt')
    .action(async (id: string, text: string, _options, command: Command) =>
      (await actions()).runRedact(command, id, text),
    );
  audit
    .command('reseal')
    .description('Accept, as a person, the entries whose seals a rebase or a squash lost. It is logged and committed.')
    .option('--dry-run', 'only list them')
    .examples('audit reseal --dry-run')
    .action(async ({ dryRun }, command: Command) => (await actions()).runReseal(command, dryRun));
}
