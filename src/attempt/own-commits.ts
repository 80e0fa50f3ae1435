import { join } from 'node:path';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { type FileChange, mergeBase } from '../git/commits.js';
import { objectSizes } from '../git/stored-size.js';
import type { Attempt } from '../store/state.js';
import { readIfThere, writeAtomically } from '../system/disk.js';
import { statOf } from '../system/trash.js';
import { type AddedFile, dangersIn, HEAD_BYTES, isLargeOnDisk, unsafeRefusal } from './file-guards.js';

/** Each costs a Git call. Beyond that many, a deleted file is judged by its name. */
const MOST_OPENED = 50;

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

/** Each version of a regular file that the commits of a range wrote. */
async function versionsIn(checkout: Checkout, range: string): Promise<Version[]> {
  const options = ['--raw', '-z', '--no-abbrev', '--no-renames', '--no-relative', '--no-show-signature', '--format='];
  const log = await checkout.git(['log', ...options, '--diff-filter=AMT', range, '--']);
  const versions = log.matchAll(/:\d+ 100\d+ \w+ (\w+) ([AMT])\0([^\0]+)/g);
  return [...versions].map(([, blob = '', kind = '', path = '']) => ({ path, kind, blob }));
}

async function largestBlobs(checkout: Checkout, versions: readonly Version[]): Promise<Map<string, number>> {
  const blobs = versions.map(({ blob }) => blob);
  const sizes = await objectSizes(checkout, blobs);
  const largest = new Map<string, number>();
  for (const [at, { path }] of versions.entries()) largest.set(path, Math.max(largest.get(path) ?? 0, sizes[at] ?? 0));
  return largest;
}

/** What was added and `kept` lacks: deleted again, or only taken out of the index. */
async function addedInPassing(
  checkout: Checkout,
  versions: readonly Version[],
  kept: ReadonlySet<string>,
): Promise<AddedFile[]> {
  const files: AddedFile[] = [];
  for (const { path, kind, blob } of versions) {
    if (kind !== 'A' || (kept.has(path) && statOf(join(checkout.top, path)))) continue;
    const bytes =
      files.length < MOST_OPENED ? (await checkout.try(['cat-file', 'blob', blob])).stdout : Buffer.alloc(0);
    files.push({ path, head: Buffer.from(bytes.subarray(0, HEAD_BYTES)) });
  }
  return files;
}

/**
 * The new files as the range's commits hold them. Every version counts: a file that was given to Git LFS after its first
 * commit is still whole in that one.
 */
async function addedInHistory(checkout: Checkout, range: string, added: readonly FileChange[]): Promise<AddedFile[]> {
  const versions = await versionsIn(checkout, range);
  const passing = await addedInPassing(checkout, versions, new Set(added.map(({ path }) => path)));
  const largest = await largestBlobs(checkout, [...versions, ...added.filter(({ submodule }) => !submodule)]);
  return [...added, ...passing].map((file) => ({ ...file, storedBytes: largest.get(file.path) }));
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

/** An agent may commit with Git itself, past the guards of `commit_phase`, and a landing publishes every commit. */
export async function requireSafeCommits(
  project: Project,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  { baseTip, head }: { baseTip: string; head: string },
  changes: readonly FileChange[],
): Promise<void> {
  const added = changes.filter(({ kind }) => kind === 'A');
  const isPlain = isGuarded(project, attempt, head) && !added.some(({ path }) => isLargeOnDisk(checkout, path));
  const files = isPlain ? added : await addedInHistory(checkout, `${baseTip}..${head}`, added);
  const dangers = await dangersIn(project, attempt, checkout, files);
  if (dangers.length === 0) return;
  const start = (await mergeBase(checkout, baseTip, head)).slice(0, 12);
  const fix = `They are in the branch's commits. Undo those with git reset ${start} (it keeps your files), and add them to .gitignore`;
  throw unsafeRefusal(project, dangers, fix);
}
