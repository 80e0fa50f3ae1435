import { hostname } from 'node:os';
import { join } from 'node:path';
import { maskSecrets } from '../../files/secrets.js';
import { commitTree } from '../../git/build.js';
import { branchRef } from '../../git/checkout.js';
import {
  droppedFrom,
  fetchRefs,
  type Link,
  type PushResult,
  pushRefs,
  type RefPush,
  refsUnder,
} from '../../git/remote.js';
import { newId } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { Lock } from '../../store/lock.js';
import { killMarked } from '../../store/processes.js';
import { baseOf } from '../project/base.js';
import { now, type Project } from '../project/project.js';
import type { View } from '../project/view.js';
import {
  CLAIMS,
  claimName,
  cloneId,
  isOwnClaim,
  type KnownClaim,
  noteMachine,
  readClaims,
  type Seen,
  type UnsignedClaim,
  writeSeen,
} from './claim.js';

const EMPTY_TREE = {
  sha1: '4b825dc642cb6eb9a060e54bf8d69288fbee4904',
  sha256: '6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321',
};

/** One clone's conversation with its remote. */
export class Remote {
  /** Held for a whole conversation. Taken after a phase's lock and before the project's. */
  readonly lock: Lock;
  seen: Seen = { at: '', claims: [] };

  private constructor(
    readonly project: Project,
    readonly name: string,
    readonly base: string,
    /** What the names of phases' branches start with. */
    readonly prefix: string,
  ) {
    this.lock = new Lock(join(project.checkout.gitDir, 'phaseline', 'remote-lock'));
  }

  /** Undefined when team mode is off. */
  static async of(project: Project, view: Pick<View, 'rules' | 'state'>): Promise<Remote | undefined> {
    const { remote, branch_prefix } = view.rules;
    return remote ? new Remote(project, remote, await baseOf(project, view), branch_prefix) : undefined;
  }

  talk<T>(work: () => Promise<T>): Promise<T> {
    return this.lock.hold(work, { wait: 120_000 });
  }

  /** An ssh that is left waiting must not outlive a time-out, or us. */
  private async overLink<T>(work: (link: Link) => Promise<T>): Promise<T> {
    const mark = newId();
    const end = (): void => killMarked(`PHASELINE_LINK=${mark}`);
    const { signal } = this.project.stopping;
    signal.addEventListener('abort', end);
    try {
      return await work({ checkout: this.project.checkout, remote: this.name, env: { PHASELINE_LINK: mark } });
    } catch (error) {
      end();
      throw error;
    } finally {
      signal.removeEventListener('abort', end);
    }
  }

  /** Reads the remote's base and claims into the local refs under `mirror`. */
  async read(mirror: 'remote' | 'glance'): Promise<Seen> {
    const local = `refs/phaseline/${mirror}/`;
    // A pattern, unlike a name, may match nothing, as on a remote that is still empty.
    const refspecs = [`+${branchRef(this.base)}*:${local}heads/${this.base}*`, `+${CLAIMS}*:${local}claims/*`];
    await this.overLink((link) => fetchRefs(link, refspecs, { aside: mirror === 'glance' }));
    const { checkout } = this.project;
    const claims = readClaims(this.project, this, await refsUnder(checkout.top, `${local}claims/`));
    return { at: now(), tip: await checkout.resolve(`${local}heads/${this.base}`), claims };
  }

  note(seen: Partial<Seen>): void {
    this.seen = { ...this.seen, ...seen };
    writeSeen(this.project, this.seen);
  }

  async fetch(): Promise<void> {
    this.note(await this.read('remote'));
  }

  /** Where a branch stands on the remote, fetched so that its commits are here. */
  async fetchBranch(branch: string): Promise<string | undefined> {
    const local = `refs/phaseline/remote/heads/${branch}`;
    await this.overLink((link) => fetchRefs(link, [`+${branchRef(branch)}*:${local}*`]));
    return this.project.checkout.resolve(local);
  }

  push(pushes: readonly RefPush[]): Promise<PushResult> {
    return this.overLink((link) => pushRefs(link, pushes));
  }

  claimOn(id: string): KnownClaim | undefined {
    return this.seen.claims.find(({ phase }) => phase === id);
  }

  ownClaimOn(id: string): KnownClaim | undefined {
    const claim = this.claimOn(id);
    return claim && isOwnClaim(this.project, claim) ? claim : undefined;
  }

  /** The commit at a phase's claim ref, as last fetched, when it is no claim that we can read. */
  async strangeClaimOn(id: string): Promise<string | undefined> {
    const mirrored = `refs/phaseline/remote/claims/${claimName(this.project, id)}`;
    return this.claimOn(id) ? undefined : this.project.checkout.resolve(mirrored);
  }

  /** Commits that someone removed from the remote's base on purpose must not come back with ours. */
  async requireNothingDropped(ours: string): Promise<void> {
    const { project, name, base } = this;
    const dropped = (await droppedFrom({ checkout: project.checkout, remote: name }, base, ours))?.slice(0, 12);
    if (!dropped) return;
    throw new Refusal(
      'GIT_FAILED',
      `${base} was rewritten on "${name}", and this clone still has the commits that were removed, up to ${dropped}.`,
      `A person decides. To follow the remote: git rebase --onto ${name}/${base} ${dropped} ${base}, and the same for the branches of running phases. To put the commits back, merge and push them by hand.`,
    );
  }

  /** Replaces the claim that we last saw on a phase, or removes it, together with `also`. All of it happens or none. */
  async swapClaim(
    id: string,
    next: KnownClaim | undefined,
    also: readonly RefPush[] = [],
    expect = this.claimOn(id)?.commit ?? '',
  ): Promise<PushResult> {
    const result = await this.push([...also, { ref: CLAIMS + claimName(this.project, id), to: next?.commit, expect }]);
    if (result.outcome === 'pushed')
      this.note({ claims: [...this.seen.claims.filter(({ phase }) => phase !== id), ...(next ? [next] : [])] });
    else if (result.outcome === 'declined' && also.length === 0) {
      const hint = `Team mode needs the right to push refs under ${CLAIMS}. Without it, remove "remote" from SPEC.md.`;
      throw new Refusal(
        'GIT_FAILED',
        `The remote "${this.name}" declined the claim on "${id}": ${result.output}`,
        hint,
      );
    }
    return result;
  }

  /** Makes the commit for a claim in this clone's name. */
  async sign(fields: UnsignedClaim): Promise<KnownClaim> {
    const { checkout, layout } = this.project;
    noteMachine(this.project);
    const { commit: _earlier, ...rest } = fields as Partial<KnownClaim> & typeof fields;
    const claim = {
      ...rest,
      executor: maskSecrets(fields.executor).slice(0, 200),
      project: layout.prefix,
      machine: hostname(),
      clone: cloneId(this.project),
    };
    // Git knows the empty tree without storing it.
    const empty = (await checkout.resolve('HEAD'))?.length === 64 ? EMPTY_TREE.sha256 : EMPTY_TREE.sha1;
    const tree = claim.head ? `${claim.head}^{tree}` : empty;
    const message = `phaseline claim\n\n${JSON.stringify(claim)}`;
    return {
      ...claim,
      commit: await commitTree(checkout, tree, claim.head ? [claim.head] : [], message, { unsigned: true }),
    };
  }
}
