/** Runs the checks for a direct change. Under `checks: workspace` that takes a checkout of its own, near the root. */
import { existsSync, rmSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import type { Call } from '../../../core/call.js';
import { runOrJoin } from '../../../core/long-work.js';
import { runHooks } from '../../../core/operation.js';
import type { Project } from '../../../core/project.js';
import type { Transaction } from '../../../core/transaction.js';
import { preview, transact } from '../../../core/transaction.js';
import type { CheckResult } from '../../../model/audit/record.js';
import { landingRequirements } from '../../../model/gates.js';
import type { JsonObject } from '../../../model/json.js';
import { digest } from '../../../model/names.js';
import { AGAIN, advice, orRefusal, Refusal } from '../../../model/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../../model/rules.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { pathsOutside } from '../../../toolchains/toolchains.js';
import { waitingForLease } from '../../attempt/describe-phase.js';
import { CleanChecks } from '../../checks/clean-checks.js';
import type { CheckOutcome } from '../../checks/run.js';
import { commitOnBase } from '../../records/control-commit.js';
import { CheckScripts } from '../../workspace/check-scripts.js';
import { stopFile } from '../../workspace/stop-checks.js';
import { CleanCheckout } from '../../workspace/warm/clean-checkout.js';
import { projectFolderIn } from '../../workspace/warm/setup-plan.js';
import { isStopped, LandingSlot, OwnTicket } from '../merge-queue.js';
import { type DirectCandidate, type DirectChange, type DirectProgress, type DirectRemote, propose } from './change.js';

const PURPOSE = 'direct';

/**
 * Where a project that is checked in its workspace is most likely to build. Inside the root, as in a phase's worktree,
 * tools find the root's dependencies; beside it, a path such as `../lib` leads where it should.
 */
function placesOf({ root, checkout: { top } }: Project): { inside: string; beside: string } {
  const beside = join(dirname(top), `${basename(top)}.phaseline-${PURPOSE}`);
  return { inside: join(root, '.phaseline', PURPOSE), beside };
}

async function placeFor(project: Project, commands: readonly string[]): Promise<string> {
  const { commands: run } = await CheckScripts.in(project.root, commands);
  const leavesRepository = ({ cwd, words }: (typeof run)[number]): boolean =>
    ['.', ...words].some((word) => posix.join(project.layout.prefix, cwd, word).startsWith('../'));
  const needsNeighbours =
    run.some(leavesRepository) || pathsOutside(await projectFolderIn(project, project.checkout)).length > 0;
  return placesOf(project)[needsNeighbours ? 'beside' : 'inside'];
}

/** A removal that was killed may have left only Git's record of it. */
function checkoutsOf(project: Project): string[] {
  const { inside, beside } = placesOf(project);
  const registered = project.checkout.registeredWorktrees();
  return [inside, beside].filter((path) => registered.includes(path) || (path === inside && existsSync(path)));
}

async function drop(project: Project, call: Call): Promise<void> {
  for (const path of checkoutsOf(project)) await new CleanCheckout(project, call, DEFAULT_RULES, PURPOSE, path).drop();
}

/** What the log says of checks that ran outside the clean checkout. */
function remarkOnChecks({ checks }: Rules): string | undefined {
  return checks === 'workspace' ? 'checked next to the root, not in the clean checkout (checks: workspace)' : undefined;
}

/** The caller has the landing slot. Undefined when the checks were stopped. */
async function checkDirect(
  project: Project,
  call: Call,
  rules: Rules,
  change: DirectCandidate,
): Promise<CheckOutcome | undefined> {
  if (change.files.length === 0 || rules.verify.length === 0) return { results: [] };
  const commit = await commitTree(project.checkout, change.tree, [change.tip], 'scratch', { unsigned: true });
  const request = { commit, commands: rules.verify, phases: [...new Set(change.phases.map(({ phase }) => phase))] };
  const id = request.phases.at(-1) ?? '';
  rmSync(stopFile(project, id, 'checks'), { force: true });
  const ticket = new OwnTicket(project, call, id, ({ checking }) => checking && `Running ${checking.command}`);
  const own = rules.checks === 'workspace' && { purpose: PURPOSE, path: await placeFor(project, request.commands) };
  const use = { forOnePhase: true, ...own };
  try {
    return await ticket.showingChecks((watch) => new CleanChecks(project, call, rules, watch, use).run(request));
  } finally {
    ticket.remove();
    await drop(project, call);
  }
}

/** Removes the checkout that a dead process left. */
export async function dropDeadCheckout(project: Project, call: Call): Promise<void> {
  const release = checkoutsOf(project).length > 0 && project.landingSlot.tryAcquire(call.locks);
  if (release) await drop(project, call).finally(release);
}

/** How a direct change lands: the landing slot, the gates, the checks, and a commit if nothing has moved meanwhile. */

/** A candidate that has passed. `terms` is a digest of all that the checks relied on. */
type Checked = { terms?: string; checks: readonly CheckResult[] };

type WithProgress<Reply> = Reply & DirectProgress;

const MOST_TRIES = 20;

/** The refusal of a change that was stopped. Nothing has failed, so it is not kept for the next call. */
class Interrupted extends Refusal {}

function termsOf(rules: Rules, candidate: DirectCandidate | undefined): string | undefined {
  return (
    candidate && digest([candidate.tip, candidate.tree, candidate.phases, landingRequirements(rules), rules.setup])
  );
}

async function land<Reply extends JsonObject>(
  project: Project,
  call: Call,
  change: DirectChange<Reply>,
  findRemote: () => Promise<DirectRemote | undefined>,
): Promise<WithProgress<Reply>> {
  const { noun, hints, afterPush } = change;
  const interruption = (code: Refusal['code']): Interrupted =>
    new Interrupted(code, `The ${noun} was stopped, and not made.`, advice`To go on, ${AGAIN}.`);

  /** Puts the whole change into the transaction, if it is still the one that was checked, or still needs no commit. */
  async function build(tx: Transaction, checked?: Checked): Promise<WithProgress<Reply> | undefined> {
    const { candidate, record } = await propose(tx, change);
    tx.abandoned = termsOf(tx.rules, candidate) !== checked?.terms;
    if (tx.abandoned) return undefined;
    if (!candidate || !checked) return record();
    const reply = record(checked.checks.length > 0 ? remarkOnChecks(tx.rules) : undefined);
    return { ...reply, checks: checked.checks, commit: await commitOnBase(tx, candidate) };
  }

  /** Undefined when something that the checks relied on has moved meanwhile. */
  async function tryToLand(remote: DirectRemote | undefined): Promise<WithProgress<Reply> | undefined> {
    await remote?.refresh();
    const withRules = async (tx: Transaction) => ({ ...(await propose(tx, change)), rules: tx.rules });
    const { candidate, reply, rules } = await preview(project, call, withRules);
    if (!candidate) return transact(project, call, (tx) => build(tx));

    const outcome = await checkDirect(project, call, rules, candidate);
    if (outcome?.failure) {
      const { code = 'VERIFY_FAILED', message } = outcome.failure;
      const hint = `${hints.checksFailed} If the checks lack ignored files, have copy or setup in SPEC.md provide them.${call.isPerson ? ' To go ahead unchecked, take verify out of SPEC.md for this call, which the log records.' : ''}`;
      throw new Refusal(code, `The ${noun} was not made. ${message}`, hint);
    }
    if (!outcome || isStopped(project, call)) throw interruption('VERIFY_FAILED');
    const checked = { terms: termsOf(rules, candidate), checks: outcome.results };
    if (!remote) return transact(project, call, (tx) => build(tx, checked));

    const pushed = await remote.publish(candidate, (tx) => build(tx, checked));
    if (typeof pushed === 'string') {
      const next = advice`The checked ${noun} is on the branch ${pushed} of "${remote.name}". Open a pull request into ${candidate.base}; once it is merged, ${hints.onceMerged}.`;
      return { ...reply, branch: pushed, status: 'waiting', checks: checked.checks, next: call.word(next) };
    }
    if (!pushed || !afterPush) return pushed;
    // The remote has the commit, so whatever goes wrong here is no refusal.
    const recorded = await orRefusal(transact(project, call, (tx) => afterPush(tx, pushed)));
    if (!(recorded instanceof Refusal)) return recorded;
    call.warn(advice`The ${noun} is pushed, but not yet in this clone's history; ${AGAIN}. ${recorded.message}`);
    return pushed;
  }

  const planOnly = change.movesCode ? undefined : await transact(project, call, (tx) => build(tx));
  if (planOnly) return planOnly;
  const slot = new LandingSlot(project, call);
  try {
    await slot.wait();
    if (isStopped(project, call)) throw interruption('REPO_BUSY');
    const remote = await findRemote();
    const keepWaiting = (holder: string): boolean => {
      call.progress(waitingForLease(holder));
      return true;
    };
    if (remote?.takeLease) await slot.waitForLease(remote.takeLease, keepWaiting);
    if (isStopped(project, call)) throw interruption('REPO_BUSY');
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const reply = await tryToLand(remote);
      if (reply) return reply;
    }
  } finally {
    await slot.release();
  }
  throw new Refusal('REPO_BUSY', `The base keeps moving while the ${noun} is checked.`, advice`Wait, then ${AGAIN}.`);
}

/** Takes a direct change to the base. It may outlast the client's time-out, and the same call then joins it. */
export function landDirect<Reply extends JsonObject>(
  project: Project,
  call: Call,
  change: DirectChange<Reply>,
  remoteOf: (project: Project, call: Call) => Promise<DirectRemote | undefined>,
): Promise<WithProgress<Reply>> {
  if (change.dryRun) return preview(project, call, async (tx) => (await propose(tx, change)).reply);
  return runOrJoin<WithProgress<Reply>>(project, call, {
    key: `${change.noun} ${change.key}`,
    async run(own, _isAwaited, missed) {
      // A failure that nobody was waiting for is told once too, and not found again by another run of the checks.
      const earlier = await missed?.catch((error: unknown) => {
        if (!(error instanceof Interrupted)) throw error;
      });
      if (earlier && (earlier.status === 'waiting' || (await change.isAnsweredBy(earlier)))) return earlier;
      return land(project, own, change, () => remoteOf(project, own)).finally(() => runHooks(project, own));
    },
    meanwhile: (doing) => ({
      ...change.meanwhile,
      status: 'verifying',
      next: call.word(advice`${doing}. ${AGAIN}, the same way, for the result.`),
    }),
  });
}
