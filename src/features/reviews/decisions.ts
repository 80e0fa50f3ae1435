// Asks the person through the client's own form, when a call stops at a gate.
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import { ACCEPTED, afterDecision } from '../../core/held-changes.js';
import { personOf } from '../../core/local-caller.js';
import type { Project } from '../../core/project.js';
import { shorten } from '../../core/reply-size.js';
import { mergeOf } from '../../core/store/changes.js';
import { FILE_NAMES } from '../../core/store/control-files.js';
import { keepBackup } from '../../core/store/patch-files.js';
import { attemptOf, heldOn } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { readProject, type View } from '../../core/view.js';
import { approvalDigest, isLocked } from '../../model/gates.js';
import { describeHeld, digestOfHeld } from '../../model/held-changes.js';
import { commandFor, shortList } from '../../model/names.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, type ApprovalMode } from '../../model/phase.js';
import { ACCEPT_HINT, lockedRefusal, phaseOf } from '../../model/readiness.js';
import { Refusal, refusalOf } from '../../model/refusal.js';
import { maskSecrets } from '../../platform/secrets/mask.js';
import { applyDecision, isApprovedByPerson, isGated, requireValidDecision } from '../../work/attempt/approval.js';
import { showingNews } from '../../work/attempt/briefing.js';
import { describePhase, type PhaseDetails } from '../../work/attempt/describe-phase.js';
import { ControlChanges } from '../../work/attempt/review/control-changes.js';
import { reasonForReviewNow } from '../../work/attempt/review/gate.js';
import { openDenials } from '../../work/attempt/review/rounds.js';
import { changedFiles } from '../../work/workspace/changed-files.js';
import { defineOperation, transacting } from '../define-operation.js';
import { coordinatorOf } from '../team/mode.js';

async function questionAbout(project: Project, view: View, id: string): Promise<{ question: string; seen: string }> {
  const phase = phaseOf(view.plan, id);
  const attempt = attemptOf(view.state, id);
  const title = `phase "${id}" (${shorten(phase.name, 200)})`;
  if (attempt?.stage !== 'running') {
    const brief = view.plan.brief(id);
    const about = [
      phase.description,
      brief,
      phase.file_scope.length > 0 && `Files: ${shortList(phase.file_scope)}`,
      phase.verify.length > 0 && `Runs: ${shortList(phase.verify)}`,
    ].filter(Boolean);
    const question = shorten([`Approve ${title}?`, ...about].join('\n\n'), 1500);
    return { question, seen: approvalDigest(phase, brief) };
  }
  const commit = (await project.checkout.tipOf(attempt.branch)) ?? '';
  const files = await changedFiles(project, view, attempt);
  const why = await reasonForReviewNow(project, { rules: view.rules, phase, attempt }, files);
  const controls = new ControlChanges(project, attempt);
  const changed = shortList([...(await controls.beyond()), ...files], 20);
  const question = `Approve commit ${commit.slice(0, 12)} of ${title} for landing? You are asked because ${why}.\n\nIt changes ${changed || 'nothing'}. To see it: ${commandFor('diff', id)}`;
  return { question, seen: await controls.seenWith(commit) };
}

/** Where a gate needs a person and the client can reach one, asks them and records their answer. */
export async function askIfGated(
  project: Project,
  call: Call,
  id: string,
  mode?: ApprovalMode,
): Promise<PhaseDetails | undefined> {
  const { ask, patience } = call.caller;
  if (!ask) return undefined;
  const view = await readProject(project, call);
  const phase = phaseOf(view.plan, id);
  if (!isGated(view, phase) || (await isApprovedByPerson(project, view, phase))) return undefined;
  const { question, seen } = await questionAbout(project, view, id);
  const answered = ask(question).then(async (answer) => {
    if (!answer) return undefined;
    const person = call.as({ via: 'elicitation', name: await personOf(project) });
    const decision = answer.approve ? ({ status: 'approved', mode } as const) : ({ status: 'denied' } as const);
    const details = await transact(project, person, (tx) =>
      applyDecision(tx, id, { ...decision, note: answer.note && maskSecrets(answer.note), seen }),
    );
    for (const warning of person.warnings) call.warn(warning);
    return details;
  });
  // An answer that comes after the client's time-out is still recorded, and the next call finds it.
  answered.catch(() => {});
  return patience === undefined ? answered : Promise.race([answered, sleep(patience, undefined, { ref: false })]);
}

/** If the refusal is a gate's, asks the person. True once they have answered, so that the work can be tried again. */
export async function askAtGate(project: Project, call: Call, { code, details }: Refusal): Promise<boolean> {
  const isGate = (code === 'APPROVAL_REQUIRED' || code === 'REVIEW_REQUIRED') && !details.denied;
  return isGate && typeof details.phase_id === 'string' && !!(await askIfGated(project, call, details.phase_id));
}

/** Runs `work`; if it stops at a gate and the person then answers, runs it once more. */
export function withGatePrompt<T>(project: Project, call: Call, work: () => Promise<T>): Promise<T> {
  return work().catch(async (error: unknown) => {
    if (error instanceof Refusal && (await askAtGate(project, call, error))) return work();
    throw error;
  });
}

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
    const decision = { status, mode, note, seen };
    requireValidDecision(decision);
    const answered = status === 'approved' ? await askIfGated(project, call, phase_id, mode) : undefined;
    if (answered) return answered;
    const record = () => transact(project, call, (tx) => applyDecision(tx, phase_id, decision));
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
    tx.logLines({ action: 'unlocked', phase: phase_id, note });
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
      tx.logLines({ action: approved ? ACCEPTED : 'loosening denied', phase, note: note ? `${what}: ${note}` : what });
      tx.followSession(tx.plan.byId.get(phase ?? '')?.parent);
    }
    return { approved, changes: describeHeld(held.changes), kept };
  }),
});
