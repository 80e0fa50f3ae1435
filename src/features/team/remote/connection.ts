/** `Remote`: one call's fetches from the team's remote and pushes to it, and the claims that it has seen there. */
import { hostname } from 'node:os';
import { join } from 'node:path';
import { baseOf } from '../../../core/base-branch.js';
import type { Call } from '../../../core/call.js';
import { retryWithPhaseLock } from '../../../core/lock-retry.js';
import { now, type Project } from '../../../core/project.js';
import type { Transaction } from '../../../core/transaction.js';
import { transact } from '../../../core/transaction.js';
import { readProject, type View } from '../../../core/view.js';
import type { JsonObject } from '../../../model/json.js';
import { newId, slugOf } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { Lock } from '../../../platform/disk/lock.js';
import { branchRef, type Checkout } from '../../../platform/git/checkout.js';
import { commitMessageOnly } from '../../../platform/git/commit-tree.js';
import {
  droppedFrom,
  fetchRefs,
  type ListedRef,
  localRemoteFolder,
  type PushResult,
  pushRefs,
  type RefPush,
  type RemoteLink,
  refsUnder,
} from '../../../platform/git/remote.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { killMarked } from '../../../platform/live-processes.js';
import { maskSecrets } from '../../../platform/secrets/mask.js';
import {
  type Claim,
  type ClaimFields,
  type CommittedClaim,
  claimSchema,
  cloneId,
  isOwnClaim,
  lastFetch,
  noteMachine,
  type RemoteState,
} from '../../../work/attempt/claims.js';
import { finishWorktreeRemovals } from '../../../work/workspace/worktrees/removal.js';

/** The questions and answers that the clones share, on the remote and as last fetched. */
export const QUESTIONS = 'refs/phaseline/questions/';
export const FETCHED_QUESTIONS = 'refs/phaseline/remote/questions/';

const CLAIMS = 'refs/phaseline/claims/';

export class Remote {
  readonly checkout: Checkout;
  /** Held from a fetch until all that depends on it has been pushed. */
  readonly lock: Lock;
  /** The remote's base and claims, as last fetched or pushed. */
  fetched: RemoteState;

  private constructor(
    readonly project: Project,
    readonly call: Call,
    readonly name: string,
    readonly base: string,
    readonly rules: Rules,
  ) {
    this.checkout = project.checkout;
    this.lock = new Lock('remote', join(project.checkout.gitDir, 'phaseline', 'remote-lock'));
    this.fetched = lastFetch(project).read() ?? { at: '', claims: [] };
  }

  /** Undefined when team mode is off. */
  static async of(project: Project, call: Call, known?: Pick<View, 'rules' | 'state'>): Promise<Remote | undefined> {
    const view = known ?? (await readProject(project, call));
    if (!view.rules.remote) return undefined;
    return new Remote(project, call, view.rules.remote, await baseOf(project, view), view.rules);
  }

  view(): Promise<View> {
    return readProject(this.project, this.call);
  }

  /** A transaction that only keeps in step with the remote, and so gets no history entry. */
  follow<T extends JsonObject | undefined>(body: (tx: Transaction) => Promise<T>): Promise<T> {
    return transact(this.project, this.call, body, { inHistory: false });
  }

  /** Runs `work` under the remote's lock, perhaps more than once. */
  async withLock<T>(work: () => Promise<T>): Promise<T> {
    const { project, call } = this;
    const resume = (): Promise<T> => {
      // Other calls of this clone may have claimed or released phases since this one last held the lock.
      this.fetched = lastFetch(project).read() ?? this.fetched;
      return work();
    };
    try {
      return await retryWithPhaseLock(call, () => this.lock.hold(call.locks, resume, { wait: 120_000 }));
    } finally {
      // What was fetched may have ended an attempt. A caller that holds a phase closes its worktree itself.
      if (call.removals.size > 0 && !call.locks.inTheWayOf('phase')) await finishWorktreeRemovals(project, call);
    }
  }

  /** An ssh that is left waiting must not outlive a time-out, or us. */
  private async withLink<T>(work: (link: RemoteLink) => Promise<T>): Promise<T> {
    const mark = newId();
    const end = (): void => killMarked(`PHASELINE_LINK=${mark}`);
    const { signal } = this.project.stopping;
    signal.addEventListener('abort', end);
    try {
      return await work({ checkout: this.checkout, remote: this.name, env: { PHASELINE_LINK: mark } });
    } catch (error) {
      end();
      throw error;
    } finally {
      signal.removeEventListener('abort', end);
    }
  }

  /** Reads the remote's base and claims into local refs. A read in the `background` has refs of its own. */
  async read(background = false): Promise<RemoteState> {
    const local = `refs/phaseline/${background ? 'glance' : 'remote'}/`;
    // A pattern, unlike a name, may match nothing, as on a remote that is still empty.
    const refspecs = [`+${branchRef(this.base)}*:${local}heads/${this.base}*`, `+${CLAIMS}*:${local}claims/*`];
    if (!background) refspecs.push(`+${QUESTIONS}*:${FETCHED_QUESTIONS}*`);
    await this.withLink((link) => fetchRefs(link, refspecs, { aside: background }));
    const found = readClaims(this, await refsUnder(this.checkout.top, `${local}claims/`));
    return { ...found, tip: await this.checkout.resolve(`${local}heads/${this.base}`) };
  }

  remember(changes: Partial<RemoteState>): void {
    this.fetched = { ...this.fetched, ...changes };
    lastFetch(this.project).write(this.fetched);
  }

  async fetch(): Promise<void> {
    this.remember(await this.read());
  }

  /** Where a branch stands on the remote, fetched so that its commits are here. */
  async fetchBranch(branch: string): Promise<string | undefined> {
    const local = `refs/phaseline/remote/heads/${branch}`;
    await this.withLink((link) => fetchRefs(link, [`+${branchRef(branch)}*:${local}*`]));
    return this.checkout.resolve(local);
  }

  /** Fetches refs that say nothing of the base or the claims, and so need no lock. */
  fetchAside(refspec: string): Promise<void> {
    return this.withLink((link) => fetchRefs(link, [refspec], { aside: true }));
  }

  push(pushes: readonly RefPush[]): Promise<PushResult> {
    return this.withLink((link) => pushRefs(link, pushes));
  }

  claimOn(id: string): CommittedClaim | undefined {
    return this.fetched.claims.find(({ phase }) => phase === id);
  }

  ownClaimOn(id: string): CommittedClaim | undefined {
    const claim = this.claimOn(id);
    return claim && isOwnClaim(this.project, claim) ? claim : undefined;
  }

  /** The commit at a phase's claim ref, as last fetched, when it is no claim that we can read. */
  unreadableClaimOn(id: string): string | undefined {
    const [{ unreadable = {} }, name] = [this.fetched, claimName(this.project, id)];
    return !this.claimOn(id) && Object.hasOwn(unreadable, name) ? unreadable[name] : undefined;
  }

  /** Commits that someone removed from the remote's base on purpose must not come back with ours. */
  async requireNothingDropped(ours: string): Promise<void> {
    const { checkout, name, base } = this;
    const dropped = (await droppedFrom({ checkout, remote: name }, base, ours))?.slice(0, 12);
    if (!dropped) return;
    throw new Refusal(
      'GIT_FAILED',
      `${base} was rewritten on "${name}", and this clone still has the commits that were removed, up to ${dropped}.`,
      `A person decides. To follow the remote: git rebase --onto ${name}/${base} ${dropped} ${base}, and the same for the branches of running phases. To put the commits back, merge and push them by hand.`,
    );
  }

  /** Replaces the claim that we last saw on a phase, or removes those on some, together with `also`. All of it happens or none. */
  async swapClaim(
    phases: string | readonly string[],
    next: CommittedClaim | undefined,
    also: readonly RefPush[] = [],
    expect?: string,
  ): Promise<PushResult> {
    const ids = [phases].flat();
    const swaps = ids.map((id) => ({
      ref: CLAIMS + claimName(this.project, id),
      to: next?.commit,
      expect: expect ?? this.claimOn(id)?.commit ?? '',
    }));
    const result = await this.push([...also, ...swaps]);
    if (result.outcome === 'pushed')
      this.remember({
        claims: [...this.fetched.claims.filter(({ phase }) => !ids.includes(phase)), ...(next ? [next] : [])],
      });
    else if (result.outcome === 'declined' && also.length === 0) {
      const message = `The remote "${this.name}" declined the claim on "${ids.join()}": ${result.output}`;
      const hint = `Team mode needs the right to push refs under ${CLAIMS}. Without it, remove "remote" from SPEC.md.`;
      throw new Refusal('GIT_FAILED', message, hint);
    }
    return result;
  }

  /** Makes the commit for a claim in this clone's name. Nothing is pushed. */
  commitClaim(fields: ClaimFields): Promise<CommittedClaim> {
    noteMachine(this.project);
    return this.commitFor({
      ...fields,
      executor: maskSecrets(fields.executor).slice(0, 200),
      project: this.project.layout.prefix,
      machine: hostname(),
      clone: cloneId(this.project),
    });
  }

  /** The same for a claim that stays its owner's. */
  async commitFor({ commit: _earlier, ...claim }: Claim & { commit?: string }): Promise<CommittedClaim> {
    const message = `phaseline claim\n\n${JSON.stringify(claim)}`;
    return { ...claim, commit: await commitMessageOnly(this.checkout, message, claim.head) };
  }
}

/** The last part of the name of a phase's claim ref. */
function claimName(project: Project, id: string): string {
  return slugOf(project.layout.prefix + id);
}

/** This project's claims among some refs. Anyone who can push may have written them, so each is validated. */
function readClaims({ project, base, rules }: Remote, refs: readonly ListedRef[]): RemoteState {
  const claims: CommittedClaim[] = [];
  const unreadable: [name: string, commit: string][] = [];
  for (const { ref, commit, parents, body } of refs) {
    const claim = claimSchema.safeParse(ifPossible(() => JSON.parse(body))).data;
    const outcome =
      claim && { published: 'completed', failed: 'failed', running: undefined, parked: undefined }[claim.stage];
    if (
      claim?.project !== project.layout.prefix ||
      !ref.endsWith(`/claims/${claimName(project, claim.phase)}`) ||
      (claim.head ?? '') !== parents ||
      claim.branch === base ||
      claim.entry?.outcome !== outcome
    ) {
      unreadable.push([ref.slice(ref.indexOf('/claims/') + '/claims/'.length), commit]);
      continue;
    }
    // Only a phase's own branch is ever replaced or deleted on a claim's word.
    const pushed = claim.branch.startsWith(rules.branch_prefix) ? claim.pushed : undefined;
    claims.push({ ...claim, pushed, entry: claim.entry && { ...claim.entry, phase: claim.phase }, commit });
  }
  return { at: now(), claims, unreadable: Object.fromEntries(unreadable) };
}

/** Keeps what `read` finds, unless another call has fetched meanwhile. A remote that is read in place gives no tip. */
async function rememberIfLatest(remote: Remote, read: () => Promise<RemoteState>): Promise<void> {
  const file = lastFetch(remote.project);
  const before = file.read();
  const fetched = await read();
  const release = remote.lock.tryAcquire();
  try {
    if (release && file.read() === before) remote.remember({ tip: before?.tip, ...fetched });
  } finally {
    release?.();
  }
}

const FETCH_EVERY = 3000;
const lastBegun = new WeakMap<Project, number>();

/**
 * Learns what it can without waiting for the network. A remote that is a folder on this machine is read at once. Any
 * other is fetched in the background if the process stays, so that the next read knows more.
 */
export async function fetchClaimsForRead(remote: Remote): Promise<void> {
  const { project, call, name } = remote;
  const folder = await localRemoteFolder(project.checkout, name);
  const inPlace = async (path: string) => readClaims(remote, await refsUnder(path, CLAIMS, 1000));
  try {
    if (folder) return await rememberIfLatest(remote, () => inPlace(folder));
  } catch {
    // A slow or read-only disk does not stop a read, which says how old its knowledge is.
  }
  const stays = call.caller.patience !== undefined || call.caller.via === 'web';
  if (!stays || Date.now() - (lastBegun.get(project) ?? 0) < FETCH_EVERY) return;
  lastBegun.set(project, Date.now());
  const release = ifPossible(() => new Lock('remote', project.phaseFile('locks', 'remote', '.glance')).tryAcquire());
  if (release) project.track(rememberIfLatest(remote, () => remote.read(true)).finally(release));
}
