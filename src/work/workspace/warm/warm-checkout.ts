// Defines `WarmCheckout`: a worktree that keeps its installs between uses. It runs `copy`, `setup` and `teardown`, and
// keeps an inventory of what `setup` made. When that is still good is up to its two users: a phase's worktree, which may
// hold someone's work, and the clean checkout, which never does.
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync, type Stats, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { inside, realPath } from '../../../core/store/layout.js';
import { LocalStore } from '../../../core/store/local-store.js';
import { shortList } from '../../../model/names.js';
import type { Words } from '../../../model/refusal.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { inScope } from '../../../model/scope/scope.js';
import { statOf } from '../../../platform/disk/disk.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { type CheckoutStatus, readStatus, withoutSlash } from '../../../platform/git/status.js';
import { ignoredInSubmodules } from '../../../platform/git/worktrees/submodules.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { missingProgramIn } from '../../../platform/process/programs.js';
import { runCommand, type ShellOptions } from '../../../platform/process/run-command.js';
import { looksLikeSecretFile } from '../../../platform/secrets/mask.js';
import { learnFile } from '../../../platform/secrets/settings-files.js';
import type { Variables } from '../../../toolchains/toolchain.js';
import { RECEIPT } from '../../../toolchains/toolchains.js';
import { walk, workAmongInstalled } from '../trash.js';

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

const inventorySchema = z.custom<[string, string][]>((json) => Array.isArray(json) && json.every(Array.isArray));

const inventoryFile = (store: LocalStore) => store.json('phaseline-made.json', inventorySchema);

/** Every file and folder that `setup` made in a checkout, with a text that changes when the file is written. */
export function inventoryOf({ gitDir }: Checkout): Map<string, string> {
  return new Map(inventoryFile(new LocalStore(gitDir)).read());
}

/** Not the time of the last change of status: pnpm and uv link one file into many worktrees, which alters that. */
function stampOf(stats: Stats): string {
  return stats.isDirectory() ? 'folder' : `${stats.mode} ${stats.size} ${stats.mtimeMs}`;
}

export function stampsOf({ top }: Checkout, paths: readonly string[]): [string, string][] {
  return [...new Map(walk(top, paths).map(([path, stats]) => [path, stampOf(stats)]))];
}

/** The root's files that `copy` names, as Git's paths. */
async function filesToCopy(project: Project, call: Call, typed: readonly string[]): Promise<string[]> {
  const { checkout, layout, root } = project;
  const literal = new Map<string, string>();
  for (const pattern of typed) {
    const path = join(root, pattern.replaceAll('\\', '/'));
    if (statOf(path)) literal.set(pattern, inside(checkout.top, path) ?? '');
  }
  const globs = typed.filter((pattern) => !literal.has(pattern) && /[*?[{]/.test(pattern));
  const absent = typed.filter((pattern) => !literal.has(pattern) && !globs.includes(pattern));
  if (absent.length > 0) call.warn(`copy names ${shortList(absent)}, which the root does not have.`);
  const ignored = globs.length > 0 ? (await readStatus(checkout, { ignored: true })).ignored : [];
  const matched = ignored.map(withoutSlash).filter((path) => inScope(globs, layout.fromTop(path)));
  const isOurs = (path: string): boolean => /^(?:$|(?:\.git|\.phaseline)(?:\/|$))/.test(layout.fromTop(path));
  return [...new Set([...literal.values(), ...matched])].filter((path) => path !== '' && !isOurs(path));
}

function filesUnder(top: string, path: string): string[] {
  if (!statOf(join(top, path))?.isDirectory()) return [path];
  const names = readdirSync(join(top, path), { recursive: true, encoding: 'utf8' });
  // Beyond this it is a dependency folder, whose files nobody edits.
  return names.length > 200 ? [] : names.map((name) => `${path}/${name.replaceAll('\\', '/')}`);
}

function liesIn({ top }: Checkout, path: string): boolean {
  return inside(top, realPath(join(top, path))) !== undefined;
}

/** A relative link would point elsewhere from the worktree: one to a file of ours is copied as that file. */
function copyOne(root: Checkout, worktree: Checkout, path: string): void {
  const [source, target] = [join(root.top, path), join(worktree.top, path)];
  const real = realPath(source);
  if (!statOf(source)?.isSymbolicLink() || (liesIn(root, path) && statOf(real)?.isFile())) {
    cpSync(real, target, { recursive: true, force: false, verbatimSymlinks: true });
    return;
  }
  mkdirSync(dirname(target), { recursive: true });
  symlinkSync(real, target, statOf(real)?.isDirectory() ? 'junction' : 'file');
}

/** The copy of a file of secrets is its owner's alone. Others keep their modes: a container may have to read them. */
function guardSecrets(path: string): void {
  const stats = statOf(path);
  if (!stats?.isFile()) return;
  learnFile(path);
  if (looksLikeSecretFile(path, Buffer.alloc(0))) ifPossible(() => chmodSync(path, stats.mode & 0o700));
}

export class WarmCheckout {
  /** In the checkout's own Git directory, so what is noted there lasts exactly as long as the checkout. */
  readonly store: LocalStore;
  /** Why each of the toolchains' own installs that failed did. The work may not need them. */
  readonly failedInstalls = new Map<string, string>();

  constructor(
    readonly project: Project,
    readonly call: Call,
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

  /** Brings the root's ignored files that `copy` names, such as .env, into the checkout, and gives them. */
  async copyIn({ copy }: Rules): Promise<string[]> {
    const { project, call, checkout } = this;
    const root = project.checkout;
    return (await filesToCopy(project, call, copy)).flatMap((path) => {
      if (!liesIn(root, dirname(path)) || !liesIn(checkout, dirname(path))) {
        const name = project.layout.fromTop(path);
        call.warn(`copy names ${name}, which a link leads out of the project. It was not copied.`);
        return [];
      }
      const there = statOf(join(checkout.top, path));
      if (there && !(there.isDirectory() && statOf(join(root.top, path))?.isDirectory())) return [];
      copyOne(root, checkout, path);
      const files = filesUnder(root.top, path);
      for (const file of files) guardSecrets(join(checkout.top, file));
      return files;
    });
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
    const { call } = this;
    const site = { ...this.site, env: { ...this.site.env, ...env }, bounded: true };
    for (const command of existsSync(site.cwd) ? commands : []) {
      call.progress(`Running ${command}`);
      const { ended, how, output } = await runCommand(command, site);
      if (ended !== 'passed')
        call.warn(`The teardown command "${command}" failed (${how}). ${output.slice(-300)}`.trim());
    }
  }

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
    const isSame = (path: string, stats: Stats): boolean => inventory.get(path) === stampOf(stats);
    const found = walk(top, made, isSame);
    const written = found.flatMap(([path, stats]) => (isSame(path, stats) ? [] : path));
    const added = written.filter((path) => !inventory.has(path));
    const changed = written.filter((path) => inventory.has(path));
    const same = found.length - written.length;
    if (keep) for (const path of workAmongInstalled(top, added, changed)) keep(path);
    // Receipts go last: after a crash, they still tell whose the rest is.
    this.remove([...added, ...changed].sort((a, b) => Number(RECEIPT.test(a)) - Number(RECEIPT.test(b))));
    return same > 0 && same === inventory.size;
  }

  remove(paths: readonly string[]): void {
    for (const path of paths) rmSync(join(this.checkout.top, path), { recursive: true, force: true });
  }
}
