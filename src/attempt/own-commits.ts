import type { Project } from '../engine/project.js';
import { blobsNamed } from '../git/blobs.js';
import type { Checkout } from '../git/checkout.js';
import { commitsMentioning, type FileChange, mergeBase } from '../git/commits.js';
import { objectSizes } from '../git/stored-size.js';
import { AGAIN, advice } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';
import { readIfThere, writeAtomically } from '../system/disk.js';
import { HEAD_BYTES } from '../system/secret-files.js';
import { secretValues } from '../system/secret-values.js';
import { checkoutOf } from '../workspace/workspace.js';
import { type AddedFile, dangersIn, isLargeOnDisk, unsafeRefusal } from './file-guards.js';

/** Bytes, of one old version and of all. Beyond them, a version is judged by its name and its size. */
const [LARGEST_OPENED, MOST_OPENED] = [2 ** 20, 2 ** 26];

/** Holds the latest commit up to which the branch has nothing that the guards did not see. */
function guardedFile(project: Project, { phase }: Attempt): string {
  return project.phaseFile('guarded', phase.id, '');
}

export function isGuarded(project: Project, attempt: Attempt, commit: string): boolean {
  return commit === attempt.controls_from || commit === readIfThere(guardedFile(project, attempt))?.toString();
}

/** Notes that phaseline itself took the branch from one commit to the next, which spares a search of its history. */
export function noteGuarded(project: Project, attempt: Attempt, from: string, to: string): void {
  if (isGuarded(project, attempt, from)) writeAtomically(guardedFile(project, attempt), to);
}

type Version = Pick<FileChange, 'path' | 'kind' | 'blob'>;

/** Each version of a regular file that the commits of a range wrote, a merge's own too. */
async function versionsIn(checkout: Checkout, range: string): Promise<Version[]> {
  const options = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-relative', '--no-show-signature', '--format='];
  const log = await checkout.git(['log', ...options, '-c', '--diff-filter=AMT', range, '--']);
  const versions = log.matchAll(/:(?:\d{6} )+100\d{3} (?:\w{40,} )+(\w{40,}) ([AMT]+)\0([^\0]+)/g);
  return [...versions].map(([, blob = '', kinds = '', path = '']) => ({
    path,
    kind: /^A+$/.test(kinds) ? 'A' : 'M',
    blob,
  }));
}

/**
 * Every version of the files that a range's commits added. A file may have been deleted again, emptied, or given to Git
 * LFS after its first commit, and is still whole in that one.
 */
async function addedInHistory(checkout: Checkout, range: string): Promise<AddedFile[]> {
  const all = await versionsIn(checkout, range);
  const added = new Set(all.filter(({ kind }) => kind === 'A').map(({ path }) => path));
  const versions = all.filter(({ path }) => added.has(path));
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
  const heads = new Map(
    (await blobsNamed(checkout, opened)).map((bytes, at) => [opened[at], bytes?.subarray(0, HEAD_BYTES)]),
  );
  return versions.map(({ path, blob }, at) => ({
    path,
    storedBytes: sizes[at],
    head: heads.get(blob) ?? Buffer.alloc(0),
  }));
}

/** How many of the branch's commits phaseline did not make. */
export async function unmarkedCommits(
  project: Project,
  attempt: Attempt,
  baseTip: string,
  head: string,
): Promise<number> {
  if (isGuarded(project, attempt, head)) return 0;
  const unmarked = ['--no-merges', '--invert-grep', '--fixed-strings', `--grep=Phaseline-Work: ${attempt.id}`];
  return Number(await project.checkout.git(['rev-list', '--count', ...unmarked, `${baseTip}..${head}`, '--']));
}

/** The commits that an agent made with Git itself, and so past the masks, with a known secret in their message. */
async function withSecretInMessage(checkout: Checkout, range: string): Promise<string[]> {
  const commits = secretValues().length > 0 ? await commitsMentioning(checkout, range, '') : [];
  return commits
    .filter(
      ({ message }) => !/^Phaseline-Agent: /m.test(message) && secretValues().some((value) => message.includes(value)),
    )
    .map(({ commit }) => commit.slice(0, 12));
}

type Range = { baseTip: string; head: string };

async function refusalFor(
  project: Project,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  { baseTip, head }: Range,
  files: readonly AddedFile[],
): Promise<Refusal | undefined> {
  const dangers = await dangersIn(project, attempt, checkout, files);
  const telling = isGuarded(project, attempt, head) ? [] : await withSecretInMessage(checkout, `${baseTip}..${head}`);
  if (dangers.length + telling.length === 0) return undefined;
  const start = (await mergeBase(checkout, baseTip, head)).slice(0, 12);
  if (dangers.length === 0) {
    const hint = advice`Undo the branch's commits with git reset ${start} (it keeps your files), and ${AGAIN}.`;
    return new Refusal('UNSAFE_FILES', `The messages of these commits hold a secret: ${some(telling)}.`, hint, {
      files: [],
    });
  }
  const fix = `They are in the branch's commits. Undo those with git reset ${start} (it keeps your files), and add them to .gitignore`;
  return unsafeRefusal(project, dangers, fix);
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
  const versions = isPlain ? [] : await addedInHistory(checkout, `${range.baseTip}..${range.head}`);
  // For the size, what Git stores counts.
  const stored = new Set(versions.map(({ path }) => path));
  const files = [...added.map((file) => (stored.has(file.path) ? { ...file, storedBytes: 0 } : file)), ...versions];
  const refusal = await refusalFor(project, work, range, files);
  if (refusal) throw refusal;
}

/** The same for commits that are about to be pushed, whether or not the attempt has a workspace. */
export async function unsafeCommitsRefusal(
  project: Project,
  attempt: Attempt,
  range: Range,
): Promise<Refusal | undefined> {
  const checkout = (await checkoutOf(project, attempt)) ?? project.checkout;
  const files = await addedInHistory(checkout, `${range.baseTip}..${range.head}`);
  return refusalFor(project, { attempt, checkout }, range, files);
}
