// The guard: it objects to an agent's edit outside a workspace, and to a Git command that would move the base.

import { existsSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { baseOf } from '../../../core/base-branch.js';
import { locate } from '../../../core/locate.js';
import { inside, type Layout, realPath } from '../../../core/store/layout.js';
import type { Attempt, LocalState } from '../../../core/store/state.js';
import { findBlock } from '../../../files/front-matter/read.js';
import type { JsonObject } from '../../../model/json.js';
import { DEFAULT_RULES } from '../../../model/rules.js';
import { roughText } from '../../../model/text/encoding.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import {
  aliasSync,
  isIgnoredSync,
  previousBranchSync,
  resolveCommitSync,
  trackedFilesSync,
} from '../../../platform/git/blocking.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { indexHasPath, mayBeIgnored } from '../../../platform/git/ignored.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { effectOf } from '../../../platform/shell/git-effects.js';
import { readShellLine } from '../../../platform/shell/parse.js';
import { actionsIn, type ToolAction } from './hook-event.js';

/** The nearest folder that exists. */
function folderOf(path: string): string {
  return (existsSync(path) && statSync(path).isDirectory()) || dirname(path) === path ? path : folderOf(dirname(path));
}

/** All of the text where the block is broken, as by conflict markers: the guard must still find its keys there. */
function frontMatterOf(path: string): string {
  const text = roughText(readIfThere(path) ?? Buffer.alloc(0));
  const { start = 0, end } = ifPossible(() => findBlock(path, text) ?? { start: 0, end: 0 }) ?? {};
  return text.slice(start, end);
}

/** A project as the guard sees it. It runs before every edit, so it takes no lock and loads no parser or schema. */
class GuardedProject {
  private readonly state: LocalState;
  private readonly attempts: Attempt[];

  private constructor(
    readonly layout: Layout,
    /** The checkout from which it was found: the root's, or a worktree. */
    readonly checkout: Checkout,
  ) {
    this.state = JSON.parse(layout.store.text('state.json').read() ?? '{"attempts":[]}');
    this.attempts = this.state.attempts.filter(({ stage }) => stage === 'running');
  }

  /** The project that a folder belongs to, if any. */
  static async at(folder: string, root?: string): Promise<GuardedProject | undefined> {
    const checkout = Checkout.around(folder);
    if (!checkout) return undefined;
    const { layout } = await locate({ cwd: folder, root });
    // --root and PHASELINE_ROOT name a project wherever the folder is.
    if (layout.checkout.commonDir !== checkout.commonDir) return undefined;
    const isOurs =
      existsSync(layout.store.path('good')) || /\bphases["']?\s*:/i.test(frontMatterOf(join(layout.root, 'PLAN.md')));
    return isOurs ? new GuardedProject(layout, checkout) : undefined;
  }

  /** The running phases, each with the top level and the branch of its workspace. */
  get running(): { id: string; top: string; branch: string }[] {
    const { top } = this.layout.checkout;
    return this.attempts.map(({ phase, worktree = top, branch }) => ({
      id: phase.id,
      top: worktree,
      branch,
    }));
  }

  /** The base, and any other branch that a running phase is to land on. */
  async bases(): Promise<string[]> {
    const rules = frontMatterOf(join(this.layout.root, 'SPEC.md'));
    const base_branch = /(?:^|[{,])\s*["']?base[ _-]?branch["']?\s*:[ \t]*["']?([^\s"',}#]+)/im.exec(rules)?.[1];
    const base = await baseOf(this.layout, { rules: { base_branch }, state: this.state });
    return [base, ...this.attempts.map((attempt) => attempt.base)];
  }

  /** Where the agent may work. */
  nextStep(): string {
    const places = this.running.map(
      ({ id, top, branch }) => `${join(top, this.layout.prefix, '.')} (phase "${id}", on ${branch})`,
    );
    const start = 'call start_phase (or run phaseline start), and work in the workspace that it returns';
    return places.length > 0
      ? `Work in ${places.slice(0, 8).join(' or ')}. For another phase, ${start}.`
      : `No phase is running: ${start}. If the plan has no phase for this, add one with add_phases.`;
  }
}

/** The tracked files that a word of a shell line stands for, relative to the top level. */
function trackedAt(path: string): string[] {
  const folder = folderOf(path);
  const name = relative(folder, path) || '.';
  // Unlike Git's, the shell's * passes over hidden files.
  const hidden = /(?:^|\/)\*[^/]*$/.test(name) ? [`:(exclude,glob)${join(dirname(name), '.*')}`] : [];
  const patterns = /[*?]/.test(name) ? [`:(glob)${name}`, `:(glob)${name}/**`, ...hidden] : [`:(literal)${name}`];
  return trackedFilesSync(folder, patterns);
}

/** Judges the actions of one tool call in turn. Each answer is why an action must not happen, and what to do instead. */
class Guard {
  /** What earlier commands of the line check out, by the top level, and what each of them left. */
  private readonly switches = new Map<string, { to: string; from?: string }>();

  constructor(
    /** The repositories that the agent was started in, or is in. No other project has asked for a guard. */
    private readonly repositories: readonly (string | undefined)[],
    private readonly root?: string,
  ) {}

  private async projectAt(folder: string): Promise<GuardedProject | undefined> {
    const project = await GuardedProject.at(folder, this.root);
    return project && (this.root || this.repositories.includes(project.checkout.commonDir)) ? project : undefined;
  }

  private async branchOf(checkout: Checkout): Promise<string | undefined> {
    return this.switches.get(checkout.top)?.to ?? checkout.branch();
  }

  async edit({ path: typed, ifTracked }: ToolAction & { is: 'edit' }): Promise<string | undefined> {
    const path = realPath(typed);
    // The file may be in a submodule of the project.
    const checkouts: Checkout[] = [];
    let project: GuardedProject | undefined;
    for (let folder = folderOf(path); !project; ) {
      const checkout = Checkout.around(folder);
      if (!checkout || checkouts.at(-1)?.top === checkout.top) return undefined;
      checkouts.push(checkout);
      project = await this.projectAt(folder);
      folder = dirname(checkout.top);
    }
    const { layout, checkout, running } = project;
    const { top } = checkout;
    const file = inside(top, path);
    const isControl = layout.controlTest();
    if (!file?.startsWith(layout.prefix) || /(?:^|\/)\.git(?:\/|$)/.test(file) || isControl(file)) return undefined;
    const branch = await this.branchOf(checkout);
    // A rebase detaches HEAD, and its conflicts must be mended.
    if (running.some((phase) => phase.top === top && (branch ?? phase.branch) === phase.branch)) return undefined;
    const isTracked = indexHasPath(readIfThere(join(checkout.gitDir, 'index')), file);
    const isIgnored = (): boolean =>
      checkouts.some((each) => mayBeIgnored(each, inside(each.top, path) ?? '') && isIgnoredSync(each.top, path));
    // What is written where a worktree used to be is ignored too, but would be lost.
    const isInOldWorktree = layout.fromTop(file).startsWith(`${DEFAULT_RULES.worktree_dir}/`);
    const isCode = isTracked || (ifTracked ? !trackedAt(path).every(isControl) : isInOldWorktree || !isIgnored());
    if (!isCode) return undefined;
    return `${typed} is the project's code, outside the workspace of any running phase. ${project.nextStep()}`;
  }

  async git({ cwd, args }: ToolAction & { is: 'git' }): Promise<string | undefined> {
    const checkout = existsSync(cwd) ? Checkout.around(realPath(cwd)) : undefined;
    if (!checkout) return undefined;
    const alias = (): string[] =>
      readShellLine(`git ${aliasSync(cwd, `${args[0]}`) ?? "''"}`)[0]?.words.slice(1) ?? [''];
    const effect = effectOf(args) ?? effectOf([...alias(), ...args.slice(1)]) ?? {};
    const { moves = [], stages, unlessAt, enters, orPath } = effect;
    const branch = await this.branchOf(checkout);
    const isPath = (word: string): boolean =>
      existsSync(resolve(cwd, word)) || trackedAt(resolve(cwd, word)).length > 0;
    const last = (): string => this.switches.get(checkout.top)?.from ?? previousBranchSync(cwd) ?? '';
    if (enters !== undefined && (!orPath || (await checkout.tipOf(enters)) || !isPath(enters)))
      this.switches.set(checkout.top, { to: enters === '-' ? last() : enters, from: branch });

    const project = moves.length > 0 || stages ? await this.projectAt(cwd) : undefined;
    if (!project) return undefined;
    if (stages) return this.edit({ is: 'edit', path: resolve(checkout.top, project.layout.prefix), ifTracked: true });
    const names = moves.map((name) => (name === 'HEAD' ? branch : name));
    const base = (await project.bases()).find((name) => names.includes(name) || names.includes('*'));
    // The first commit of a repository has to be made by hand.
    const tip = base && (await checkout.tipOf(base));
    if (!tip) return undefined;
    if (unlessAt && (resolveCommitSync(cwd, unlessAt) ?? tip) === tip) return undefined;
    const instead = /^(?:push|pull|fetch)$/.test(args[0] ?? '')
      ? 'In a team, phaseline sync exchanges it with the remote. Leave to the person what that cannot do.'
      : args[0] === 'revert'
        ? 'Undo a phase with revert_phase. Leave to the person what that cannot do.'
        : `Commit with commit_phase, and land with complete_phase; changes to the plan are committed for you. ${project.nextStep()}`;
    return `"git ${args[0]}" would move the base branch, ${base}, which takes only verified work. ${instead}`;
  }
}

/** Why the tool call in a client's before-tool event must not run, if it must not. It is no operation: it opens no project. */
export async function guard(event: JsonObject, root?: string): Promise<string | undefined> {
  const cwd = typeof event.cwd === 'string' ? event.cwd : process.cwd();
  const actions = actionsIn(event, cwd);
  if (actions.length === 0) return undefined;
  const places = [cwd, process.cwd(), process.env.CLAUDE_PROJECT_DIR ?? cwd];
  const judge = new Guard(
    places.map((place) => Checkout.around(realPath(place))?.commonDir),
    root,
  );
  const errors: unknown[] = [];
  for (const action of actions) {
    // One action that cannot be judged does not excuse the others.
    const judging = action.is === 'edit' ? judge.edit(action) : judge.git(action);
    const objection = await judging.catch((error) => void errors.push(error));
    if (objection) return objection;
  }
  if (errors.length > 0) throw errors[0];
  return undefined;
}
