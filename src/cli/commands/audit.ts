import type { Command } from 'commander';
import { formatOption, limitOption } from '../history/options.js';
import { examples } from './usage.js';

const actions = () => import('../history/audit.js');

export function addAuditCommands(program: Command): void {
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
    .addHelpText('after', examples('audit --path src/api', 'audit --since 7d --format csv > week.csv'))
    .action(async (options, command: Command) => (await actions()).printAudit(command, options));
  audit
    .command('verify')
    .description(
      'Check the log against Git. Exit 1 if a record was altered, removed or invented, or a merge is missing.',
    )
    .addHelpText('after', examples('audit verify'))
    .action(async (_options, command: Command) => (await actions()).printVerification(command));
}
