// A plain command has no session, so asking it about files in the root runs all of it again. Those files may be a
// person's, which must not change what lands: unless the command claims one of them, its second run is taken back.
import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { slugOf } from '../../../model/names.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { commitTree, snapshotTree } from '../../../platform/git/commit-tree.js';
import { changesBetween } from '../../../platform/git/commits.js';
import { hasObject } from '../../../platform/git/objects.js';
import { STASH } from '../../../platform/git/refs.js';
import { resetFiles, resetHead, resetIndex } from '../../../platform/git/staging.js';
import { runStep } from '../../../platform/git/steps/run-step.js';
import type { FirstRun } from '../../../work/landing/job-progress.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { uncommittedWork } from '../../../work/workspace/workspace.js';
import type { Job } from '../job.js';
import { OF_STRAYS } from '../turn/follow-ups.js';
import { stampOf, uncommittedInRoot } from './snapshot.js';

async function treeOf(project: Project, attempt: Attempt, checkout: Checkout): Promise<string> {
  return snapshotTree(checkout, { entries: await uncommittedWork(project, attempt, checkout) });
}

async function workspaceAtRest(project: Project, attempt: Attempt): Promise<Checkout | undefined> {
  const checkout = await workspaceFor(project, attempt).checkout();
  return checkout && (await checkout.branch()) === attempt.branch && !(await checkout.unfinished())
    ? checkout
    : undefined;
}

async function rootRefs({ checkout }: Project): Promise<string> {
  return `${await checkout.resolve('HEAD')} ${await checkout.resolve(STASH)}`;
}

/** Saves the workspace if the coming turn is only such a question. The caller knows that it brings no other news. */
export async function saveFirstRun(job: Job, attempt: Attempt): Promise<void> {
  const { project } = job;
  const { request, summary, strays = [] } = job.progress;
  const asked = strays.filter(({ stage }) => stage === 'asked');
  if (!job.worker.agent.isPlain || request?.title !== OF_STRAYS || summary === undefined) return;
  const checkout = asked.every(({ kind }) => kind === 'file') && (await workspaceAtRest(project, attempt));
  const head = checkout && (await checkout.resolve('HEAD'));
  if (!checkout || !head) return;
  const files = Object.fromEntries(asked.map(({ name }) => [name, stampOf(join(project.checkout.top, name)).content]));
  job.note({
    first_run: { head, tree: await treeOf(project, attempt, checkout), files, root: await rootRefs(project) },
  });
}

/** Whether one of the files is now in the workspace: as it was in the root, or changed while the root's change was undone. */
async function claimsFile(project: Project, checkout: Checkout, first: FirstRun, tree: string): Promise<boolean> {
  const [changes, root] = await Promise.all([changesBetween(checkout, first.tree, tree), uncommittedInRoot(project)]);
  // A person's commit or stash cleans the root too.
  const mayBeUndone = (await rootRefs(project)) === first.root;
  return changes.some(
    ({ path }) =>
      Object.hasOwn(first.files, path) &&
      (stampOf(join(checkout.top, path)).content === first.files[path] || (mayBeUndone && !Object.hasOwn(root, path))),
  );
}

async function takeBack(project: Project, attempt: Attempt, first: FirstRun): Promise<boolean> {
  const checkout = await workspaceAtRest(project, attempt);
  if (!checkout || !(await hasObject(checkout, first.tree))) return false;
  const [head = first.head, tree] = [await checkout.resolve('HEAD'), await treeOf(project, attempt, checkout)];
  if (head === first.head && tree === first.tree) return true;
  if (await claimsFile(project, checkout, first, tree)) return false;
  const to = await commitTree(checkout, tree, [head], 'A second run of the command', { unsigned: true });
  const ref = `refs/phaseline/reruns/${slugOf(attempt.phase.id)}/${to.slice(0, 12)}`;
  await runStep(project.checkout, { do: 'setRefs', updates: [{ ref, to }], reason: 'rerun' });
  await resetIndex(checkout, tree);
  await resetFiles(checkout, first.tree);
  await resetHead(checkout, first.head);
  return true;
}

/**
 * Whether there was a second run, also in a run that was killed, and it counts for nothing. What it changed is then kept
 * in a ref, and the work is handed in as it was.
 */
export async function takeBackSecondRun(job: Job, attempt: Attempt): Promise<boolean> {
  const { run, project, phase, progress } = job;
  const { first_run } = progress;
  if (!first_run) return false;
  const isVoid = await project.withPhaseLock(run.call(), phase.id, () => takeBack(project, attempt, first_run));
  job.note({ first_run: undefined, ...(isVoid && { request: undefined }) });
  return isVoid;
}
