import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openQuestions } from '../../attempt/questions.js';
import type { Project } from '../../engine/project.js';
import type { View } from '../../engine/view.js';
import { some } from '../../plan/names.js';
import { answerCommand } from '../../plan/questions.js';
import { type Attempt, runningAttempts } from '../../store/state.js';
import { statOf } from '../../system/trash.js';
import { attachPruned } from '../../workspace/pruned.js';
import { checkoutOf } from '../../workspace/workspace.js';
import { type Crew, callFor } from '../crew.js';
import type { Desk } from '../desk.js';
import { markFile, markOn, type Offer, type Stray } from '../marks.js';
import { rootAway } from '../root-watch.js';
import { type Order, Turn, type TurnEnd } from '../turn.js';
import { inspectBranches } from './branch.js';
import { restoreConfig } from './config.js';
import { damageBy } from './damage.js';
import { commandsOf, type Snapshot, snapshotFile, takeSnapshot, turnsFolder } from './snapshot.js';
import { inspectStash, keepStashCommands, pinStashes, unpinStashes } from './stash.js';
import { straysInCopies, straysInRoot, withStrays } from './strays.js';

const DAY = 86_400_000;
const MIXED_BY_STASH =
  "Its work got mixed up with someone else's through git stash, which all checkouts share. Do not use git stash.";

function damageText({ executor, phase }: Attempt, damage: readonly string[]): string {
  return `${executor} went outside its workspace in phase "${phase.id}": it ${some(damage, 5, '; ')}.`;
}

/** Nothing lands on a base that an agent may have changed, until a person has looked. */
function haltForDamage(crew: Crew, id: string, message: string): void {
  const hint = `Until you undo it, what it committed counts as yours, rules included. Undo it or keep it, then say which: ${answerCommand(id)}`;
  if (crew.halt?.reason !== 'outside') crew.halt = { reason: 'outside', message, hint };
}

/** What stopped an earlier run stops this one too, until its question has an answer. */
export function haltForEarlierDamage(crew: Crew, view: View): void {
  const asking = openQuestions(crew.project, view);
  for (const attempt of view.state.attempts) {
    const { damage } = markOn(crew.project, attempt) ?? {};
    if (damage && asking.has(attempt.phase.id)) haltForDamage(crew, attempt.phase.id, damage);
  }
}

/** Looks at the turns of other phases that are still under way, since this one is about to land. */
export async function inspectOpenTurns(crew: Crew): Promise<void> {
  const { project } = crew;
  for (const attempt of runningAttempts(project.state.read())) {
    const before = snapshotFile(project, attempt).read();
    if (!before) continue;
    const damage = await damageBy(project, attempt, before, commandsOf(project, before.trace));
    if (damage.length > 0) haltForDamage(crew, attempt.phase.id, damageText(attempt, damage));
  }
}

/** Deletes what turns left a day ago, unless their attempt goes on. */
function sweepTurns(project: Project): void {
  const { attempts } = project.state.read();
  for (const name of readdirSync(turnsFolder(project))) {
    const file = join(turnsFolder(project), name);
    const isOld = Date.now() - (statOf(file)?.mtimeMs ?? Date.now()) > DAY;
    if (isOld && !attempts.some(({ id }) => name.startsWith(id))) rmSync(file, { force: true });
  }
}

/** Compares what lies outside the workspace with the snapshot, mends what is safe to mend, and notes the rest. */
async function inspect(desk: Desk, attempt: Attempt, before: Snapshot, isConfined: boolean): Promise<void> {
  const { crew, phase } = desk;
  const { project } = crew;
  const who = `${attempt.executor}, in phase "${phase.id}",`;
  const warn = (message: string): void => crew.tell({ type: 'warning', message });
  await attachPruned(project, callFor(crew));
  // In the sandbox, nothing but a push can have taken effect.
  const commands = commandsOf(project, before.trace).filter(({ name }) => !isConfined || name === 'push');

  const damage = await damageBy(project, attempt, before, commands);
  if (damage.length > 0) {
    const message = damageText(attempt, damage);
    haltForDamage(crew, phase.id, message);
    desk.note({ damage: message });
  }

  const keys = await restoreConfig(project, before, commands);
  if (keys.length > 0) warn(`${who} changed Git's settings, which were put back: ${some(keys)}.`);

  const stash = await inspectStash(project, attempt, before, commands);
  for (const { message } of stash.restored) warn(`${who} dropped a stash, which was put back: ${message}`);
  if (stash.isMixed) desk.note({ spoiled: MIXED_BY_STASH });
  const strays = stash.left.map(({ commit }): Stray => ({ kind: 'stash', name: commit }));

  const checkout = desk.attempt && (attempt.worktree ? await checkoutOf(project, attempt) : project.checkout);
  if (checkout) {
    const { broughtFrom, left } = await project.holdPhase(callFor(crew), phase.id, () =>
      inspectBranches(project, { attempt, checkout }, before, commands),
    );
    if (broughtFrom) warn(`${who} worked on ${broughtFrom}. That work is now on ${attempt.branch}.`);
    strays.push(...left.map((name): Stray => ({ kind: 'branch', name })));
    if (attempt.worktree && (await checkout.branch()) !== attempt.branch)
      strays.push({ kind: 'head', name: attempt.branch, recurs: true });
    if (attempt.worktree) strays.push(...straysInCopies(project, checkout, before));
    // On another branch, or halfway through a merge, the root's changes are plainly the person's.
    if (attempt.worktree && !isConfined && !(await rootAway(project, attempt.base)))
      strays.push(...(await straysInRoot(project, phase, attempt, before)));
    desk.note({ strays: withStrays(desk.progress.strays ?? [], strays) });
  }
  await unpinStashes(project, attempt);
  snapshotFile(project, attempt).remove();
  keepStashCommands(before, commands);
  rmSync(before.trace, { force: true });
  sweepTurns(project);
}

/** Inspects a turn that a killed run never saw the end of. */
export async function inspectKilledTurn(desk: Desk, attempt: Attempt): Promise<void> {
  const before = snapshotFile(desk.crew.project, attempt).read();
  const isConfined = attempt.worktree !== undefined && (attempt.sandbox ?? 'none') !== 'none';
  if (before) await inspect(desk, attempt, before, isConfined);
}

/**
 * Runs an agent, and then finds what it did outside its workspace and branch. Git's own trace tells that from a person's
 * doing. `offer` is what the agent tried to complete the phase with.
 */
export async function inspectedTurn(
  desk: Desk,
  attempt: Attempt,
  order: Order,
): Promise<{ end: TurnEnd; offer?: Offer }> {
  const { project } = desk.crew;
  mkdirSync(turnsFolder(project), { recursive: true, mode: 0o700 });
  const before = await takeSnapshot(project, attempt);
  writeFileSync(before.trace, '', { mode: 0o600 });
  snapshotFile(project, attempt).write(before);
  await pinStashes(project, attempt, before);
  const turn = new Turn(desk.crew, attempt, {
    ...order,
    env: { GIT_TRACE2_EVENT: before.trace },
    writable: [before.trace],
  });
  const end = await turn.take();
  const offer = markFile(project, attempt.phase.id).read()?.offer;
  await inspect(desk, attempt, before, turn.isConfined);
  return { end, offer };
}
