import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import { bare, readStatus, within } from '../git/status.js';
import { ignoredInSubmodules } from '../git/submodule-clones.js';
import type { Words } from '../plan/advice.js';
import { digest, some } from '../plan/names.js';
import { refusalOf } from '../plan/refusal.js';
import type { Rules } from '../plan/rules.js';
import { noteSetup, type SetupRecord, setupOf } from '../store/setup-record.js';
import type { Attempt } from '../store/state.js';
import { readIfThere } from '../system/disk.js';
import { type DefaultInstalls, hookVariables } from './installs.js';
import { Keeper } from './keeper.js';
import { stampsOf, stillMade, weedMade } from './made.js';
import { type CommandSite, changedSetupInputs, runSetup, runTeardown } from './setup.js';
import { siteOf } from './workspace.js';

/** What is in a worktree beside the files that Git tracks. */
interface Contents {
  /** Ignored paths, and untracked ones that `copy` brought. */
  ignored: string[];
  /** Any other change. */
  unignored: string[];
}

export function settingsOf({ gitDir }: Checkout): string {
  return digest(['config.worktree', 'info/sparse-checkout'].map((name) => String(readIfThere(join(gitDir, name)))));
}

/** `teardown` is told what `setup` was told, which in a reused worktree is an earlier phase. */
export function teardownSite(site: CommandSite, setup: SetupRecord | undefined): CommandSite {
  return setup ? { ...site, env: { ...site.env, PHASELINE_PHASE: setup.phase } } : site;
}

/** Runs and undoes `setup` in an attempt's worktree, and keeps track of what it made there. */
export class Provision {
  /** The run before this one. */
  readonly last: SetupRecord | undefined;
  readonly site: CommandSite;
  private readonly keeper: Keeper;
  private readonly commands: readonly string[];
  private hasFailed = false;

  /** `commit` is what the worktree holds. `defaults` stand in for a missing `setup`. */
  constructor(
    private readonly project: Project,
    private readonly call: Call,
    private readonly place: { attempt: Attempt; worktree: Checkout; rules: Rules; commit: string },
    signal: AbortSignal,
    private readonly defaults?: DefaultInstalls,
  ) {
    this.last = setupOf(place.worktree);
    this.commands = place.rules.setup ?? defaults?.commands ?? [];
    this.site = { ...siteOf(project, place.attempt, place.rules.verify_timeout), signal };
    this.keeper = new Keeper(project, place.attempt);
  }

  /** Why the last run no longer holds, if it does not. */
  async staleness(): Promise<string | undefined> {
    const { attempt, worktree, rules, commit } = this.place;
    // An earlier release kept no record, and ran setup where the attempt began.
    const assumed = { commands: attempt.prepared_at ? this.commands : [], commit: attempt.controls_from };
    const last = this.last ?? assumed;
    if (last.commit === undefined) return 'its last run did not pass';
    if (digest(last.commands) !== digest(this.commands)) return 'its commands changed';
    const changed = await changedSetupInputs(this.project, rules, worktree, { from: last.commit, to: commit }).catch(
      () => ['the history'],
    );
    return changed.length > 0 ? `${some(changed)} changed` : undefined;
  }

  /** Whether the last run can serve another phase. What was written into its output since is taken out. */
  async isAsGoodAsNew(): Promise<boolean> {
    const { last, project } = this;
    if (!last || last.partial || last.originals !== digest([...stampsOf(project.checkout, last.adapted)])) return false;
    const [stale, made] = await Promise.all([this.staleness(), stillMade(this.place.worktree, last)]);
    return !stale && made.length === last.made.length && this.weed(made);
  }

  private weed(made: readonly string[]): boolean {
    const isWhole = weedMade(this.place.worktree, made, this.keeper.keep);
    this.keeper.tell(this.call, 'What was written into the output of setup');
    return isWhole;
  }

  private note(...what: [setup: SetupRecord, inventory?: Map<string, string>]): void {
    noteSetup(this.place.worktree, this.project.layout.stateDir, ...what);
  }

  /** Runs `teardown` and deletes what `setup` made, which an installer would often only add to. */
  async undo(): Promise<void> {
    const { last, site } = this;
    const { worktree, rules, attempt } = this.place;
    if (last) this.note({ ...last, commit: undefined });
    if ((last || attempt.prepared_at) && existsSync(site.cwd))
      await runTeardown(this.call, teardownSite(site, last), rules.teardown);
    const made = await stillMade(worktree, last);
    this.weed(made);
    for (const path of made) rmSync(join(worktree.top, path), { recursive: true, force: true });
  }

  async contents(copied: readonly string[]): Promise<Contents> {
    const { worktree } = this.place;
    const { entries, ignored } = await readStatus(worktree, { ignored: true });
    const untracked = entries.filter(({ path, unstaged }) => unstaged === '?' && copied.includes(path));
    return {
      ignored: [...ignored, ...(await ignoredInSubmodules(worktree)), ...untracked.map(({ path }) => path)],
      unignored: entries.map(({ path }) => path).filter((path) => !copied.includes(path)),
    };
  }

  /** False when it was stopped. */
  private async runCommands(hint: Words): Promise<boolean> {
    const { call, commands, defaults } = this;
    const env = { ...defaults?.env, ...(await hookVariables(this.project.checkout)), ...this.site.env };
    const site = { ...this.site, env };
    if (!defaults) return runSetup(call, site, commands, hint);
    for (const command of commands) {
      call.warn(`SPEC.md has no setup, so the phase's worktree got the toolchain's own: ${command}`);
      if (!(await refusalOf(runSetup(call, site, [command], hint)))) continue;
      call.warn(`"${command}" failed there. To run no install, set in SPEC.md: setup: []`);
      this.hasFailed = true;
    }
    return !site.signal?.aborted;
  }

  /** Runs `setup`. The paths `foreign` are the agent's, whatever it writes there. Not `done` when it was stopped. */
  async run(copied: readonly string[], foreign: readonly string[], hint: Words): Promise<Contents & { done: boolean }> {
    const { attempt, worktree, commit } = this.place;
    const begun: SetupRecord = {
      made: [],
      adapted: [],
      originals: digest([]),
      settings: settingsOf(worktree),
      ...this.last,
      commands: this.commands,
      commit: undefined,
      phase: attempt.phase.id,
      slot: attempt.slot,
      // What an interrupted run left cannot be told from what was there before.
      partial: this.last !== undefined && this.last.commit === undefined,
    };
    const before = await this.contents(copied);
    if (this.commands.length === 0) {
      this.note({ ...begun, commit, made: [], adapted: [], originals: digest([]) });
      return { ...before, done: true };
    }
    const stampOf = (path: string): string => digest([...stampsOf(worktree, [path])]);
    const earlier = new Map(before.ignored.map(bare).map((path) => [path, stampOf(path)]));
    const record = async (done: boolean): Promise<Contents> => {
      const after = await this.contents(copied);
      const touched = after.ignored
        .map(bare)
        .filter((path) => !earlier.has(path) || earlier.get(path) !== stampOf(path));
      const made = touched.filter((path) => !foreign.some(within([path])));
      const adapted = made.filter((path) => earlier.has(path));
      const partial =
        begun.partial ||
        this.hasFailed ||
        made.length < touched.length ||
        after.unignored.length > before.unignored.length;
      const originals = digest([...stampsOf(this.project.checkout, adapted)]);
      this.note(
        { ...begun, commit: done ? commit : undefined, made, adapted, originals, partial },
        stampsOf(worktree, made),
      );
      return after;
    };
    this.note(begun);
    const done = await this.runCommands(hint).catch(async (error: unknown) => {
      await record(false).catch(() => {});
      throw error;
    });
    return { ...(await record(done)), done };
  }
}
