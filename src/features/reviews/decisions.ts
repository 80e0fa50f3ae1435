import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import { ACCEPTED, afterDecision } from '../../core/held-changes.js';
import { mergeOf } from '../../core/store/changes.js';
import { FILE_NAMES } from '../../core/store/control-files.js';
import { keepBackup } from '../../core/store/patch-files.js';
import { attemptOf, heldOn } from '../../core/store/state.js';
import { transact } from '../../core/transact.js';
import type { Transaction } from '../../core/transaction.js';
import { isLocked } from '../../model/gates.js';
import { describeHeld, digestOfHeld } from '../../model/held-changes.js';
import { APPROVAL_MODES, APPROVAL_STATUSES } from '../../model/phase.js';
import { ACCEPT_HINT, lockedRefusal } from '../../model/readiness.js';
import { Refusal, refusalOf } from '../../model/refusal.js';
import { applyDecision, requireValidDecision } from '../../work/attempt/approval.js';
import { showingNews } from '../../work/attempt/briefing.js';
import { describePhase } from '../../work/attempt/describe-phase.js';
import { openDenials } from '../../work/attempt/review/rounds.js';
import { defineOperation, transacting } from '../define-operation.js';
import { coordinatorOf } from '../team/mode.js';
import { askIfGated } from './ask-at-gate.js';

export const setApproval = defineOperation({
  name: 'set_approval',
  description:
    "Record a decision on a phase. Where a person's approval is required, an agent's word does not open the gate.",
  idempotent: true,
  input: z.strictObject({
    phase_id: phaseId,
    approval_status: z.enum(APPROVAL_STATUSES),
    approval_mode: z.enum(APPROVAL_MODES).optional().describe('delayed defers the phase'),
    note: z.string().optional(),
    seen: z.string().optional().describe('Refuse unless this is still the commit under review'),
  }),
  run: showingNews(async ({ phase_id, approval_status: status, approval_mode: mode, note, seen }, project, call) => {
    const verdict = { status, mode, note, seen };
    requireValidDecision(verdict);
    const answered = status === 'approved' ? await askIfGated(project, call, phase_id, mode) : undefined;
    if (answered) return answered;
    const record = () => transact(project, call, (tx) => applyDecision(tx, phase_id, verdict));
    const attempt = attemptOf(project.state.read(), phase_id);
    const isForTeam = attempt?.team
      ? status === 'denied' || openDenials(attempt).length > 0
      : !attempt && call.isPerson && status !== 'approved';
    if (!isForTeam) return record();
    const coordinator = await coordinatorOf(project, call);
    // The work may be another clone's, or have landed from there.
    if (attempt?.stage !== 'running') await refusalOf(coordinator.refresh());
    // A denial must come either in time to stop a push, or late enough to say that it did not.
    const details = await coordinator.betweenLandings(record);
    await coordinator.shareQuestions();
    // The denial of a phase that does not run stands in PLAN.md.
    if (call.isPerson && details.approval_status === 'denied') await coordinator.sharePlan();
    return details;
  }),
});

export const unlock = defineOperation({
  name: 'unlock',
  description: "Give a locked phase a new set of attempts. It is a person's to run, so it is not an MCP tool.",
  input: z.strictObject({ phase_id: phaseId, note: z.string().optional() }),
  run: transacting(async ({ phase_id, note }, tx) => {
    const phase = tx.phase(phase_id);
    if (!isLocked(phase, tx.rules)) {
      const message = `Phase "${phase_id}" is not locked: it is ${phase.status}, with ${phase.attempts} of ${tx.rules.max_attempts} attempts failed.`;
      throw new Refusal('INVALID_TRANSITION', message, 'Nothing needs unlocking.');
    }
    if (!tx.call.isPerson) {
      const { code, message, words } = lockedRefusal(phase);
      throw new Refusal(code, `${message} This shell is an agent's: ${tx.call.caller.name}.`, words.hint);
    }
    const unlocked = tx.setStatus(phase, phase.status === 'failed' ? 'pending' : phase.status, { attempts: null });
    tx.decide({ action: 'unlocked', phase: phase_id, note });
    return describePhase(tx.project, tx, unlocked);
  }),
});

export type RulesDecided = { approved: boolean; changes: string[]; kept: string[] };

/** Writes the values in force back to the working files. Gives where their text from before is kept. */
function putBack(tx: Transaction): string[] {
  const [typed, wanted] = [tx.draft.documents, tx.documents];
  return (['spec', 'plan'] as const).flatMap((kind) => {
    const [from, to] = [typed[kind]?.bytes, wanted[kind]?.bytes];
    if (!from || !to || from.equals(to)) return [];
    tx.apply(mergeOf(kind, from, to, 'the rules in force'));
    return keepBackup(tx.project.layout, FILE_NAMES[kind], from);
  });
}

export const decideRules = defineOperation({
  name: 'decide_rules',
  description:
    "Accept the loosenings that were made while an agent was at work, or take them out of the files. It is a person's to run, so it is not an MCP tool.",
  input: z.strictObject({ approved: z.boolean(), note: z.string().optional(), seen: z.string().optional() }),
  run: transacting(async ({ approved, note, seen }, tx): Promise<RulesDecided> => {
    const { key } = tx.loaded;
    const held = heldOn(tx.state, key);
    if (!held) return { approved, changes: [], kept: [] };
    if (!tx.call.isPerson) {
      const message = `Only a person decides on loosened rules. This shell is an agent's: ${tx.call.caller.name}.`;
      throw new Refusal('APPROVAL_REQUIRED', message, ACCEPT_HINT);
    }
    if (seen !== undefined && seen !== digestOfHeld(held.changes)) {
      const message = 'What waits has changed since it was shown, so the decision was not recorded.';
      throw new Refusal('INVALID_TRANSITION', message, 'Look again (phaseline status), then decide.');
    }
    const kept = approved ? [] : putBack(tx);
    tx.state = afterDecision(tx.state, held, approved);
    for (const { phase, notes } of held.changes) {
      const what = `${phase === undefined ? 'SPEC.md: ' : ''}${notes.join('; ')}`;
      tx.decide({ action: approved ? ACCEPTED : 'loosening denied', phase, note: note ? `${what}: ${note}` : what });
      tx.followSession(tx.plan.byId.get(phase ?? '')?.parent);
    }
    return { approved, changes: describeHeld(held.changes), kept };
  }),
});
