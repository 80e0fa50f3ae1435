import { hostname } from 'node:os';
import { join, relative } from 'node:path';
import { z } from 'zod';
import type { Project } from '../../core/project.js';
import { checkResult, usage } from '../../core/store/attempt-fields.js';
import { LocalStore, type StoreFile } from '../../core/store/local-store.js';
import { attemptOf, runningAttempts, stateIn } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { editPlan } from '../../files/plan/edit.js';
import type { PlanDocument } from '../../files/plan/plan-file.js';
import { type AttemptRecord, REVIEW_ACTIONS, reviewNote, SANDBOX_LEVELS } from '../../model/audit/record.js';
import { digest } from '../../model/names.js';
import { CHANNELS, isFinished, type PlanEdit } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { digestOfCommit } from './review/rounds.js';

function claimFields() {
  const hash = z.string().regex(/^[0-9a-f]{40,64}$/);
  const texts = z.array(z.string());
  const [text, count] = [z.string().optional(), z.int().min(0).max(1e9)];
  // A field that is missing here would be dropped from the record on its way through the remote.
  const entry = z.object({
    type: z.literal('attempt'),
    id: z.string().regex(/^[0-9a-f]{12}$/),
    date: z.iso.datetime(),
    phase: z.string(),
    name: z.string(),
    attempt: count,
    outcome: z.enum(['completed', 'failed']),
    executor: z.string(),
    sandbox: z.enum(SANDBOX_LEVELS).optional(),
    summary: text,
    problems: text,
    error: text,
    commit: hash.optional(),
    files: texts,
    files_total: count.optional(),
    out_of_scope: texts.optional(),
    checks: z.array(checkResult),
    checked_with: texts.optional(),
    proof: z.object({ command: z.string(), tests: texts }).optional(),
    marks: texts.optional(),
    brief: text,
    earlier_briefs: texts.optional(),
    covers: z.array(z.object({ name: z.string(), digest: z.string() })).optional(),
    usage: usage.optional(),
    approvals: z.array(
      z.object({ kind: z.enum(['approval', 'review']), by: z.string(), via: z.enum(CHANNELS), note: text }),
    ),
    saved_ref: z.string().regex(/^\S+$/).optional(),
    trash: text,
  } satisfies Record<Exclude<keyof AttemptRecord, 'merged_as' | 'seal'>, z.ZodType>);
  return z.object({
    /** The project's folder in the repository. */
    project: z.string(),
    phase: z.string(),
    /** `published`: verified, and waiting for its pull request. `failed`: the base lacks the audit record. */
    stage: z.enum(['running', 'parked', 'published', 'failed']),
    executor: z.string(),
    machine: z.string(),
    clone: z.string(),
    attempt: count,
    branch: z.string().regex(/^(?![-./])(?!.*(\.\.|\/\/|@\{))[^\s\p{Cc}:*?[\\^~]+$/u),
    started_at: z.string(),
    active_at: z.string(),
    file_scope: texts,
    changed: texts,
    /** The work so far. It is the claim commit's parent, so whoever fetches the claim has it. */
    head: hash.optional(),
    /** Where the branch stands on the remote. */
    pushed: hash.optional(),
    /** The branch there was published for a pull request, and may be merged at any moment. Only verified work moves it. */
    offered: z.boolean().optional(),
    /** The audit record of a failed attempt, or the one to write once a published phase is merged. */
    entry: (entry as z.ZodType<AttemptRecord>).optional(),
    /** For `failed`: the phase's count of failures. */
    failures: count.optional(),
    /** The forge's pull request for the branch. It is here so that every clone knows what has been answered. */
    pull_request: z
      .object({
        number: count,
        url: z.string().regex(/^https?:\/\/[!-~]+$/),
        /** The work that it was last seen open with, and the digest of the body that we gave it. */
        head: hash.optional(),
        body: text,
        /** The ids of remarks: those that earlier repairs had, and those that the latest was given. */
        answered: texts,
        in_hand: texts,
        /** How often `run` has taken it up. */
        repairs: count,
      })
      .optional(),
  });
}

/** Built on first use, since most projects have no team. */
export const claimSchema = z.lazy(claimFields);

const fetchedSchema = z.lazy(() =>
  z.object({
    at: z.string(),
    /** The remote's base. */
    tip: z.string().optional(),
    claims: z.array(claimFields().extend({ commit: z.string() })).readonly(),
    /** The commits of the claim refs that hold no claim that we can read, by the ref's last part. */
    unreadable: z.record(z.string(), z.string()).optional(),
  }),
);

/** A clone's hold on a phase: the message of the commit that a ref on the remote points at. */
export type Claim = z.output<typeof claimSchema>;
export type ClaimFields = Omit<Claim, 'project' | 'machine' | 'clone'>;
export type CommittedClaim = Claim & { commit: string };
/** What the remote held when we last looked. Reads answer from this, and never wait for the network. */
export type RemoteState = z.output<typeof fetchedSchema>;

export function lastFetch({ store }: { store: LocalStore }): StoreFile<RemoteState> {
  return store.json('remote.json', fetchedSchema);
}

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
type ClaimElsewhere = Claim & { checkout?: string };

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
  tx.logLines({ action: REVIEW_ACTIONS.denied, phase, note: reviewNote({ commit: head ?? '', work, note }) });
  if (stage === 'running')
    tx.warnings.push(`${holderOf(claim)} has phase "${phase}". That clone looks for denials before it lands.`);
  if (stage === 'published')
    tx.warnings.push(`The branch ${branch} is published, and a denial does not keep a person from merging it.`);
}
