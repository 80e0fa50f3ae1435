import { join } from 'node:path';
import type { Project } from '../../engine/project.js';
import { commitTree } from '../../git/build.js';
import type { Checkout } from '../../git/checkout.js';
import { changesBetween } from '../../git/commits.js';
import { snapshotTree } from '../../git/snapshot.js';
import { runStep } from '../../git/steps/steps.js';
import { slugOf } from '../../plan/names.js';
import type { Attempt } from '../../store/state.js';
import { readIfThere, sameBytes } from '../../system/disk.js';
import { checkoutOf, uncommittedWork } from '../../workspace/workspace.js';
import { callFor } from '../crew.js';
import type { Desk } from '../desk.js';
import { uncommittedInRoot } from './snapshot.js';

/**
 * A plain command has no session, so asking it about files in the root runs all of it again. Those files may be a
 * person's, which must not change what lands: unless the command claims one of them, its second run is taken back.
 */

/** The workspace before the second run, and the root's files that it is about. */
export type FirstRun = { head: string; tree: string; files: string[] };

async function treeOf(project: Project, attempt: Attempt, checkout: Checkout): Promise<string> {
  return snapshotTree(checkout, { entries: await uncommittedWork(project, attempt, checkout) });
}

async function workspaceAtRest(project: Project, attempt: Attempt): Promise<Checkout | undefined> {
  const checkout = await checkoutOf(project, attempt);
  return checkout && (await checkout.branch()) === attempt.branch && !(await checkout.unfinished())
    ? checkout
    : undefined;
}

/** Undefined unless the coming turn is only such a question. */
export async function saveFirstRun({ crew, worker, progress }: Desk, attempt: Attempt): Promise<FirstRun | undefined> {
  const asked = (progress.strays ?? []).filter(({ stage }) => stage === 'asked');
  if (!worker.agent.isPlain || asked.length === 0 || asked.some(({ kind }) => kind !== 'file')) return undefined;
  const checkout = await workspaceAtRest(crew.project, attempt);
  const head = await checkout?.resolve('HEAD');
  if (!checkout || !head) return undefined;
  return { head, tree: await treeOf(crew.project, attempt, checkout), files: asked.map(({ name }) => name) };
}

/** Whether the second run counts for nothing. What it changed is then kept in a ref, and the workspace is as it was. */
export async function takeBackSecondRun({ crew, phase }: Desk, attempt: Attempt, first: FirstRun): Promise<boolean> {
  const { project } = crew;
  return project.holdPhase(callFor(crew), phase.id, async () => {
    const checkout = await workspaceAtRest(project, attempt);
    if (!checkout) return false;
    const [head = first.head, tree] = [await checkout.resolve('HEAD'), await treeOf(project, attempt, checkout)];
    if (head === first.head && tree === first.tree) return true;
    const [changes, root] = await Promise.all([changesBetween(checkout, first.tree, tree), uncommittedInRoot(project)]);
    const isClaimed = (path: string): boolean =>
      first.files.includes(path) &&
      (!Object.hasOwn(root, path) ||
        sameBytes(readIfThere(join(checkout.top, path)), readIfThere(join(project.checkout.top, path))));
    if (changes.some(({ path }) => isClaimed(path))) return false;
    const to = await commitTree(checkout, tree, [head], 'A second run of the command', { unsigned: true });
    const ref = `refs/phaseline/reruns/${slugOf(phase.id)}/${to.slice(0, 12)}`;
    await runStep(project.checkout, { do: 'setRefs', updates: [{ ref, to }], reason: 'rerun' });
    // The branch stays where it is until the files are back, so a crash leaves work that is merely uncommitted.
    await checkout.git(['read-tree', '--reset', tree]);
    await checkout.git(['read-tree', '--reset', '-u', first.tree]);
    await checkout.git(['reset', '-q', '--soft', first.head]);
    return true;
  });
}
