// Asks the person through the client's own form, when a call stops at a gate.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../core/call.js';
import { personOf } from '../../core/local-caller.js';
import type { Project } from '../../core/project.js';
import { shorten } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import { transact } from '../../core/transact.js';
import { readProject, type View } from '../../core/view.js';
import { approvalDigest } from '../../model/gates.js';
import { some } from '../../model/names.js';
import type { ApprovalMode } from '../../model/phase.js';
import { phaseOf } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { commandFor } from '../../model/shell-words.js';
import { maskSecrets } from '../../platform/secrets/mask.js';
import { applyDecision, isApprovedByPerson, isGated } from '../../work/attempt/approval.js';
import type { PhaseDetails } from '../../work/attempt/describe-phase.js';
import { ControlChanges } from '../../work/attempt/review/control-changes.js';
import { reasonForReviewNow } from '../../work/attempt/review/gate.js';
import { changedFiles } from '../../work/workspace/changed-files.js';

async function questionAbout(project: Project, view: View, id: string): Promise<{ question: string; seen: string }> {
  const phase = phaseOf(view.plan, id);
  const attempt = attemptOf(view.state, id);
  const title = `phase "${id}" (${shorten(phase.name, 200)})`;
  if (attempt?.stage !== 'running') {
    const brief = view.plan.brief(id);
    const about = [
      phase.description,
      brief,
      phase.file_scope.length > 0 && `Files: ${some(phase.file_scope)}`,
      phase.verify.length > 0 && `Runs: ${some(phase.verify)}`,
    ].filter(Boolean);
    const question = shorten([`Approve ${title}?`, ...about].join('\n\n'), 1500);
    return { question, seen: approvalDigest(phase, brief) };
  }
  const commit = (await project.checkout.tipOf(attempt.branch)) ?? '';
  const files = await changedFiles(project, view, attempt);
  const why = await reasonForReviewNow(project, { rules: view.rules, phase, attempt }, files);
  const controls = new ControlChanges(project, attempt);
  const changed = some([...(await controls.beyond()), ...files], 20);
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
