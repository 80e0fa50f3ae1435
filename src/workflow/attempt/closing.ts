import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { runStep } from '../../git/steps/steps.js';
import { setAside } from '../../git/trash.js';
import { removeWorktree, worktreeAt } from '../../git/worktrees.js';
import { some } from '../../plan/names.js';
import { isAlive, processName } from '../../store/processes.js';
import type { Closing } from '../../store/state.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import type { Transaction } from '../project/transaction.js';
import { leftoversOf } from './leftovers.js';
import { runCommand } from './shell.js';
import { trashOf, variablesOf, workspaceOf } from './workspace.js';

/** Has the worktree removed once the transaction is done. Teardown can be slow, so it runs outside the lock. */
export function scheduleClosing(
  tx: Transaction,
  closing: Omit<Closing, 'teardown' | 'seconds' | 'closer' | 'since'>,
): void {
  const { teardown, verify_timeout: seconds } = tx.rules;
  tx.state = {
    ...tx.state,
    closing: [...tx.state.closing, { ...closing, teardown, seconds, closer: processName(), since: Date.now() }],
  };
  tx.call.closes.add(closing.attempt.phase.id);
}

async function tearDown(project: Project, call: Call, { attempt, teardown, seconds }: Closing): Promise<void> {
  const cwd = workspaceOf(project, attempt);
  const log = project.phaseFile('logs', attempt.phase.id, '.setup.log');
  for (const command of existsSync(cwd) ? teardown : []) {
    call.progress(`Running ${command}`);
    const result = await runCommand(command, {
      cwd,
      env: variablesOf(project, attempt),
      log,
      seconds,
      signal: project.stopping.signal,
    });
    if (result.ended !== 'passed')
      call.warn(`The teardown command "${command}" failed (${result.how}). ${result.output.slice(-300)}`.trim());
  }
}

/** Finishes the closing of one phase's worktree, if there is one. The caller holds the phase's lock. */
export async function closeWorktree(project: Project, call: Call, id: string): Promise<string | undefined> {
  const closing = project.state.read().closing.find(({ attempt }) => attempt.phase.id === id);
  const path = closing?.attempt.worktree;
  if (!closing || !path) return undefined;
  const { attempt, drop_tip } = closing;
  const trash = trashOf(attempt);
  const worktree = worktreeAt(project.checkout, path);
  const moved: string[] = [];
  const keep = (from: string, name: string): void => {
    if (setAside(from, project.layout.local(trash, name))) moved.push(name);
  };
  if (worktree) {
    await tearDown(project, call, closing);
    for (const leftover of await leftoversOf(project, worktree, closing)) keep(join(path, leftover), leftover);
    if (closing.keep_modules) keep(join(worktree.gitDir, 'modules'), '.git-modules');
  } else keep(path, 'worktree');
  await project.exclusively(call, async () => {
    await removeWorktree(project.checkout, path);
    if (drop_tip) await runStep(project.checkout, { do: 'deleteBranch', branch: attempt.branch, tip: drop_tip });
    const state = project.state.read();
    project.state.write({ ...state, closing: state.closing.filter((other) => other.attempt.phase.id !== id) });
  });
  if (drop_tip && (await project.checkout.tipOf(attempt.branch)))
    call.warn(`The branch ${attempt.branch} has newer commits, so it was kept.`);
  if (moved.length === 0) return undefined;
  call.warn(`What Git does not hold of phase "${id}" was moved to ${trash}: ${some(moved)}.`);
  return trash;
}

/** Attempts whose worktree this process failed to remove; its next call tries again. */
const givenUp = new Set<string>();

/** Closes the worktrees that this call ended, and any that a dead process left. */
export async function closeWorktrees(project: Project, call: Call): Promise<{ trash?: string }> {
  let trash: string | undefined;
  for (const { attempt, closer, since } of project.state.read().closing) {
    const { id } = attempt.phase;
    const own = call.closes.delete(id);
    // A closing is its owner's to finish and to report, unless that process has died or given up.
    const attended = !givenUp.has(attempt.id) && isAlive(closer) !== false && Date.now() - since < 5000;
    const holder = own ? undefined : project.phaseLock(id).holder();
    if (!own && (attended || (holder && isAlive(holder) !== false))) continue;
    try {
      const moved = await project.holdPhase(call, id, () => closeWorktree(project, call, id));
      if (own) trash = moved;
      givenUp.delete(attempt.id);
    } catch (error) {
      givenUp.add(attempt.id);
      call.warn(`The worktree ${attempt.worktree} could not be removed yet: ${(error as Error).message}`);
    }
  }
  return trash ? { trash } : {};
}
