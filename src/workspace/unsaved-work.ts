import { posix } from 'node:path';
import type { Project } from '../engine/project.js';
import { commitTree } from '../git/build.js';
import type { Checkout } from '../git/checkout.js';
import { changesBetween, type FileChange, isAncestor, mergeTrees, ownChanges } from '../git/commits.js';
import { type SnapshotRecipe, snapshotCommit } from '../git/snapshot.js';
import { bare, type CheckoutStatus, readStatus, type StatusEntry, within } from '../git/status.js';
import type { Attempt } from '../store/state.js';
import { requireReadableNames, sortEntries, sparedBy, type Uncommitted } from './workspace.js';

export interface Saved {
  /** The branch's tip with all uncommitted work. */
  snapshot: string;
  /** Whether the snapshot holds nothing but the files on disk, so that taking the commit back loses nothing. */
  undoable: boolean;
}

export type RootLeftovers = { status: readonly StatusEntry[]; leftovers: string[]; nested: string[] };

/** A workspace as it was found. */
export interface Inspection extends Uncommitted {
  checkout: Checkout;
  status: CheckoutStatus;
  head: string;
  merging: string | undefined;
  /** Files of secrets that were set apart from the work. */
  secrets?: readonly string[];
}

export function pathsOf(files: readonly { path: string }[]): string[] {
  return files.map(({ path }) => path);
}

export async function inspect(
  project: Project,
  attempt: Attempt,
  checkout: Checkout,
  baseTip: string,
): Promise<Inspection> {
  const status = await readStatus(checkout, { ignored: checkout === project.checkout });
  requireReadableNames(project, checkout, status.entries);
  const [head = baseTip, merging] = [await checkout.resolve('HEAD'), await checkout.resolve('MERGE_HEAD')];
  return { checkout, status, head, merging, ...sortEntries(project, attempt, status.entries) };
}

/** All the work, without what was ignored at the start, and with the control files as they were committed. */
export function recipeOf({ work, controls, spared, head, merging }: Inspection): Required<SnapshotRecipe> {
  return {
    entries: work.filter(({ nested }) => !nested),
    without: pathsOf(spared.filter(({ unstaged }) => unstaged !== '?')),
    take: { commit: merging ?? head, paths: pathsOf(controls.filter(({ staged }) => staged !== '.')) },
  };
}

/** The root switches from the snapshot to the base, which must touch neither control files nor once-ignored ones. */
export async function recipeInRoot(
  project: Project,
  attempt: Attempt,
  found: Inspection,
  baseTip: string,
): Promise<Required<SnapshotRecipe>> {
  const { entries, without, take } = recipeOf(found);
  const added = (await ownChanges(found.checkout, baseTip, found.head)).filter(({ kind }) => kind === 'A');
  const differing = await changesBetween(found.checkout, found.head, baseTip);
  return {
    entries,
    without: [...without, ...pathsOf(added).filter(sparedBy(project, attempt))],
    take: { commit: baseTip, paths: [...take.paths, ...pathsOf(differing).filter(project.layout.controlTest())] },
  };
}

export async function save(
  found: Inspection,
  recipe: Required<SnapshotRecipe>,
  tip: string | undefined,
  message: string,
): Promise<Saved> {
  const { checkout, head, merging } = found;
  if (tip && !(await isAncestor(checkout, tip, head))) {
    // HEAD has left the branch, so its files lack the branch's own work. A clash keeps both sides, between markers.
    const { snapshot } = await save(found, recipe, undefined, message);
    const { tree } = await mergeTrees(checkout, tip, snapshot).catch(() => ({ tree: `${snapshot}^{tree}` }));
    return {
      snapshot: await commitTree(checkout, tree, [tip, snapshot], message, { unsigned: true }),
      undoable: false,
    };
  }
  const parents = [...new Set([head, merging ?? head])];
  const isClean = recipe.entries.length + recipe.without.length + recipe.take.paths.length === 0;
  if (isClean && parents.length === 1) return { snapshot: head, undoable: false };
  const onlyStaged = recipe.entries.some(({ staged, unstaged }) => 'AMT'.includes(staged) && unstaged !== '.');
  return {
    snapshot: await snapshotCommit(checkout, recipe, parents, message),
    undoable: head === tip && !merging && !onlyStaged,
  };
}

/** What stays in the root after the switch although it is the attempt's: repositories, and what its own rules hid. */
export function leftoversInRoot(
  project: Project,
  attempt: Attempt,
  found: Inspection,
  changes: readonly FileChange[],
): RootLeftovers {
  const nested = pathsOf([
    ...found.work.filter((entry) => entry.nested),
    ...changes.filter(({ submodule, kind }) => submodule && kind === 'A'),
  ]);
  const isSpared = sparedBy(project, attempt);
  const isControl = project.layout.controlTest();
  const isNew = (path: string): boolean => !isSpared(path) && !isControl(path) && !attempt.ignored.some(within([path]));
  const rulesChanged = changes.some(({ path }) => posix.basename(path) === '.gitignore');
  const hidden = rulesChanged ? found.status.ignored.map(bare).filter(isNew) : [];
  return { status: found.status.entries, leftovers: [...nested, ...hidden, ...(found.secrets ?? [])], nested };
}

export async function codeChanges(project: Project, baseTip: string, snapshot: string): Promise<FileChange[]> {
  const isControl = project.layout.controlTest();
  return (await ownChanges(project.checkout, baseTip, snapshot)).filter(({ path }) => !isControl(path));
}
