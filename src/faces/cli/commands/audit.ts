import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { text as streamText } from 'node:stream/consumers';
import { perform } from '../../../core/operation.js';
import { inside } from '../../../core/store/layout.js';
import type { SealKind } from '../../../features/audit/evidence.js';
import { type AuditList, auditAsCsv, auditAsMarkdown, listAudit } from '../../../features/audit/list.js';
import { type Redacted, type Resealed, redactAudit, resealAudit } from '../../../features/audit/redact-reseal.js';
import { type Replay, replayAudit } from '../../../features/audit/replay.js';
import { report, reportAsMarkdown } from '../../../features/audit/report.js';
import { type Verification, verifyAudit } from '../../../features/audit/verify.js';
import { checkOutcome } from '../../../files/audit-log/record-text.js';
import { counted, shortList } from '../../../model/names.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { formatOption, wholeNumber } from '../flags.js';
import { colour, lines, oneLine, plain, TICK } from '../terminal/output.js';

export function addCommands({ add }: CliCommand): void {
  add('report', 'Sum up the project on one page of Markdown.')
    .description(
      'Print one page of Markdown: what landed and why, what is open, what it cost, and each requirement of SPEC.md.',
    )
    .examples('report > report.md', 'report --json')
    .does((cli) => cli.run(report, {}, reportAsMarkdown));
  const audit = add('audit', 'Show who did what, from AGENTS.md and its archives.')
    .option('--phase <id>', 'only this phase')
    .option('--executor <name>', 'only the attempts and decisions of this agent or person')
    .option('--since <when>', 'from this date, time or age, such as 2026-03-01 or 7d')
    .option('--until <when>', 'up to and including this date, time or age')
    .option('--path <path>', 'only the attempts that changed this file or folder')
    .option('-n, --limit <count>', 'only the newest so many', wholeNumber(1))
    .addOption(formatOption('md', 'json', 'csv'))
    .examples('audit --path src/api', 'audit --since 7d --format csv > week.csv')
    .does(async (cli) => {
      const { format, path, ...filters } = cli.flags;
      const args = { ...filters, path: path && (await locatePath(cli, path)) };
      return cli.run(listAudit, args, FORMATS[format as keyof typeof FORMATS]);
    });
  audit
    .add(
      'verify',
      'Check the log against Git. Exit 1 if a record was altered, removed or invented, or a merge is missing.',
    )
    .examples('audit verify')
    .does((cli) => cli.run(verifyAudit, {}, renderVerification));
  audit
    .add(
      'replay',
      "Repeat a landing's checks and proof in a clean checkout. It prints the commands first, and exits 1 if they fail.",
    )
    .argument('<id>', 'a phase, or the id of its audit record')
    .option('--dry-run', 'only print the commands')
    .examples('audit replay api --dry-run', 'audit replay api')
    .does(runReplay);
  audit
    .add(
      'redact',
      "Take a secret out of the log, as a person. It is logged and committed, and the log still verifies. Git's history keeps the old text.",
    )
    .argument('<id>', "a record's id, or a phase for all of its records")
    .argument('<text>', "what to take out; - reads it from stdin, which keeps it out of the shell's history")
    .examples('audit redact 3f2a9c1b7d4e hunter2', 'audit redact api - < leaked.txt')
    .does(async (cli, id, text) =>
      cli.run(redactAudit, { id, secret: text === '-' ? await streamText(process.stdin) : text }, renderRedacted),
    );
  audit
    .add(
      'reseal',
      'Accept, as a person, the records whose seals a rebase or a squash lost. It is logged and committed.',
    )
    .option('--dry-run', 'only list them')
    .examples('audit reseal --dry-run')
    .does((cli) => cli.run(resealAudit, cli.flags, renderResealed));
}

const FORMATS = {
  md: ({ records }: AuditList) => auditAsMarkdown(records),
  csv: ({ records }: AuditList) => auditAsCsv(records),
  json: (list: AuditList) => JSON.stringify(list, null, 2),
};

/** A path is taken from the working directory, as Git takes it, unless only the root has it. */
async function locatePath(cli: CliContext, typed: string): Promise<string> {
  const { root } = (await cli.open(true)).project;
  const [here, there] = [resolve(typed), resolve(root, typed)];
  return existsSync(here) || !existsSync(there) ? (inside(root, here) === undefined ? typed : here) : typed;
}

const SEALS: Record<SealKind, string> = {
  commit: "by a commit's trailer",
  record: 'by their own digest, as first committed',
  person: 'by a person, with audit reseal',
};

const listed = (words: readonly (string | undefined)[]): string => `  ${oneLine(words.filter(Boolean).join(' '))}`;

const committed = (verb: string, records: readonly unknown[], commit: string): string =>
  `${colour.green(verb)} ${counted(records.length, 'record')} in commit ${commit.slice(0, 12)}:`;

function renderVerification({ verified, sealed, redacted, rewritten, unsealed }: Verification): string {
  const said = [`${colour.green('OK')} The audit log matches Git: ${counted(verified, 'record')} verified.`];
  if (rewritten) said.push('The history was rewritten since, as by a rebase or a squash.');
  for (const [kind, how] of Object.entries(SEALS)) {
    const names = sealed.filter(({ by }) => by === kind).map(({ id, phase }) => phase ?? id);
    const which = kind === 'commit' ? '' : `: ${oneLine(shortList(names, 20))}`;
    if (names.length > 0) said.push(`${names.length} sealed ${how}${which}`);
  }
  if (redacted) said.push(`${redacted.length} redacted by a person: ${oneLine(shortList(redacted, 20))}`);
  if (unsealed.length > 0)
    said.push(`${counted(unsealed.length, 'decision')} unsealed, until the log is next committed:`);
  return [...said, ...unsealed.map(({ id, action, phase }) => listed([id, action, phase]))].join('\n');
}

function renderResealed({ resealed, commit }: Resealed): string {
  if (resealed.length === 0) return 'No record has lost its seal.';
  const count = counted(resealed.length, 'record');
  const title = commit ? committed('Resealed', resealed, commit) : `This would accept ${count}:`;
  return [title, ...resealed.map(({ id, phase }) => listed([id, phase]))].join('\n');
}

function renderRedacted({ redacted, commit, also_in, note }: Redacted): string {
  const title = commit ? committed('Redacted', redacted, commit) : 'That text has been redacted already.';
  const others = also_in ? [`Other records hold it too: ${oneLine(shortList(also_in, 20))}`] : [];
  return [title, ...redacted.map(({ id, phase }) => listed([id, phase])), ...others, note].join('\n');
}

const INSTALLS = "the toolchains' own installs, such as npm ci, where the commit has their manifests";

function renderCommands({ phase_id, commit, commands: { setup, installs, checks, proof, teardown } }: Replay): string {
  if (checks.length === 0) return `Phase "${oneLine(phase_id)}" landed without checks.`;
  const step = (name: string, commands: readonly string[]): string[] =>
    commands.map((command) => `  ${colour.dim(name.padEnd(8))}  ${plain(command)}`);
  return lines(
    `The replay of phase "${oneLine(phase_id)}" runs, in a clean checkout of commit ${commit.slice(0, 12)}:`,
    step('setup', installs ? [INSTALLS] : setup),
    step('check', checks),
    proof && step('proof', [`the same on the base's code with ${proof.tests.join(', ')}, where it has to fail`]),
    step('teardown', teardown),
  );
}

function renderResults({ checks = [], proof }: Replay): string {
  const results = checks.map((check) => `${oneLine(check.command)} ${checkOutcome(check)}`);
  if (proof) results.push(`${oneLine(proof.command)} fails on the base's code with its tests`);
  return lines(results.map((result) => `${TICK} ${result}`));
}

/** The commands come from the log, which anyone may have written, so they are shown before any of them runs. */
async function runReplay(cli: CliContext, id: string): Promise<unknown> {
  if (cli.flags.dry_run) return cli.run(replayAudit, { id, dry_run: true }, renderCommands);
  const { project, caller } = await cli.open(true);
  const plan = await perform(replayAudit, { id, dry_run: true }, () => project, caller);
  if (plan.ok) (cli.wantsJson ? process.stderr : process.stdout).write(`${renderCommands(plan.reply)}\n`);
  return cli.run(replayAudit, { id: plan.ok ? plan.reply.id : id }, renderResults);
}
