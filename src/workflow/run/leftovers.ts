import { commandFor } from '../../plan/names.js';
import { isFinished, isSession, type Phase, type Plan } from '../../plan/phase.js';
import { isItem, obstacleOf, unmetDependencies } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { attemptOf } from '../../store/state.js';
import { Neighbours } from '../attempt/neighbours.js';
import type { Project } from '../project/project.js';
import type { View } from '../project/view.js';
import { claimsElsewhere, holderOf } from '../team/claim.js';

/** A phase that a run could not finish for a reason of its own, and the phases that wait on it. */
export type Leftover = { phase_id: string; code: string; message: string; hint: string; waiting: string[] };

/** Review sessions, and those of their items that nobody has approved, are decisions rather than work. */
export function openWork(plan: Plan): Phase[] {
  const isWork = (phase: Phase): boolean =>
    !isSession(phase) && (!isItem(plan, phase) || phase.approval_status === 'approved');
  return plan.phases.filter((phase) => !isFinished(phase) && isWork(phase));
}

function waitingOn(id: string, dependents: ReadonlyMap<string, string[]>): string[] {
  const found = new Set(dependents.get(id));
  for (const each of found) for (const next of dependents.get(each) ?? []) found.add(next);
  return [...found];
}

async function reasonFor(project: Project, view: View, phase: Phase): Promise<Refusal | undefined> {
  const { id } = phase;
  const attempt = attemptOf(view.state, id);
  if (attempt?.stage === 'running') {
    if (attempt.review_wanted) {
      const hint = `${commandFor('diff', id)}, then ${commandFor('approve', id)}; the next run lands it.`;
      return new Refusal(
        'REVIEW_REQUIRED',
        `Phase "${id}" waits for a person's review: ${attempt.review_wanted.why}.`,
        hint,
      );
    }
    const message = `Phase "${id}" is running: ${attempt.executor} has it, last active ${attempt.active_at}.`;
    return new Refusal(
      'ALREADY_RUNNING',
      message,
      `If it was abandoned, park it for the next run: ${commandFor('update --status pending', id)}`,
    );
  }
  const claim = claimsElsewhere(project, view).find((other) => other.phase === id);
  if (claim) {
    const where =
      claim.stage === 'published'
        ? `waits for the pull request of ${claim.branch}`
        : `is running: ${holderOf(claim)} has it`;
    return new Refusal('ALREADY_RUNNING', `Phase "${id}" ${where}.`, 'Run again once it has landed.');
  }
  const obstacle = obstacleOf(view.plan, view.rules, phase)?.();
  if (obstacle) return obstacle;
  return new Neighbours(project, view).requireRoomFor(phase).then(
    () => undefined,
    (error: unknown) => (error instanceof Refusal ? error : undefined),
  );
}

/** Why the open phases are still open. `known` has what this run itself met. */
export async function leftoversOf(
  project: Project,
  view: View,
  known: ReadonlyMap<string, Refusal>,
): Promise<Leftover[]> {
  const open = openWork(view.plan);
  const ids = new Set(open.map(({ id }) => id));
  const dependents = new Map<string, string[]>();
  for (const { id, depends_on } of open) {
    for (const other of depends_on) if (!dependents.get(other)?.push(id)) dependents.set(other, [id]);
  }
  const leftovers: Leftover[] = [];
  for (const phase of open) {
    const refusal = known.get(phase.id);
    if (!refusal && unmetDependencies(view.plan, phase).some(({ id }) => ids.has(id))) continue;
    const reason = refusal ?? (await reasonFor(project, view, phase));
    if (!reason) continue;
    const { code, message, hint } = reason;
    leftovers.push({ phase_id: phase.id, code, message, hint, waiting: waitingOn(phase.id, dependents) });
  }
  return leftovers;
}
