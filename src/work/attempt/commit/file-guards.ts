// What should stay out of history: secrets, dependency folders, very large files and conflict markers.
import { readFileSync, readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Project } from '../../../core/project.js';
import { inside } from '../../../core/store/layout.js';
import type { Attempt } from '../../../core/store/state.js';
import { ALLOW, advice } from '../../../model/advice.js';
import { LIMITS } from '../../../model/limits.js';
import { some } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { statOf } from '../../../platform/disk/paths.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { isIgnoredAsFolder } from '../../../platform/git/ignored.js';
import { commitsHold, filteredSize, filterOf, stagedSize } from '../../../platform/git/objects.js';
import { type StatusEntry, underAnyOf } from '../../../platform/git/status.js';
import { declaredSubmodules } from '../../../platform/git/submodules.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { sureSecrets } from '../../../platform/secrets/known-values.js';
import { looksLikeSecretFile } from '../../../platform/secrets/mask.js';
import { headOf } from '../../../platform/secrets/settings-files.js';
import { DEPENDENCY_FOLDER } from '../../../toolchains/toolchains.js';
import { workspaceFor } from '../../workspace/select.js';
import { allowedBy } from '../../workspace/workspace.js';

/** An attempt, and the checkout whose files are judged. */
export type AttemptCheckout = { project: Project; attempt: Attempt; checkout: Checkout };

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
export type Files = { added: AddedFile[]; written: WrittenFile[] };

/** Something that should stay out of history. For a dependency folder, `path` is the folder. */
type Danger = { path: string; why: string };

const HOLDS_SECRET = 'holds the value of a secret';
const LARGEST_SEARCHED = 2 ** 24;

/** Undefined for what is no regular file, or has more than `limit` bytes. */
export function bytesOnDisk({ top }: Checkout, path: string, limit = LIMITS.newFileBytes): Buffer | undefined {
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

export function isLargeOnDisk(checkout: Checkout, path: string): boolean {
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
    `These files should not be committed: ${some(described, 20)}.`,
    advice`${fixes.join('. ')}; or, if they do belong in the repository, name them ${ALLOW}.`,
    { files: dangers.map(({ path }) => layout.fromTop(path)) },
  );
}
