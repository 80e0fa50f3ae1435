import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { AGAIN, advice } from '../../plan/advice.js';
import type { CheckResult } from '../../plan/audit-record.js';
import { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { OwnTicket } from '../../store/queue.js';
import { stoppable } from '../../system/shell.js';
import { stopFile } from '../../workspace/activity.js';
import { isStopped } from '../verdict.js';
import { CleanCheckout } from './checkout.js';
import { CleanChecks, type Job, Stopped, type Watch } from './clean.js';

const PURPOSE = 'revert';

/** Under `checks: workspace` there may be no `setup`. Here, as in a phase's worktree, tools find the root's dependencies. */
function placeIn({ root }: Project): string {
  return join(root, '.phaseline', PURPOSE);
}

/** A removal that was killed may have left only Git's record of it. */
function hasCheckout(project: Project): boolean {
  const path = placeIn(project);
  return existsSync(path) || project.checkout.registeredWorktrees().includes(path);
}

async function drop(project: Project, call: Call): Promise<void> {
  if (hasCheckout(project)) await new CleanCheckout(project, call, DEFAULT_RULES, PURPOSE, placeIn(project)).drop();
}

/** Runs the checks on a commit that no workspace holds. The caller has the landing slot. */
export async function checkRevert(
  project: Project,
  call: Call,
  rules: Rules,
  job: Job,
): Promise<readonly CheckResult[]> {
  if (job.commands.length === 0) return [];
  const id = job.phases.at(-1) ?? '';
  rmSync(stopFile(project, id, 'checks'), { force: true });
  const ticket = new OwnTicket(project.layout, id);
  const starting: Watch['starting'] = (checking) => {
    call.progress(`Running ${checking.command}`);
    ticket.show({ stage: 'landing', checking: { ...checking, since: Date.now() } });
  };
  const use = { forOnePhase: true, ...(rules.checks === 'workspace' && { purpose: PURPOSE, path: placeIn(project) }) };
  const isOver = (): boolean => isStopped({ project, call });
  try {
    const { results, failure } = await stoppable(isOver, stopFile(project, id, 'checks'), (signal) =>
      new CleanChecks(project, call, rules, { signal, starting }, use).run(job),
    );
    if (!failure) return results;
    throw new Refusal(
      failure.code ?? 'VERIFY_FAILED',
      `The revert was not made. ${failure.message}`,
      'If later work needs this phase, add a phase that takes it out and mends the rest. If the checks lack ignored files, have copy or setup in SPEC.md provide them.',
    );
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    throw new Refusal(
      'VERIFY_FAILED',
      'The checks were stopped, so the revert was not made.',
      advice`To go on, ${AGAIN}.`,
    );
  } finally {
    ticket.remove();
    await drop(project, call);
  }
}

/** Removes the checkout that a dead process left. */
export async function dropDeadRevert(project: Project, call: Call): Promise<void> {
  const release = hasCheckout(project) && project.landingSlot.tryAcquire(call.locks);
  if (release) await drop(project, call).finally(release);
}
