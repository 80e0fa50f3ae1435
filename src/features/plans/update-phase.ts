import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import { attemptOf } from '../../core/store/state.js';
import { transact } from '../../core/transact.js';
import { freedSince } from '../../model/dependencies.js';
import { GATE_FLAGS } from '../../model/gates.js';
import { isBlank, type Json } from '../../model/json.js';
import { APPROVAL_MODES, APPROVAL_STATUSES } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { applyDecision, type GateDecision, requireValidDecision } from '../../work/attempt/approval.js';
import { showingNews } from '../../work/attempt/briefing.js';
import { changeFields } from '../../work/attempt/change-fields.js';
import { describePhase } from '../../work/attempt/describe-phase.js';
import { answerByResolution } from '../../work/attempt/questions.js';
import { decideStatus } from '../../work/attempt/status-change.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation } from '../define-operation.js';
import { coordinatorOf, fetchClaimsForDecision } from '../team/mode.js';
import { gateFields, planFields, readPriority, stateFields, statusNamed } from './phase-arguments.js';

/** The approval fields are one verdict, as in `set_approval`: a note alone could pass for the words of a person. */
function verdictOf({ status, mode, note }: Partial<GateDecision>): GateDecision | undefined {
  if (status) {
    requireValidDecision({ status, mode });
    return { status, mode, note: note || undefined };
  }
  if (!mode && !note) return undefined;
  const message = 'approval_mode and approval_note go only with approval_status.';
  throw new Refusal('INVALID_ARGUMENT', message, 'Pass approval_status too, or leave them out.');
}

export const updatePhase = defineOperation({
  name: 'update_phase',
  description:
    'Change fields as in add_phases, or set a status (pending, deferred, blocked, skipped), which parks a running phase. An empty value clears a field. Checks and gates can only be added.',
  idempotent: true,
  input: z.strictObject({
    phase_id: phaseId,
    status: z.string().optional(),
    name: text.optional(),
    ...planFields,
    ...gateFields,
    ...stateFields,
    approval_status: z.enum(APPROVAL_STATUSES).optional().describe('As in set_approval'),
    approval_mode: z.enum(APPROVAL_MODES).optional(),
    approval_note: z.string().optional(),
    reason: z.string().optional().describe('Why, for the audit log'),
  }),
  run: showingNews(async ({ approval_status, approval_mode, approval_note, ...input }, project, call) => {
    const { phase_id, status: typed, reason, priority, ...given } = input;
    const verdict = verdictOf({ status: approval_status, mode: approval_mode, note: approval_note });
    if (typed !== undefined || approval_status === 'denied') await fetchClaimsForDecision(project, call);
    let concernsTeam = false;
    const reply = await transact(project, call, async (tx) => {
      const { plan } = tx;
      const before = tx.phase(phase_id);
      const wasRunning = attemptOf(tx.state, phase_id)?.stage === 'running';
      concernsTeam = wasRunning && (typed ?? given.file_scope) !== undefined;
      const fields: Record<string, Json> = {};
      for (const [key, value] of Object.entries(given)) fields[key] = isBlank(value) ? null : value;
      if (priority !== undefined) fields.priority = readPriority(priority);
      if (typed === undefined && !verdict && Object.keys(fields).length === 0) {
        const hint = 'Pass status, or a field such as name, depends_on or file_scope.';
        throw new Refusal('INVALID_ARGUMENT', 'Nothing to change was given.', hint);
      }
      // Written down, a gate that is off anyway would stay off when the project turns it on.
      for (const key of GATE_FLAGS) if (fields[key] === false && !(before[key] ?? tx.rules[key])) delete fields[key];
      const status = typed === undefined ? before.status : statusNamed(typed);
      if (status !== before.status) {
        if (before.blocker !== undefined && status !== 'blocked') fields.blocker ??= null;
        if (status === 'blocked' && reason) fields.blocker ??= reason;
        answerByResolution(tx, before, given.resolution);
        await decideStatus(tx, before, status, 'update_phase');
        const action = status !== 'pending' ? status : before.status === 'in_progress' ? 'parked' : 'set to pending';
        tx.decide({ action, phase: phase_id, note: reason ?? given.blocker });
      }
      if (Object.keys(fields).length > 0) await changeFields(tx, tx.phase(phase_id), fields, reason);
      if (given.covers) tx.warnings.push(...unknownCovers(tx, [tx.phase(phase_id)]));
      const details = await (verdict
        ? applyDecision(tx, phase_id, verdict)
        : describePhase(project, tx, tx.phase(phase_id)));
      const freed = status === 'skipped' && freedSince(plan, tx.plan).flatMap(({ id }) => (id === phase_id ? [] : id));
      return { ...details, ...(freed && { freed }) };
    });
    if (concernsTeam) await (await coordinatorOf(project, call)).shareOutcome();
    if (approval_status === 'denied' && call.isPerson) await (await coordinatorOf(project, call)).shareQuestions();
    return reply;
  }),
});

export { changeFields };
