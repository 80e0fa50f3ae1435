/** The phases that other clones, or other checkouts of this repository, are working on. */
import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import type { Project } from '../engine/project.js';
import type { View } from '../engine/view.js';
import { editPlan } from '../files/plan/edit.js';
import type { PlanDocument } from '../files/plan/plan-file.js';
import { digest } from '../plan/names.js';
import { isFinished } from '../plan/phase.js';
import { Refusal } from '../plan/refusal.js';
import { type Claim, lastFetch } from '../store/claims.js';
import { LocalStore } from '../store/local-store.js';
import { attemptOf, runningAttempts, stateIn } from '../store/state.js';

/** What tells this clone from every other, a copy of its folder included. */
export function cloneId(project: Project, machine = hostname()): string {
  return digest([machine, project.store.dir]);
}

/** The host names that this clone has claimed under. A laptop's changes with its network, a container's at each start. */
function machinesOf(project: Project): string[] {
  return project.store.text('machines').read()?.split('\n').filter(Boolean) ?? [];
}

export function noteMachine(project: Project): void {
  const known = machinesOf(project);
  if (!known.includes(hostname())) project.store.text('machines').write([...known, hostname()].join('\n'));
}

export function isOwnClaim(project: Project, { clone, machine }: Claim): boolean {
  return clone === cloneId(project, machine) && (machine === hostname() || machinesOf(project).includes(machine));
}

/** A claim, or what stands for one: an attempt that runs from the `checkout` of this repository at that path. */
export type ClaimElsewhere = Claim & { checkout?: string };

/** The local stores of the repository's other checkouts, kept so that each state is parsed only when it changes. */
const otherStores = new Map<string, LocalStore>();

/** A checkout with another branch prefix works a plan of its own, whatever its phases are called. */
function claimsOfOtherCheckouts(
  { checkout, layout, state, store }: Project,
  { rules, plan }: Pick<View, 'rules' | 'plan'>,
): ClaimElsewhere[] {
  return checkout.siblings(relative(checkout.gitDir, store.path('state.json'))).flatMap((other) => {
    if (other.commonDir !== checkout.commonDir) return [];
    const folder = join(other.gitDir, relative(checkout.gitDir, store.dir));
    const theirs = otherStores.get(folder) ?? new LocalStore(folder);
    otherStores.set(folder, theirs);
    return runningAttempts(stateIn(theirs))
      .filter(({ phase, branch }) => plan.byId.has(phase.id) && branch.startsWith(rules.branch_prefix))
      .filter(({ phase }) => !attemptOf(state.read(), phase.id))
      .map(({ phase, executor, number, branch, started_at, active_at }) => ({
        project: layout.prefix,
        phase: phase.id,
        stage: 'running' as const,
        executor,
        machine: hostname(),
        clone: '',
        checkout: other.top,
        attempt: number,
        branch,
        started_at,
        active_at,
        file_scope: [],
        changed: [],
      }));
  });
}

/** Phases that other clones or checkouts are working on, and those that wait for a pull request. */
export function claimsElsewhere(project: Project, view: Pick<View, 'rules' | 'plan'>): ClaimElsewhere[] {
  const fetched = view.rules.remote ? (lastFetch(project).read()?.claims ?? []) : [];
  const remote = fetched.filter(
    (claim) => claim.stage === 'published' || (claim.stage === 'running' && !isOwnClaim(project, claim)),
  );
  const beside = claimsOfOtherCheckouts(project, view).filter(
    ({ phase }) => !remote.some((claim) => claim.phase === phase),
  );
  return [...remote, ...beside].filter((claim) => {
    const phase = view.plan.byId.get(claim.phase);
    return !phase || !isFinished(phase);
  });
}

/** Unlike another clone's, such an attempt cannot be taken over: its branch and its workspace are in use right here. */
export function requireNotInOtherCheckout(project: Project, view: View, id: string): void {
  const claim = claimsOfOtherCheckouts(project, view).find(({ phase }) => phase === id);
  if (!claim) return;
  const hint = `Take another phase, or work on this one from ${claim.checkout}.`;
  throw new Refusal('ALREADY_RUNNING', `Phase "${id}" is already running: ${holderOf(claim)} has it.`, hint);
}

export function holderOf({ executor, machine, checkout }: ClaimElsewhere): string {
  return checkout ? `${executor} in ${checkout}` : `${executor} on ${machine}`;
}

/** The edited plan is kept, since reads cache by the identity of a plan. */
const shown = new WeakMap<PlanDocument, { ids: string; plan: PlanDocument }>();

/** The view in which phases that run on other clones are in progress. PLAN.md itself is not changed. */
export function withOtherClones<V extends View>(project: Project, view: V): V {
  const ids = claimsElsewhere(project, view).map(({ phase }) => phase);
  if (ids.length === 0) return view;
  let known = shown.get(view.plan);
  if (known?.ids !== ids.join('\0')) {
    known = {
      ids: ids.join('\0'),
      plan: editPlan(
        view.plan,
        ids.map((id) => ({ op: 'set', id, fields: { status: 'in_progress' } })),
      ),
    };
    shown.set(view.plan, known);
  }
  return { ...view, plan: known.plan };
}
