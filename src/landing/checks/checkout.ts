import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import type { Checkout } from '../../git/checkout.js';
import { changesBetween, changesOnDisk } from '../../git/commits.js';
import { resetHard, restorePaths } from '../../git/staging.js';
import { bare, readStatus, type StatusEntry, within } from '../../git/status.js';
import { ignoredInSubmodules } from '../../git/submodule-clones.js';
import { checkOutSubmodules, worktreeAt } from '../../git/worktrees.js';
import { digest } from '../../plan/names.js';
import { refusalOf } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import { noteInventory } from '../../store/setup-record.js';
import { statOf } from '../../system/trash.js';
import type { Folder } from '../../toolchains/folder.js';
import { copyInto } from '../../workspace/copy.js';
import { Isolation } from '../../workspace/isolation.js';
import { stampsOf, weedMade } from '../../workspace/made.js';
import { type CommandSite, runTeardown } from '../../workspace/setup.js';
import { installInputs, planOf, projectIn, type SetupPlan, toolchainInstalls } from '../../workspace/setup-plan.js';
import { buildsAmong, outliveSecondOf, removeAllBut, stillTrusted } from './builds.js';
import { type CheckoutNote, keptCheckout, makeCheckout, noteIn, placeFor, removeCheckout } from './home.js';
import { type Effects, effectsIn, NO_TRACES } from './rewritten.js';
import { CleanSetup, type SetupWatch } from './setup.js';

/** The `PHASELINE_SLOT` of the clean checkout, far from those of the phases. */
const SLOT = '99';

/** The checkout with a commit's files, before `copy` and `setup`. */
interface Filled {
  checkout: Checkout;
  /** The project's folder, with the commit's files. */
  folder: Folder;
  /** What it holds besides the commit, and the builds among that which can be trusted. */
  extras: string[];
  builds: string[];
  /** Files that Git calls changed as soon as it has written them, as with mixed line ends. */
  unstable: string[];
}

/** The checkout, ready for checks. */
export interface Held {
  isolation: Isolation;
  failedInstalls: CleanSetup['failedInstalls'];
  /** Whether a change to any file may break its set-up. */
  setupReadsCode: boolean;
  /** Ends a run of the checks. Gives what they and `setup` have done to the commit's files. */
  release(wasCutShort: boolean): Promise<Effects>;
}

/** What the checkout holds besides its commit. */
async function extrasIn(
  checkout: Checkout,
): Promise<{ extras: string[]; untracked: string[]; changed: StatusEntry[] }> {
  const { entries, ignored } = await readStatus(checkout, { ignored: true, thorough: true });
  const untracked = entries.filter(({ unstaged }) => unstaged === '?').map(({ path }) => path);
  const extras = [...ignored, ...(await ignoredInSubmodules(checkout)), ...untracked].map(bare);
  return { extras, untracked, changed: entries.filter(({ unstaged }) => unstaged !== '?') };
}

/**
 * A checkout that holds exactly a commit, plus what `copy` and `setup` make and the builds that can be trusted. Nothing
 * in it is anyone's work.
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
    path = placeFor(project, purpose),
  ) {
    this.checkout = purpose ? undefined : keptCheckout(project);
    this.path = this.checkout?.top ?? path;
  }

  site(log: 'verify' | 'setup', signal?: AbortSignal): CommandSite {
    const { root, layout } = this.project;
    return {
      cwd: join(this.path, layout.prefix.replace(/\/$/, '')),
      env: { PHASELINE_ROOT: root, PHASELINE_SLOT: SLOT },
      log: join(layout.stateDir, 'logs', `.${this.purpose ?? 'clean'}.${log}.log`),
      seconds: this.rules.verify_timeout,
      passEnv: this.rules.pass_env,
      signal,
    };
  }

  has(path: string): boolean {
    return statOf(join(this.path, path)) !== undefined;
  }

  private get note(): Partial<CheckoutNote> {
    return (this.checkout && noteIn(this.checkout).read()) ?? {};
  }

  private amend(checkout: Checkout, fields: Partial<CheckoutNote>): void {
    noteIn(checkout, this.project.layout.stateDir).write({
      project: this.purpose ?? this.project.layout.stateDir,
      teardown: [],
      ...this.note,
      ...fields,
    });
  }

  /** Changes when `setup` has to run again, whatever the commit. */
  private recipeFor(copied: readonly string[]): string {
    const stamps = copied.map((path) => statOf(join(this.project.checkout.top, path))?.mtimeMs);
    return digest([this.rules.setup, this.rules.setup_inputs, this.rules.copy, stamps]);
  }

  /** For remembering runs: what the checks depend on besides the commit. */
  get recipe(): string {
    return this.recipeFor(this.note.install?.copied ?? []);
  }

  /** It undoes all of `setup`, the install too. */
  private async tearDown(checkout: Checkout): Promise<void> {
    const [site, { teardown = [] }] = [this.site('setup'), noteIn(checkout).read() ?? {}];
    if (teardown.length === 0) return;
    this.amend(checkout, { teardown, install: undefined });
    if (statOf(site.cwd)) await runTeardown(this.call, site, teardown);
    this.amend(checkout, { teardown: [] });
  }

  /** Moves the checkout from its last commit to this one. Undefined if it is no use. */
  private async move(checkout: Checkout, commit: string): Promise<Filled | undefined> {
    const { commit: last, install, built_at } = this.note;
    // On a branch, as a check may leave it, a reset would move that branch.
    if (!last || (await checkout.branch()) !== undefined) return undefined;
    const changes = await changesBetween(checkout, last, commit);
    if (changes.some(({ submodule }) => submodule)) return undefined;
    const isInput = installInputs(this.project, this.rules);
    const holds = install?.recipe === this.recipe && !changes.some(({ path }) => isInput(path));
    if (!holds || install.is_followed) await this.tearDown(checkout);
    if (built_at) await outliveSecondOf(built_at);
    this.amend(checkout, { commit, built_at: undefined, ...(!holds && { install: undefined }) });
    await resetHard(checkout, commit);
    const { extras, changed } = await extrasIn(checkout);
    if (changed.some(({ submodule }) => submodule)) return undefined;
    const ofSetup = (this.rules.setup_inputs && this.note.install?.builds) ?? [];
    const folder = await projectIn(this.project, checkout, 'tracked');
    const isControl = this.project.layout.controlTest();
    const code = changes.filter(({ path }) => !isControl(path));
    const builds = built_at ? stillTrusted(folder.topLevel, buildsAmong(this.path, extras), code, ofSetup) : [];
    return { checkout, folder, extras, builds, unstable: changed.map(({ path }) => path) };
  }

  private async remake(commit: string): Promise<Filled> {
    if (this.checkout) await this.drop();
    const checkout = await makeCheckout(this.project, this.call, this.path, commit);
    this.checkout = checkout;
    await resetHard(checkout, commit);
    this.amend(checkout, {});
    await checkOutSubmodules(checkout);
    this.amend(checkout, { commit });
    const unstable = (await changesOnDisk(checkout, commit)).map(({ path }) => path);
    return { checkout, folder: await projectIn(this.project, checkout, 'tracked'), extras: [], builds: [], unstable };
  }

  /** Clears away all but the last install and the builds. False if that install is not as it was left. */
  private async keepsInstall({ checkout, extras, builds }: Filled, { install: commands }: SetupPlan): Promise<boolean> {
    const { install } = this.note;
    if (!install || digest(install.commands) !== digest(commands)) return false;
    if (!install.builds.every((path) => builds.includes(path))) return false;
    const remove = (path: string): void => rmSync(join(this.path, path), { recursive: true, force: true });
    if (!weedMade(checkout, install.made, remove)) return false;
    removeAllBut(this.path, extras, [...install.made, ...builds]);
    return (await copyInto(this.project, this.call, checkout, this.rules.copy)).every(within(install.copied));
  }

  /** Notes what the install made, unless it changed tracked files: the next commit would undo that. */
  private async noteInstall(filled: Filled, commit: string, plan: SetupPlan, copied: string[]): Promise<void> {
    const { checkout, unstable } = filled;
    const isEmpty = plan.install.length + this.rules.copy.length === 0;
    const { extras = [], changed = [] } = isEmpty ? {} : await extrasIn(checkout);
    const paths = changed.flatMap(({ path, submodule }) => (submodule || unstable.includes(path) ? [] : path));
    // All that a package manager rewrites is its lockfile, in its own version's style.
    if (!this.rules.setup_inputs) await restorePaths(checkout, commit, paths);
    else if (paths.length > 0) return;
    const builds = buildsAmong(this.path, extras);
    const isBuild = within(builds);
    const made = extras.filter((path) => !isBuild(path) && !filled.builds.some(within([path])));
    noteInventory(checkout, this.project.layout.stateDir, stampsOf(checkout, made));
    const install = { commands: plan.install, recipe: this.recipeFor(copied), made, copied, builds };
    this.amend(checkout, { install });
  }

  /** Undefined when it was stopped. A `setup` that fails is a refusal. */
  async hold(commit: string, { signal, starting }: SetupWatch): Promise<Held | undefined> {
    const { project, call, rules } = this;
    let moved: Filled | undefined;
    // Whatever Git finds wrong with it, a new one is the cure.
    if (this.checkout) await refusalOf(this.move(this.checkout, commit).then((filled) => (moved = filled)));
    const filled = moved ?? (await this.remake(commit));
    const { checkout, folder } = filled;
    const site = this.site('setup', signal);
    mkdirSync(site.cwd, { recursive: true });
    const plan = planOf(rules.setup ?? toolchainInstalls(folder, project.root), rules, folder);
    const isolation = new Isolation(project, checkout, folder, true);
    const setup = new CleanSetup(call, rules, site, isolation, starting);
    if (!(await this.keepsInstall(filled, plan))) {
      await this.tearDown(checkout);
      this.amend(checkout, { install: undefined, teardown: rules.teardown });
      if (moved) removeAllBut(this.path, (await extrasIn(checkout)).extras, filled.builds);
      const copied = await copyInto(project, call, checkout, rules.copy);
      if (!(await setup.run(plan.install))) return undefined;
      if (setup.failedInstalls.size === 0) await this.noteInstall(filled, commit, plan, copied);
    }
    const { install } = this.note;
    if (plan.build.length > 0)
      this.amend(checkout, { teardown: rules.teardown, install: install && { ...install, is_followed: true } });
    if (!(await setup.run(plan.build))) return undefined;
    return {
      isolation,
      failedInstalls: setup.failedInstalls,
      setupReadsCode: plan.build.length > 0,
      release: (wasCutShort) => this.release(filled, commit, wasCutShort),
    };
  }

  private async release(filled: Filled, commit: string, wasCutShort: boolean): ReturnType<Held['release']> {
    const { checkout, folder, unstable } = filled;
    const { extras, untracked, changed } = await extrasIn(checkout);
    const builds = buildsAmong(this.path, extras);
    // A compiler that was killed may have left half a file that looks up to date.
    if (builds.length > 0 && !wasCutShort) this.amend(checkout, { built_at: Date.now() });
    const isKnown = within([...builds, ...(this.note.install?.made ?? [])]);
    const written = untracked.filter((path) => !isKnown(path));
    if (changed.length + written.length === 0 && (await checkout.resolve('HEAD')) === commit) return NO_TRACES;
    return effectsIn(this.project, { checkout, commit, folder, untracked: written, unstable });
  }

  async drop(): Promise<void> {
    const found = this.checkout ?? worktreeAt(this.project.checkout, this.path);
    if (found) await this.tearDown(found);
    await removeCheckout(this.project, this.call, this.path);
    this.checkout = undefined;
  }
}
