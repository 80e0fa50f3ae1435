import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { needsWatching, tryWatched } from './killed.js';
import { ifPossible } from './process-name.js';
import { type GitOptions, type GitResult, gitFailure, tryGit } from './run.js';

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
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** A working tree of a repository. Refs are read from their files where Git keeps them so, which saves a spawn. */
export class Checkout {
  readonly commonDir: string;
  private readonly reftable: boolean;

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
    const link = readLine(dotGit);
    const gitDir = link?.startsWith('gitdir:') ? resolve(top, link.slice(7).trim()) : dotGit;
    return existsSync(join(gitDir, 'HEAD')) ? new Checkout(top, gitDir) : undefined;
  }

  /** The checkout that holds `dir`. */
  static around(dir: string): Checkout | undefined {
    return Checkout.at(dir) ?? (dirname(dir) === dir ? undefined : Checkout.around(dirname(dir)));
  }

  try(args: readonly string[], options?: GitOptions): Promise<GitResult> {
    return needsWatching(args, options) ? tryWatched(this, args, options) : tryGit(this.top, args, options);
  }

  /** Git's output without its last line end; a failure is a refusal. */
  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    const result = await this.try(args, options);
    if (result.code !== 0) throw gitFailure(args, result);
    return String(result.stdout).replace(/\n$/, '');
  }

  private async ask(args: readonly string[]): Promise<string | undefined> {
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

  /** The merge, rebase or the like that this checkout is in the middle of. */
  unfinished(): string | undefined {
    return Object.entries(UNFINISHED).find(([file]) => existsSync(join(this.gitDir, file)))?.[1];
  }

  /** Every other checkout of the repository that is still on disk. */
  siblings(): Checkout[] {
    const admin = join(this.commonDir, 'worktrees');
    const tops = (existsSync(admin) ? readdirSync(admin) : []).flatMap((name) => {
      const dotGit = readLine(join(admin, name, 'gitdir'));
      return dotGit ? [dirname(resolve(admin, name, dotGit))] : [];
    });
    return [dirname(this.commonDir), ...tops]
      .flatMap((top) => Checkout.at(top) ?? [])
      .filter((other) => other.gitDir !== this.gitDir);
  }

  /** Another checkout that is on `branch`. */
  async siblingOn(branch: string): Promise<Checkout | undefined> {
    for (const other of this.siblings()) if ((await other.branch()) === branch) return other;
    return undefined;
  }
}
