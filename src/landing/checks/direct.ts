import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { OwnTicket } from '../../store/queue.js';
import { stoppable } from '../../system/shell.js';
import { stopFile } from '../../workspace/activity.js';
import { isStopped } from '../verdict.js';
import { CleanCheckout } from './checkout.js';
import { CleanChecks, type Job, type Watch } from './clean.js';
import type { Outcome } from './run.js';

const PURPOSE = 'direct';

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

/** What the log says of checks that ran outside the clean checkout. */
export function remarkOnChecks({ checks }: Rules): string | undefined {
  return checks === 'workspace' ? `checked in .phaseline/${PURPOSE}, inside the root (checks: workspace)` : undefined;
}

/** Runs the checks on a commit that no workspace holds. The caller has the landing slot. Throws `Stopped`. */
export async function checkDirect(project: Project, call: Call, rules: Rules, job: Job): Promise<Outcome> {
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
    return await stoppable(isOver, stopFile(project, id, 'checks'), (signal) =>
      new CleanChecks(project, call, rules, { signal, starting }, use).run(job),
    );
  } finally {
    ticket.remove();
    await drop(project, call);
  }
}

/** Removes the checkout that a dead process left. */
export async function dropDeadCheckout(project: Project, call: Call): Promise<void> {
  const release = hasCheckout(project) && project.landingSlot.tryAcquire(call.locks);
  if (release) await drop(project, call).finally(release);
}
