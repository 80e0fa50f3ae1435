import { Argument } from 'commander';
import type { Reply } from '../../../core/operation.js';
import { type DrivenKind, runMergeDriver, setUpMergeDriver } from '../../../features/team/merge-driver.js';
import { sync } from '../../../features/team/sync.js';
import { commandFor } from '../../../model/names.js';
import { pullRequestSummary } from '../../../work/attempt/pull-request-feedback.js';
import type { CliCommand } from '../command.js';
import { oneLine } from '../terminal/output.js';

export function addCommands({ add }: CliCommand): void {
  add('sync', "Exchange the plan, the audit log and the base branch with the team's remote.")
    .addHelpText('after', '\nNeeds "remote: origin" in SPEC.md.')
    .examples('sync')
    .does((cli) => cli.run(sync, {}, renderSync));
  add(
    'merge-driver',
    'Merge PLAN.md by phase or AGENTS.md by record. Git runs this; --install sets it up, as sync does.',
  )
    .addArgument(new Argument('[kind]').choices(['plan', 'log']))
    .argument('[files...]', "Git's %O %A %B")
    .option('--install', 'set the driver up in this clone')
    .examples('merge-driver --install')
    .does(async (cli, kind, ancestor, ours, theirs) => {
      if (cli.flags.install) return cli.run(setUpMergeDriver, {}, () => `git pull ${MERGES}`);
      if (!kind || !ancestor || !ours || !theirs) return cli.wrongUsage('give --install, or a kind and three files');
      const file = kind === 'plan' ? 'PLAN.md' : 'AGENTS.md';
      const clashes = await runMergeDriver(kind as DrivenKind, ancestor, ours, theirs);
      for (const clash of clashes)
        process.stderr.write(`${file}: ${oneLine(clash)}. Check the file, then git add it.\n`);
      if (clashes.length > 0) process.exitCode = 1;
    });
}

const MERGES = 'merges PLAN.md by phase and AGENTS.md by record in this clone.';

function waitingLine(id: string, { pull_requests }: Reply<typeof sync>): string {
  const news = pull_requests?.find(({ phase_id }) => phase_id === id);
  if (!news) return `${id} waits for its pull request.`;
  if (news.feedback.length === 0 && news.state !== 'merged') return `${id} waits for its pull request: ${news.url}`;
  return `${id}: ${pullRequestSummary(news)}. See: ${commandFor('show', id)}`;
}

function renderSync(reply: Reply<typeof sync>): string {
  const news = reply.changed ? `updated from ${reply.remote}` : 'unchanged';
  const lines = [
    `${reply.base} is at ${reply.commit?.slice(0, 12)}, ${reply.pushed ? `pushed to ${reply.remote}` : news}.`,
    ...reply.completed.map((id) => `Completed ${id}: its pull request is merged.`),
    ...reply.waiting.map((id) => waitingLine(id, reply)),
    ...reply.running.map(({ id, owner }) => `${id} is running: ${owner}.`),
  ];
  if (reply.merge_driver_installed) lines.push(`git pull now ${MERGES}`);
  return lines.map(oneLine).join('\n');
}
