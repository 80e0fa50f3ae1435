import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ifPossible } from '../if-possible.js';
import { waitForGc } from './gc.js';
import { type GitOptions, type GitResult, gitFailure, tryGit } from './run.js';
import { takesLocks, tryTraced } from './stale-locks.js';

function readLine(file: string): string | undefined {
  return existsSync(file) ? ifPossible(() => readFileSync(file, 'utf8').trim()) : undefined;
}

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

const UNFINISHED = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  MERGE_HEAD: 'merge',
};

/** These are refs, and so no files under reftable. */
const UNFINISHED_REFS = { CHERRY_PICK_HEAD: 'cherry-pick', REVERT_HEAD: 'revert' };

/** A working tree of a repository. Refs are read from their files where Git keeps them so, which saves a spawn. */
export class Checkout {
  readonly commonDir: string;
  readonly reftable: boolean;

  private constructor(
    readonly top: string,
    readonly gitDir: string,
  ) {
    this.commonDir = resolve(gitDir, readLine(join(gitDir, 'commondir')) ?? '.');
    this.reftable = existsSync(join(this.commonDir, 'reftable'));
  }

  /** The checkout whose top level is exactly `top`. */
  static at(top: string): Checkout | undefined {
    const dotGit = join(top, '.git');
    if (existsSync(join(dotGit, 'HEAD'))) return new Checkout(top, dotGit);
    const link = readLine(dotGit);
    const gitDir = link?.startsWith('gitdir:') && resolve(top, link.slice(7).trim());
    return gitDir && existsSync(join(gitDir, 'HEAD')) ? new Checkout(top, gitDir) : undefined;
  }

  /** The checkout that holds `dir`. */
  static around(dir: string): Checkout | undefined {
    return Checkout.at(dir) ?? (dirname(dir) === dir ? undefined : Checkout.around(dirname(dir)));
  }

  async try(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    await waitForGc(this.commonDir, args);
    return takesLocks(args, options) ? tryTraced(this, args, options) : tryGit(this.top, args, options);
  }

  /** Git's output without its last line end; a failure is a refusal. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.try(args, options);
    if (result.code !== 0) throw gitFailure(args, result);
    return String(result.stdout).replace(/\n$/, '');
  }

  /** The items of Git's output: those between zero bytes under `-z`, and otherwise its lines. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.git(args, options)).split(args.includes('-z') ? '\0' : '\n').filter(Boolean);
  }

  /** Git's output, or undefined if it fails. */
  async ask(args: readonly string[]): Promise<string | undefined> {
    const result = await this.try(args);
    return result.code === 0 ? String(result.stdout).trim() : undefined;
  }

  private refFile(ref: string): string {
    return join(ref.startsWith('refs/') ? this.commonDir : this.gitDir, ref);
  }

  /** What a symbolic ref points at. */
  async target(ref: string): Promise<string | undefined> {
    if (this.reftable) return this.ask(['symbolic-ref', '-q', ref]);
    const line = readLine(this.refFile(ref));
    return line?.startsWith('ref: ') ? line.slice(5) : undefined;
  }

  /** The current branch; undefined when HEAD is detached. */
  async branch(): Promise<string | undefined> {
    return (await this.target('HEAD'))?.replace(/^refs\/heads\//, '');
  }

  /** The commit of a full ref name, or of `HEAD` or `MERGE_HEAD`. */
  async resolve(ref: string): Promise<string | undefined> {
    if (this.reftable) return this.ask(['rev-parse', '-q', '--verify', ref]);
    const line = readLine(this.refFile(ref));
    if (line) return line.startsWith('ref: ') ? this.resolve(line.slice(5)) : line.split('\n')[0];
    const packed = ref.startsWith('refs/') ? readLine(join(this.commonDir, 'packed-refs')) : undefined;
    const end = packed === undefined ? -1 : `${packed}\n`.indexOf(` ${ref}\n`);
    return packed && end >= 0 ? packed.slice(packed.lastIndexOf('\n', end) + 1, end) : undefined;
  }

  tipOf(branch: string): Promise<string | undefined> {
    return this.resolve(branchRef(branch));
  }

  /** Only a full hash counts, so text from a file never reaches Git as an option. */
  async hasCommit(hash = ''): Promise<boolean> {
    return /^[0-9a-f]{40,64}$/.test(hash) && (await this.ask(['cat-file', '-e', `${hash}^{commit}`])) !== undefined;
  }

  /** The merge, rebase or the like that this checkout is in the middle of. */
  async unfinished(): Promise<string | undefined> {
    for (const [file, what] of Object.entries(UNFINISHED)) if (existsSync(join(this.gitDir, file))) return what;
    for (const [ref, what] of Object.entries(UNFINISHED_REFS)) if (await this.resolve(ref)) return what;
    return undefined;
  }

  /** Every other checkout of the repository that is still on disk; with `having`, those with that file in their Git directory. */
  siblings(having = 'HEAD'): Checkout[] {
    const isWanted = (gitDir: string): boolean => gitDir !== this.gitDir && existsSync(join(gitDir, having));
    const tops = this.registeredWorktrees(isWanted);
    return [isWanted(this.commonDir) && this.mainCheckout(), ...tops.map(Checkout.at)].flatMap((other) =>
      other && other.gitDir !== this.gitDir ? [other] : [],
    );
  }

  /** The folders that Git has on record as worktrees, whether or not they are still there. */
  registeredWorktrees(isWanted = (_gitDir: string): boolean => true): string[] {
    const admin = join(this.commonDir, 'worktrees');
    return ((existsSync(admin) ? ifPossible(() => readdirSync(admin)) : undefined) ?? []).flatMap((name) => {
      const dotGit = isWanted(join(admin, name)) && readLine(join(admin, name, 'gitdir'));
      return dotGit ? [dirname(resolve(admin, name, dotGit))] : [];
    });
  }

  /** A bare repository has a HEAD, and often a `.git` file beside it, but nothing is checked out there. */
  private mainCheckout(): Checkout | undefined {
    const main = Checkout.at(dirname(this.commonDir));
    return main?.gitDir === this.commonDir && !main.bareSetting() ? main : undefined;
  }

  /** The file whose `core.bare` denies that this is a checkout. The setting does not apply to a linked worktree. */
  bareSetting(): string | undefined {
    const files = this.gitDir === this.commonDir ? ['config', 'config.worktree'] : [];
    const saysBare = (file: string): boolean =>
      /^\s*\[core\][^[]*^\s*bare\s*=\s*(true|yes|on|1)\b/im.test(readLine(file) ?? '');
    return files.map((name) => join(this.gitDir, name)).find(saysBare);
  }

  /** A rebase detaches HEAD, and comes back to its branch at the end. */
  private isRebasing(branch: string): boolean {
    return ['rebase-merge', 'rebase-apply'].some(
      (dir) => readLine(join(this.gitDir, dir, 'head-name')) === branchRef(branch),
    );
  }

  /** Whether HEAD is detached, at this commit. */
  async isDetachedAt(commit: string | undefined): Promise<boolean> {
    return commit !== undefined && (await this.branch()) === undefined && (await this.resolve('HEAD')) === commit;
  }

  /** Whether HEAD is detached at the tip of a branch that no checkout is on, which is how jj keeps it. */
  async isDetachedOn(branch: string): Promise<boolean> {
    if ((await this.branch()) !== undefined || (await this.unfinished())) return false;
    return (await this.isDetachedAt(await this.tipOf(branch))) && !(await this.siblingOn(branch));
  }

  /** Another checkout that is on `branch`. */
  async siblingOn(branch: string): Promise<Checkout | undefined> {
    for (const other of this.siblings())
      if (other.isRebasing(branch) || (await other.branch()) === branch) return other;
    return undefined;
  }
}
