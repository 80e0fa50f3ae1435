// The inspection after a turn. A snapshot says what changed outside the workspace, and Git's trace whether the agent did it.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Project } from '../../../core/project.js';
import { type Attempt, runningAttempts } from '../../../core/store/state.js';
import { some } from '../../../model/names.js';
import { statOf } from '../../../platform/disk/paths.js';
import type { GitCommand } from '../../../platform/git/trace.js';
import {
  type AgentReport,
  progressFile,
  runLock,
  type Stray,
  storedProgress,
} from '../../../work/landing/job-progress.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { attachPrunedWorktrees } from '../../../work/workspace/worktrees/repair.js';
import type { Job } from '../job.js';
import { rootAway } from '../root-watch.js';
import type { Run } from '../run.js';
import { Turn, type TurnEnd, type TurnOptions } from '../turn/turn.js';
import { inspectBranches } from './branches.js';
import { damageBy, haltForDamage } from './damage.js';
import { restoreConfig } from './git-config.js';
import { commandsOf, openSnapshots, type Snapshot, snapshotFile, takeSnapshot, turnFiles } from './snapshot.js';
import { inspectStash, keepStashCommands, pinStashes, type StashFindings, unpinStashes } from './stash.js';
import { straysInCopies, straysInRoot, withStrays } from './strays.js';

const DAY = 86_400_000;
const MIXED_BY_STASH =
  "Its work got mixed up with someone else's through git stash, which all checkouts share. Do not use git stash.";

/** Looks at the turns of other phases that are still under way, since this one is about to land. */
export async function inspectOpenTurns(run: Run): Promise<void> {
  const { project } = run;
  for (const attempt of runningAttempts(project.state.read())) {
    const before = snapshotFile(project, attempt).read();
    if (!before) continue;
    const damage = await damageBy(project, attempt, before, commandsOf(project, before));
    if (damage.length > 0) haltForDamage(run, before, damage);
  }
}

/** Deletes what turns left a day ago, unless their attempt goes on. */
function sweepTurns(project: Project): void {
  const { attempts } = project.state.read();
  for (const file of turnFiles(project)) {
    const isOld = Date.now() - (statOf(file)?.mtimeMs ?? Date.now()) > DAY;
    if (isOld && !attempts.some(({ id }) => basename(file).startsWith(id))) rmSync(file, { force: true });
  }
}

type Inspected = { commands: GitCommand[]; stash: StashFindings; hasDamage: boolean; warn(what: string): void };

/** The part that holds whether or not the attempt goes on: other branches and checkouts, the settings and the stash. */
async function inspectRepository(run: Run, before: Snapshot, isConfined: boolean): Promise<Inspected> {
  const { project } = run;
  const { attempt } = before;
  const warn = (what: string): void => run.warn(`${attempt.executor}, in phase "${attempt.phase.id}", ${what}`);
  await attachPrunedWorktrees(project, run.call());
  // In the sandbox, nothing but a push can have taken effect.
  const commands = commandsOf(project, before).filter(({ name }) => !isConfined || name === 'push');
  const damage = await damageBy(project, attempt, before, commands);
  if (damage.length > 0) haltForDamage(run, before, damage);
  const keys = await restoreConfig(project, before, commands);
  if (keys.length > 0) warn(`changed Git's settings, which were put back: ${some(keys)}.`);
  const stash = await inspectStash(project, attempt, before, commands);
  for (const { message } of stash.restored) warn(`dropped a stash, which was put back: ${message}`);
  return { commands, stash, hasDamage: damage.length > 0, warn };
}

async function closeTurn(project: Project, before: Snapshot, commands: readonly GitCommand[]): Promise<void> {
  await unpinStashes(project, before.attempt);
  snapshotFile(project, before.attempt).remove();
  keepStashCommands(before, commands);
  rmSync(before.trace, { force: true });
  sweepTurns(project);
}

/** Compares what lies outside the workspace with the snapshot, mends what is safe to mend, and notes the rest. */
async function inspect(job: Job, attempt: Attempt, before: Snapshot, isConfined: boolean): Promise<boolean> {
  const { run, project, phase } = job;
  const workspace = workspaceFor(project, attempt);
  const { commands, stash, hasDamage, warn } = await inspectRepository(run, before, isConfined);
  if (stash.isMixed) job.note({ spoiled: MIXED_BY_STASH });
  if (hasDamage) job.note({ summary: undefined });
  const checkout = job.attempt && (workspace.isRoot ? project.checkout : await workspace.checkout());
  if (checkout) {
    const { broughtFrom, left } = await project.withPhaseLock(run.call(), phase.id, () =>
      inspectBranches(project, { attempt, checkout }, before, commands),
    );
    if (broughtFrom) warn(`worked on ${broughtFrom}. That work is now on ${attempt.branch}.`);
    const strays = [
      ...stash.left.map(({ commit }): Stray => ({ kind: 'stash', name: commit })),
      ...left.map((name): Stray => ({ kind: 'branch', name })),
    ];
    if (!workspace.isRoot) {
      if ((await checkout.branch()) !== attempt.branch)
        strays.push({ kind: 'head', name: attempt.branch, recurs: true });
      strays.push(...straysInCopies(project, checkout, before));
      // On another branch, or halfway through a merge, the root's changes are plainly the person's.
      if (!isConfined && !(await rootAway(project, attempt.base)))
        strays.push(...(await straysInRoot(project, phase, attempt, before)));
    }
    job.note({ strays: withStrays(job.progress.strays ?? [], strays) });
  }
  await closeTurn(project, before, commands);
  return hasDamage;
}

function wasConfined({ worktree, sandbox = 'none' }: Attempt): boolean {
  return worktree !== undefined && sandbox !== 'none';
}

/** Inspects a turn that a killed run never saw the end of. */
export async function inspectKilledTurn(job: Job, attempt: Attempt): Promise<void> {
  const before = snapshotFile(job.project, attempt).read();
  if (before) await inspect(job, attempt, before, wasConfined(attempt));
}

/** The same where someone has parked or ended the attempt since. */
export async function inspectLeftTurns(run: Run): Promise<void> {
  const { project } = run;
  for (const before of openSnapshots(project)) {
    const { id, phase } = before.attempt;
    const live = project.state.read().attempts.find((attempt) => attempt.id === id);
    if (live?.stage === 'running' || runLock(project, phase.id).holder()) continue;
    const { commands, stash } = await inspectRepository(run, before, wasConfined(live ?? before.attempt));
    const progress = live && storedProgress(project, live);
    if (progress && stash.isMixed) progressFile(project, phase.id).write({ ...progress, spoiled: MIXED_BY_STASH });
    await closeTurn(project, before, commands);
  }
}

/**
 * Runs an agent, and then finds what it did outside its workspace and branch. Git's own trace tells that from a person's
 * doing. `report` is what the agent tried to complete the phase with.
 */
export async function inspectedTurn(
  job: Job,
  attempt: Attempt,
  options: TurnOptions,
): Promise<{ end: TurnEnd; report?: AgentReport; hasDamage: boolean }> {
  const { project } = job;
  // Snapshots hold Git's settings, so the folder is its owner's alone.
  mkdirSync(project.store.path('turns'), { recursive: true, mode: 0o700 });
  const before = await takeSnapshot(project, attempt);
  writeFileSync(before.trace, '', { mode: 0o600 });
  snapshotFile(project, attempt).write(before);
  await pinStashes(project, attempt, before);
  job.note({ in_turn: true });
  const turn = new Turn(job.run, attempt, {
    ...options,
    env: { GIT_TRACE2_EVENT: before.trace },
    writable: [before.trace],
  });
  const end = await turn.take();
  const report = progressFile(project, attempt.phase.id).read()?.offer;
  job.note({ in_turn: undefined });
  return { end, report, hasDamage: await inspect(job, attempt, before, turn.isConfined) };
}
