// Saves all of an attempt's work in one commit, so that its workspace can be vacated.

import { mkdirSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { z } from 'zod';
import { requireRootOnBase } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { keepBackup } from '../../core/store/patch-files.js';
import { type Attempt, withAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { agentTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage } from '../../files/commit-message.js';
import { digest, shortList } from '../../model/names.js';
import { orRefusal, Refusal } from '../../model/refusal.js';
import { namesIn, readIfThere, setAside, statOf } from '../../platform/disk/disk.js';
import { branchRef, type Checkout } from '../../platform/git/checkout.js';
import { commitTree, type SnapshotRecipe, snapshotCommit } from '../../platform/git/commit-tree.js';
import {
  changesBetween,
  type FileChange,
  fileAt,
  isAncestor,
  mergeTrees,
  ownChanges,
} from '../../platform/git/commits.js';
import { type CheckoutStatus, isNew, readStatus, underAnyOf, withoutSlash } from '../../platform/git/status.js';
import { ifPossible } from '../../platform/if-possible.js';
import { looksLikeSecretFile } from '../../platform/secrets/mask.js';
import { headOf } from '../../platform/secrets/settings-files.js';
import { mergeInControlFiles } from '../records/control-commit.js';
import { baselineOf } from './changed-files.js';
import { workspaceFor } from './select.js';
import { signParked } from './sign-parked.js';
import { classifyStatus, pathsOf, type SavedWork, sparedBy, type Uncommitted, type Workspace } from './workspace.js';
import { keepControlCopy } from './worktree.js';
import { requirePhaseLock } from './worktrees/removal.js';

/** A workspace as it was found. */
interface UnsavedWork extends Uncommitted {
  checkout: Checkout;
  status: CheckoutStatus;
  head: string;
  merging: string | undefined;
  /** Files of secrets that were set apart from the work. */
  secrets?: readonly string[];
}

type Recipe = Required<SnapshotRecipe>;
type Snapshot = Pick<SavedWork, 'snapshot' | 'undoable'>;

/** What is being saved: the attempt's branch at `tip`, if that still exists, under the commit message `message`. */
type Saving = { attempt: Attempt; baseTip: string; tip: string | undefined; message: string };

/** All the work, without what was ignored at the start, and with the control files as they were committed. */
function recipeOf({ work, controls, spared, head, merging }: UnsavedWork): Recipe {
  return {
    entries: work.filter(({ nested }) => !nested),
    without: pathsOf(spared.filter(({ unstaged }) => unstaged !== '?')),
    take: { commit: merging ?? head, paths: pathsOf(controls.filter(({ staged }) => staged !== '.')) },
  };
}

async function commitUnsaved(found: UnsavedWork, recipe: Recipe, saving: Saving): Promise<Snapshot> {
  const { checkout, head, merging } = found;
  const { tip, message } = saving;
  if (tip && !(await isAncestor(checkout, tip, head))) {
    // HEAD has left the branch, so its files lack the branch's own work. A clash keeps both sides, between markers.
    const { snapshot } = await commitUnsaved(found, recipe, { ...saving, tip: undefined });
    const { tree } = await mergeTrees(checkout, tip, snapshot).catch(() => ({ tree: `${snapshot}^{tree}` }));
    const both = await commitTree(checkout, tree, [tip, snapshot], message, { unsigned: true });
    return { snapshot: both, undoable: false };
  }
  const parents = [...new Set([head, merging ?? head])];
  const isClean = recipe.entries.length + recipe.without.length + recipe.take.paths.length === 0;
  if (isClean && parents.length === 1) return { snapshot: head, undoable: false };
  const onlyStaged = recipe.entries.some(({ staged, unstaged }) => 'AMT'.includes(staged) && unstaged !== '.');
  const snapshot = await snapshotCommit(checkout, recipe, parents, message);
  return { snapshot, undoable: head === tip && !merging && !onlyStaged };
}

async function codeChanges({ checkout, layout }: Project, from: string, snapshot: string): Promise<FileChange[]> {
  const isControl = layout.controlTest();
  return (await ownChanges(checkout, from, snapshot)).filter(({ path }) => !isControl(path));
}

/** The root switches from the snapshot to the base, which must touch neither control files nor once-ignored ones. */
async function saveInRoot(tx: Transaction, saving: Saving, found: UnsavedWork): Promise<SavedWork> {
  const { project } = tx;
  const { attempt, baseTip, tip } = saving;
  const [isSpared, isControl] = [sparedBy(project, attempt), project.layout.controlTest()];
  const recipe = recipeOf(found);
  const added = (await ownChanges(found.checkout, baseTip, found.head)).filter(({ kind }) => kind === 'A');
  const differing = pathsOf(await changesBetween(found.checkout, found.head, baseTip));
  const without = [...recipe.without, ...pathsOf(added).filter(isSpared)];
  const take = { commit: baseTip, paths: [...recipe.take.paths, ...differing.filter(isControl)] };
  const saved = await commitUnsaved(found, { ...recipe, without, take }, saving);
  const changes = await codeChanges(project, baseTip, saved.snapshot);

  // A switch leaves behind the attempt's nested repositories, and what its own ignore rules hid.
  const nested = pathsOf([
    ...found.work.filter((entry) => entry.nested),
    ...changes.filter(({ submodule, kind }) => submodule && kind === 'A'),
  ]);
  const isNew = (path: string): boolean =>
    !isSpared(path) && !isControl(path) && !attempt.ignored.some(underAnyOf([path]));
  const rulesChanged = changes.some(({ path }) => posix.basename(path) === '.gitignore');
  const hidden = rulesChanged ? found.status.ignored.map(withoutSlash).filter(isNew) : [];
  const root = { status: found.status.entries, leftovers: [...nested, ...hidden, ...(found.secrets ?? [])], nested };

  const { fromTop } = project.layout;
  const submodules = new Set(pathsOf([...changes, ...found.work].filter(({ submodule }) => submodule)));
  const staying = [...submodules].filter((path) => !nested.includes(path)).map(fromTop);
  if (staying.length > 0)
    tx.warnings.push(`Changes inside the submodules ${shortList(staying)} were left as they are.`);
  await mergeInControlFiles(tx, attempt.controls_from, baseTip);
  return { baseTip, tip, ...saved, files: pathsOf(changes).map(fromTop), submodules: submodules.size > 0, root };
}

/** From a worktree. Without one, all that is left of the attempt is its branch. */
async function saveOutsideRoot(tx: Transaction, saving: Saving, found?: UnsavedWork): Promise<SavedWork> {
  const { project, call } = tx;
  const { attempt, baseTip, tip } = saving;
  const saved = found
    ? await commitUnsaved(found, recipeOf(found), saving)
    : { snapshot: tip ?? baseTip, undoable: false };
  for (const { path, unstaged } of found?.controls ?? [])
    if (found && !(found.merging && unstaged === '.')) keepControlCopy(project, call, found.checkout.top, path);
  const baseline = await baselineOf(project, attempt, baseTip, saved.snapshot);
  const changes = await codeChanges(project, baseline, saved.snapshot);
  const submodules = [...changes, ...(found?.work ?? [])].some(({ submodule }) => submodule);
  return { baseTip, tip, head: found?.head, ...saved, files: pathsOf(changes).map(project.layout.fromTop), submodules };
}

/** Nothing in the workspace changes, and no ref moves. `narrow` may leave files out of the work. */
export async function saveWork(
  tx: Transaction,
  running: Attempt,
  subject: string,
  narrow = async (found: UnsavedWork): Promise<UnsavedWork> => found,
): Promise<SavedWork> {
  const { project } = tx;
  // A file that was ignored at the start is spared even if the attempt was allowed to commit it.
  const attempt = { ...running, allowed: [] };
  const workspace = workspaceFor(project, attempt);
  const checkout = await workspace.checkout();
  await (checkout ? workspace.requireAtRest(checkout) : workspace.requireNothingStranded());
  const baseTip = await (checkout ? workspace.requireBaseTip() : requireRootOnBase(project, attempt.base));
  requirePhaseLock(tx, attempt.phase.id);
  const message = composeMessage({ subject, trailers: agentTrailers(attempt.executor) }, tx.rules.commit_style);
  const saving = { attempt, baseTip, tip: await project.checkout.tipOf(attempt.branch), message };
  if (!checkout) return saveOutsideRoot(tx, saving);
  const status = await readStatus(checkout, { ignored: workspace.isRoot });
  workspace.requireReadableNames(status.entries);
  const [head = baseTip, merging] = [await checkout.resolve('HEAD'), await checkout.resolve('MERGE_HEAD')];
  const found = await narrow({ checkout, status, head, merging, ...classifyStatus(project, attempt, status.entries) });
  return (workspace.isRoot ? saveInRoot : saveOutsideRoot)(tx, saving, found);
}

/** `path` is Git's, and `trash` is relative to the root. */
const parkedFiles = z.lazy(() => z.object({ path: z.string(), trash: z.string(), digest: z.string() }).array());

const parkedFile = ({ store }: Project, { id }: Attempt) => store.json(`parked/${id}.json`, parkedFiles);

const digestOf = (file: string): string => digest(ifPossible(() => readIfThere(file))?.toString('base64') ?? '');

/** New files of secrets stay out of the work, and wait in the trash until the phase is resumed. */
async function setSecretsApart(tx: Transaction, workspace: Workspace, found: UnsavedWork): Promise<UnsavedWork> {
  const { project, attempt, trash } = workspace;
  const { checkout, merging } = found;
  const secrets = found.work.filter((entry) => {
    // What a merge has staged is the base's.
    const head = isNew(entry) && !(merging && entry.unstaged === '.') && headOf(join(checkout.top, entry.path));
    return head && looksLikeSecretFile(entry.path, head);
  });
  if (secrets.length === 0) return found;
  for (const { path, staged, unstaged } of secrets) {
    const bytes = staged === 'A' && unstaged === 'M' && (await fileAt(checkout, '', path));
    const kept = bytes && keepBackup(project.layout, basename(path), bytes);
    if (kept) tx.warnings.push(`${path} had another version staged, which is kept in ${kept}.`);
  }
  const files = secrets.map(({ path }) => ({ path, trash, digest: digestOf(join(checkout.top, path)) }));
  const file = parkedFile(project, attempt);
  tx.put(file, [...(file.read() ?? []), ...files]);
  const names = shortList(files.map(({ path }) => project.layout.fromTop(path)));
  tx.warnings.push(
    `These look like secrets, so they wait in ${trash}, on no branch, until the phase resumes: ${names}.`,
  );
  const work = found.work.filter((entry) => !secrets.includes(entry));
  return { ...found, work, spared: [...found.spared, ...secrets], secrets: files.map(({ path }) => path) };
}

/** A locked key must not keep work from being saved. The next start signs what it takes up. */
async function signIfPossible(tx: Transaction, saved: SavedWork): Promise<SavedWork> {
  if (saved.snapshot === saved.tip) return saved;
  const snapshot = await orRefusal(signParked(tx.project.checkout, saved.snapshot));
  if (!(snapshot instanceof Refusal)) return { ...saved, snapshot };
  tx.warnings.push('The parked work could not be signed. It is saved, and nothing unsigned of it will land.');
  return saved;
}

/** Stops a running attempt and keeps its work on its branch, where `start_phase` picks it up. */
export async function park(tx: Transaction, attempt: Attempt): Promise<SavedWork> {
  const workspace = workspaceFor(tx.project, attempt);
  const withoutSecrets = (found: UnsavedWork) => setSecretsApart(tx, workspace, found);
  const saved = await signIfPossible(tx, await saveWork(tx, attempt, `Park phase ${attempt.phase.id}`, withoutSecrets));
  const { tip, snapshot } = saved;
  const updates = [{ ref: branchRef(attempt.branch), from: tip, to: snapshot }];
  tx.commitAt({ do: 'setRefs', updates, reason: `park ${attempt.branch}` });
  await workspace.vacate(tx, saved, [], true);
  const parked_work = tip && saved.undoable ? { tip: snapshot, parent: tip } : undefined;
  // A worktree that stays will be another phase's.
  const worktree = tx.rules.reuse_worktrees ? undefined : attempt.worktree;
  tx.state = withAttempt(tx.state, { ...attempt, stage: 'parked', worktree, parked_work, review_wanted: undefined });
  if (saved.root) tx.afterwards.push(() => workspace.reportTrash(tx.call));
  return saved;
}

/** Puts the parked files of secrets back. It replaces nothing there, and is safe to repeat. */
export function bringSecretsBack({ project, attempt, top }: Workspace, call: Call): void {
  const file = parkedFile(project, attempt);
  for (const { path, trash, digest } of file.read() ?? []) {
    const folder = dirname(project.layout.local(trash, path));
    const target = join(top, path);
    // The trash gives a file another ending if its name is taken.
    const names = namesIn(folder).filter((name) => name.startsWith(basename(path)));
    const kept = names.map((name) => join(folder, name)).find((each) => digestOf(each) === digest);
    if (!kept || digestOf(target) === digest) continue;
    if (statOf(target))
      call.warn(`The workspace has another ${path} now, so the one that was parked stays in ${kept}.`);
    else {
      mkdirSync(dirname(target), { recursive: true });
      setAside(kept, target);
    }
  }
  file.remove();
}
