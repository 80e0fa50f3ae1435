import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import type { Checkout } from '../../git/checkout.js';
import { changesBetween } from '../../git/commits.js';
import { bare, readStatus, within } from '../../git/status.js';
import { checkOutSubmodules, worktreeAt } from '../../git/worktrees.js';
import { digest } from '../../plan/names.js';
import { refusalOf } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import { noteInventory } from '../../store/setup-record.js';
import { statOf } from '../../system/trash.js';
import { copyInto } from '../../workspace/copy.js';
import { stampsOf, weedMade } from '../../workspace/made.js';
import { type CommandSite, changedSetupInputs, runSetup, runTeardown } from '../../workspace/setup.js';
import { type CheckoutNote, keptCheckout, makeCheckout, noteIn, placeFor, removeCheckout } from './home.js';

/** The `PHASELINE_SLOT` of the clean checkout, far from those of the phases. */
const SLOT = '99';

/** Makes the tracked files those of the commit. No hook runs. */
async function fill(checkout: Checkout, commit: string): Promise<void> {
  const config = ['core.sparseCheckout=false', 'core.fsmonitor=false'];
  await checkout.git(['reset', '-q', '--hard', '--no-recurse-submodules', commit], { config, hooks: true });
}

/** What the checkout holds besides its commit. */
async function extrasIn(checkout: Checkout): Promise<{ extras: string[]; isChanged: boolean }> {
  const { entries, ignored } = await readStatus(checkout, { ignored: true, thorough: true });
  const untracked = entries.filter(({ unstaged }) => unstaged === '?').map(({ path }) => path);
  return { extras: [...ignored.map(bare), ...untracked], isChanged: untracked.length < entries.length };
}

/** A checkout that holds exactly a commit, plus what `copy` and `setup` make. Nothing in it is anyone's work. */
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
      signal,
    };
  }

  has(path: string): boolean {
    return statOf(join(this.path, path)) !== undefined;
  }

  /** Changes when `setup` has to run again, whatever the commit. */
  private recipeFor(copied: readonly string[]): string {
    const stamps = copied.map((path) => statOf(join(this.project.checkout.top, path))?.mtimeMs);
    return digest([this.rules.setup, this.rules.copy, stamps]);
  }

  /** For remembering passes: what the checks depend on besides the commit. */
  get recipe(): string {
    return this.recipeFor((this.checkout && noteIn(this.checkout).read()?.setup?.copied) ?? []);
  }

  /** Moves a checkout that is set up to the commit, and removes what earlier checks left. False if it is no use. */
  private async refresh(checkout: Checkout, commit: string): Promise<boolean> {
    const { project, call, rules } = this;
    const { setup } = noteIn(checkout).read() ?? {};
    // On a branch, as a check may leave it, a reset would move that branch.
    if (setup?.recipe !== this.recipe || (await checkout.branch()) !== undefined) return false;
    if ((await changedSetupInputs(project, rules, setup.commit, commit, true)).length > 0) return false;
    await fill(checkout, commit);
    const changes = this.has('.gitmodules') ? await changesBetween(checkout, setup.commit, commit) : [];
    if (changes.some(({ submodule }) => submodule)) return false;
    const { extras, isChanged } = await extrasIn(checkout);
    const remove = (path: string): void => rmSync(join(this.path, path), { recursive: true, force: true });
    if (isChanged || !weedMade(checkout, setup.made, remove)) return false;
    const isMade = within(setup.made);
    for (const path of extras) if (!isMade(path) && !setup.made.some(within([path]))) remove(path);
    const isKnown = within(setup.copied);
    return (await copyInto(project, call, checkout, rules.copy)).every(isKnown);
  }

  private async rebuild(commit: string, site: CommandSite): Promise<boolean> {
    const { project, call, rules } = this;
    if (this.checkout) await this.drop();
    const checkout = await makeCheckout(project, call, this.path, commit);
    this.checkout = checkout;
    await fill(checkout, commit);
    const note: CheckoutNote = { project: this.purpose ?? project.layout.stateDir, teardown: rules.teardown };
    noteIn(checkout).write(note);
    mkdirSync(site.cwd, { recursive: true });
    await checkOutSubmodules(checkout);
    const copied = await copyInto(project, call, checkout, rules.copy);
    const recipe = this.recipeFor(copied);
    if (!(await runSetup(call, site, rules.setup, ''))) return false;
    const { extras: made, isChanged } = await extrasIn(checkout);
    // What `setup` did to tracked files would go with the next commit, so then it has to run each time.
    if (isChanged) return true;
    noteInventory(checkout, project.layout.stateDir, stampsOf(checkout, made));
    noteIn(checkout).write({ ...note, setup: { commit, recipe, made, copied } });
    return true;
  }

  /** False when it was stopped. A `setup` that fails is a refusal. */
  async hold(commit: string, signal: AbortSignal, settingUp: (site: CommandSite) => void): Promise<boolean> {
    const { checkout } = this;
    let isReady = false;
    // Whatever Git finds wrong with it, a new one is the cure.
    if (checkout) await refusalOf(this.refresh(checkout, commit).then((ready) => (isReady = ready)));
    if (isReady) return true;
    const site = this.site('setup', signal);
    settingUp(site);
    return this.rebuild(commit, site);
  }

  async drop(): Promise<void> {
    const site = this.site('setup');
    const found = this.checkout ?? worktreeAt(this.project.checkout, this.path);
    const { teardown = [] } = (found && noteIn(found).read()) ?? {};
    if (statOf(site.cwd)) await runTeardown(this.call, site, teardown);
    await removeCheckout(this.project, this.call, this.path);
    this.checkout = undefined;
  }
}
