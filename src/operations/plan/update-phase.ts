import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { applyVerdict, requireSoundVerdict, type Verdict } from '../../attempt/approval.js';
import { showingNews } from '../../attempt/briefing.js';
import { unknownCovers } from '../../attempt/coverage.js';
import { describePhase } from '../../attempt/describe-phase.js';
import { Neighbours } from '../../attempt/neighbours.js';
import { answerByResolution } from '../../attempt/questions.js';
import { decideStatus } from '../../attempt/status-change.js';
import { phaseId, text } from '../../engine/arguments.js';
import { transact } from '../../engine/transact.js';
import type { Transaction } from '../../engine/transaction.js';
import { refuseLoosenings } from '../../engine/ways-round.js';
import { isLocked } from '../../plan/gates.js';
import type { Json } from '../../plan/json.js';
import { freedSince } from '../../plan/links.js';
import { escapedHolds, looserGates, widensScope } from '../../plan/loosening.js';
import { some } from '../../plan/names.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, isFinished, type Phase } from '../../plan/phase.js';
import { describeProblem } from '../../plan/problem.js';
import { isItem, lockedRefusal } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { attemptOf } from '../../store/state.js';
import { coordinatorOf, learnClaims } from '../../team/mode.js';
import { defineOperation } from '../define.js';
import { GATE_FLAGS, gateFields, isBlank, planFields, readPriority, stateFields, statusNamed } from './phase-input.js';

/** An item can be closed by a decision alone, so making a phase one would be a way round its checks. */
function changeParent(tx: Transaction, before: Phase, phase: Phase): void {
  if (isItem(tx.plan, phase) && !isItem(tx.plan, before) && !tx.call.isPerson) {
    const message = `An agent cannot make phase "${phase.id}" an item of the review session "${phase.parent}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Add a new item to the session, or ask the person to move it.');
  }
  for (const session of [before.parent, phase.parent]) tx.followSession(session);
}

/** Anyone may add a check or turn a gate on. Only a person may take one off. */
function changeGates(tx: Transaction, before: Phase, phase: Phase, because: string): void {
  const [from, to] = [before, phase].map(({ verify }) => verify.join(', ') || 'none');
  const changes = [
    ...(isDeepStrictEqual(before.verify, phase.verify) ? [] : [`verify ${from} → ${to}`]),
    ...GATE_FLAGS.flatMap((key) => (before[key] === phase[key] ? [] : `${key} ${phase[key] ? 'on' : 'off'}`)),
  ];
  if (changes.length === 0) return;
  // Judged without the project's checks too, which may not always be there to stand in for the phase's own.
  const looser = looserGates({ ...tx.rules, verify: [] }, before, phase);
  if (looser.length > 0 && !tx.call.isPerson) {
    const message = `Only a person may change verify or a gate so that it lets more through: ${some(looser)}.`;
    const hint =
      "To add a check, list it with the phase's present ones. For the rest, tell the person what should change.";
    throw new Refusal('INVALID_ARGUMENT', message, hint);
  }
  tx.decide({ action: 'checks changed', phase: phase.id, note: changes.join('; ') + because });
}

/** Changes fields other than the status. What loosens the phase's own rules is refused or logged. */
export async function changeFields(
  tx: Transaction,
  before: Phase,
  fields: Record<string, Json>,
  reason?: string,
): Promise<Phase> {
  const { id } = before;
  const { plan } = tx;
  const known = new Set(plan.warnings.map(({ message }) => message));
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
  changeGates(tx, before, phase, because);
  if (dropped.length > 0)
    tx.decide({ action: 'dependency dropped', phase: id, note: dropped.map((other) => other.id).join(', ') + because });
  refuseLoosenings(tx, plan);
  const escaped = escapedHolds(tx.plan, tx.rules, before, phase);
  tx.warnings.push(...escaped.map((note) => `Phase "${id}" ${note}.`));
  if (widensScope(tx.rules, before, phase)) tx.warnings.push(`The enforced file_scope of phase "${id}" was widened.`);
  const attempt = attemptOf(tx.state, id);
  const binds = attempt !== undefined || (tx.rules.scope === 'enforce' && before.file_scope.length > 0);
  if (binds && !isDeepStrictEqual(before.file_scope, phase.file_scope)) {
    if (attempt?.stage === 'running') await new Neighbours(tx.project, tx).requireNoFileConflict(phase);
    const [from, to] = [before, phase].map(({ file_scope }) => file_scope.join(', ') || 'none');
    tx.decide({ action: 'scope changed', phase: id, note: `file_scope ${from} → ${to}${because}` });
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
    if (typed !== undefined || approval_status === 'denied') await learnClaims(project, call);
    let concernsTeam = false;
    const reply = await transact(project, call, async (tx) => {
      const { plan } = tx;
      const before = tx.phase(phase_id);
      const wasRunning = attemptOf(tx.state, phase_id)?.stage === 'running';
      concernsTeam = wasRunning && (typed ?? given.file_scope) !== undefined;
      const fields: Record<string, Json> = Object.fromEntries(
        Object.entries(given).map(([key, value]) => [key, isBlank(value) ? null : value]),
      );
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
        ? applyVerdict(tx, phase_id, verdict)
        : describePhase(project, tx, tx.phase(phase_id)));
      const freed = status === 'skipped' && freedSince(plan, tx.plan).flatMap(({ id }) => (id === phase_id ? [] : id));
      return { ...details, ...(freed && { freed }) };
    });
    if (concernsTeam) await (await coordinatorOf(project, call)).shareOutcome();
    if (approval_status === 'denied' && call.isPerson) await (await coordinatorOf(project, call)).shareQuestions();
    return reply;
  }),
});
