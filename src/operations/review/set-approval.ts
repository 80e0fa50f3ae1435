import { z } from 'zod';
import { applyDecision, requireValidDecision } from '../../attempt/approval.js';
import { askIfGated } from '../../attempt/ask-person.js';
import { showingNews } from '../../attempt/briefing.js';
import { openDenials } from '../../attempt/review-rounds.js';
import { phaseId } from '../../engine/arguments.js';
import { transact } from '../../engine/transact.js';
import { APPROVAL_MODES, APPROVAL_STATUSES } from '../../plan/phase.js';
import { refusalOf } from '../../plan/refusal.js';
import { attemptOf } from '../../store/state.js';
import { coordinatorOf } from '../../team/mode.js';
import { defineOperation } from '../define.js';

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
