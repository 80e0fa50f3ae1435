import { z } from 'zod';
import { recordVerdict, requireSoundVerdict, type Verdict } from '../../attempt/approval.js';
import { askIfGated } from '../../attempt/ask-person.js';
import { decideStatus } from '../../attempt/status-change.js';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { transact } from '../../engine/transact.js';
import type { Transaction } from '../../engine/transaction.js';
import { readProject } from '../../engine/view.js';
import { itemRecord } from '../../formats/oboe/records.js';
import { readItemStatus } from '../../formats/oboe/values.js';
import { APPROVAL_MODES, APPROVAL_STATUSES } from '../../plan/phase.js';
import type { ItemStatus } from '../../plan/session.js';
import { attemptOf } from '../../store/state.js';
import { defineReviewOperation, type ItemAddress, itemAt, ofItem } from './find.js';
import { moveItem } from './mark.js';

/** A status that a verdict's own line in the audit log accounts for. */
function goesWith({ status, mode }: Verdict): ItemStatus {
  if (status === 'denied') return 'skipped';
  return mode === 'delayed' ? 'deferred' : 'pending';
}

async function follow(tx: Transaction, id: string, verdict: Verdict, asked: ItemStatus | undefined): Promise<void> {
  const defers = verdict.mode === 'delayed' && attemptOf(tx.state, id)?.stage !== 'running';
  const status = asked ?? (defers ? 'deferred' : undefined);
  if (status === goesWith(verdict)) await decideStatus(tx, tx.phase(id), status, 'obo_*');
  else if (status) await moveItem(tx, tx.phase(id), status);
}

/** Records a verdict on an item. Where a gate needs a person and the client can ask one, the verdict is theirs. */
export async function judgeItem(
  project: Project,
  call: Call,
  address: ItemAddress,
  verdict: Verdict,
  lifecycle?: string,
) {
  requireSoundVerdict(verdict);
  const asked = lifecycle ? readItemStatus('lifecycle_status', lifecycle) : undefined;
  const item = call.caller.ask && itemAt((await readProject(project, call)).plan, call, address);
  const answered = item && verdict.status === 'approved' && (await askIfGated(project, call, item.id, verdict.mode));
  return transact(project, call, async (tx) => {
    const { id } = itemAt(tx.plan, call, address);
    if (!answered) await recordVerdict(tx, tx.phase(id), verdict);
    const overruled =
      answered &&
      (answered.running ? answered.running.state === 'changes requested' : answered.approval_status === 'denied');
    if (!overruled) await follow(tx, id, verdict, asked);
    const phase = tx.phase(id);
    const { approval_status, approval_mode, approved_at, approval_note, status } = itemRecord(phase, tx.rules);
    const review = attemptOf(tx.state, id)?.review;
    return {
      status: 'ok',
      item_id: address.item_id,
      phase_id: id,
      action: 'approval_updated',
      approval_status,
      approval_mode,
      approved_at,
      approval_note,
      approved_via: phase.approved_via,
      lifecycle_status: status,
      review: review && { status: review.status, commit: review.commit, note: review.note },
    };
  });
}

export const setItemApproval = defineReviewOperation({
  name: 'obo_set_approval',
  description: "Record the person's decision on an item. An agent's word does not open a gate.",
  idempotent: true,
  input: z.strictObject({
    ...ofItem,
    approval_status: z.enum(APPROVAL_STATUSES),
    approval_mode: z.enum(APPROVAL_MODES).optional().describe('delayed defers the item'),
    note: z.string().optional(),
    lifecycle_status: z.string().optional().describe('A status to set too, such as skipped'),
  }),
  run: ({ approval_status: status, approval_mode: mode, note, lifecycle_status, ...address }, project, call) =>
    judgeItem(project, call, address, { status, mode, note: note || undefined }, lifecycle_status),
});
