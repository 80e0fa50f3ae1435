import { z } from 'zod';
import { isLocked } from '../plan/gates.js';
import type { Json } from '../plan/json.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, isFinished, type Phase } from '../plan/phase.js';
import { describeProblem } from '../plan/problem.js';
import { isItem, lockedRefusal } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { attemptOf } from '../store/state.js';
import { applyVerdict, requireSoundVerdict, type Verdict } from './approval.js';
import { Neighbours } from './attempt/neighbours.js';
import { phaseId, text } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { describePhase } from './describe-phase.js';
import { isBlank, planFields, readPriority, readStatus } from './phase-input.js';
import { transact } from './project/transact.js';
import type { Transaction } from './project/transaction.js';
import { decideStatus, followSession, learnClaims } from './status-change.js';
import { shareOutcome } from './team/sync.js';

/** An item can be closed by a decision alone, so making a phase one would be a way round its checks. */
function changeParent(tx: Transaction, before: Phase, phase: Phase): void {
  if (isItem(tx.plan, phase) && !isItem(tx.plan, before) && !tx.call.isPerson) {
    const message = `An agent cannot make phase "${phase.id}" an item of the review session "${phase.parent}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Add a new item to the session, or ask the person to move it.');
  }
  for (const session of [before.parent, phase.parent]) followSession(tx, session);
}

/** Changes fields other than the status. What loosens the phase's own rules is refused or logged. */
export async function changeFields(
  tx: Transaction,
  before: Phase,
  fields: Record<string, Json>,
  reason?: string,
): Promise<Phase> {
  const { id } = before;
  const known = new Set(tx.plan.warnings.map(({ message }) => message));
  const phase = tx.set(id, fields);
  tx.warnings.push(...tx.plan.warnings.filter(({ message }) => !known.has(message)).map(describeProblem));
  if (phase.parent !== before.parent) changeParent(tx, before, phase);
  const dropped = before.depends_on
    .filter((other) => !phase.depends_on.includes(other))
    .map((other) => tx.phase(other))
    .filter((other) => !isFinished(other));
  const locked = dropped.find((other) => isLocked(other, tx.rules));
  if (locked && !tx.call.isPerson) throw lockedRefusal(locked);
  const because = reason ? `: ${reason}` : '';
  if (dropped.length > 0)
    tx.decide({ action: 'dependency dropped', phase: id, note: dropped.map((other) => other.id).join(', ') + because });
  const attempt = attemptOf(tx.state, id);
  const binds = attempt !== undefined || (tx.rules.scope === 'enforce' && before.file_scope.length > 0);
  if (binds && phase.file_scope.join('\0') !== before.file_scope.join('\0')) {
    if (attempt?.stage === 'running') await new Neighbours(tx.project, tx).requireNoFileConflict(phase);
    tx.decide({
      action: 'scope changed',
      phase: id,
      note: `file_scope ${before.file_scope.join(', ') || 'none'} → ${phase.file_scope.join(', ') || 'none'}${because}`,
    });
  }
  return phase;
}

/** The approval fields are one verdict, as in `set_approval`: a note alone could pass for the words of a person. */
function verdictOf({ status, mode, note }: Partial<Verdict>): Verdict | undefined {
  if (status) {
    requireSoundVerdict({ status, mode });
    return { status, mode, note: note || undefined };
  }
  if (!mode && !note) return undefined;
  const message = 'approval_mode and approval_note go only with approval_status.';
  throw new Refusal('INVALID_ARGUMENT', message, 'Pass approval_status too, or leave them out.');
}

export const updatePhase = defineOperation({
  name: 'update_phase',
  description:
    "Change a phase's fields, or set it pending, deferred, blocked or skipped, which parks it if it is running. An empty value clears a field.",
  idempotent: true,
  input: z.strictObject({
    phase_id: phaseId,
    status: z.string().optional(),
    name: text.optional(),
    ...planFields,
    blocker: z.string().optional(),
    resolution: z.string().optional(),
    parent: z.string().optional(),
    approval_status: z.enum(APPROVAL_STATUSES).optional().describe('As in set_approval'),
    approval_mode: z.enum(APPROVAL_MODES).optional(),
    approval_note: z.string().optional(),
    reason: z.string().optional().describe('Why, for the audit log'),
  }),
  async run({ approval_status, approval_mode, approval_note, ...input }, project, call) {
    const { phase_id, status: typed, reason, priority, ...given } = input;
    const verdict = verdictOf({ status: approval_status, mode: approval_mode, note: approval_note });
    if (typed !== undefined) await learnClaims(project, call);
    let concernsTeam = false;
    const reply = await transact(project, call, async (tx) => {
      const before = tx.phase(phase_id);
      const wasRunning = attemptOf(tx.state, phase_id)?.stage === 'running';
      concernsTeam = tx.rules.remote !== undefined && wasRunning && (typed ?? given.file_scope) !== undefined;
      const fields: Record<string, Json> = Object.fromEntries(
        Object.entries(given).map(([key, value]) => [key, isBlank(value) ? null : value]),
      );
      if (priority !== undefined) fields.priority = readPriority(priority);
      if (typed === undefined && !verdict && Object.keys(fields).length === 0) {
        throw new Refusal(
          'INVALID_ARGUMENT',
          'Nothing to change was given.',
          'Pass status, or a field such as name, depends_on or file_scope.',
        );
      }
      const status = typed === undefined ? before.status : readStatus(typed);
      if (status !== before.status) {
        if (before.blocker !== undefined && status !== 'blocked') fields.blocker ??= null;
        if (status === 'blocked' && reason) fields.blocker ??= reason;
        await decideStatus(tx, before, status, 'update_phase');
        const action = status !== 'pending' ? status : before.status === 'in_progress' ? 'parked' : 'set to pending';
        tx.decide({ action, phase: phase_id, note: reason ?? given.blocker });
      }
      const phase =
        Object.keys(fields).length > 0
          ? await changeFields(tx, tx.phase(phase_id), fields, reason)
          : tx.phase(phase_id);
      return verdict ? applyVerdict(tx, phase_id, verdict) : describePhase(project, tx, phase);
    });
    if (concernsTeam) await shareOutcome(project, call);
    return reply;
  },
});
