import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import type { Project } from '../../core/project.js';
import { LocalStore } from '../../core/store/local-store.js';
import { attemptOf, runningAttempts, stateIn } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { editPlan } from '../../files/plan/edit.js';
import type { PlanDocument } from '../../files/plan/plan-file.js';
import { REVIEW_ACTIONS, reviewNote } from '../../model/audit/notes.js';
import { digest } from '../../model/names.js';
import { isFinished, type PlanEdit } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { type Claim, lastFetch } from './claims.js';
import { digestOfCommit } from './review/rounds.js';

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
function claimsOfOtherCheckouts(project: Project, { rules, plan }: Pick<View, 'rules' | 'plan'>): ClaimElsewhere[] {
  const { checkout, layout, state, store } = project;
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

/** All that the team's remote held at the last fetch, this clone's too. */
export function fetchedClaims(project: Project, { remote }: Rules): readonly Claim[] {
  return (remote && lastFetch(project).read()?.claims) || [];
}

/** Phases that other clones or checkouts are working on, and those that wait for a pull request. */
export function claimsElsewhere(project: Project, view: Pick<View, 'rules' | 'plan'>): ClaimElsewhere[] {
  const remote = fetchedClaims(project, view.rules).filter(
    (claim) => claim.stage === 'published' || (claim.stage === 'running' && !isOwnClaim(project, claim)),
  );
  const isRemote = (id: string): boolean => remote.some(({ phase }) => phase === id);
  const beside = claimsOfOtherCheckouts(project, view).filter(({ phase }) => !isRemote(phase));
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
const shown = new WeakMap<PlanDocument, { key: string; plan: PlanDocument }>();

/** The view in which phases that run on other clones are in progress. PLAN.md itself is not changed. */
export function withOtherClones<V extends View>(project: Project, view: V): V {
  const ids = claimsElsewhere(project, view).map(({ phase }) => phase);
  if (ids.length === 0) return view;
  const [key, known] = [ids.join('\0'), shown.get(view.plan)];
  const edits = ids.map((id): PlanEdit => ({ op: 'set', id, fields: { status: 'in_progress' } }));
  const plan = known?.key === key ? known.plan : editPlan(view.plan, edits);
  shown.set(view.plan, { key, plan });
  return { ...view, plan };
}

/** Work that this clone knows only by its claim: it runs or is parked in another, or waits as a pull request. */
export function claimedWork({ project, rules }: Transaction, id: string): Claim | undefined {
  const claim = fetchedClaims(project, rules).find(({ phase }) => phase === id);
  // A claim of our own that says running is out of date, or the attempt would be here.
  if (claim?.stage === 'running') return isOwnClaim(project, claim) ? undefined : claim;
  return claim?.changed.length ? claim : undefined;
}

/** Logs a denial of the claim's commit. Whichever clone has the work, or takes it up, reads it from the log. */
export async function denyClaimedWork(tx: Transaction, claim: Claim, note: string | undefined): Promise<void> {
  const { phase, head, stage, branch } = claim;
  const tip = lastFetch(tx.project).read()?.tip;
  const work = head && tip && (await digestOfCommit(tx.project, tip, head));
  tx.decide({ action: REVIEW_ACTIONS.denied, phase, note: reviewNote({ commit: head ?? '', work, note }) });
  if (stage === 'running')
    tx.warnings.push(`${holderOf(claim)} has phase "${phase}". That clone looks for denials before it lands.`);
  if (stage === 'published')
    tx.warnings.push(`The branch ${branch} is published, and a denial does not keep a person from merging it.`);
}
