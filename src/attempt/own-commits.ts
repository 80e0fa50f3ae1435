/** Holds the commits of a phase's branch to the file guards, since an agent may make some with Git itself. */
import type { Project } from '../engine/project.js';
import { blobsNamed } from '../git/blobs.js';
import type { Checkout } from '../git/checkout.js';
import { type FileChange, mergeBase } from '../git/commits.js';
import { commitsMentioning, listCommits, versionsIn } from '../git/log.js';
import { objectSizes } from '../git/stored-size.js';
import { AGAIN, advice } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { phaseFile, type StoreFile } from '../store/local-store.js';
import type { Attempt } from '../store/state.js';
import { HEAD_BYTES } from '../system/secret-files.js';
import { secretValues, sureSecrets } from '../system/secret-values.js';
import { maskValues } from '../system/secrets.js';
import { workspaceFor } from '../workspace/select.js';
import { type AddedFile, dangersIn, isLargeOnDisk, unsafeRefusal } from './file-guards.js';
import type { Written } from './written-secrets.js';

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

type Files = { added: AddedFile[]; written: Written[] };

/**
 * Every version of the files that a range's commits added or wrote. A file may have been deleted again, emptied, or given to Git
 * LFS after its first commit, and is still whole in that one.
 */
async function filesInHistory(checkout: Checkout, range: string): Promise<Files> {
  const all = await versionsIn(checkout, range);
  const added = new Set(all.filter(({ kind }) => kind === 'A').map(({ path }) => path));
  const ofAdded = all.filter(({ path }) => added.has(path));
  const versions = [...ofAdded, ...(sureSecrets().length > 0 ? all.filter(({ path }) => !added.has(path)) : [])];
  const sizes = await objectSizes(
    checkout,
    versions.map(({ blob }) => blob),
  );
  let room = MOST_OPENED;
  const opened = versions.flatMap(({ blob }, at) => {
    const size = sizes[at] ?? 0;
    if (size > LARGEST_OPENED || size > room) return [];
    room -= size;
    return blob;
  });
  const contents = new Map((await blobsNamed(checkout, opened)).map((bytes, at) => [opened[at], bytes]));
  const bytesOf = (blob: string): Buffer => contents.get(blob) ?? Buffer.alloc(0);
  return {
    added: ofAdded.map(({ path, blob }, at) => ({
      path,
      storedBytes: sizes[at],
      head: bytesOf(blob).subarray(0, HEAD_BYTES),
    })),
    written: versions.map(({ path, blob }) => ({ path, bytes: bytesOf(blob) })),
  };
}

/** How many of the branch's commits phaseline did not make. */
export async function unmarkedCommits(
  project: Project,
  attempt: Attempt,
  baseTip: string,
  head: string,
): Promise<number> {
  if (isGuarded(project, attempt, head)) return 0;
  const walk = { revisions: [`${baseTip}..${head}`], merges: false, notMentioning: `Phaseline-Work: ${attempt.id}` };
  return (await listCommits(project.checkout, walk)).length;
}

/** The commits with a known secret in their message. A trailer of ours vouches for none, since an amend keeps it. */
async function withSecretInMessage(checkout: Checkout, attempt: Attempt, range: string): Promise<string[]> {
  const tells = (text: string): boolean => maskValues(text) !== text;
  // Our own messages hold these names unmasked.
  const names = [attempt.branch, attempt.phase.id, attempt.base].filter(tells);
  const wordsOf = (message: string): string =>
    names.reduce(
      (rest, name) => rest.replaceAll(name, ''),
      message.replace(/^Phaseline-[\w-]+: .*$|\[masked\*+\]/gm, ''),
    );
  const commits = secretValues().length > 0 ? await commitsMentioning(checkout, range, '') : [];
  return commits.filter(({ message }) => tells(wordsOf(message))).map(({ commit }) => commit.slice(0, 12));
}

type Range = { baseTip: string; head: string };

async function refusalFor(
  project: Project,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  { baseTip, head }: Range,
  { added, written }: Files,
): Promise<Refusal | undefined> {
  const dangers = await dangersIn(project, attempt, checkout, added, written);
  const telling = isGuarded(project, attempt, head)
    ? []
    : await withSecretInMessage(checkout, attempt, `${baseTip}..${head}`);
  if (dangers.length + telling.length === 0) return undefined;
  const start = (await mergeBase(checkout, baseTip, head)).slice(0, 12);
  if (dangers.length === 0) {
    const hint = advice`Undo the branch's commits with git reset ${start} (it keeps your files), and ${AGAIN}.`;
    return new Refusal('UNSAFE_FILES', `The messages of these commits hold a secret: ${some(telling)}.`, hint, {
      files: [],
    });
  }
  const undo = `They are in the branch's commits. Undo those with git reset ${start} (it keeps your files)`;
  return unsafeRefusal(project, dangers, undo);
}

/** An agent may commit with Git itself, past the guards of `commit_phase`, and a landing publishes every commit. */
export async function requireSafeCommits(
  project: Project,
  work: { attempt: Attempt; checkout: Checkout },
  range: Range,
  changes: readonly FileChange[],
): Promise<void> {
  const { attempt, checkout } = work;
  const added = changes.filter(({ kind }) => kind === 'A');
  const isPlain = isGuarded(project, attempt, range.head) && !added.some(({ path }) => isLargeOnDisk(checkout, path));
  const past: Files = isPlain
    ? { added: [], written: [] }
    : await filesInHistory(checkout, `${range.baseTip}..${range.head}`);
  // For the size, what Git stores counts.
  const stored = new Set(past.added.map(({ path }) => path));
  const files = [...added.map((file) => (stored.has(file.path) ? { ...file, storedBytes: 0 } : file)), ...past.added];
  const written = [...changes.filter(({ kind }) => kind !== 'D'), ...past.written];
  const refusal = await refusalFor(project, work, range, { added: files, written });
  if (refusal) throw refusal;
}

/** The same for commits that are about to be pushed, whether or not the attempt has a workspace. */
export async function unsafeCommitsRefusal(
  project: Project,
  attempt: Attempt,
  range: Range,
): Promise<Refusal | undefined> {
  const checkout = (await workspaceFor(project, attempt).checkout()) ?? project.checkout;
  const files = await filesInHistory(checkout, `${range.baseTip}..${range.head}`);
  return refusalFor(project, { attempt, checkout }, range, files);
}
