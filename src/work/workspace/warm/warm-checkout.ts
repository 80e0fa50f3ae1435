// Defines `WarmCheckout`: a worktree that keeps its installs between uses. It runs `setup` and `teardown`, and keeps an
// inventory of what `setup` made. When that is still good is up to its two users: a phase's worktree, which may hold
// someone's work, and the clean checkout, which never does.
import { existsSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { LocalStore, type StoreFile } from '../../../core/store/local-store.js';
import type { Words } from '../../../model/advice.js';
import { Refusal } from '../../../model/refusal.js';
import { statOf } from '../../../platform/disk/paths.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { type CheckoutStatus, readStatus } from '../../../platform/git/status.js';
import { ignoredInSubmodules } from '../../../platform/git/worktrees/submodules.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { missingProgramIn } from '../../../platform/process/programs.js';
import { runCommand, type ShellOptions } from '../../../platform/process/run-command.js';
import type { Variables } from '../../../toolchains/toolchain.js';
import { RECEIPT } from '../../../toolchains/toolchains.js';
import { workAmongInstalled } from '../trash/disposable.js';

/** Where, and how, the project's commands run. */
export type CommandSite = Pick<ShellOptions, 'cwd' | 'env' | 'log' | 'seconds' | 'signal' | 'passEnv'>;

export interface SetupOptions {
  /** Asked before each command, since the one before may have made what the variables point at. */
  env(): Variables;
  /** Set where the toolchains' own installs stand in for a missing `setup`: what warnings call the checkout. */
  defaultFor?: string;
  /** The way on from a failure. */
  hint?: Words;
  /** In place of the site's, which `teardown` heeds too. */
  signal?: AbortSignal;
  /** Hears of each command before it runs. */
  starting?(command: string): void;
}

/** For each path, a text that changes when the file is written. */
type Stamps = Map<string, string>;

const inventorySchema = z.custom<[string, string][]>((json) => Array.isArray(json) && json.every(Array.isArray));

function inventoryFile(store: LocalStore): StoreFile<[string, string][]> {
  return store.json('phaseline-made.json', inventorySchema);
}

/** Every file and folder that `setup` made in a checkout, as it left them. */
export function inventoryOf({ gitDir }: Checkout): Stamps {
  return new Map(inventoryFile(new LocalStore(gitDir)).read());
}

/** Not the time of the last change of status: pnpm and uv link one file into many worktrees, which alters that. */
function stampOf(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : `${stats.mode} ${stats.size} ${stats.mtimeMs}`;
}

/** Goes through `paths`, and into each folder for which `visit` says so. */
function walk(top: string, paths: readonly string[], visit: (path: string, stamp: string) => boolean): void {
  for (const path of paths) {
    const stats = ifPossible(() => statOf(`${top}/${path}`));
    if (!stats || !visit(path, stampOf(stats)) || !stats.isDirectory()) continue;
    const inner = (ifPossible(() => readdirSync(`${top}/${path}`)) ?? []).map((name) => `${path}/${name}`);
    walk(top, inner, visit);
  }
}

export function stampsOf({ top }: Checkout, paths: readonly string[]): [string, string][] {
  const stamps: Stamps = new Map();
  walk(top, paths, (path, stamp) => Boolean(stamps.set(path, stamp)));
  return [...stamps];
}

export class WarmCheckout {
  /** In the checkout's own Git directory, so what is noted there lasts exactly as long as the checkout. */
  readonly store: LocalStore;
  /** Why each of the toolchains' own installs that failed did. The work may not need them. */
  readonly failedInstalls = new Map<string, string>();

  constructor(
    project: Project,
    private readonly call: Call,
    readonly checkout: Checkout,
    readonly site: CommandSite,
  ) {
    this.store = new LocalStore(checkout.gitDir, project.store.dir);
  }

  /** With the ignored paths, in submodules too. */
  async status(): Promise<CheckoutStatus> {
    const { entries, ignored } = await readStatus(this.checkout, { ignored: true, thorough: true });
    return { entries, ignored: [...ignored, ...(await ignoredInSubmodules(this.checkout))] };
  }

  /** False when it was stopped. A command of SPEC.md that fails is a refusal; a toolchain's own is only warned of. */
  async runSetup(commands: readonly string[], options: SetupOptions): Promise<boolean> {
    const { env, defaultFor, hint = '', signal = this.site.signal, starting } = options;
    const { call } = this;
    if (commands.length > 0) rmSync(this.site.log, { force: true });
    for (const command of commands) {
      starting?.(command);
      if (defaultFor) call.warn(`SPEC.md has no setup, so ${defaultFor} got the toolchain's own: ${command}`);
      call.progress(`Running ${command}`);
      const site = { ...this.site, signal, env: { ...env(), ...this.site.env } };
      const result = await runCommand(command, { ...site, passEnv: 'all', leaveChildren: true, bounded: true });
      const { ended, how, output } = result;
      if (ended === 'stopped') return false;
      if (ended === 'passed') continue;
      const message = `The setup command "${command}" failed (${how}).${output && `\n${output}`}`;
      if (!defaultFor) {
        const missing = missingProgramIn(command, result, site);
        throw new Refusal('SETUP_FAILED', message, hint, missing ? { missing_program: missing } : {});
      }
      call.warn(`"${command}" failed there. To run no install, set in SPEC.md: setup: []`);
      this.failedInstalls.set(command, message);
    }
    return true;
  }

  /** A command that fails is only warned of. */
  async runTeardown(commands: readonly string[], env?: Variables): Promise<void> {
    const { call, site } = this;
    for (const command of existsSync(site.cwd) ? commands : []) {
      call.progress(`Running ${command}`);
      const { ended, how, output } = await runCommand(command, {
        ...site,
        env: { ...site.env, ...env },
        bounded: true,
      });
      if (ended !== 'passed')
        call.warn(`The teardown command "${command}" failed (${how}). ${output.slice(-300)}`.trim());
    }
  }

  /** Notes all that is at or under the paths that `setup` has `made`. */
  takeInventory(made: readonly string[]): void {
    inventoryFile(this.store).write(stampsOf(this.checkout, made));
  }

  /**
   * Deletes from the paths `made` all that was written since the inventory, after handing to `keep` what may be
   * someone's work. Returns whether what remains is all that `setup` made.
   */
  resetToInventory(made: readonly string[], keep?: (path: string) => void): boolean {
    if (made.length === 0) return true;
    const { top } = this.checkout;
    const inventory = inventoryOf(this.checkout);
    const added: string[] = [];
    const changed: string[] = [];
    let same = 0;
    walk(top, made, (path, stamp) => {
      const known = inventory.get(path);
      if (known === stamp) same++;
      else (known ? changed : added).push(path);
      return known === stamp;
    });
    if (keep) for (const path of workAmongInstalled(top, added, changed)) keep(path);
    // Receipts go last: after a crash, they still tell whose the rest is.
    this.remove([...added, ...changed].sort((a, b) => Number(RECEIPT.test(a)) - Number(RECEIPT.test(b))));
    return same > 0 && same === inventory.size;
  }

  remove(paths: readonly string[]): void {
    for (const path of paths) rmSync(join(this.checkout.top, path), { recursive: true, force: true });
  }
}
