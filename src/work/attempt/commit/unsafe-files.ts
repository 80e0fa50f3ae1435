// What should stay out of history: secrets, dependency folders, very large files and conflict markers.
import { readFileSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Project } from '../../../core/project.js';
import { inside } from '../../../core/store/layout.js';
import { phaseFile, type StoreFile } from '../../../core/store/local-store.js';
import type { Attempt } from '../../../core/store/state.js';
import { LIMITS } from '../../../model/limits.js';
import { shortList } from '../../../model/names.js';
import { AGAIN, ALLOW, advice, Refusal, type Words } from '../../../model/refusal.js';
import { statOf } from '../../../platform/disk/disk.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { type FileChange, fileAt, mergeBase } from '../../../platform/git/commits.js';
import { isIgnoredAsFolder } from '../../../platform/git/ignored.js';
import { commitsMentioning, listCommits, versionsIn } from '../../../platform/git/log.js';
import {
  blobsNamed,
  commitsHold,
  filteredSize,
  filterOf,
  objectSizes,
  stagedSize,
} from '../../../platform/git/objects.js';
import { type StatusEntry, underAnyOf } from '../../../platform/git/status.js';
import { declaredSubmodules } from '../../../platform/git/submodules.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { secretValues, sureSecrets } from '../../../platform/secrets/known-values.js';
import { looksLikeSecretFile, maskValues } from '../../../platform/secrets/mask.js';
import { HEAD_BYTES, headOf } from '../../../platform/secrets/settings-files.js';
import { DEPENDENCY_FOLDER } from '../../../toolchains/toolchains.js';
import { workspaceFor } from '../../workspace/select.js';
import { allowedBy, type Tips } from '../../workspace/workspace.js';

/** An attempt, and the checkout whose files are judged. */
type AttemptCheckout = { project: Project; attempt: Attempt; checkout: Checkout };

/** A file as it is on disk, or with `bytes`, as a commit has it. */
type WrittenFile = { path: string; bytes?: Buffer };

interface AddedFile extends Partial<StatusEntry> {
  path: string;
  /** The size of its largest blob, for a file that is committed. */
  storedBytes?: number;
  /** Its first bytes, for a version that Git's history holds. */
  head?: Buffer;
}

/** `written` are all files that some work wrote, new or not. */
type Files = { added: AddedFile[]; written: WrittenFile[] };

/** Something that should stay out of history. For a dependency folder, `path` is the folder. */
type Danger = { path: string; why: string };

const HOLDS_SECRET = 'holds the value of a secret';
const LARGEST_SEARCHED = 2 ** 24;

/** Undefined for what is no regular file, or has more than `limit` bytes. */
function bytesOnDisk({ top }: Checkout, path: string, limit = LIMITS.newFileBytes): Buffer | undefined {
  const stats = statOf(join(top, path));
  return stats?.isFile() && stats.size <= limit ? ifPossible(() => readFileSync(join(top, path))) : undefined;
}

/** A rule such as `venv/` matches no link, so one to this machine's own folder of that name would be committed. */
async function standsForIgnoredFolder(checkout: Checkout, path: string): Promise<boolean> {
  const file = join(checkout.top, path);
  if (!statOf(file)?.isSymbolicLink()) return false;
  const target = readlinkSync(file);
  const staysInside = !isAbsolute(target) && inside(checkout.top, resolve(dirname(file), target)) !== undefined;
  return !staysInside && isIgnoredAsFolder(checkout, path);
}

function isLargeOnDisk(checkout: Checkout, path: string): boolean {
  return (statOf(join(checkout.top, path))?.size ?? 0) > LIMITS.newFileBytes;
}

/** Why the file is too large, if it is. What counts is what Git stores, which under Git LFS is only a pointer. */
async function whyTooLarge(checkout: Checkout, file: AddedFile): Promise<string | undefined> {
  const { path, unstaged, storedBytes } = file;
  const why = 'over 50 MB';
  const judge = (bytes: number): string | undefined => (bytes > LIMITS.newFileBytes ? why : undefined);
  if (storedBytes === undefined ? !isLargeOnDisk(checkout, path) : !judge(storedBytes)) return undefined;
  const filter = await filterOf(checkout, path);
  if (!filter) return why;
  if (!filter.isInstalled)
    return `${why}; .gitattributes gives it to the filter "${filter.name}", which is not installed`;
  return judge(storedBytes ?? (await (unstaged === '.' ? stagedSize : filteredSize)(checkout, path)));
}

async function dangerOf(checkout: Checkout, file: AddedFile): Promise<Danger | undefined> {
  const { path } = file;
  const folder = DEPENDENCY_FOLDER.exec(path)?.[0];
  if (folder) return { path: folder, why: 'a dependency folder' };
  if (file.nested || file.submodule)
    return declaredSubmodules(checkout).includes(path) ? undefined : { path, why: 'a nested repository' };
  if (await standsForIgnoredFolder(checkout, path))
    return { path, why: 'a link in the place of an ignored folder; a rule that ends in / does not match it' };
  const why = await whyTooLarge(checkout, file);
  if (why) return { path, why };
  const head = file.head ?? headOf(join(checkout.top, path));
  return head && looksLikeSecretFile(path, head) ? { path, why: 'looks like a secret' } : undefined;
}

/** Whether a settings file was there for the attempt, from a person or from `setup`, and is not of its own making. */
function wasGiven({ project, attempt }: AttemptCheckout, file: string): boolean {
  const top = Checkout.around(dirname(file))?.top;
  if (top !== workspaceFor(project, attempt).top) return top === project.checkout.top;
  return underAnyOf(attempt.ignored)(relative(top, file).replaceAll(sep, '/'));
}

/** Whether the base holds a secret, or did when the branch took the base in. */
async function isOnBase({ project, attempt }: AttemptCheckout, spellings: readonly string[]): Promise<boolean> {
  const tips = [await project.checkout.tipOf(attempt.base), attempt.based_on, attempt.controls_from];
  const known = tips.flatMap((tip) => tip || []);
  return commitsHold(project.checkout, known, spellings);
}

/** The files that hold the value of a known secret which the base does not. Git is asked only once one is found. */
async function withSecretValue(at: AttemptCheckout, files: readonly WrittenFile[]): Promise<string[]> {
  const secrets = new Set(sureSecrets((file) => wasGiven(at, file)));
  const [found, confirmed] = [new Set<string>(), new Set<string[]>()];
  for (const { path, bytes } of files) {
    const content = secrets.size > 0 && (bytes ?? bytesOnDisk(at.checkout, path, LARGEST_SEARCHED));
    if (!content) continue;
    for (const spellings of secrets) {
      if (!spellings.some((spelling) => content.includes(spelling))) continue;
      if (!confirmed.has(spellings) && (await isOnBase(at, spellings))) secrets.delete(spellings);
      else {
        confirmed.add(spellings);
        found.add(path);
      }
    }
  }
  return [...found];
}

/** What the agent has allowed is no danger. */
export async function dangersIn(at: AttemptCheckout, { added, written }: Files): Promise<Danger[]> {
  const { project, attempt, checkout } = at;
  const isAllowed = allowedBy(project, attempt);
  const dangers = new Map<string, Danger>();
  for (const file of added) {
    const danger = !isAllowed(file.path) && (await dangerOf(checkout, file));
    if (danger) dangers.set(danger.path, danger);
  }
  const isRefused = underAnyOf([...dangers.keys()]);
  const others = written.filter(({ path }) => !isRefused(path) && !isAllowed(path));
  const holding = await withSecretValue(at, others);
  return [...dangers.values(), ...holding.map((path) => ({ path, why: HOLDS_SECRET }))];
}

/** `undo` says how to take back the commits that hold the files, if any do. */
export function unsafeRefusal({ layout }: Project, dangers: readonly Danger[], undo?: string): Refusal {
  const values = dangers.filter(({ why }) => why === HOLDS_SECRET).length;
  const fixes = undo ? [undo] : [];
  if (values > 0) fixes.push('Take the value out, and have the code read it from the environment');
  if (values < dangers.length) fixes.push('Add the new files to .gitignore or delete them');
  const described = dangers.map(({ path, why }) => `${layout.fromTop(path)} (${why})`);
  return new Refusal(
    'UNSAFE_FILES',
    `These files should not be committed: ${shortList(described, 20)}.`,
    advice`${fixes.join('. ')}; or, if they do belong in the repository, name them ${ALLOW}.`,
    { files: dangers.map(({ path }) => layout.fromTop(path)) },
  );
}

function markersIn(bytes: Buffer | undefined): number {
  if (!bytes || (!bytes.includes('<<<<<<<') && !bytes.includes('>>>>>>>')) || bytes.includes(0)) return 0;
  return bytes.toString('latin1').match(/^(?:<{7}|>{7})(?: |\r?$)/gm)?.length ?? 0;
}

export function conflictRefusal(project: Project, message: string, paths: readonly string[], hint: Words): Refusal {
  const files = paths.map(project.layout.fromTop);
  return new Refusal('MERGE_CONFLICT', `${message}: ${shortList(files, 20)}.`, hint, { files });
}

/** Refuses files with more conflict markers than `base` has in them. */
export async function requireNoMarkers(at: AttemptCheckout, files: { path: string }[], base: string): Promise<void> {
  const { project, attempt, checkout } = at;
  const isAllowed = allowedBy(project, attempt);
  const marked: string[] = [];
  for (const { path } of files) {
    const count = markersIn(bytesOnDisk(checkout, path));
    if (count > 0 && !isAllowed(path) && count > markersIn(await fileAt(checkout, base, path))) marked.push(path);
  }
  const hint = advice`Edit them to what both sides need, without the <<<<<<< and >>>>>>> lines, then ${AGAIN}. Name a file ${ALLOW} if its markers are meant.`;
  if (marked.length > 0) throw conflictRefusal(project, 'Conflict markers are left in', marked, hint);
}

/** Git writes markers only into a text that both sides have. */
function isUndecided(checkout: Checkout, { path, conflict }: StatusEntry): boolean {
  if (!conflict) return false;
  if ((conflict === 'UU' || conflict === 'AA') && bytesOnDisk(checkout, path)?.includes(0) === false) return false;
  const merged = statOf(join(checkout.gitDir, 'MERGE_HEAD'))?.mtimeMs ?? Number.POSITIVE_INFINITY;
  const stats = statOf(join(checkout.top, path));
  return stats !== undefined && stats.ctimeMs <= merged;
}

/** A conflict that leaves no markers (a binary file, a deletion) counts as resolved only once someone has acted on it. */
export function requireDecided({ project, checkout }: AttemptCheckout, entries: readonly StatusEntry[]): void {
  const undecided = entries.filter((entry) => isUndecided(checkout, entry)).map(({ path }) => path);
  const hint = advice`For each, keep it (git add), change it or delete it, then ${AGAIN}.`;
  if (undecided.length > 0) throw conflictRefusal(project, 'These conflicts are not resolved yet', undecided, hint);
}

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
  const message = `The messages of these commits hold a secret: ${shortList(commits)}.`;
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
