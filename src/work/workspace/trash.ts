// Keeps the files that may be someone's work, and tells them from those that a tool can make again. In doubt, a file is work.
import { readdirSync, readFileSync, rmdirSync, rmSync, type Stats } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { addTo } from '../../model/collections.js';
import { shortList } from '../../model/names.js';
import { freePath, setAside, statOf } from '../../platform/disk/disk.js';
import { underAnyOf } from '../../platform/git/status.js';
import { ifPossible } from '../../platform/if-possible.js';
import { Folder, foldersAbove } from '../../toolchains/folder.js';
import { builderOf, CACHE, DEPENDENCY_FOLDER, isBuildCache, RECEIPT, TOOLCHAINS } from '../../toolchains/toolchains.js';

/** More changed files than this are not a person's, in a folder where a tool has been at work. */
const MOST_EDITS = 50;

const LARGEST_TEXT = 2 ** 20;

/** What any tool writes in its cache. */
const BOOKKEEPING = /\/(?:CACHEDIR\.TAG|\.gitignore)$|\.(?:d|lock|log|map|stamp)$/;

function isText(file: string): boolean {
  const size = statOf(file)?.size ?? 0;
  // One that cannot be read is in doubt.
  return size > 0 && size <= LARGEST_TEXT && !ifPossible(() => readFileSync(file).includes(0));
}

/** Keeps what someone may have written in the build cache at `folder`: repositories, and text where its tools write none. */
function judgeOfBuild(top: string, folder: string): Judge {
  const builder = builderOf(join(top, folder));
  const patterns = [BOOKKEEPING, ...(builder ? [builder] : TOOLCHAINS).flatMap(({ generated }) => generated ?? [])];
  const isGenerated = (way: string): boolean =>
    patterns.some((pattern) => pattern.test(`${posix.basename(folder)}/${way}`));
  const repositories: string[] = [];
  /** By their subfolder of the cache and their ending: a tool writes many of a kind. */
  const kinds = new Map<string, string[]>();
  const visit = (dir: string): void => {
    for (const entry of ifPossible(() => readdirSync(join(top, folder, dir), { withFileTypes: true })) ?? []) {
      const way = dir + entry.name;
      if (isGenerated(entry.isDirectory() ? `${way}/` : way)) continue;
      const path = `${folder}/${way}`;
      if (entry.isDirectory()) {
        if (statOf(join(top, path, '.git'))) repositories.push(path);
        else visit(`${way}/`);
      } else if (entry.isFile() && isText(join(top, path))) {
        addTo(kinds, `${dir.split('/')[0]}/${posix.extname(way)}`, path);
      }
    }
  };
  visit('');
  const kept = [...repositories, ...[...kinds.values()].filter(({ length }) => length <= MOST_EDITS).flat()];
  const [isKept, holders] = [underAnyOf(kept), new Set(kept.flatMap(foldersAbove))];
  return (path) => (holders.has(path) ? undefined : !isKept(path));
}

/** File times move in steps of up to this many milliseconds. */
const CLOCK_STEP = 10;

/** A folder stands for its files where they are all kept, or all disposable. */
type Sorted = Record<'kept' | 'disposable', string[]>;

/** Says whether a file is disposable. Of a folder it may say nothing, to be asked about each entry. */
type Judge = (path: string, stats: Stats) => boolean | undefined;

function isDependencyCache(path: string): boolean {
  const folder = DEPENDENCY_FOLDER.exec(path)?.[0];
  return folder !== undefined && CACHE.test(basename(folder) + path.slice(folder.length));
}

/** A move counts as a write. But pnpm and uv link one file into many folders, and each link changes its status time. */
export function writtenAt({ nlink, mtimeMs, ctimeMs }: Stats): number {
  return nlink > 1 ? mtimeMs : ctimeMs;
}

function entriesOf(top: string, folder: string): string[] | undefined {
  return ifPossible(() => readdirSync(join(top, folder)))?.map((name) => `${folder}/${name}`);
}

type Entry = [path: string, stats: Stats];

/** All that is at or under `paths`. Of a folder that `isOpened` turns down, only the folder itself. */
export function walk(top: string, paths: readonly string[], isOpened?: (...entry: Entry) => boolean): Entry[] {
  return paths.flatMap((path): Entry[] => {
    const stats = ifPossible(() => statOf(join(top, path)));
    if (!stats) return [];
    const inner = stats.isDirectory() && isOpened?.(path, stats) !== false ? entriesOf(top, path) : undefined;
    return [[path, stats], ...walk(top, inner ?? [], isOpened)];
  });
}

/** A receipt is the file that a package manager writes last. Gives when installs ended, and the folders they went into. */
function installsIn(listing: ReadonlyMap<string, Stats>): { times: number[]; homes: string[] } {
  const [ends, firsts] = [new Map<string, number>(), [] as number[]];
  for (const [path, stats] of listing) {
    if (!stats.isFile() || !DEPENDENCY_FOLDER.test(path) || !RECEIPT.test(path)) continue;
    let receipt = path;
    while (RECEIPT.test(dirname(receipt))) receipt = dirname(receipt);
    ends.set(receipt, Math.max(ends.get(receipt) ?? 0, stats.mtimeMs));
    // A receipt that is written over at each install still has the date of the first.
    if (receipt === path && stats.birthtimeMs > 0) firsts.push(Math.min(stats.birthtimeMs, stats.mtimeMs));
  }
  return { times: [...ends.values(), ...firsts], homes: [...new Set([...ends.keys()].map(dirname))] };
}

/** The files of an installed folder that the package manager did not write. Nothing if it has no receipt. */
function patchesIn(listing: ReadonlyMap<string, Stats>): Set<string> | undefined {
  const { times, homes } = installsIn(listing);
  if (times.length === 0) return undefined;
  const latest = Math.max(...times);
  // An install leaves other packages alone, and gives one that it replaces a new folder. So a file that was written
  // into a package which an earlier install had finished is a patch too.
  const isInterim = (path: string, stats: Stats): boolean => {
    const folder = dirname(path);
    const born = listing.get(folder)?.birthtimeMs;
    if (!born || !stats.isFile()) return false;
    // A folder with the very time of a receipt is that install's last, or the first of the package that follows at once.
    const isAfter = (time: number): boolean => born <= time && time + (born < time ? 0 : CLOCK_STEP) < writtenAt(stats);
    if (!times.some(isAfter)) return false;
    return !basename(folder).startsWith('.') && homes.some((home) => folder.startsWith(`${home}/`));
  };
  const [later, interim] = [[] as string[], [] as string[]];
  for (const [path, stats] of listing) {
    if (stats.isDirectory() || RECEIPT.test(path)) continue;
    if (writtenAt(stats) > latest) later.push(path);
    else if (isInterim(path, stats)) interim.push(path);
  }
  return new Set(interim.length > MOST_EDITS ? later : [...later, ...interim]);
}

/** The judge of all that is in a dependency folder or a build cache. Nothing for any other folder. */
function judgeOf(top: string, folder: string): Judge | undefined {
  const isDependencies = DEPENDENCY_FOLDER.test(folder);
  if (!isDependencies && !isBuildCache(join(top, folder))) return undefined;
  if (isDependencies && isDependencyCache(folder)) return () => true;
  if (!isDependencies && builderOf(join(top, folder))) return judgeOfBuild(top, folder);
  const found = walk(top, entriesOf(top, folder) ?? [], (path) => !isDependencyCache(path));
  const listing = new Map(found.filter(([path]) => !isDependencyCache(path)));
  // A virtual environment calls itself a cache too, whatever its name, and may hold a patch.
  if (!isDependencies && ![...listing.keys()].some((path) => DEPENDENCY_FOLDER.test(path)))
    return judgeOfBuild(top, folder);
  const patches = patchesIn(listing);
  if (!patches) return (path) => isDependencyCache(path) || listing.size === 0;
  const files = [...listing].flatMap(([path, stats]) => (stats.isDirectory() ? [] : path));
  const owner = basename(DEPENDENCY_FOLDER.exec(files.find((path) => RECEIPT.test(path)) ?? '')?.[0] ?? '');
  for (const { dependencies } of TOOLCHAINS.filter((each) => each.dependencies?.folders.includes(owner)))
    for (const path of dependencies?.unaccounted?.(new Folder(top, folder, files)) ?? [])
      patches.add(`${folder}/${path}`);
  return (path, stats) => {
    if (isDependencyCache(path)) return true;
    return stats.isDirectory() ? undefined : listing.has(path) && !patches.has(path);
  };
}

/** Sorts ignored files and folders of the checkout at `top`. It changes nothing. */
export function sortIgnored(top: string, paths: readonly string[]): Sorted {
  const judges = new Map<string, Judge | undefined>();
  /** The outermost one counts. Git may list a folder's entries and not the folder, as when it ignores itself. */
  const judgeIn = (folder: string): Judge | undefined => {
    if (folder === '.') return undefined;
    if (!judges.has(folder)) judges.set(folder, judgeIn(dirname(folder)) ?? judgeOf(top, folder));
    return judges.get(folder);
  };
  const sort = (path: string): Sorted => {
    const whole = (isDisposable = false): Sorted =>
      isDisposable ? { kept: [], disposable: [path] } : { kept: [path], disposable: [] };
    const stats = ifPossible(() => statOf(join(top, path)));
    if (!stats?.isDirectory()) return whole(stats && judgeIn(dirname(path))?.(path, stats));
    const entries = entriesOf(top, path);
    // A repository may have commits of its own.
    if (!entries || entries.includes(`${path}/.git`)) return whole();
    const judge = judgeIn(path);
    const judged = judge?.(path, stats);
    if (judged !== undefined || entries.length === 0) return whole(judged ?? judge !== undefined);
    const inner = together(entries.map(sort));
    return inner.kept.length > 0 && inner.disposable.length > 0 ? inner : whole(inner.kept.length === 0);
  };
  return together(paths.map(sort));
}

function together(parts: readonly Sorted[]): Sorted {
  return { kept: parts.flatMap(({ kept }) => kept), disposable: parts.flatMap(({ disposable }) => disposable) };
}

/** Of the paths that were added or changed since `setup` made its files, those that may be someone's work. */
export function workAmongInstalled(top: string, added: readonly string[], changed: readonly string[]): string[] {
  const folderOf = (path: string): string | undefined => DEPENDENCY_FOLDER.exec(path)?.[0];
  const installed = new Set([...added, ...changed].filter((path) => RECEIPT.test(path)).map(folderOf));
  // The inventory shows an edit to a package even where its time does not, as after a later install.
  const edits = changed.filter((path) => folderOf(path) && !RECEIPT.test(path) && !isDependencyCache(path));
  const isByInstall = (path: string): boolean => edits.length > MOST_EDITS && installed.has(folderOf(path));
  const patches = new Set(edits.filter((path) => !isByInstall(path)));
  const others = [...added, ...changed].filter((path) => !patches.has(path));
  return [...patches, ...sortIgnored(top, others).kept];
}

/** Moves files out of a workspace into its attempt's trash, and says so. */
export class Trash {
  private readonly moved: string[] = [];

  constructor(
    private readonly workspace: { project: Project; top: string; trash: string },
    private readonly call: Call,
  ) {}

  keep = (name: string, from = join(this.workspace.top, name)): void => {
    if (setAside(from, this.workspace.project.layout.local(this.workspace.trash, name))) this.moved.push(name);
  };

  /** Warns of what was moved since the last report, and gives the trash's path if anything was. */
  report(what: string): string | undefined {
    if (this.moved.length === 0) return undefined;
    this.call.warn(`${what} was moved to ${this.workspace.trash}: ${shortList(this.moved.splice(0))}.`);
    return this.workspace.trash;
  }
}

/**
 * For `paths` that a transaction is about to move whole from `top` to `trash`: gives a function that then deletes their disposable
 * parts there. That is no step of its own, since after a crash someone may have written in them, and keeping is safe.
 */
export function planTrashCleanup(top: string, paths: readonly string[], trash: string): () => void {
  const { disposable } = sortIgnored(top, paths);
  const targets = paths.flatMap((path) => {
    const target = freePath(join(trash, path));
    const parts = disposable.filter((part) => part === path || part.startsWith(`${path}/`));
    return parts.map((part) => target + part.slice(path.length));
  });
  const remove = (path: string): void => {
    rmSync(path, { recursive: true, force: true });
    // This throws at the first folder that holds something else.
    for (let folder = dirname(path); folder !== dirname(trash); folder = dirname(folder)) rmdirSync(folder);
  };
  return () => {
    for (const path of targets) ifPossible(() => remove(path));
  };
}
