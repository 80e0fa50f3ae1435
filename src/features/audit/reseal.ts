import { z } from 'zod';
import { baseOf, requireRootOnBase } from '../../core/base-branch.js';
import { preview, transact } from '../../core/transact.js';
import { resealings } from '../../files/audit-log/check-seals.js';
import { Refusal } from '../../model/refusal.js';
import { readStatus } from '../../platform/git/status.js';
import { commitOnBase } from '../../work/records/control-commit.js';
import { defineOperation } from '../define-operation.js';
import { gatherEvidence, withLostSeals } from './evidence.js';

export type Resealed = { resealed: { id: string; phase?: string }[]; commit?: string; dry_run?: true };

export const resealAudit = defineOperation({
  name: 'audit_reseal',
  description:
    "Accept the entries whose seals a rewriting of the history lost. It is a person's to run, so it is not an MCP tool.",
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
      tx.decide(...resealings(records));
      const status = (await readStatus(project.checkout)).entries;
      const message = { subject: 'Reseal the audit log' };
      return { resealed, commit: await commitOnBase(tx, { base, tip, tree: tip, status, message }) };
    });
  },
});
