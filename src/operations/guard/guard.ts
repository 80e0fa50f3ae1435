import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { type Act, actsIn } from '../../formats/clients/hook-event.js';
import { effectOf } from '../../formats/git-commands.js';
import {
  aliasSync,
  isIgnoredSync,
  previousBranchSync,
  resolveCommitSync,
  trackedFilesSync,
} from '../../git/blocking.js';
import { Checkout } from '../../git/checkout.js';
import { mayBeIgnored } from '../../git/ignore-rules.js';
import { shows } from '../../git/ignored.js';
import type { JsonObject } from '../../plan/json.js';
import { DEFAULT_RULES } from '../../plan/rules.js';
import { inside, realPath } from '../../store/layout.js';
import { readIfThere } from '../../system/disk.js';
import { folderOf, Site } from './site.js';

/** The tracked files that a word of a shell line stands for, relative to the top level. */
function trackedAt(path: string): string[] {
  const folder = folderOf(path);
  const name = relative(folder, path) || '.';
  // Unlike Git's, the shell's * passes over hidden files.
  const hidden = /(?:^|\/)\*[^/]*$/.test(name) ? [`:(exclude,glob)${join(dirname(name), '.*')}`] : [];
  const patterns = /[*?]/.test(name) ? [`:(glob)${name}`, `:(glob)${name}/**`, ...hidden] : [`:(literal)${name}`];
  return trackedFilesSync(folder, patterns);
}

/** Judges the acts of one tool call in turn. Each answer is why an act must not happen, and what to do instead. */
class Guard {
  /** What earlier commands of the line check out, by the top level, and what each of them left. */
  private readonly switches = new Map<string, { to: string; from?: string }>();

  constructor(
    /** The repositories that the agent was started in, or is in. No other project has asked for a guard. */
    private readonly repositories: readonly (string | undefined)[],
    private readonly root?: string,
  ) {}

  private async siteOf(folder: string): Promise<Site | undefined> {
    const site = await Site.at(folder, this.root);
    return site && (this.root || this.repositories.includes(site.checkout.commonDir)) ? site : undefined;
  }

  private async branchOf(checkout: Checkout): Promise<string | undefined> {
    return this.switches.get(checkout.top)?.to ?? checkout.branch();
  }

  async edit({ path: typed, ifTracked }: Act & { is: 'edit' }): Promise<string | undefined> {
    const path = realPath(typed);
    // The file may be in a submodule of the project.
    const checkouts: Checkout[] = [];
    let site: Site | undefined;
    for (let folder = folderOf(path); !site; ) {
      const checkout = Checkout.around(folder);
      if (!checkout || checkouts.at(-1)?.top === checkout.top) return undefined;
      checkouts.push(checkout);
      site = await this.siteOf(folder);
      folder = dirname(checkout.top);
    }
    const { layout, checkout, running } = site;
    const { top } = checkout;
    const way = inside(top, path);
    const isControl = layout.controlTest();
    if (!way?.startsWith(layout.prefix) || /(?:^|\/)\.git(?:\/|$)/.test(way) || isControl(way)) return undefined;
    const branch = await this.branchOf(checkout);
    // A rebase detaches HEAD, and its conflicts must be mended.
    if (running.some((phase) => phase.top === top && (branch ?? phase.branch) === phase.branch)) return undefined;
    const isTracked = shows(readIfThere(join(checkout.gitDir, 'index')), way);
    const isIgnored = (): boolean =>
      checkouts.some((each) => mayBeIgnored(each, inside(each.top, path) ?? '') && isIgnoredSync(each.top, path));
    // What is written where a worktree used to be is ignored too, but would be lost.
    const isAstray = layout.fromTop(way).startsWith(`${DEFAULT_RULES.worktree_dir}/`);
    const isCode = isTracked || (ifTracked ? !trackedAt(path).every(isControl) : isAstray || !isIgnored());
    if (!isCode) return undefined;
    return `${typed} is the project's code, outside the workspace of any running phase. ${site.nextStep()}`;
  }

  async git({ cwd, args }: Act & { is: 'git' }): Promise<string | undefined> {
    const checkout = existsSync(cwd) ? Checkout.around(realPath(cwd)) : undefined;
    if (!checkout) return undefined;
    const alias = (): string[] => aliasSync(cwd, `${args[0]}`)?.split(/\s+/) ?? [''];
    const effect = effectOf(args) ?? effectOf([...alias(), ...args.slice(1)]) ?? {};
    const { moves = [], stages, unlessAt, enters, orPath } = effect;
    const branch = await this.branchOf(checkout);
    const isPath = (word: string): boolean =>
      existsSync(resolve(cwd, word)) || trackedAt(resolve(cwd, word)).length > 0;
    const last = (): string => this.switches.get(checkout.top)?.from ?? previousBranchSync(cwd) ?? '';
    if (enters !== undefined && (!orPath || (await checkout.tipOf(enters)) || !isPath(enters)))
      this.switches.set(checkout.top, { to: enters === '-' ? last() : enters, from: branch });

    const site = moves.length > 0 || stages ? await this.siteOf(cwd) : undefined;
    if (!site) return undefined;
    if (stages) return this.edit({ is: 'edit', path: resolve(checkout.top, site.layout.prefix), ifTracked: true });
    const names = moves.map((name) => (name === 'HEAD' ? branch : name));
    const base = (await site.bases()).find((name) => names.includes(name) || names.includes('*'));
    // The first commit of a repository has to be made by hand.
    const tip = base && (await checkout.tipOf(base));
    if (!tip) return undefined;
    if (unlessAt && (resolveCommitSync(cwd, unlessAt) ?? tip) === tip) return undefined;
    const way = /^(?:push|pull|fetch)$/.test(args[0] ?? '')
      ? 'In a team, phaseline sync exchanges it with the remote. Leave to the person what that cannot do.'
      : args[0] === 'revert'
        ? 'Undo a phase with revert_phase. Leave to the person what that cannot do.'
        : `Commit with commit_phase, and land with complete_phase; changes to the plan are committed for you. ${site.nextStep()}`;
    return `"git ${args[0]}" would move the base branch, ${base}, which takes only verified work. ${way}`;
  }
}

/** Why the tool call in a client's before-tool event must not run, if it must not. It is no operation: it opens no project. */
export async function guard(event: JsonObject, root?: string): Promise<string | undefined> {
  const cwd = typeof event.cwd === 'string' ? event.cwd : process.cwd();
  const acts = actsIn(event, cwd);
  if (acts.length === 0) return undefined;
  const places = [cwd, process.cwd(), process.env.CLAUDE_PROJECT_DIR ?? cwd];
  const judge = new Guard(
    places.map((place) => Checkout.around(realPath(place))?.commonDir),
    root,
  );
  const faults: unknown[] = [];
  for (const act of acts) {
    // One act that cannot be judged does not excuse the others.
    const judging = act.is === 'edit' ? judge.edit(act) : judge.git(act);
    const objection = await judging.catch((error) => void faults.push(error));
    if (objection) return objection;
  }
  if (faults.length > 0) throw faults[0];
  return undefined;
}
