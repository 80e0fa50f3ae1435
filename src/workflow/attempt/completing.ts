import { maskSecrets } from '../../files/secrets.js';
import { gatesOf } from '../../plan/gates.js';
import { some } from '../../plan/names.js';
import { phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import type { Release } from '../../store/lock.js';
import { type Attempt, attemptOf } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { baseOf, requireTip } from '../project/base.js';
import type { Project } from '../project/project.js';
import { transact } from '../project/transact.js';
import { readProject, type View } from '../project/view.js';
import { refresh, requireClaimHeld } from '../team/catch-up.js';
import { holderOf } from '../team/claim.js';
import { completeMerged, waitingReply } from '../team/pull-request.js';
import { pushLanding } from '../team/push-landing.js';
import { Remote } from '../team/remote.js';
import { clearCheckOutput } from './check-output.js';
import { type ChecksToRun, reserveChecks, runChecks } from './checks.js';
import { closeWorktrees } from './closing.js';
import { allowFiles } from './commit-work.js';
import { type Landed, land, Overtaken, type Report } from './landing.js';
import { mergeBaseIn } from './merge-base.js';
import { Neighbours } from './neighbours.js';
import { notify } from './notify.js';
import { landingOf, lastFinish } from './past.js';
import { sameCode } from './review.js';
import { takeInBase } from './take-in-base.js';
import { gatherWork } from './work.js';
import { requireRunning } from './workspace.js';

type Input = Report & { phase_id: string; allow?: string[] };

export type Completion = Partial<Omit<Landed, 'status'>> & {
  status: 'completed' | 'verifying' | 'waiting';
  /** For `waiting`: the branch that was pushed for a pull request. */
  branch?: string;
  already?: true;
  trash?: string;
  next?: string;
};

/** How often the checks may find the workspace changed under them before we give up. */
const MOST_RECHECKS = 3;

async function alreadyCompleted(project: Project, view: View, id: string): Promise<Completion> {
  const { reply } = lastFinish(project, id) ?? {};
  const available = (await new Neighbours(project, view).available(20)).phases.map((phase) => phase.id);
  const known =
    reply?.status === 'completed'
      ? reply
      : { merge_commit: await landingOf(project, await requireTip(project, await baseOf(project, view)), id) };
  return { ...known, phase_id: id, status: 'completed', already: true, available };
}

function verifyFailed(message: string): Refusal {
  return new Refusal(
    'VERIFY_FAILED',
    message,
    'The phase is still running. Fix it and call complete_phase again, or give up with fail_phase.',
  );
}

/** One call's way from "done" to landed. Each round looks afresh, since anything may change while it waits or checks. */
export class Completing {
  private slot: Release | undefined;
  private checked = false;
  private rechecks = 0;

  constructor(
    private readonly project: Project,
    private readonly call: Call,
    private readonly input: Input,
    private readonly heard: () => boolean,
  ) {}

  async run(): Promise<Completion> {
    const { project, call } = this;
    try {
      for (let round = 0; round < 100; round++) {
        const next = await project.holdPhase(call, this.input.phase_id, () => this.round());
        if (typeof next !== 'function') return next;
        await next();
      }
      throw new Refusal('REPO_BUSY', 'The base keeps moving while the phase is checked.', 'Call complete_phase again.');
    } finally {
      this.leaveSlot();
    }
  }

  private leaveSlot(): void {
    this.slot?.();
    this.slot = undefined;
  }

  /** The project as it is now; in team mode, after taking in the remote's news. */
  private async look(): Promise<{ view: View; remote?: Remote }> {
    const { project, call } = this;
    const id = this.input.phase_id;
    const known = await readProject(project, call);
    const remote = await Remote.of(project, known);
    if (!remote && known.rules.land === 'push') {
      throw new Refusal(
        'PLAN_INVALID',
        'SPEC.md has land: push, but no remote to push to.',
        'Add "remote: origin" to it.',
      );
    }
    if (!remote || (phaseOf(known.plan, id).status === 'completed' && !attemptOf(known.state, id)))
      return { view: known };
    await remote.talk(async () => {
      await refresh(remote, call);
      await completeMerged(remote, call);
    });
    const view = await readProject(project, call);
    requireClaimHeld(attemptOf(view.state, id));
    return { view, remote };
  }

  /** Lands the phase, or returns what must be waited for first, which happens without the phase's lock. */
  private async round(): Promise<Completion | (() => Promise<void>)> {
    const { project, call, input } = this;
    const id = input.phase_id;
    const { view, remote } = await this.look();
    if (phaseOf(view.plan, id).status === 'completed') return alreadyCompleted(project, view, id);
    const claim = attemptOf(view.state, id) ? undefined : remote?.claimOn(id);
    if (remote && claim?.stage === 'published') return waitingReply(remote, claim);
    if (claim?.stage === 'running' && !remote?.ownClaimOn(id)) {
      throw new Refusal(
        'ALREADY_RUNNING',
        `Phase "${id}" is running: ${holderOf(claim)} has it.`,
        'Take another phase.',
      );
    }
    const running = await allowFiles(
      project,
      call,
      requireRunning(view, id, 'completed', 'complete_phase'),
      input.allow,
    );
    if (await takeInBase(project, call, running)) return async () => {};

    const work = await gatherWork(project, call, view, running, maskSecrets(input.summary.trim().slice(0, 2000)));
    if (this.checked && work.swept.length > 0) this.noteChangeUnderChecks(work.swept);
    this.slot ??= project.landingSlot.tryAcquire();
    if (!this.slot) return () => this.queue();

    const { attempt, checkout, rules, phase } = work;
    const head = await mergeBaseIn(project, attempt, checkout, work.head, work.baseTip);
    const commands = gatesOf(rules, phase).verify;
    if (commands.length > 0 && !(await this.isVerified(attempt, head, commands))) {
      const release = await reserveChecks(project, id);
      return () => this.verify({ attempt, commit: head, commands, seconds: rules.verify_timeout }, release);
    }
    // The merge may have set off hooks, and it changed what the last look at the workspace saw.
    if (head !== work.head && commands.length > 0) return async () => {};

    try {
      const landed = await (remote
        ? pushLanding(remote, call, work, head, input)
        : transact(project, call, (tx) => land(tx, work, head, input)));
      this.leaveSlot();
      if (work.outside.length > 0)
        call.warn(`Changed outside file_scope, as the audit entry notes: ${some(work.outside)}.`);
      const closed = await closeWorktrees(project, call);
      const [event, details] =
        landed.status === 'completed'
          ? (['landed', { merge_commit: landed.merge_commit }] as const)
          : (['review_wanted', { commit: head, reason: landed.next }] as const);
      await notify(project, call, rules, event, attempt, { ...details, summary: input.summary });
      return { ...landed, ...closed };
    } catch (error) {
      if (error instanceof Overtaken) return async () => {};
      throw error;
    }
  }

  private noteChangeUnderChecks(files: readonly string[]): void {
    if (++this.rechecks < MOST_RECHECKS) {
      this.call.warn(
        `The workspace changed while the checks ran (${some(files)}), so that was committed and checked again.`,
      );
      return;
    }
    const hint =
      'If verify writes them, add them to .gitignore and remove them with git rm --cached; otherwise stop editing, and call again.';
    throw new Refusal('DIRTY_TREE', `These files change every time the checks run: ${some(files)}.`, hint, { files });
  }

  private async queue(): Promise<void> {
    this.call.progress('Waiting for another phase to land');
    this.slot = await this.project.landingSlot.acquire({
      wait: Number.POSITIVE_INFINITY,
      waiting: () => this.requireNotStopping(),
    });
  }

  private requireNotStopping(): void {
    if (this.project.stopping.signal.aborted)
      throw verifyFailed('phaseline was stopped before the checks had finished.');
  }

  /** Whether these checks passed on this code. A failure that nobody has heard of yet is reported without a new run. */
  private async isVerified(attempt: Attempt, head: string, commands: readonly string[]): Promise<boolean> {
    const { check } = attempt;
    if (!check || check.commands.join('\0') !== commands.join('\0') || check.failure?.reported) return false;
    if (!(await sameCode(this.project, check.commit, head))) return false;
    if (!check.failure) return true;
    await this.project.annotate(this.call, attempt, {
      check: { ...check, failure: { ...check.failure, reported: this.heard() } },
    });
    throw verifyFailed(check.failure.message);
  }

  private async verify(checks: ChecksToRun, release: Release): Promise<void> {
    const { project, call } = this;
    const run = await runChecks(project, call, checks)
      .then(async (result) => {
        const clean = result && (await clearCheckOutput(project, call, checks.attempt, result.failure !== undefined));
        // A pass in a workspace that changed meanwhile says nothing about the commit.
        return clean || result?.failure ? result : undefined;
      })
      .finally(release);
    this.checked = true;
    this.requireNotStopping();
    if (!run) return;
    const failure = run.failure && { ...run.failure, reported: this.heard() };
    await project.annotate(call, checks.attempt, { check: { ...run, failure } });
    if (failure && attemptOf(project.state.read(), checks.attempt.phase.id)) throw verifyFailed(failure.message);
  }
}
