import { mkdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import { LocalStore } from '../../../core/store/local-store.js';
import type { Attempt } from '../../../core/store/state.js';
import { without } from '../../../model/collections.js';
import { digest, shortList } from '../../../model/names.js';
import { advice, calling, Refusal, refusalOf, type Words } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { changesBetween } from '../../../platform/git/commits.js';
import { readConfig } from '../../../platform/git/config.js';
import { hasIgnoredFiles, type IndexFile, indexFiles, restorePaths } from '../../../platform/git/staging.js';
import { type CheckoutStatus, isNew, readStatus, underAnyOf, withoutSlash } from '../../../platform/git/status.js';
import { checkOutSubmodules } from '../../../platform/git/worktrees/worktrees.js';
import { stoppable } from '../../../platform/process/run-command.js';
import type { Variables } from '../../../toolchains/toolchain.js';
import { TOOLCHAINS, toolchainsIn } from '../../../toolchains/toolchains.js';
import { Isolation } from '../isolation.js';
import { stopFile } from '../stop-checks.js';
import { Trash } from '../trash.js';
import { codeAmong, pathsOf, type SetupRenewal, type Workspace } from '../workspace.js';
import { installInputs, planOf, projectFolderIn, toolchainInstalls } from './setup-plan.js';
import { stampsOf, WarmCheckout } from './warm-checkout.js';

const RECORD = 'phaseline-setup.json';

const recordSchema = z.lazy(() =>
  z.object({
    commands: z.string().array().readonly(),
    /** What it ran on. Missing from the moment that it, or its teardown, begins until it has passed. */
    commit: z.string().optional(),
    /** What its commands were told. */
    phase: z.string(),
    slot: z.number(),
    /** The ignored files and folders that it made or changed. */
    made: z.string().array(),
    /** Not all that it made is in `made`, so the worktree needs it again before it serves another phase. */
    partial: z.boolean(),
    /** Those of `made` that began as copies, and a digest of the root's originals. */
    adapted: z.string().array(),
    originals: z.string(),
    settings: z.string(),
  }),
);

type SetupRecord = z.output<typeof recordSchema>;

export function lastSetupIn({ gitDir }: Checkout): SetupRecord | undefined {
  return new LocalStore(gitDir).json(RECORD, recordSchema).read();
}

export function digestOfGitSettings({ gitDir }: Checkout): string {
  return digest(['config.worktree', 'info/sparse-checkout'].map((name) => String(readIfThere(join(gitDir, name)))));
}

/**
 * Keeps an install from setting hooks up in the configuration that all checkouts share. Where the person's hooks are
 * in a folder that an install makes, it changes nothing there, and the worktree needs the files that it writes.
 */
async function hookVariables(root: Checkout): Promise<Variables> {
  const variables: Variables = Object.assign({}, ...TOOLCHAINS.map((each) => each.installVariables));
  const hooks = (await readConfig(root)).get('core.hookspath');
  if (!hooks || isAbsolute(hooks) || !(await hasIgnoredFiles(root, hooks))) return variables;
  return Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name]]));
}

/** What `setup` is to run on `commit`. `defaultEnv` is set where the commands are the toolchains' own installs. */
type SetupRun = { commands: readonly string[]; commit: string; defaultEnv?: Variables; hint: Words };

/** The worktree's status. Not `done` when `setup` was stopped. */
type Contents = CheckoutStatus & { done: boolean };

/** A phase's worktree as a warm checkout. What may be someone's work goes to the trash, and is never deleted. */
export class WarmWorktree extends WarmCheckout {
  /** As it was when this object was made. */
  readonly last: SetupRecord | undefined;
  readonly trash: Trash;

  constructor(
    readonly workspace: Workspace,
    call: Call,
    checkout: Checkout,
    seconds: number,
    signal: AbortSignal = workspace.project.stopping.signal,
  ) {
    super(workspace.project, call, checkout, { ...workspace.commandSite(seconds), signal });
    this.last = lastSetupIn(checkout);
    this.trash = new Trash(workspace, call);
  }

  private note(record: SetupRecord): void {
    this.store.json(RECORD, recordSchema).write(record);
  }

  /** So that after a crash it does not pass for one that is set up. */
  markUnready(): void {
    if (this.last) this.note({ ...this.last, commit: undefined });
  }

  /** `teardown` is told what `setup` was told, which in a reused worktree is an earlier phase. */
  tearDown(commands: readonly string[]): Promise<void> {
    return this.runTeardown(commands, this.last && { PHASELINE_PHASE: this.last.phase });
  }

  /** What `setup` made, but for paths in which Git has come to track something. */
  async made(index?: readonly IndexFile[]): Promise<string[]> {
    const made = this.last?.made ?? [];
    const tracked = made.length > 0 ? pathsOf(index ?? (await indexFiles(this.checkout))).filter(underAnyOf(made)) : [];
    return made.filter((path) => !tracked.some(underAnyOf([path])));
  }

  /** Why the last run does not hold for these commands and this commit, if it does not. */
  private async whyStale(rules: Rules, { commands, commit }: SetupRun): Promise<string | undefined> {
    const { prepared_at, controls_from } = this.workspace.attempt;
    // A worktree without a record was set up, if at all, where the attempt began.
    const last = this.last ?? { commands: prepared_at ? commands : [], commit: controls_from };
    if (last.commit === undefined) return 'its last run did not pass';
    if (digest(last.commands) !== digest(commands)) return 'its commands changed';
    const changed = await this.changedInputs(rules, last.commit, commit).catch(() => ['the history']);
    return changed.length > 0 ? `${shortList(changed)} changed` : undefined;
  }

  /** The files that `setup` reads and that differ between two commits, of which the worktree holds `to`. */
  private async changedInputs(rules: Rules, from: string, to: string): Promise<string[]> {
    if (!rules.setup?.length || from === to) return [];
    const { project, checkout } = this;
    const changes = await changesBetween(project.checkout, from, to);
    const inputs = pathsOf(changes).filter(installInputs(project, rules)).map(project.layout.fromTop);
    const code = codeAmong(project, changes);
    if (inputs.length > 0 || code.length === 0 || rules.setup_inputs) return inputs;
    return planOf(rules.setup, rules, await projectFolderIn(project, checkout)).build.length > 0 ? code : [];
  }

  private resetOutput(made: readonly string[]): boolean {
    const isWhole = this.resetToInventory(made, this.trash.keep);
    this.trash.report('What was written into the output of setup');
    return isWhole;
  }

  /** Whether the last run can serve another phase. What was written into its output since is taken out. */
  private async reuse(rules: Rules, run: SetupRun): Promise<boolean> {
    const { last } = this;
    if (!last || last.partial || last.originals !== digest(stampsOf(this.project.checkout, last.adapted))) return false;
    const [stale, made] = await Promise.all([this.whyStale(rules, run), this.made()]);
    return !stale && made.length === last.made.length && this.resetOutput(made);
  }

  /** Runs `teardown` and deletes what `setup` made, which an installer would often only add to. */
  private async undo({ teardown }: Rules): Promise<void> {
    this.markUnready();
    if (this.last || this.workspace.attempt.prepared_at) await this.tearDown(teardown);
    const made = await this.made();
    this.resetOutput(made);
    this.remove(made);
  }

  /** The status, in which the untracked files that `copy` brought count as ignored. */
  private async contents(copied: readonly string[], done = true): Promise<Contents> {
    const { entries, ignored } = await this.status();
    const copies = entries.filter(({ path, unstaged }) => unstaged === '?' && copied.includes(path));
    return { ignored: [...ignored, ...pathsOf(copies)], entries: without(entries, copies), done };
  }

  /** Runs `setup`, and notes what it made. The paths `foreign` stay the agent's. */
  private async install(run: SetupRun, copied: readonly string[], foreign: string[] = []): Promise<Contents> {
    const { commands, commit, defaultEnv, hint } = run;
    const { project, attempt } = this.workspace;
    const nothing = { made: [], adapted: [], originals: digest([]) };
    const begun: SetupRecord = {
      ...nothing,
      settings: digestOfGitSettings(this.checkout),
      ...this.last,
      commands,
      commit: undefined,
      phase: attempt.phase.id,
      slot: attempt.slot,
      // What an interrupted run left cannot be told from what was there before.
      partial: this.last !== undefined && this.last.commit === undefined,
    };
    const before = await this.contents(copied);
    if (commands.length === 0) {
      this.note({ ...begun, ...nothing, commit });
      return before;
    }
    const stampOf = (path: string): string => digest(stampsOf(this.checkout, [path]));
    const earlier = new Map(before.ignored.map(withoutSlash).map((path) => [path, stampOf(path)]));
    const noteOutput = async (done: boolean): Promise<Contents> => {
      const after = await this.contents(copied, done);
      const touched = after.ignored
        .map(withoutSlash)
        .filter((path) => !earlier.has(path) || earlier.get(path) !== stampOf(path));
      const made = touched.filter((path) => !foreign.some(underAnyOf([path])));
      const adapted = made.filter((path) => earlier.has(path));
      const wroteElsewhere = made.length < touched.length || after.entries.length > before.entries.length;
      const partial = begun.partial || this.failedInstalls.size > 0 || wroteElsewhere;
      const originals = digest(stampsOf(project.checkout, adapted));
      this.takeInventory(made);
      this.note({ ...begun, commit: done ? commit : undefined, made, adapted, originals, partial });
      return after;
    };
    this.note(begun);
    const env = { ...defaultEnv, ...(await hookVariables(project.checkout)) };
    const defaultFor = defaultEnv && "the phase's worktree";
    const done = await this.runSetup(commands, { env: () => env, defaultFor, hint }).catch(async (error: unknown) => {
      await noteOutput(false).catch(() => {});
      throw error;
    });
    return noteOutput(done);
  }

  /** Under `run` with no `setup`, it gets the toolchains' own installs, as the clean checkout does. `before` is its status. */
  private async defaultInstalls(rules: Rules) {
    const { project, checkout } = this;
    const { by_run, gates } = this.workspace.attempt;
    if (rules.setup || !by_run) return undefined;
    const folder = await projectFolderIn(project, checkout, 'tracked');
    const commands = toolchainInstalls(folder, project.root);
    // With nothing to install, link or copy, there will be no changes to look for.
    if (commands.length + toolchainsIn(folder).length + rules.copy.length === 0) return undefined;
    const before = new Set(pathsOf((await readStatus(checkout)).entries));
    const isolation = new Isolation(project, checkout, folder, true);
    // This also links what the checks name by path and no install makes, such as a plain venv. They report any leak.
    await refusalOf(isolation.forChecks(gates.verify));
    return { commands, env: isolation.forSetup(), before };
  }

  /** Runs `copy`, and `setup` unless its last run can serve. Gives what the attempt has to note. */
  async prepare(rules: Rules, commit: string): Promise<Partial<Attempt>> {
    const { project, attempt } = this.workspace;
    const hint = 'Fix setup in SPEC.md, or what it needs, and start the phase again. No attempt was used.';
    const defaults = await this.defaultInstalls(rules);
    const run = { commands: rules.setup ?? defaults?.commands ?? [], commit, defaultEnv: defaults?.env, hint };
    const isReused = await this.reuse(rules, run);
    if (this.last && !isReused) await this.undo(rules);
    const copied = await this.copyIn(rules);
    const { done, entries, ignored } = await (isReused ? this.contents(copied) : this.install(run, copied));
    if (!done && project.stopping.signal.aborted)
      throw new Refusal('SETUP_FAILED', 'phaseline was stopped before setup had finished.', hint);
    if (!isReused && rules.setup?.length && entries.length > 0 && !attempt.parked_work) {
      const files = shortList(pathsOf(entries).map(project.layout.fromTop));
      this.call.warn(`setup left files that Git does not ignore, so they count as the phase's work: ${files}.`);
    }
    if (defaults) {
      // Nobody asked for the default installs, so nothing of them lands.
      const changes = entries.filter(({ path, submodule }) => !submodule && !defaults.before.has(path));
      await restorePaths(this.checkout, 'HEAD', pathsOf(changes.filter((entry) => !isNew(entry))));
      ignored.push(...pathsOf(changes.filter(isNew)));
    }
    return { ignored, copied, prepared: done };
  }

  /** Runs `teardown` and `setup` again if what `setup` reads has changed. Undefined if it was stopped. */
  async renew(commands: readonly string[], { rules, commit, announce }: SetupRenewal): Promise<Attempt | undefined> {
    const { project, attempt } = this.workspace;
    const hint = advice`The phase is still running. Fix what setup reads, or setup in SPEC.md, and ${calling('complete_phase')} again. If setup cannot run twice, give it a teardown, or list what it reads in setup_inputs.`;
    const run = { commands, commit, hint };
    const why = await this.whyStale(rules, run);
    if (!why) return attempt;
    announce(this.site.log);
    this.call.warn(`setup was run again before the checks, because ${why}.`);
    await this.undo(rules);
    const foreign = (await this.contents(attempt.copied)).ignored.map(withoutSlash);
    const copied = [...new Set([...attempt.copied, ...(await this.copyIn(rules))])];
    const after = await this.install(run, copied, foreign);
    const wasOurs = underAnyOf(attempt.ignored);
    const ours = after.ignored.filter((path) => wasOurs(path) || !foreign.some(underAnyOf([path])));
    const ignored = [...new Set([...attempt.ignored, ...ours])];
    const renewed = await project.updateAttempt(this.call, attempt, { ignored, copied });
    return after.done ? renewed : undefined;
  }
}

/** Makes a new or reused worktree fit to work in: submodules, `copy`, `setup`. The caller holds the phase's lock. */
export async function prepareWorktree(workspace: Workspace, call: Call, rules: Rules): Promise<void> {
  const { project, attempt } = workspace;
  const checkout = await workspace.requireCheckout();
  const commit = attempt.parked_work?.tip ?? (await checkout.resolve('HEAD')) ?? attempt.controls_from;
  mkdirSync(workspace.folder, { recursive: true });
  await checkOutSubmodules(checkout);
  const stop = stopFile(project, attempt.phase.id, 'setup');
  const prepare = (signal: AbortSignal) =>
    new WarmWorktree(workspace, call, checkout, rules.verify_timeout, signal).prepare(rules, commit);
  const outcome = await stoppable(() => project.stopping.signal.aborted, stop, prepare);
  await project.updateAttempt(call, attempt, { ...outcome, prepared_at: Date.now() + 1, parked_work: undefined });
}
