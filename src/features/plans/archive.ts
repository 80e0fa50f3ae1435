import { z } from 'zod';
import { baseOf } from '../../core/base-branch.js';
import type { Transaction } from '../../core/transaction.js';
import { preview, transact } from '../../core/transaction.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { briefSectionDigest, planArchiveOf } from '../../files/plan/edit.js';
import { archiveLines } from '../../model/audit/lineage.js';
import { carryApprovals, relink } from '../../model/dependencies.js';
import { removalNote } from '../../model/loosening.js';
import { counted } from '../../model/names.js';
import { isFinished, type PlanEdit } from '../../model/phase.js';
import { isCancelledItem } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { sessionsOf } from '../../model/review-session.js';
import { claimedIds } from '../../work/attempt/change-phase.js';
import { planArchiveNames } from '../../work/records/archived-phases.js';
import {
  commitWithControlFiles,
  ignoredControlWarning,
  isIgnoredControlFile,
} from '../../work/records/control-commit.js';
import { defineOperation } from '../define-operation.js';
import { openLocalBase, PLAN_TRAILER } from '../team/local-base/move.js';
import { coordinatorOf } from '../team/mode.js';

export type Archived = {
  archived: string[];
  /** Finished phases that stay in the plan. */
  kept: { phase: string; why: string }[];
  /** How many phases the plan has left. */
  remaining: number;
  /** Absent when nothing was moved. */
  file?: string;
  commit?: string;
  dry_run?: true;
};

/** A review session goes whole or not at all, and so does a parent with its children. */
function choose(tx: Transaction): { going: Set<string>; kept: Archived['kept'] } {
  const { plan, state } = tx;
  const going = new Set(
    plan.phases.filter((each) => isFinished(each) || isCancelledItem(plan, each)).map(({ id }) => id),
  );
  const kept: Archived['kept'] = [];
  const staying = plan.phases.filter(({ id }) => !going.has(id));
  const keep = (id: string | undefined, why: string): void => {
    const phase = id !== undefined && going.delete(id) && plan.byId.get(id);
    if (!phase) return;
    kept.push({ phase: phase.id, why });
    staying.push(phase);
  };
  for (const { phase, branch } of state.attempts) keep(phase.id, `it has work on ${branch}`);
  for (const id of claimedIds(tx)) keep(id, 'it is still claimed on the remote');
  // A new phase of the same id would be free of them.
  for (const phase of tx.call.isPerson ? [] : plan.phases.filter(({ status }) => status !== 'completed'))
    if (removalNote(tx.rules, phase) || state.owed.some((owed) => owed.phase === phase.id))
      keep(phase.id, 'it has gates, checks or failures of its own, so only a person may archive it');
  const sessions = sessionsOf(plan);
  for (const { id, parent, depends_on } of staying) {
    keep(parent ?? sessions.get(id)?.parent, `"${id}" is part of it`);
    for (const item of sessions.get(id)?.items ?? []) keep(item.id, `its session "${id}" stays`);
    for (const other of depends_on) if (!isFinished(tx.phase(other))) keep(other, `"${id}" waits for it`);
  }
  return { going, kept };
}

function moveOut(tx: Transaction, going: ReadonlySet<string>): string {
  const { plan } = tx;
  const { name, bytes } = planArchiveOf(plan, going, planArchiveNames(tx.project.layout).length + 1);
  const archives = { [name]: bytes.toString('base64') };
  tx.apply({ incoming: { ancestor: {}, theirs: {}, archives, archived: [], source: name } });
  const links = relink(plan, (id) => (going.has(id) ? [] : undefined));
  tx.edit([
    ...links.filter((edit) => edit.op === 'set' && !going.has(edit.id)),
    ...[...going].map((id): PlanEdit => ({ op: 'remove', id, brief: briefSectionDigest(plan, id) })),
  ]);
  tx.edit(carryApprovals(plan, tx.plan));
  tx.state = { ...tx.state, owed: tx.state.owed.filter(({ phase }) => !going.has(phase)) };
  tx.logLines(...archiveLines(name, [...going]));
  return `${AUDIT_DIR}/${name}`;
}

async function archiveFinished(tx: Transaction, dryRun: boolean): Promise<Archived> {
  const { project } = tx;
  const base = await openLocalBase(tx, await baseOf(project, tx));
  const { going, kept } = choose(tx);
  const reply = { archived: [...going], kept, remaining: tx.plan.phases.length - going.size };
  if (going.size > 0 && (await isIgnoredControlFile(project, base.tip, 'plan'))) {
    const message = `${ignoredControlWarning(project, 'plan')} An archive would commit its phases.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Track PLAN.md first, or delete its finished phases by hand.');
  }
  if (dryRun && tx.rules.remote)
    tx.call.warn('What others have finished since the last sync will go too. To see it here, run: phaseline sync');
  if (dryRun) return { ...reply, dry_run: true };
  if (going.size === 0) return reply;
  const file = moveOut(tx, going);
  if (await isIgnoredControlFile(project, base.tip, 'log'))
    tx.warnings.push(`${file} is local too, as the log's archives are.`);
  const subject = `Archive ${counted(going.size, 'finished phase')}`;
  const recipe = { code: base.tip, parents: [base.tip] as const, status: base.status };
  const { commit } = await commitWithControlFiles(tx, { ...recipe, message: { subject, trailers: [PLAN_TRAILER] } });
  await base.moveTo(commit);
  tx.historyEntry = { base: commit };
  return { ...reply, file, commit };
}

export const archive = defineOperation({
  name: 'archive',
  description:
    'Move the finished phases and their briefs from PLAN.md to a committed file, so that the next feature starts clean. It cannot be undone: do it when the person asks.',
  destructive: true,
  idempotent: true,
  input: z.strictObject({ dry_run: z.boolean().optional().describe('Only list them') }),
  rest: 'Every finished phase goes unless it is kept. Afterwards PLAN.md has what is left.',
  async run({ dry_run = false }, project, call): Promise<Archived> {
    if (dry_run) return preview(project, call, (tx) => archiveFinished(tx, true));
    const coordinator = await coordinatorOf(project, call);
    return coordinator.shareEnding(() => transact(project, call, (tx) => archiveFinished(tx, false)));
  },
});
