// `audit redact` takes a text out of sealed records, and `audit reseal` accepts records whose seals were lost. Both
// are logged, so that the log still verifies.
import { z } from 'zod';
import { baseOf, requireRootOnBase } from '../../core/base-branch.js';
import { keepBackup } from '../../core/store/patch-files.js';
import type { Transaction } from '../../core/transaction.js';
import { preview, transact } from '../../core/transaction.js';
import { resealings } from '../../files/audit-log/check-seals.js';
import { recordLines } from '../../files/audit-log/record-text.js';
import { holdsText, REDACTED, REDACTED_TRAILER, redact, redactionLine } from '../../files/audit-log/redaction.js';
import { digestOf } from '../../files/audit-log/seal-record.js';
import { idOfRecordFile } from '../../files/record-files/record-file.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { quoted, shortList } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import { buildTree } from '../../platform/git/commit-tree.js';
import { readStatus } from '../../platform/git/status.js';
import { commitOnBase, commitWithControlFiles } from '../../work/records/control-commit.js';
import { replaceRecords } from '../../work/records/redactions.js';
import { defineOperation } from '../define-operation.js';
import { openLocalBase } from '../team/local-base/move.js';
import { type Evidence, gatherEvidence, originalOf, withLostSeals } from './evidence.js';

/** `commit` is absent when all had been redacted already. `also_in` are other records that hold the text. */
export type Redacted = Awaited<ReturnType<typeof redactAll>>;

const NOTE =
  "Git's history keeps the old text, in earlier commits and their messages, and so do clones and this checkout's own history. If it is a secret, change the secret.";

/** A record as the log has it, and as it was sealed. They differ if someone has edited it. */
type RecordVersions = { record: AuditRecord; sealed: AuditRecord };

async function recordsNamed(evidence: Evidence, id: string): Promise<RecordVersions[]> {
  const { records, findings } = evidence;
  const isNamed = (each: { id: string; phase?: string }): boolean => each.id === id || each.phase === id;
  const named = new Map(records.filter(isNamed).map((record) => [record.id, record]));
  if (named.size === 0) {
    const hint = 'Put it back with phaseline restore or from Git, then redact it.';
    throw findings.removed.some(isNamed)
      ? new Refusal('AUDIT_FAILED', `The record of ${quoted(id)} was removed from the log.`, hint)
      : new Refusal('PHASE_NOT_FOUND', `The log has no record or phase ${quoted(id)}.`, 'phaseline audit lists them.');
  }
  const faulty = new Set([...findings.altered, ...findings.invented].map((record) => record.id));
  const found: RecordVersions[] = [];
  for (const record of named.values()) {
    // These lines vouch for other records, and hold nobody's words.
    if (record.type === 'decision' && [REDACTED, 'resealed'].includes(record.action)) continue;
    const original = faulty.has(record.id) ? await originalOf(evidence, record.id) : undefined;
    if (original || !faulty.has(record.id)) found.push({ record, sealed: original ?? record });
    else if (record.id === id) {
      const message = `Record ${id} does not match its seal, and no commit has its original.`;
      throw new Refusal('AUDIT_FAILED', message, 'Run phaseline audit verify, and mend that first.');
    }
  }
  return found;
}

/** Words that someone typed into a record are no part of its redacted version, and may be in no commit. */
function keepTyped(tx: Transaction, block: string, sealed: AuditRecord, text: string): void {
  const known = recordLines(sealed).join('\n');
  if (block.split(/\s+/).every((word) => known.includes(word) || word.includes(text))) return;
  const kept = keepBackup(tx.project.layout, `${sealed.id}.md`, Buffer.from(block.replaceAll(text, '[redacted]')));
  tx.warnings.push(`Record ${sealed.id} had been edited by hand. That version is kept in ${kept}.`);
}

async function redactAll(tx: Transaction, id: string, text: string) {
  const { project, call } = tx;
  const { checkout, layout } = project;
  const { tip, status, moveTo } = await openLocalBase(tx, await baseOf(project, tx));
  const evidence = await gatherEvidence(project, call, tx.loaded);
  const found = await recordsNamed(evidence, id);
  const holding = found.filter(({ sealed }) => holdsText(sealed, text));
  const isHolding = (record: AuditRecord): boolean => holding.some(({ sealed }) => sealed.id === record.id);
  const others = evidence.records.filter((record) => !isHolding(record) && holdsText(record, text));
  const also_in = others.length > 0 ? [...new Set(others.map((record) => record.id))] : undefined;
  if (holding.length === 0) {
    for (const { record } of found.filter(({ record }) => evidence.redactions.has(record.id))) {
      const original = await originalOf(evidence, record.id);
      if (original && holdsText(original, text)) return { redacted: [], also_in, note: NOTE };
    }
    const hint = also_in ? `It is in ${shortList(also_in)}.` : 'Give it exactly as phaseline audit shows it.';
    throw new Refusal('INVALID_ARGUMENT', `No words of ${quoted(id)} in the log hold that text.`, hint);
  }

  const changes = new Map(
    holding.map(({ record, sealed }) => {
      const ended = [digestOf(sealed), digestOf(record), ...(evidence.redactions.get(record.id)?.valid ?? [])];
      return [record.id, { sealed, ended, redacted: redact(sealed, text, record) }];
    }),
  );
  const files = replaceRecords(tx, changes, (record, block) => {
    const change = changes.get(record.id);
    if (change && digestOf(record) !== digestOf(change.sealed)) keepTyped(tx, block, change.sealed, text);
    return change?.redacted;
  });
  for (const { ended, redacted } of changes.values())
    tx.logLines({ ...redactionLine(redacted.id, ended, digestOf(redacted)), phase: redacted.phase });
  if (tx.plan.bytes.includes(text)) tx.warnings.push('PLAN.md holds the text too. Take it out there by hand.');

  // A commit of the control files leaves record files as they are, so these go in with the code.
  const recordFiles = [...files].filter(([name]) => idOfRecordFile(name));
  for (const [name] of recordFiles) tx.committedArchives.add(name);
  const replaced = recordFiles.map(([name, bytes]) => ({ path: layout.archivePath(name), bytes }));
  const code = replaced.length > 0 ? await buildTree(checkout, { from: tip, files: replaced }) : tip;
  const trailers = [...changes.keys()].map((each) => REDACTED_TRAILER + each);
  const message = { subject: 'Redact the audit log', trailers };
  const { commit } = await commitWithControlFiles(tx, { code, parents: [tip], status, message });
  await moveTo(commit);
  tx.historyEntry = { base: commit };
  const note = tx.rules.remote ? `${NOTE} phaseline sync sends the redaction to the team.` : NOTE;
  return { redacted: holding.map(({ record }) => ({ id: record.id, phase: record.phase })), commit, also_in, note };
}

export const redactAudit = defineOperation({
  name: 'audit_redact',
  description:
    "Take a text out of a record, or of a phase's records. It is a person's to run, so it is not an MCP tool.",
  idempotent: true,
  input: z.strictObject({ id: z.string().min(1), secret: z.string().trim().min(1, 'give the text to take out') }),
  whole: () => true,
  async run({ id, secret }, project, call): Promise<Redacted> {
    if (!call.isPerson) {
      const message = `Only a person may take text out of the audit log. This shell is an agent's: ${call.caller.name}.`;
      throw new Refusal('APPROVAL_REQUIRED', message, 'Ask the person to run: phaseline audit redact ID TEXT');
    }
    return transact(project, call, (tx) => redactAll(tx, id, secret));
  },
});

export type Resealed = { resealed: { id: string; phase?: string }[]; commit?: string; dry_run?: true };

export const resealAudit = defineOperation({
  name: 'audit_reseal',
  description:
    "Accept the records whose seals a rewriting of the history lost. It is a person's to run, so it is not an MCP tool.",
  idempotent: true,
  input: z.strictObject({ dry_run: z.boolean().optional() }),
  whole: () => true,
  async run({ dry_run = false }, project, call): Promise<Resealed> {
    if (!call.isPerson && !dry_run) {
      const message = `Only a person may vouch for audit records. This shell is an agent's: ${call.caller.name}.`;
      throw new Refusal('APPROVAL_REQUIRED', message, 'Ask the person to run: phaseline audit reseal');
    }
    return (dry_run ? preview : transact)(project, call, async (tx): Promise<Resealed> => {
      const base = await baseOf(project, tx);
      const tip = await requireRootOnBase(project, base);
      const records = await withLostSeals(await gatherEvidence(project, call, tx.loaded));
      const resealed = records.map(({ id, phase }) => ({ id, phase }));
      if (dry_run || records.length === 0) return { resealed, dry_run: dry_run || undefined };
      tx.logLines(...resealings(records));
      const status = (await readStatus(project.checkout)).entries;
      const message = { subject: 'Reseal the audit log' };
      return { resealed, commit: await commitOnBase(tx, { base, tip, tree: tip, status, message }) };
    });
  },
});
