import { accessSync, chmodSync, constants, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { texts } from '../../../core/store/attempt-fields.js';
import { realPath } from '../../../core/store/layout.js';
import { LocalStore, type StoreFile } from '../../../core/store/local-store.js';
import { digest, slugOf } from '../../../model/names.js';
import { Refusal, refusalOf } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { homeFolder, statOf } from '../../../platform/disk/disk.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { treeOnDisk } from '../../../platform/git/commit-tree.js';
import { changesBetween, changesOnDisk } from '../../../platform/git/commits.js';
import { resetHard, restorePaths } from '../../../platform/git/staging.js';
import { underAnyOf, withoutSlash } from '../../../platform/git/status.js';
import { linkOf } from '../../../platform/git/worktrees/links.js';
import { removeAllBut } from '../../../platform/git/worktrees/wipe.js';
import {
  addEmptyWorktree,
  checkOutSubmodules,
  lockWorktree,
  removeWorktree,
  worktreeAt,
} from '../../../platform/git/worktrees/worktrees.js';
import { ifPossible } from '../../../platform/if-possible.js';
import type { Folder } from '../../../toolchains/folder.js';
import { checkOutputAround, DEPENDENCY_FOLDER } from '../../../toolchains/toolchains.js';
import { Isolation } from '../isolation.js';
import { pathsOf } from '../workspace.js';
import { type CheckEffects, NO_EFFECTS } from './check-effects.js';
import { buildsAmong, outliveSecondOf, stillTrusted } from './incremental-builds.js';
import { installInputs, planOf, projectFolderIn, toolchainInstalls } from './setup-plan.js';
import { type CommandSite, type SetupOptions, WarmCheckout } from './warm-checkout.js';

/** The `PHASELINE_SLOT` of the clean checkout, far from those of the phases. */
const SLOT = '99';

/** The checkout with a commit's files, before `copy` and `setup`. */
interface CheckedOut {
  warm: WarmCheckout;
  commit: string;
  /** The project's folder, with the commit's files. */
  folder: Folder;
  /** What it holds besides the commit, and the builds among that which can be trusted. */
  extras: string[];
  builds: string[];
  /** Files that Git calls changed as soon as it has written them, as with mixed line ends. */
  unstable: string[];
}

export interface ReadyCheckout {
  isolation: Isolation;
  failedInstalls: WarmCheckout['failedInstalls'];
  /** Whether a change to any file may break its set-up. */
  setupReadsCode: boolean;
  /** Ends a run of the checks. Gives what they and `setup` have done to the commit's files. */
  release(wasCutShort: boolean): Promise<CheckEffects>;
}

/** What the checkout holds besides its commit. */
async function extrasIn(warm: WarmCheckout) {
  const { entries, ignored } = await warm.status();
  const untracked = pathsOf(entries.filter(({ unstaged }) => unstaged === '?'));
  const changed = entries.filter(({ unstaged }) => unstaged !== '?');
  return { extras: [...ignored, ...untracked].map(withoutSlash), untracked, changed };
}

const noteOf = (warm: WarmCheckout): Partial<CheckoutNote> => noteIn(warm.store).read() ?? {};

/**
 * A warm checkout that holds exactly a commit, plus what `copy` and `setup` make and the builds that can be trusted.
 * Nothing in it is anyone's work. Its note says which of those layers are whole, and is cleared before any is touched.
 */
export class CleanCheckout {
  private checkout: Checkout | undefined;
  private readonly path: string;

  /** Without a `purpose` it is the one that the project keeps, which only the holder of the landing slot may use. */
  constructor(
    private readonly project: Project,
    private readonly call: Call,
    private readonly rules: Rules,
    private readonly purpose?: string,
    path = cleanCheckoutPath(project, purpose),
  ) {
    this.checkout = purpose ? undefined : keptCheckout(project);
    this.path = this.checkout?.top ?? path;
  }

  site(log: 'verify' | 'setup', signal?: AbortSignal): CommandSite {
    const { root, layout, store } = this.project;
    return {
      cwd: join(this.path, layout.prefix.replace(/\/$/, '')),
      env: { PHASELINE_ROOT: root, PHASELINE_SLOT: SLOT },
      log: store.path(`logs/.${this.purpose ?? 'clean'}.${log}.log`),
      seconds: this.rules.verify_timeout,
      passEnv: this.rules.pass_env,
      signal,
    };
  }

  has(path: string): boolean {
    return statOf(join(this.path, path)) !== undefined;
  }

  private open(checkout: Checkout): WarmCheckout {
    return new WarmCheckout(this.project, this.call, checkout, this.site('setup'));
  }

  private amend(warm: WarmCheckout, fields: Partial<CheckoutNote>): void {
    const project = this.purpose ?? this.project.store.dir;
    noteIn(warm.store).write({ project, teardown: [], ...noteOf(warm), ...fields });
  }

  /** Changes when `setup` has to run again, whatever the commit. */
  private recipeFor(copied: readonly string[] = []): string {
    const stamps = copied.map((path) => statOf(join(this.project.checkout.top, path))?.mtimeMs);
    return digest([this.rules.setup, this.rules.setup_inputs, this.rules.copy, stamps]);
  }

  /** For remembering runs: what the checks depend on besides the commit. */
  get recipe(): string {
    return this.recipeFor(this.checkout && noteOf(this.open(this.checkout)).install?.copied);
  }

  /** It undoes all of `setup`, the install too. */
  private async tearDown(warm: WarmCheckout): Promise<void> {
    const { teardown = [] } = noteOf(warm);
    if (teardown.length === 0) return;
    this.amend(warm, { install: undefined });
    await warm.runTeardown(teardown);
    this.amend(warm, { teardown: [] });
  }

  /** Moves the checkout from its last commit to this one. Undefined if it is no use. */
  private async move(warm: WarmCheckout, commit: string): Promise<CheckedOut | undefined> {
    const { project, rules } = this;
    const { checkout } = warm;
    const { commit: last, install, built_at } = noteOf(warm);
    // On a branch, as a check may leave it, a reset would move that branch.
    if (!last || (await checkout.branch()) !== undefined) return undefined;
    const changes = await changesBetween(checkout, last, commit);
    if (changes.some(({ submodule }) => submodule)) return undefined;
    const isInput = installInputs(project, rules);
    const holds = install?.recipe === this.recipe && !changes.some(({ path }) => isInput(path));
    if (!holds || install.is_followed) await this.tearDown(warm);
    if (built_at) await outliveSecondOf(built_at);
    this.amend(warm, { commit, built_at: undefined, ...(!holds && { install: undefined }) });
    await resetHard(checkout, commit);
    const [{ extras, changed }, folder] = await Promise.all([
      extrasIn(warm),
      projectFolderIn(project, checkout, 'tracked'),
    ]);
    if (changed.some(({ submodule }) => submodule)) return undefined;
    const ofSetup = (rules.setup_inputs && noteOf(warm).install?.builds) ?? [];
    const isControl = project.layout.controlTest();
    const code = changes.filter(({ path }) => !isControl(path));
    const builds = built_at ? stillTrusted(folder.topLevel, buildsAmong(this.path, extras), code, ofSetup) : [];
    return { warm, commit, folder, extras, builds, unstable: changed.map(({ path }) => path) };
  }

  private async remake(commit: string): Promise<CheckedOut> {
    if (this.checkout) await this.drop();
    const checkout = await makeCheckout(this.project, this.call, this.path, commit);
    this.checkout = checkout;
    const warm = this.open(checkout);
    await resetHard(checkout, commit);
    this.amend(warm, {});
    await checkOutSubmodules(checkout);
    this.amend(warm, { commit });
    const unstable = pathsOf(await changesOnDisk(checkout, commit));
    const folder = await projectFolderIn(this.project, checkout, 'tracked');
    return { warm, commit, folder, extras: [], builds: [], unstable };
  }

  /** Clears away all but the last install and the builds. False if that install is not as it was left. */
  private async reuseInstall({ warm, extras, builds }: CheckedOut, commands: readonly string[]): Promise<boolean> {
    const { install } = noteOf(warm);
    if (!install || digest(install.commands) !== digest(commands)) return false;
    if (!install.builds.every((path) => builds.includes(path)) || !warm.resetToInventory(install.made)) return false;
    removeAllBut(this.path, extras, [...install.made, ...builds]);
    return (await warm.copyIn(this.rules)).every(underAnyOf(install.copied));
  }

  /** Notes what the install made, unless it changed tracked files: the next commit would undo that. */
  private async noteInstall(found: CheckedOut, commands: readonly string[], copied: string[]): Promise<void> {
    const { warm, commit, unstable } = found;
    const isEmpty = commands.length + this.rules.copy.length === 0;
    const { extras = [], changed = [] } = isEmpty ? {} : await extrasIn(warm);
    const paths = changed.flatMap(({ path, submodule }) => (submodule || unstable.includes(path) ? [] : path));
    // All that a package manager rewrites is its lockfile, in its own version's style.
    if (!this.rules.setup_inputs) await restorePaths(warm.checkout, commit, paths);
    else if (paths.length > 0) return;
    const builds = buildsAmong(this.path, extras);
    const isBuild = underAnyOf(builds);
    const made = extras.filter((path) => !isBuild(path) && !found.builds.some(underAnyOf([path])));
    warm.takeInventory(made);
    this.amend(warm, { install: { commands, recipe: this.recipeFor(copied), made, copied, builds } });
  }

  /** Brings the checkout to the commit, and sets it up. Undefined when it was stopped. A `setup` that fails is a refusal. */
  async prepare(commit: string, watch: Pick<SetupOptions, 'signal' | 'starting'>): Promise<ReadyCheckout | undefined> {
    const { project, rules } = this;
    let moved: CheckedOut | undefined;
    // Whatever Git finds wrong with it, a new one is the cure.
    if (this.checkout) await refusalOf(this.move(this.open(this.checkout), commit).then((found) => (moved = found)));
    const found = moved ?? (await this.remake(commit));
    const { warm, folder } = found;
    mkdirSync(warm.site.cwd, { recursive: true });
    const plan = planOf(rules.setup ?? toolchainInstalls(folder, project.root), rules, folder);
    const isolation = new Isolation(project, warm.checkout, folder, true);
    const defaultFor = rules.setup ? undefined : 'the clean checkout';
    const options = { ...watch, env: () => isolation.forSetup(), defaultFor };
    if (!(await this.reuseInstall(found, plan.install))) {
      await this.tearDown(warm);
      this.amend(warm, { install: undefined, teardown: rules.teardown });
      if (moved) removeAllBut(this.path, (await extrasIn(warm)).extras, found.builds);
      const copied = await warm.copyIn(rules);
      if (!(await warm.runSetup(plan.install, options))) return undefined;
      if (warm.failedInstalls.size === 0) await this.noteInstall(found, plan.install, copied);
    }
    const setupReadsCode = plan.build.length > 0;
    const { install } = noteOf(warm);
    if (setupReadsCode)
      this.amend(warm, { teardown: rules.teardown, install: install && { ...install, is_followed: true } });
    if (!(await warm.runSetup(plan.build, options))) return undefined;
    const release = (wasCutShort: boolean): Promise<CheckEffects> => this.release(found, wasCutShort);
    return { isolation, failedInstalls: warm.failedInstalls, setupReadsCode, release };
  }

  private async release({ warm, commit, folder, unstable }: CheckedOut, wasCutShort: boolean): Promise<CheckEffects> {
    const { checkout } = warm;
    const { extras, untracked, changed } = await extrasIn(warm);
    const builds = buildsAmong(this.path, extras);
    // A compiler that was killed may have left half a file that looks up to date.
    if (builds.length > 0 && !wasCutShort) this.amend(warm, { built_at: Date.now() });
    const isKnown = underAnyOf([...builds, ...(noteOf(warm).install?.made ?? [])]);
    const written = untracked.filter((path) => !isKnown(path));
    if (changed.length + written.length === 0 && (await checkout.resolve('HEAD')) === commit) return NO_EFFECTS;

    const { layout } = this.project;
    const isControl = layout.controlTest();
    const rewritten = (await changesOnDisk(checkout, commit)).filter(
      ({ path, submodule }) => !submodule && !isControl(path) && !unstable.includes(path),
    );
    const committed = new Set(written.length > 0 ? folder.files.map((path) => posix.extname(path)) : []);
    const mayBeSource = (path: string): boolean =>
      posix.extname(path) !== '' &&
      committed.has(posix.extname(path)) &&
      !DEPENDENCY_FOLDER.test(path) &&
      !checkOutputAround(layout.fromTop(path));
    return {
      added: written.filter(mayBeSource),
      deleted: pathsOf(rewritten.filter(({ kind }) => kind === 'D')),
      tree: rewritten.length > 0 ? await treeOnDisk(checkout, commit, pathsOf(rewritten)) : undefined,
    };
  }

  async drop(): Promise<void> {
    const checkout = this.checkout ?? worktreeAt(this.project.checkout, this.path);
    if (checkout) await this.tearDown(this.open(checkout));
    await removeCheckout(this.project, this.call, this.path);
    this.checkout = undefined;
  }
}

const NOTE = 'phaseline-checks.json';

const noteSchema = z.lazy(() =>
  z.object({
    /** The local store of the project that keeps it. */
    project: z.string(),
    /** What undoes the last `setup` that was begun. */
    teardown: texts,
    /** What it was last moved to. */
    commit: z.string().optional(),
    /** When the checks on that ended, if they ran to their end. */
    built_at: z.number().optional(),
    /** Absent until the install has ended well. Paths are Git's. */
    install: z
      .object({
        commands: texts,
        recipe: z.string(),
        made: texts,
        copied: texts,
        builds: texts,
        /** Commands that read the code have run after it. */
        is_followed: z.boolean().optional(),
      })
      .optional(),
  }),
);

type CheckoutNote = z.output<typeof noteSchema>;

function noteIn(store: LocalStore): StoreFile<CheckoutNote> {
  return store.json(NOTE, noteSchema);
}

/** Outside the project, or tools that search the folders above would find the root's dependencies and settings. */
function cacheFolder(): string {
  return realPath(join(homeFolder('.cache', 'XDG_CACHE_HOME'), 'phaseline', 'checks'));
}

/** Where a new clean checkout of the project goes. One for another `purpose` is not kept. */
function cleanCheckoutPath({ root, store }: Project, purpose = ''): string {
  return join(cacheFolder(), `${slugOf(basename(root))}-${digest([store.dir, purpose])}`);
}

/** The checkout that the project keeps. A process with another environment may have put it elsewhere. */
export function keptCheckout({ checkout, store }: Project): Checkout | undefined {
  const isOurs = ({ gitDir }: Checkout): boolean => noteIn(new LocalStore(gitDir)).read()?.project === store.dir;
  return checkout.siblings(NOTE).find((other) => worktreeAt(checkout, other.top) && isOurs(other));
}

async function removeCheckout(project: Project, call: Call, path: string): Promise<void> {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  await project.withLock(call, () => removeWorktree(project.checkout, path));
}

function openCache(): string[] {
  try {
    mkdirSync(cacheFolder(), { recursive: true });
    // Clean checkouts hold copies of .env and the like.
    ifPossible(() => chmodSync(cacheFolder(), 0o700));
    accessSync(cacheFolder(), constants.W_OK);
    return readdirSync(cacheFolder());
  } catch (error) {
    const hint = 'Make that folder writable, or name another in XDG_CACHE_HOME where phaseline is started.';
    const message = `The clean checkout cannot be made in ${cacheFolder()}: ${(error as Error).message}.`;
    throw new Refusal('WRITE_FAILED', message, hint);
  }
}

/** Makes an empty checkout, and clears away those of projects that were moved or deleted. */
async function makeCheckout(project: Project, call: Call, path: string, commit: string): Promise<Checkout> {
  const others = dirname(path) === cacheFolder() ? openCache().map((name) => join(cacheFolder(), name)) : [path];
  for (const other of others)
    if (other === path || !existsSync(linkOf(other) ?? other)) await removeCheckout(project, call, other);
  const checkout = await project.withLock(call, () =>
    addEmptyWorktree(project.checkout, path, ['--detach', path, commit]),
  );
  lockWorktree(checkout);
  return checkout;
}
