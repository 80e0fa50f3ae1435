import type { Command } from 'commander';
import { perform } from '../../engine/perform.js';
import { checkOutcome } from '../../files/audit/render.js';
import { type Replay, replayAudit } from '../../operations/audit/replay.js';
import { projectFor, runOperation, wantsJson } from '../run-operation.js';
import { colour, oneLine, plain } from '../terminal.js';

function showCommands({ phase_id, commit, commands: { setup, installs, checks, proof, teardown } }: Replay): string {
  if (checks.length === 0) return `Phase "${oneLine(phase_id)}" landed without checks.`;
  const step = (name: string, commands: readonly string[]): string[] =>
    commands.map((command) => `  ${colour.dim(name.padEnd(8))}  ${plain(command)}`);
  return [
    `The replay of phase "${oneLine(phase_id)}" runs, in a clean checkout of commit ${commit.slice(0, 12)}:`,
    ...step(
      'setup',
      installs ? ["the toolchains' own installs, such as npm ci, where the commit has their manifests"] : setup,
    ),
    ...step('check', checks),
    ...step('proof', proof ? [`the same on the base's code with ${proof.tests.join(', ')}, where it has to fail`] : []),
    ...step('teardown', teardown),
  ].join('\n');
}

function showResults({ checks = [], proof }: Replay): string {
  return [
    ...checks.map((check) => `${colour.green('✓')} ${oneLine(check.command)} ${checkOutcome(check)}`),
    ...(proof ? [`${colour.green('✓')} ${oneLine(proof.command)} fails on the base's code with its tests`] : []),
  ].join('\n');
}

/** The commands come from the log, which anyone may have written, so they are shown before any of them runs. */
export async function runReplay(command: Command, id: string, dryRun: boolean | undefined): Promise<void> {
  if (dryRun) return void (await runOperation(command, replayAudit, { id, dry_run: true }, showCommands));
  const { project, caller } = await projectFor(command, true);
  const plan = await perform(replayAudit, { id, dry_run: true }, () => project, caller);
  if (plan.ok) (wantsJson(command) ? process.stderr : process.stdout).write(`${showCommands(plan.reply)}\n`);
  await runOperation(command, replayAudit, { id: plan.ok ? plan.reply.id : id }, showResults);
}
