import { mkdirSync } from 'node:fs';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { restorePaths } from '../git/staging.js';
import { bare, isNew, readStatus, type StatusEntry, within } from '../git/status.js';
import { checkOutSubmodules } from '../git/worktrees.js';
import { advice, calling } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import type { Attempt } from '../store/state.js';
import { stoppable } from '../system/shell.js';
import { stopFile } from './activity.js';
import { copyInto } from './copy.js';
import { defaultInstalls } from './installs.js';
import { Provision } from './provision.js';
import { pathsOf } from './unsaved-work.js';
import { requireCheckout, workspaceOf } from './workspace.js';

/** Nobody asked for the default installs, so nothing of them lands. Puts tracked files back, and gives the new ones. */
async function disownChanges(worktree: Checkout, before: readonly StatusEntry[]): Promise<string[]> {
  const wasThere = new Set(pathsOf(before));
  const changes = (await readStatus(worktree)).entries.filter(
    ({ path, submodule }) => !submodule && !wasThere.has(path),
  );
  await restorePaths(worktree, 'HEAD', pathsOf(changes.filter((entry) => !isNew(entry))));
  return pathsOf(changes.filter(isNew));
}

/** Makes a new or reused worktree fit to work in: submodules, `copy`, `setup`. The caller holds the phase's lock. */
export async function prepareWorktree(project: Project, call: Call, attempt: Attempt, rules: Rules): Promise<Attempt> {
  const hint = 'Fix setup in SPEC.md, or what it needs, and start the phase again. No attempt was used.';
  const worktree = await requireCheckout(project, attempt);
  const commit = attempt.parked_work?.tip ?? (await worktree.resolve('HEAD')) ?? attempt.controls_from;
  mkdirSync(workspaceOf(project, attempt), { recursive: true });
  await checkOutSubmodules(worktree);
  const before = !rules.setup && attempt.by_run ? (await readStatus(worktree)).entries : undefined;
  const stop = stopFile(project, attempt.phase.id, 'setup');
  const isOver = (): boolean => project.stopping.signal.aborted;
  const { copied, done, ignored, unignored } = await stoppable(isOver, stop, async (signal) => {
    const place = { attempt, worktree, rules, commit };
    const provision = new Provision(project, call, place, signal, await defaultInstalls(project, place));
    const isWarm = await provision.isAsGoodAsNew();
    if (provision.last && !isWarm) await provision.undo();
    const copied = await copyInto(project, call, worktree, rules.copy);
    if (isWarm) return { ...(await provision.contents(copied)), unignored: [], copied, done: true };
    return { ...(await provision.run(copied, [], hint)), copied };
  });
  if (!done && project.stopping.signal.aborted)
    throw new Refusal('SETUP_FAILED', 'phaseline was stopped before setup had finished.', hint);
  if (rules.setup?.length && unignored.length > 0 && !attempt.parked_work) {
    call.warn(
      `setup left files that Git does not ignore, so they count as the phase's work: ${some(unignored.map(project.layout.fromTop))}.`,
    );
  }
  if (before) ignored.push(...(await disownChanges(worktree, before)));
  const prepared_at = Date.now() + 1;
  return project.annotate(call, attempt, { prepared: done, prepared_at, ignored, copied, parked_work: undefined });
}

/**
 * Runs `teardown` and `setup` again if what `setup` reads has changed. The worktree holds `commit`, and the caller the
 * phase's checks lock. Gives the attempt as it is then, or nothing if it was stopped.
 */
export async function renewSetup(
  project: Project,
  call: Call,
  place: { attempt: Attempt; worktree: Checkout; rules: Rules; commit: string },
  { signal, announce }: { signal: AbortSignal; announce(log: string): void },
): Promise<Attempt | undefined> {
  const { attempt, worktree, rules } = place;
  const provision = new Provision(project, call, place, signal);
  const why = rules.setup?.length && (await provision.staleness());
  if (!why) return attempt;
  announce(provision.site.log);
  call.warn(`setup was run again before the checks, because ${why}.`);
  await provision.undo();
  const foreign = (await provision.contents(attempt.copied)).ignored.map(bare);
  const copied = [...new Set([...attempt.copied, ...(await copyInto(project, call, worktree, rules.copy))])];
  const hint = advice`The phase is still running. Fix what setup reads, or setup in SPEC.md, and ${calling('complete_phase')} again. If setup cannot run twice, give it a teardown, or list what it reads in setup_inputs.`;
  const { done, ignored } = await provision.run(copied, foreign, hint);
  const wasOurs = within(attempt.ignored);
  const ours = ignored.filter((path) => wasOurs(path) || !foreign.some(within([path])));
  const renewed = await project.annotate(call, attempt, {
    ignored: [...new Set([...attempt.ignored, ...ours])],
    copied,
  });
  return done ? renewed : undefined;
}
