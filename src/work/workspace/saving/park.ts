import { mkdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { keepBackup } from '../../../core/store/patch-files.js';
import { type Attempt, withAttempt } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import { digest, some } from '../../../model/names.js';
import { orRefusal, Refusal } from '../../../model/refusal.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import { namesIn, setAside, statOf } from '../../../platform/disk/paths.js';
import { branchRef } from '../../../platform/git/checkout.js';
import { fileAt } from '../../../platform/git/commits.js';
import { isNew } from '../../../platform/git/status.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { looksLikeSecretFile } from '../../../platform/secrets/mask.js';
import { headOf } from '../../../platform/secrets/settings-files.js';
import { workspaceFor } from '../select.js';
import { signParked } from '../sign-parked.js';
import type { SavedWork, Workspace } from '../workspace.js';
import { saveWork, type UnsavedWork } from './save-work.js';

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
  const names = some(files.map(({ path }) => project.layout.fromTop(path)));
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
