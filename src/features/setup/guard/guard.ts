// The guard: it objects to an agent's edit outside a workspace, and to a Git command that would move the base.

import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { baseOf } from '../../../core/base-branch.js';
import { locate } from '../../../core/locate.js';
import { inside, type Layout, realPath } from '../../../core/store/layout.js';
import type { Attempt, LocalState } from '../../../core/store/state.js';
import { findBlock } from '../../../files/front-matter/read.js';
import { isJsonObject, type JsonObject } from '../../../model/json.js';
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
import { changesOf, touchedByGit } from '../../../platform/shell/file-effects.js';
import { effectOf } from '../../../platform/shell/git-effects.js';
import { readShellLine, type SimpleCommand } from '../../../platform/shell/parse.js';
import { CLIENTS } from '../clients/clients.js';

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

/** A project, as found from `checkout`. The guard runs before every edit, so it takes no lock and loads no parser or schema. */
type GuardedProject = { layout: Layout; checkout: Checkout; state: LocalState; running: Attempt[] };

/** The base, and any other branch that a running phase is to land on. */
async function basesOf({ layout, state, running }: GuardedProject): Promise<string[]> {
  const rules = frontMatterOf(join(layout.root, 'SPEC.md'));
  const base_branch = /(?:^|[{,])\s*["']?base[ _-]?branch["']?\s*:[ \t]*["']?([^\s"',}#]+)/im.exec(rules)?.[1];
  return [await baseOf(layout, { rules: { base_branch }, state }), ...running.map(({ base }) => base)];
}

/** Where the agent may work. */
function nextStep({ layout: { checkout, prefix }, running }: GuardedProject): string {
  const places = running.map(
    ({ phase, worktree, branch }) =>
      `${join(worktree ?? checkout.top, prefix, '.')} (phase "${phase.id}", on ${branch})`,
  );
  const start = 'call start_phase (or run phaseline start), and work in the workspace that it returns';
  return places.length > 0
    ? `Work in ${places.slice(0, 8).join(' or ')}. For another phase, ${start}.`
    : `No phase is running: ${start}. If the plan has no phase for this, add one with add_phases.`;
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
    const checkout = Checkout.around(folder);
    if (!checkout) return undefined;
    const { layout } = await locate({ cwd: folder, root: this.root });
    // --root and PHASELINE_ROOT name a project wherever the folder is.
    if (layout.checkout.commonDir !== checkout.commonDir) return undefined;
    const hasPlan = (): boolean => /\bphases["']?\s*:/i.test(frontMatterOf(join(layout.root, 'PLAN.md')));
    if (!existsSync(layout.store.path('good')) && !hasPlan()) return undefined;
    const state: LocalState = JSON.parse(layout.store.text('state.json').read() ?? '{"attempts":[]}');
    const running = state.attempts.filter(({ stage }) => stage === 'running');
    const isGuarded = this.root || this.repositories.includes(checkout.commonDir);
    return isGuarded ? { layout, checkout, state, running } : undefined;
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
    const branch = this.switches.get(top)?.to ?? (await checkout.branch());
    // A rebase detaches HEAD, and its conflicts must be mended.
    const here = running.filter(({ worktree = layout.checkout.top }) => worktree === top);
    if (here.some((attempt) => (branch ?? attempt.branch) === attempt.branch)) return undefined;
    const isTracked = indexHasPath(readIfThere(join(checkout.gitDir, 'index')), file);
    const isIgnored = (): boolean =>
      checkouts.some((each) => mayBeIgnored(each, inside(each.top, path) ?? '') && isIgnoredSync(each.top, path));
    // What is written where a worktree used to be is ignored too, but would be lost.
    const isInOldWorktree = layout.fromTop(file).startsWith(`${DEFAULT_RULES.worktree_dir}/`);
    const isCode = isTracked || (ifTracked ? !trackedAt(path).every(isControl) : isInOldWorktree || !isIgnored());
    if (!isCode) return undefined;
    return `${typed} is the project's code, outside the workspace of any running phase. ${nextStep(project)}`;
  }

  async git({ cwd, args }: ToolAction & { is: 'git' }): Promise<string | undefined> {
    const checkout = existsSync(cwd) ? Checkout.around(realPath(cwd)) : undefined;
    if (!checkout) return undefined;
    const alias = (): string[] =>
      readShellLine(`git ${aliasSync(cwd, `${args[0]}`) ?? "''"}`)[0]?.words.slice(1) ?? [''];
    const effect = effectOf(args) ?? effectOf([...alias(), ...args.slice(1)]) ?? {};
    const { moves = [], stages, unlessAt, enters, orPath } = effect;
    const branch = this.switches.get(checkout.top)?.to ?? (await checkout.branch());
    const isPath = (word: string): boolean =>
      existsSync(resolve(cwd, word)) || trackedAt(resolve(cwd, word)).length > 0;
    const last = (): string => this.switches.get(checkout.top)?.from ?? previousBranchSync(cwd) ?? '';
    if (enters !== undefined && (!orPath || (await checkout.tipOf(enters)) || !isPath(enters)))
      this.switches.set(checkout.top, { to: enters === '-' ? last() : enters, from: branch });

    const project = moves.length > 0 || stages ? await this.projectAt(cwd) : undefined;
    if (!project) return undefined;
    if (stages) return this.edit({ is: 'edit', path: resolve(checkout.top, project.layout.prefix), ifTracked: true });
    const names = moves.map((name) => (name === 'HEAD' ? branch : name));
    const base = (await basesOf(project)).find((name) => names.includes(name) || names.includes('*'));
    // The first commit of a repository has to be made by hand.
    const tip = base && (await checkout.tipOf(base));
    if (!tip) return undefined;
    if (unlessAt && (resolveCommitSync(cwd, unlessAt) ?? tip) === tip) return undefined;
    const why = `"git ${args[0]}" would move the base branch, ${base}, which takes only verified work.`;
    const orElse = 'Leave to the person what that cannot do.';
    if (/^(?:push|pull|fetch)$/.test(args[0] ?? ''))
      return `${why} In a team, phaseline sync exchanges it with the remote. ${orElse}`;
    if (args[0] === 'revert') return `${why} Undo a phase with revert_phase. ${orElse}`;
    return `${why} Commit with commit_phase, and land with complete_phase; changes to the plan are committed for you. ${nextStep(project)}`;
  }
}

/** Why the tool call in a client's before-tool event must not run, if it must not. It is no operation: it opens no project. */
export async function guard(event: JsonObject, root?: string): Promise<string | undefined> {
  const cwd = typeof event.cwd === 'string' ? event.cwd : process.cwd();
  const actions = actionsIn(event, cwd);
  if (actions.length === 0) return undefined;
  const places = [cwd, process.cwd(), process.env.CLAUDE_PROJECT_DIR ?? cwd];
  const repositories = places.map((place) => Checkout.around(realPath(place))?.commonDir);
  const judge = new Guard(repositories, root);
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

// Reads from a client's before-tool event which files it would edit, and which Git commands it would run.

/** What a tool call is about to do. Paths are absolute. */
type ToolAction =
  /** With `ifTracked`, a new file is more likely output than code, and the word may be a pattern, or no path at all. */
  { is: 'edit'; path: string; ifTracked?: boolean } | { is: 'git'; cwd: string; args: string[] };

const HOOKS = CLIENTS.flatMap(({ hook }) => hook ?? []);
const EDITORS = HOOKS.flatMap(({ editors }) => editors);
const SHELLS = HOOKS.flatMap(({ shells, shellAliases = [] }) => [...shells, ...shellAliases]);
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;

/** The usual ways to name a folder by what the shell knows. */
const NAMED_FOLDER = /^(?:~|\$\{?(HOME|PWD|CLAUDE_PROJECT_DIR)\}?|\$\((pwd|git rev-parse --show-toplevel)\))(?=\/|$)/;

function topOf(folder: string): string {
  return existsSync(join(folder, '.git')) || dirname(folder) === folder ? folder : topOf(dirname(folder));
}

function folderNamed(name: string, cwd: string | undefined): string | undefined {
  if (name === 'HOME') return homedir();
  if (name === 'CLAUDE_PROJECT_DIR') return process.env.CLAUDE_PROJECT_DIR;
  return cwd && name.startsWith('git') ? topOf(cwd) : cwd;
}

/** Undefined where only the shell can know. */
function pathFrom(cwd: string | undefined, word: string): string | undefined {
  const path = word.replace(NAMED_FOLDER, (all, name, command) => folderNamed(name ?? command ?? 'HOME', cwd) ?? all);
  return /[$`]/.test(path) || (cwd === undefined && !isAbsolute(path)) ? undefined : resolve(cwd ?? '', path);
}

function editsOf(words: readonly string[], cwd: string | undefined, ifTracked: boolean): ToolAction[] {
  const paths = words.flatMap((word) => pathFrom(cwd, word) ?? []);
  return paths.filter((path) => !/^\/dev\/(?:std|fd\/)/.test(path)).map((path) => ({ is: 'edit', path, ifTracked }));
}

const patched = (patch: string): string[] => [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path);

function actionsOfGit(args: readonly string[], cwd: string | undefined): ToolAction[] {
  const [first = '', second = ''] = args;
  if (first === '-C') return actionsOfGit(args.slice(2), pathFrom(cwd, second));
  if (/^--(?:git-dir|work-tree)/.test(first)) return [];
  if (first.startsWith('-')) return actionsOfGit(args.slice(first === '-c' ? 2 : 1), cwd);
  return cwd === undefined ? [] : [{ is: 'git', cwd, args: [...args] }, ...editsOf(touchedByGit(args), cwd, true)];
}

function actionsOfCommand(command: SimpleCommand, cwd: string | undefined, line: string): ToolAction[] {
  const [program, args] = [basename(command.words[0] ?? '', '.exe'), command.words.slice(1)];
  const { written, touched } = changesOf(command, (word) => existsSync(`${pathFrom(cwd, word) ?? word}/.`));
  const script = /^(?:ba|da|z)?sh$/.test(program) && args.find((_, at) => /^-[a-z]*c$/.test(args[at - 1] ?? ''));
  return [
    ...editsOf([...written, ...(program === 'apply_patch' ? patched(line) : [])], cwd, false),
    ...editsOf(touched, cwd, true),
    ...(program === 'git' ? actionsOfGit(args, cwd) : []),
    ...(script ? actionsOfLine(script, cwd) : []),
  ];
}

function actionsOfLine(line: string, start: string | undefined): ToolAction[] {
  /** The folders that each shell has been in, the latest first. */
  const trails = new Map<number | undefined, (string | undefined)[]>([[undefined, [start]]]);
  return readShellLine(line).flatMap((command) => {
    const trail = trails.get(command.subshells.findLast((shell) => trails.has(shell))) ?? [];
    const [cwd, ...before] = trail;
    const [program = '', ...args] = command.words;
    if (!/^(?:cd|pushd|popd)$/.test(program)) return actionsOfCommand(command, cwd, line);
    const target = args.find((word) => !/^-./.test(word));
    const next = target === '-' ? before[0] : target && pathFrom(cwd, target);
    trails.set(command.subshells.at(-1), program === 'popd' ? before : [next, ...trail]);
    return [];
  });
}

/** The actions in a before-tool event. A shell line is judged by its text alone. */
function actionsIn({ tool_name, tool_input }: JsonObject, cwd: string): ToolAction[] {
  const input = isJsonObject(tool_input) ? tool_input : {};
  const text = (...keys: string[]) => keys.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  const edits = (paths: string[]): ToolAction[] =>
    paths.filter(Boolean).map((path) => ({ is: 'edit', path: resolve(cwd, path) }));
  const tool = String(tool_name);
  if (tool === 'apply_patch') return edits(patched(text('command', 'input')));
  if (EDITORS.includes(tool)) return edits([text('file_path', 'notebook_path')]);
  return SHELLS.includes(tool) ? actionsOfLine(text('command', 'cmd'), resolve(cwd, text('dir_path', 'workdir'))) : [];
}
