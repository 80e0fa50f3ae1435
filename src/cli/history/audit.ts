import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { text as streamText } from 'node:stream/consumers';
import type { Command } from 'commander';
import { auditAsCsv, auditAsMarkdown } from '../../formats/audit-report.js';
import type { SealKind } from '../../operations/audit/evidence.js';
import { type AuditList, listAudit } from '../../operations/audit/list.js';
import { type Redacted, redactAudit } from '../../operations/audit/redact.js';
import { type Resealed, resealAudit } from '../../operations/audit/reseal.js';
import { type Verification, verifyAudit } from '../../operations/audit/verify.js';
import { counted, some } from '../../plan/names.js';
import { inside } from '../../store/layout.js';
import { projectFor, runOperation } from '../run-operation.js';
import { colour, oneLine } from '../terminal.js';

const FORMATS = {
  md: ({ records }: AuditList) => auditAsMarkdown(records),
  csv: ({ records }: AuditList) => auditAsCsv(records),
  json: (list: AuditList) => JSON.stringify(list, null, 2),
};

export type AuditOptions = { format: keyof typeof FORMATS; path?: string };

/** A path is taken from the working directory, as Git takes it, unless only the root has it. */
async function locatePath(command: Command, typed: string): Promise<string> {
  const { root } = (await projectFor(command, true)).project;
  const [here, there] = [resolve(typed), resolve(root, typed)];
  return existsSync(here) || !existsSync(there) ? (inside(root, here) === undefined ? typed : here) : typed;
}

export async function printAudit(command: Command, { format, path, ...filters }: AuditOptions): Promise<void> {
  await runOperation(
    command,
    listAudit,
    { ...filters, path: path && (await locatePath(command, path)) },
    FORMATS[format],
  );
}

const SEALS: Record<SealKind, string> = {
  commit: "by a commit's trailer",
  record: 'by their own digest, as first committed',
  person: 'by a person, with audit reseal',
};

const listed = (words: readonly (string | undefined)[]): string => `  ${oneLine(words.filter(Boolean).join(' '))}`;

function showVerification({ verified, sealed, redacted, rewritten, unsealed }: Verification): string {
  const lines = [`${colour.green('OK')} The audit log matches Git: ${counted(verified, 'record')} verified.`];
  if (rewritten) lines.push('The history was rewritten since, as by a rebase or a squash.');
  for (const [kind, how] of Object.entries(SEALS)) {
    const records = sealed.filter(({ by }) => by === kind);
    const phases =
      kind === 'commit'
        ? ''
        : `: ${oneLine(
            some(
              records.map(({ id, phase }) => phase ?? id),
              20,
            ),
          )}`;
    if (records.length > 0) lines.push(`${records.length} sealed ${how}${phases}`);
  }
  if (redacted) lines.push(`${redacted.length} redacted by a person: ${oneLine(some(redacted, 20))}`);
  if (unsealed.length > 0)
    lines.push(`${counted(unsealed.length, 'decision')} unsealed, until the log is next committed:`);
  return [...lines, ...unsealed.map(({ id, action, phase }) => listed([id, action, phase]))].join('\n');
}

function showResealed({ resealed, commit }: Resealed): string {
  if (resealed.length === 0) return 'No entry has lost its seal.';
  const count = counted(resealed.length, 'record');
  const title = commit
    ? `${colour.green('Resealed')} ${count} in commit ${commit.slice(0, 12)}:`
    : `This would accept ${count}:`;
  return [title, ...resealed.map(({ id, phase }) => listed([id, phase]))].join('\n');
}

export async function runReseal(command: Command, dry_run: boolean | undefined): Promise<void> {
  await runOperation(command, resealAudit, { dry_run }, showResealed);
}

function showRedacted({ redacted, commit, also_in, note }: Redacted): string {
  const title = commit
    ? `${colour.green('Redacted')} ${counted(redacted.length, 'record')} in commit ${commit.slice(0, 12)}:`
    : 'That text has been redacted already.';
  const others = also_in ? [`Other records hold it too: ${oneLine(some(also_in, 20))}`] : [];
  return [title, ...redacted.map(({ id, phase }) => listed([id, phase])), ...others, note].join('\n');
}

export async function runRedact(command: Command, id: string, text: string): Promise<void> {
  const secret = text === '-' ? await streamText(process.stdin) : text;
  await runOperation(command, redactAudit, { id, secret }, showRedacted);
}

export async function printVerification(command: Command): Promise<void> {
  await runOperation(command, verifyAudit, {}, showVerification);
}
