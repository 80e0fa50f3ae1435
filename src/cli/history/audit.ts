import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { auditAsCsv, auditAsMarkdown } from '../../formats/audit-report.js';
import { inside } from '../../store/layout.js';
import { type AuditList, listAudit } from '../../workflow/audit/list.js';
import { type Verification, verifyAudit } from '../../workflow/audit/verify.js';
import { openProject, runOperation } from '../run-operation.js';
import { colour, counted, oneLine } from '../terminal.js';

const FORMATS = {
  md: ({ records }: AuditList) => auditAsMarkdown(records),
  csv: ({ records }: AuditList) => auditAsCsv(records),
  json: (list: AuditList) => JSON.stringify(list, null, 2),
};

export type AuditOptions = { format: keyof typeof FORMATS; path?: string };

/** A path is taken from the working directory, as Git takes it, unless only the root has it. */
async function locatePath(command: Command, typed: string): Promise<string> {
  const { root } = (await openProject(command, true)).project;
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

function showVerification({ verified, unsealed }: Verification): string {
  const lines = [`${colour.green('OK')} The audit log matches Git: ${counted(verified, 'record')} verified.`];
  if (unsealed.length > 0)
    lines.push(`${counted(unsealed.length, 'decision')} unsealed, until the next phase lands or fails:`);
  return [...lines, ...unsealed.map(({ id, action, phase = '' }) => `  ${oneLine(`${id} ${action} ${phase}`)}`)].join(
    '\n',
  );
}

export async function printVerification(command: Command): Promise<void> {
  await runOperation(command, verifyAudit, {}, showVerification);
}
