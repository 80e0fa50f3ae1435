import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readStatus } from '../../git/status.js';
import { checkOutSubmodules } from '../../git/worktrees.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import { writeAtomically } from '../../store/disk.js';
import type { Attempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import type { Transaction } from '../project/transaction.js';
import { copyInto } from './copy.js';
import { runCommand, stoppable } from './shell.js';
import { requireCheckout, variablesOf, workspaceOf } from './workspace.js';

function stopFile(project: Project, attempt: Attempt): string {
  return project.phaseFile('locks', attempt.phase.id, '.stop-setup');
}

/** As `tx.seize`, and a `setup` that holds the phase's lock is ended first, in whichever process it runs. */
export function seizeWorkspace(tx: Transaction, attempt: Attempt): void {
  const { id } = attempt.phase;
  if (!attempt.prepared && !tx.call.held.has(id)) writeAtomically(stopFile(tx.project, attempt), '');
  tx.seize(id);
  rmSync(stopFile(tx.project, attempt), { force: true });
}

/** False when it was stopped before its end. */
function runSetup(project: Project, call: Call, attempt: Attempt, rules: Rules): Promise<boolean> {
  const log = project.phaseFile('logs', attempt.phase.id, '.setup.log');
  rmSync(log, { force: true });
  const [cwd, env] = [workspaceOf(project, attempt), variablesOf(project, attempt)];
  return stoppable(project.stopping.signal, stopFile(project, attempt), async (signal) => {
    for (const command of rules.setup) {
      call.progress(`Running ${command}`);
      const options = { cwd, env, log, seconds: rules.verify_timeout, leaveChildren: true, signal };
      const { ended, how, output } = await runCommand(command, options);
      if (ended === 'passed') continue;
      if (ended === 'stopped' && !project.stopping.signal.aborted) return false;
      throw new Refusal(
        'SETUP_FAILED',
        `The setup command "${command}" failed (${how}).${output && `\n${output}`}`,
        'Fix setup in SPEC.md, or what it needs, and start the phase again. No attempt was used.',
      );
    }
    return true;
  });
}

/** Makes a new worktree fit to work in: submodules, `copy`, `setup`. The caller holds the phase's lock. */
export async function prepareWorktree(project: Project, call: Call, attempt: Attempt, rules: Rules): Promise<Attempt> {
  const worktree = await requireCheckout(project, attempt);
  mkdirSync(workspaceOf(project, attempt), { recursive: true });
  await checkOutSubmodules(worktree);
  const copied = await copyInto(project, call, worktree, rules.copy);
  const prepared = await runSetup(project, call, attempt, rules);
  const prepared_at = Date.now() + 1;
  const { entries, ignored } = await readStatus(worktree, { ignored: true });
  const made = entries.map(({ path }) => path).filter((path) => !copied.includes(path));
  if (rules.setup.length > 0 && made.length > 0 && !attempt.parked_work) {
    call.warn(
      `setup left files that Git does not ignore, so they count as the phase's work: ${some(made.map(project.layout.fromTop))}.`,
    );
  }
  const untracked = entries
    .filter(({ path, unstaged }) => unstaged === '?' && copied.includes(path))
    .map(({ path }) => path);
  return project.annotate(call, attempt, {
    prepared,
    prepared_at,
    ignored: [...ignored, ...untracked],
    copied,
    parked_work: undefined,
  });
}

/** Whether a worktree needs `prepareWorktree` at all. */
export function needsPreparing(project: Project, rules: Rules): boolean {
  return rules.setup.length > 0 || rules.copy.length > 0 || existsSync(join(project.checkout.top, '.gitmodules'));
}
