/** How a direct change lands: the landing slot, the gates, the checks, and a commit if nothing has moved meanwhile. */
import type { Call } from '../../../core/call.js';
import { runOrJoin } from '../../../core/long-work.js';
import { runHooks } from '../../../core/operation.js';
import type { Project } from '../../../core/project.js';
import { preview, transact } from '../../../core/transact.js';
import type { Transaction } from '../../../core/transaction.js';
import { requireSafetyKeys } from '../../../core/view.js';
import { AGAIN, advice } from '../../../model/advice.js';
import type { CheckResult } from '../../../model/audit/record.js';
import { gatesOf } from '../../../model/gates.js';
import type { JsonObject } from '../../../model/json.js';
import { digest } from '../../../model/names.js';
import { orRefusal, Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { waitingForLease } from '../../attempt/queue-status.js';
import { commitOnBase } from '../../records/control-commit.js';
import { isStopped, LandingSlot } from '../merge-queue.js';
import {
  type ChangePreview,
  type DirectCandidate,
  type DirectChange,
  type DirectProgress,
  type DirectRemote,
  reasonForPerson,
} from './change.js';
import { checkDirect, remarkOnChecks } from './verify.js';

/** Undefined outside a team. */
type RemoteOf = (project: Project, call: Call) => Promise<DirectRemote | undefined>;

/** A candidate that has passed. `terms` is a digest of all that the checks relied on. */
type Checked = { terms?: string; checks: readonly CheckResult[] };

type WithProgress<Reply> = Reply & DirectProgress;

const MOST_TRIES = 20;

/** The refusal of a change that was stopped. Nothing has failed, so it is not kept for the next call. */
class Interrupted extends Refusal {}

function termsOf(rules: Rules, candidate: DirectCandidate | undefined): string | undefined {
  return candidate && digest([candidate.tip, candidate.tree, candidate.phases, gatesOf(rules), rules.setup]);
}

class DirectLanding<Reply extends JsonObject> {
  constructor(
    private readonly project: Project,
    private readonly call: Call,
    private readonly change: DirectChange<Reply>,
    private readonly remoteOf: RemoteOf,
  ) {}

  async run(): Promise<WithProgress<Reply>> {
    const { project, call, change } = this;
    const planOnly = change.movesCode ? undefined : await this.commitHere();
    if (planOnly) return planOnly;
    const slot = new LandingSlot(project, call);
    try {
      await slot.wait();
      this.requireNotStopped('REPO_BUSY');
      const remote = await this.remoteOf(project, call);
      const keepWaiting = (holder: string): boolean => {
        call.progress(waitingForLease(holder));
        return true;
      };
      if (remote?.takeLease) await slot.waitForLease(remote.takeLease, keepWaiting);
      this.requireNotStopped('REPO_BUSY');
      for (let tries = 0; tries < MOST_TRIES; tries++) {
        const reply = await this.tryToLand(remote);
        if (reply) return reply;
      }
    } finally {
      await slot.release();
    }
    const message = `The base keeps moving while the ${change.noun} is checked.`;
    throw new Refusal('REPO_BUSY', message, advice`Wait, then ${AGAIN}.`);
  }

  /** Undefined when something that the checks relied on has moved meanwhile. */
  private async tryToLand(remote: DirectRemote | undefined): Promise<WithProgress<Reply> | undefined> {
    await remote?.refresh();
    const propose = async (tx: Transaction) => ({ ...(await this.propose(tx)), rules: tx.rules });
    const { candidate, reply, rules } = await preview(this.project, this.call, propose);
    if (!candidate) return this.commitHere();
    const checked = { terms: termsOf(rules, candidate), checks: await this.check(rules, candidate) };
    this.requireNotStopped('VERIFY_FAILED');
    if (!remote) return this.commitHere(checked);
    const pushed = await remote.publish(candidate, (tx) => this.build(tx, checked));
    if (typeof pushed !== 'string') return pushed && this.afterPush(pushed);
    const { noun, hints } = this.change;
    const next = advice`The checked ${noun} is on the branch ${pushed} of "${remote.name}". Open a pull request into ${candidate.base}; once it is merged, ${hints.onceMerged}.`;
    return { ...reply, branch: pushed, status: 'waiting', checks: checked.checks, next: this.call.word(next) };
  }

  /** The change, once it has passed the gates. */
  async propose(tx: Transaction): Promise<ChangePreview<Reply>> {
    const before = tx.plan;
    const proposal = await this.change.propose(tx);
    const { candidate } = proposal;
    if (candidate) requireSafetyKeys(tx);
    const why = candidate && !this.call.isPerson && (await reasonForPerson(tx, before, candidate));
    if (!why) return proposal;
    const message = `The ${this.change.noun} ${why}, so it is a person's to make.`;
    throw new Refusal('REVIEW_REQUIRED', message, `Ask the person to run: ${candidate.command}`);
  }

  private async check(rules: Rules, candidate: DirectCandidate): Promise<readonly CheckResult[]> {
    const { project, call, change } = this;
    const outcome = await checkDirect(project, call, rules, candidate);
    if (!outcome) throw this.interruption('VERIFY_FAILED');
    const { results, failure } = outcome;
    if (!failure) return results;
    throw new Refusal(
      failure.code ?? 'VERIFY_FAILED',
      `The ${change.noun} was not made. ${failure.message}`,
      `${change.hints.checksFailed} If the checks lack ignored files, have copy or setup in SPEC.md provide them.${call.isPerson ? ' To go ahead unchecked, take verify out of SPEC.md for this call, which the log records.' : ''}`,
    );
  }

  /** Puts the whole change into the transaction, if it is still the one that was checked, or still needs no commit. */
  private async build(tx: Transaction, checked?: Checked): Promise<WithProgress<Reply> | undefined> {
    const { candidate, record } = await this.propose(tx);
    tx.abandoned = termsOf(tx.rules, candidate) !== checked?.terms;
    if (tx.abandoned) return undefined;
    if (!candidate || !checked) return record();
    const reply = record(checked.checks.length > 0 ? remarkOnChecks(tx.rules) : undefined);
    return { ...reply, checks: checked.checks, commit: await commitOnBase(tx, candidate) };
  }

  private commitHere(checked?: Checked): Promise<WithProgress<Reply> | undefined> {
    return transact(this.project, this.call, (tx) => this.build(tx, checked));
  }

  /** The remote has the commit, so whatever goes wrong here is no refusal. */
  private async afterPush(pushed: WithProgress<Reply>): Promise<WithProgress<Reply>> {
    const { afterPush, noun } = this.change;
    if (!afterPush) return pushed;
    const reply = await orRefusal(transact(this.project, this.call, (tx) => afterPush(tx, pushed)));
    if (!(reply instanceof Refusal)) return reply;
    this.call.warn(advice`The ${noun} is pushed, but not yet in this clone's history; ${AGAIN}. ${reply.message}`);
    return pushed;
  }

  private requireNotStopped(code: Refusal['code']): void {
    if (isStopped(this.project, this.call)) throw this.interruption(code);
  }

  private interruption(code: Refusal['code']): Interrupted {
    return new Interrupted(code, `The ${this.change.noun} was stopped, and not made.`, advice`To go on, ${AGAIN}.`);
  }
}

/** Takes a direct change to the base. It may outlast the client's time-out, and the same call then joins it. */
export function landDirect<Reply extends JsonObject>(
  project: Project,
  call: Call,
  change: DirectChange<Reply>,
  remoteOf: RemoteOf,
): Promise<WithProgress<Reply>> {
  if (change.dryRun)
    return preview(
      project,
      call,
      async (tx) => (await new DirectLanding(project, call, change, remoteOf).propose(tx)).reply,
    );
  return runOrJoin<WithProgress<Reply>>(project, call, {
    key: `${change.noun} ${change.key}`,
    async run(own, _isAwaited, missed) {
      // A failure that nobody was waiting for is told once too, and not found again by another run of the checks.
      const earlier = await missed?.catch((error: unknown) => {
        if (!(error instanceof Interrupted)) throw error;
      });
      if (earlier && (earlier.status === 'waiting' || (await change.isAnsweredBy(earlier)))) return earlier;
      return new DirectLanding(project, own, change, remoteOf).run().finally(() => runHooks(project, own));
    },
    meanwhile: (doing) => ({
      ...change.meanwhile,
      status: 'verifying',
      next: call.word(advice`${doing}. ${AGAIN}, the same way, for the result.`),
    }),
  });
}
