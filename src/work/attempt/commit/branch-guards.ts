import type { Project } from '../../../core/project.js';
import { phaseFile, type StoreFile } from '../../../core/store/local-store.js';
import type { Attempt } from '../../../core/store/state.js';
import { AGAIN, advice } from '../../../model/advice.js';
import { some } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { type FileChange, mergeBase } from '../../../platform/git/commits.js';
import { commitsMentioning, listCommits, versionsIn } from '../../../platform/git/log.js';
import { blobsNamed, objectSizes } from '../../../platform/git/objects.js';
import { secretValues, sureSecrets } from '../../../platform/secrets/known-values.js';
import { maskValues } from '../../../platform/secrets/mask.js';
import { HEAD_BYTES } from '../../../platform/secrets/settings-files.js';
import { workspaceFor } from '../../workspace/select.js';
import type { Tips } from '../../workspace/workspace.js';
import { type AttemptCheckout, dangersIn, type Files, isLargeOnDisk, unsafeRefusal } from './file-guards.js';

/** Bytes, of one old version and of all. Beyond them, a version is judged by its name and its size. */
const [LARGEST_OPENED, MOST_OPENED] = [2 ** 20, 2 ** 26];

/** Holds the latest commit up to which the branch has nothing that the guards did not see. */
function guardedFile({ store }: Project, { phase }: Attempt): StoreFile<string> {
  return store.text(phaseFile('guarded', phase.id));
}

export function isGuarded(project: Project, attempt: Attempt, commit: string): boolean {
  return commit === attempt.controls_from || commit === guardedFile(project, attempt).read();
}

/** Notes that phaseline itself took the branch from one commit to the next, which spares a search of its history. */
export function noteGuarded(project: Project, attempt: Attempt, from: string, to: string): void {
  if (isGuarded(project, attempt, from)) guardedFile(project, attempt).write(to);
}

/** Every version of the files that a branch's commits wrote. One that was deleted later is still whole in its commit. */
async function filesInHistory(checkout: Checkout, { baseTip, head }: Tips): Promise<Files> {
  const all = await versionsIn(checkout, `${baseTip}..${head}`);
  const added = new Set(all.filter(({ kind }) => kind === 'A').map(({ path }) => path));
  const ofAdded = all.filter(({ path }) => added.has(path));
  const versions = [...ofAdded, ...(sureSecrets().length > 0 ? all.filter(({ path }) => !added.has(path)) : [])];
  const blobs = versions.map(({ blob }) => blob);
  const sizes = await objectSizes(checkout, blobs);
  let room = MOST_OPENED;
  const opened = blobs.flatMap((blob, at) => {
    const size = sizes[at] ?? 0;
    if (size > LARGEST_OPENED || size > room) return [];
    room -= size;
    return blob;
  });
  const contents = new Map((await blobsNamed(checkout, opened)).map((bytes, at) => [opened[at], bytes]));
  const bytesOf = (blob: string): Buffer => contents.get(blob) ?? Buffer.alloc(0);
  const startOf = (blob: string): Buffer => bytesOf(blob).subarray(0, HEAD_BYTES);
  return {
    added: ofAdded.map(({ path, blob }, at) => ({ path, storedBytes: sizes[at], head: startOf(blob) })),
    written: versions.map(({ path, blob }) => ({ path, bytes: bytesOf(blob) })),
  };
}

/** How many of the branch's commits phaseline did not make. */
export async function unmarkedCommits({ project, attempt }: AttemptCheckout, { baseTip, head }: Tips): Promise<number> {
  if (isGuarded(project, attempt, head)) return 0;
  const walk = { revisions: [`${baseTip}..${head}`], merges: false, notMentioning: `Phaseline-Work: ${attempt.id}` };
  return (await listCommits(project.checkout, walk)).length;
}

/** The commits with a known secret in their message. A trailer of ours vouches for none, since an amend keeps it. */
async function withSecretInMessage({ project, attempt, checkout }: AttemptCheckout, tips: Tips): Promise<string[]> {
  if (secretValues().length === 0 || isGuarded(project, attempt, tips.head)) return [];
  const hasSecret = (text: string): boolean => maskValues(text) !== text;
  // Our own messages hold these names unmasked.
  const names = [attempt.branch, attempt.phase.id, attempt.base].filter(hasSecret);
  const ours = /^Phaseline-[\w-]+: .*$|\[masked\*+\]/gm;
  const theirs = (message: string): string =>
    names.reduce((rest, name) => rest.replaceAll(name, ''), message.replace(ours, ''));
  const commits = await commitsMentioning(checkout, `${tips.baseTip}..${tips.head}`, '');
  return commits.flatMap(({ commit, message }) => (hasSecret(theirs(message)) ? commit.slice(0, 12) : []));
}

async function refusalFor(at: AttemptCheckout, tips: Tips, files: Files): Promise<Refusal | undefined> {
  const [dangers, commits] = [await dangersIn(at, files), await withSecretInMessage(at, tips)];
  if (dangers.length + commits.length === 0) return undefined;
  const start = await mergeBase(at.checkout, tips.baseTip, tips.head);
  const reset = `git reset ${start.slice(0, 12)} (it keeps your files)`;
  if (dangers.length > 0)
    return unsafeRefusal(at.project, dangers, `They are in the branch's commits. Undo those with ${reset}`);
  const message = `The messages of these commits hold a secret: ${some(commits)}.`;
  const hint = advice`Undo the branch's commits with ${reset}, and ${AGAIN}.`;
  return new Refusal('UNSAFE_FILES', message, hint, { files: [] });
}

/** A landing publishes every commit, and an agent may make some itself. `changes` are what they come to together. */
export async function requireSafeCommits(at: AttemptCheckout, tips: Tips, changes: FileChange[]): Promise<void> {
  const { project, attempt, checkout } = at;
  const added = changes.filter(({ kind }) => kind === 'A');
  const isPlain = isGuarded(project, attempt, tips.head) && !added.some(({ path }) => isLargeOnDisk(checkout, path));
  const past: Files = isPlain ? { added: [], written: [] } : await filesInHistory(checkout, tips);
  // For the size, what Git stores counts.
  const stored = new Set(past.added.map(({ path }) => path));
  const refusal = await refusalFor(at, tips, {
    added: [...added.map((file) => (stored.has(file.path) ? { ...file, storedBytes: 0 } : file)), ...past.added],
    written: [...changes.filter(({ kind }) => kind !== 'D'), ...past.written],
  });
  if (refusal) throw refusal;
}

/** The same for commits that are about to be pushed, whether or not the attempt has a workspace. */
export async function unsafeCommitsRefusal(
  project: Project,
  attempt: Attempt,
  tips: Tips,
): Promise<Refusal | undefined> {
  const checkout = (await workspaceFor(project, attempt).checkout()) ?? project.checkout;
  return refusalFor({ project, attempt, checkout }, tips, await filesInHistory(checkout, tips));
}
