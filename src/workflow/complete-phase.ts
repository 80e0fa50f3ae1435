import { z } from 'zod';
import { maskSecrets } from '../files/secrets.js';
import { gatesOf } from '../plan/gates.js';
import { some } from '../plan/names.js';
import { phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import type { Release } from '../store/lock.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { askingPerson } from './ask-person.js';
import { type ChecksToRun, reserveChecks, runChecks } from './attempt/checks.js';
import { closeWorktrees } from './attempt/closing.js';
import { allowFiles } from './attempt/commit-work.js';
import { type Landed, land, Overtaken } from './attempt/landing.js';
import { mergeBaseIn } from './attempt/merge-base.js';
import { Neighbours } from './attempt/neighbours.js';
import { notify } from './attempt/notify.js';
import { landingOf, lastFinish } from './attempt/past.js';
import { sameCode } from './attempt/review.js';
import { takeInBase } from './attempt/take-in-base.js';
import { gatherWork } from './attempt/work.js';
import { requireRunning } from './attempt/workspace.js';
import { allow, phaseId, text } from './call/arguments.js';
import type { Call } from './call/call.js';
import { defineOperation } from './call/operation.js';
import { patiently } from './call/patience.js';
import { baseOf, requireTip } from './project/base.js';
import type { Project } from './project/project.js';
import { transact } from './project/transact.js';
import { readProject, type View } from './project/view.js';

const input = z.strictObject({
  phase_id: phaseId,
  summary: text.describe('What was done, for the audit log'),
  executor_name: z.string().optional(),
  problems: z.string().optional().describe('What went wrong or is left open'),
  allow,
});

type Input = z.output<typeof input>;

export type Completion = Partial<Omit<Landed, 'status'>> & {
  status: 'completed' | 'verifying';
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
class Completing {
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

  /** Lands the phase, or returns what must be waited for first, which happens without the phase's lock. */
  private async round(): Promise<Completion | (() => Promise<void>)> {
    const { project, call, input } = this;
    const id = input.phase_id;
    const view = await readProject(project, call);
    if (phaseOf(view.plan, id).status === 'completed') return alreadyCompleted(project, view, id);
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
      const landed = await transact(project, call, (tx) => land(tx, work, head, input));
      this.leaveSlot();
      const closed = await closeWorktrees(project, call);
      await notify(project, call, rules, 'landed', attempt, {
        merge_commit: landed.merge_commit,
        summary: input.summary,
      });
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
    const run = await runChecks(project, call, checks).finally(release);
    this.checked = true;
    this.requireNotStopping();
    if (!run) return;
    const failure = run.failure && { ...run.failure, reported: this.heard() };
    await project.annotate(call, checks.attempt, { check: { ...run, failure } });
    if (failure && attemptOf(project.state.read(), checks.attempt.phase.id)) throw verifyFailed(failure.message);
  }
}

export const completePhase = defineOperation({
  name: 'complete_phase',
  description:
    'Commit what is left, run the verify checks, merge the phase into the base branch and log it. If status is "verifying", call again for the result.',
  idempotent: true,
  input,
  run: (args, project, call) =>
    askingPerson(project, call, () =>
      patiently<Completion>(project, call, {
        key: `complete ${args.phase_id}`,
        run: (own, heard) => new Completing(project, own, args, heard).run(),
        meanwhile: (doing) => ({
          phase_id: args.phase_id,
          status: 'verifying',
          next: `${doing}. Call complete_phase again, the same way, for the result.`,
        }),
      }),
    ),
});
