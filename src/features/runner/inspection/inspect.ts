// The inspection after a turn. A snapshot says what changed outside the workspace, and Git's trace whether the agent did it.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { type Attempt, runningAttempts } from '../../../core/store/state.js';
import { some } from '../../../model/names.js';
import { statOf } from '../../../platform/disk/paths.js';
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
import { haltOnDamage, restoreConfig } from './damage.js';
import {
  commandsOf,
  type Inspection,
  inspectStash,
  keepStashCommands,
  openSnapshots,
  pinStashes,
  type Snapshot,
  snapshotFile,
  takeSnapshot,
  turnFiles,
  unpinStashes,
} from './snapshot.js';
import { inspectBranches, straysInCopies, straysInRoot, withStrays } from './strays.js';

const DAY = 86_400_000;
const MIXED_BY_STASH =
  "Its work got mixed up with someone else's through git stash, which all checkouts share. Do not use git stash.";

/** Looks at the turns of other phases that are still under way, since this one is about to land. */
export async function inspectOpenTurns(run: Run): Promise<void> {
  const { project } = run;
  for (const attempt of runningAttempts(project.state.read())) {
    const before = snapshotFile(project, attempt).read();
    if (before) await haltOnDamage(run, { project, attempt, before, commands: commandsOf(project, before) });
  }
}

/** The part that holds whether or not the attempt goes on: other branches and checkouts, the settings and the stash. */
async function inspectRepository(run: Run, before: Snapshot, isConfined: boolean) {
  const { project } = run;
  const { attempt } = before;
  const warn = (what: string): void => run.warn(`${attempt.executor}, in phase "${attempt.phase.id}", ${what}`);
  await attachPrunedWorktrees(project, run.call());
  // In the sandbox, nothing but a push can have taken effect.
  const commands = commandsOf(project, before).filter(({ name }) => !isConfined || name === 'push');
  const turn: Inspection = { project, attempt, before, commands };
  const hasDamage = await haltOnDamage(run, turn);
  const keys = await restoreConfig(turn);
  if (keys.length > 0) warn(`changed Git's settings, which were put back: ${some(keys)}.`);
  const stash = await inspectStash(turn);
  for (const { message } of stash.restored) warn(`dropped a stash, which was put back: ${message}`);
  return { turn, stash, hasDamage, warn };
}

/** Also deletes what turns left a day ago, unless their attempt goes on. */
async function closeTurn(turn: Inspection): Promise<void> {
  const { project, attempt, before } = turn;
  await unpinStashes(project, attempt);
  snapshotFile(project, attempt).remove();
  keepStashCommands(turn);
  rmSync(before.trace, { force: true });
  const { attempts } = project.state.read();
  for (const file of turnFiles(project)) {
    const isOld = Date.now() - (statOf(file)?.mtimeMs ?? Date.now()) > DAY;
    if (isOld && !attempts.some(({ id }) => basename(file).startsWith(id))) rmSync(file, { force: true });
  }
}

/** Compares what lies outside the workspace with the snapshot, mends what is safe to mend, and notes the rest. */
async function inspect(job: Job, attempt: Attempt, before: Snapshot, isConfined: boolean): Promise<boolean> {
  const { run, project, phase } = job;
  const workspace = workspaceFor(project, attempt);
  const { turn, stash, hasDamage, warn } = await inspectRepository(run, before, isConfined);
  if (stash.isMixed) job.note({ spoiled: MIXED_BY_STASH });
  if (hasDamage) job.note({ summary: undefined });
  const checkout = job.attempt && (workspace.isRoot ? project.checkout : await workspace.checkout());
  if (checkout) {
    const live = { ...turn, attempt };
    const call = run.call();
    const { broughtFrom, left } = await project.withPhaseLock(call, phase.id, () => inspectBranches(live, checkout));
    if (broughtFrom) warn(`worked on ${broughtFrom}. That work is now on ${attempt.branch}.`);
    const strays = [
      ...stash.left.map(({ commit }): Stray => ({ kind: 'stash', name: commit })),
      ...left.map((name): Stray => ({ kind: 'branch', name })),
    ];
    if (!workspace.isRoot) {
      if ((await checkout.branch()) !== attempt.branch)
        strays.push({ kind: 'head', name: attempt.branch, recurs: true });
      strays.push(...straysInCopies(live, checkout));
      // On another branch, or halfway through a merge, the root's changes are plainly the person's.
      if (!isConfined && !(await rootAway(project, attempt.base))) strays.push(...(await straysInRoot(live, phase)));
    }
    job.note({ strays: withStrays(job.progress.strays ?? [], strays) });
  }
  await closeTurn(turn);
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
    const { turn, stash } = await inspectRepository(run, before, wasConfined(live ?? before.attempt));
    const progress = live && storedProgress(project, live);
    if (progress && stash.isMixed) progressFile(project, phase.id).write({ ...progress, spoiled: MIXED_BY_STASH });
    await closeTurn(turn);
  }
}

/** `report` is what the agent tried to complete the phase with. */
type InspectedTurn = { end: TurnEnd; report?: AgentReport; hasDamage: boolean };

/** Runs an agent, and then finds what it did outside its workspace and branch. */
export async function inspectedTurn(job: Job, attempt: Attempt, options: TurnOptions): Promise<InspectedTurn> {
  const { project } = job;
  // Snapshots hold Git's settings, so the folder is its owner's alone.
  mkdirSync(project.store.path('turns'), { recursive: true, mode: 0o700 });
  const before = await takeSnapshot(project, attempt);
  writeFileSync(before.trace, '', { mode: 0o600 });
  snapshotFile(project, attempt).write(before);
  await pinStashes(project, before);
  job.note({ in_turn: true });
  const turn = new Turn(job.run, attempt, { ...options, trace: before.trace });
  const end = await turn.take();
  const report = progressFile(project, attempt.phase.id).read()?.offer;
  job.note({ in_turn: undefined });
  return { end, report, hasDamage: await inspect(job, attempt, before, turn.isConfined) };
}
