// What lies outside an agent's workspace and branch before a turn, and the Git commands that it ran in the turn.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import type { Project } from '../../../core/project.js';
import type { StoreFile } from '../../../core/store/local-store.js';
import type { Attempt } from '../../../core/store/state.js';
import { isJsonObject } from '../../../model/json.js';
import { readIfThere, statOf, writeAtomically } from '../../../platform/disk/disk.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { readConfig } from '../../../platform/git/config.js';
import {
  deleteRefs,
  droppedStashes,
  readReflog,
  readRefs,
  STASH,
  storeStash,
  updateRef,
} from '../../../platform/git/refs.js';
import { readStatus } from '../../../platform/git/status.js';
import { commandsIn, type GitCommand, operandsOf } from '../../../platform/git/trace.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { LogLines } from '../logs.js';

const fileStamp = z.object({ written: z.number(), content: z.string() });
const stash = z.object({ commit: z.string(), message: z.string() });

const snapshot = z.object({
  attempt: z.custom<Attempt>(isJsonObject),
  at: z.number(),
  /** The file to which Git adds each command that the agent runs. */
  trace: z.string(),
  /** The top levels of the repository's checkouts. */
  checkouts: z.array(z.string()),
  refs: z.record(z.string(), z.string()),
  /** The latest first. */
  stashes: z.array(stash),
  config: z.array(z.tuple([z.string(), z.string(), z.string()]).readonly()).readonly(),
  /** The root's uncommitted files, unless the agent works there. */
  root: z.record(z.string(), fileStamp),
});

export type TurnSnapshot = z.output<typeof snapshot>;
type Stash = z.output<typeof stash>;

/** A turn as it is inspected: what was there before it, and the agent's Git commands in it. */
export type Inspection = { project: Project; attempt: Attempt; before: TurnSnapshot; commands: readonly GitCommand[] };
export type Warn = (what: string) => void;

/** These move the branch that is checked out, and begin their line in its reflog with their name. */
export const COMMITTING = ['commit', 'merge', 'pull', 'rebase', 'reset', 'cherry-pick', 'revert', 'am'];
export const SWITCHING = ['switch', 'checkout'];
export const CHANGING_FILES = [...COMMITTING, ...SWITCHING, 'add', 'rm', 'mv', 'restore', 'clean', 'apply', 'stash'];
const CHANGING_REFS = ['branch', 'tag', 'update-ref', 'push', 'fetch'];
const WRITING = new Set([...CHANGING_FILES, ...CHANGING_REFS, 'config', 'remote', 'init']);

const MOST_HASHED = 2 ** 20;
const DAY = 86_400_000;
const SNAPSHOT = '.before.json';
const STASH_COMMANDS = '.stash.json';

const pinOf = ({ id }: Attempt): string => `refs/phaseline/stashes/${id}`;

/** There is one while a turn is under way, and after a run that was killed in one. */
export function snapshotFile({ store }: Project, { id }: Attempt): StoreFile<TurnSnapshot> {
  return store.json(`turns/${id}${SNAPSHOT}`, snapshot);
}

/** The traces and the snapshots, each named for its attempt. */
const turnFiles = ({ store }: Project): string[] => store.list('turns').map((name) => store.path(name));

export function openSnapshots({ store }: Project): TurnSnapshot[] {
  return store.list('turns').flatMap((name) => (name.endsWith(SNAPSHOT) && store.json(name, snapshot).read()) || []);
}

export function stampOf(file: string): z.output<typeof fileStamp> {
  const stats = statOf(file);
  const bytes = stats?.isFile() && stats.size <= MOST_HASHED ? readIfThere(file) : undefined;
  const content = bytes ? createHash('sha1').update(bytes).digest('hex') : `${stats?.size} ${stats?.mtimeMs}`;
  return { written: stats?.mtimeMs ?? 0, content };
}

/** By their paths from the top level. The three files are everyone's, and have rules of their own. */
export async function uncommittedInRoot({ checkout, layout }: Project): Promise<TurnSnapshot['root']> {
  const isControl = layout.controlTest();
  const paths = (await readStatus(checkout)).entries.map(({ path }) => path).filter((path) => !isControl(path));
  return Object.fromEntries(paths.map((path) => [path, stampOf(join(checkout.top, path))]));
}

export async function takeSnapshot(project: Project, attempt: Attempt): Promise<TurnSnapshot> {
  const { checkout } = project;
  // Snapshots hold Git's settings, so the folder is its owner's alone.
  mkdirSync(project.store.path('turns'), { recursive: true, mode: 0o700 });
  const at = Date.now();
  const [refs, stashes, { origins }, root] = await Promise.all([
    readRefs(checkout),
    readReflog(checkout, STASH),
    readConfig(checkout),
    workspaceFor(project, attempt).isRoot ? {} : uncommittedInRoot(project),
  ]);
  const trace = project.store.path(`turns/${attempt.id}-${at}.jsonl`);
  const checkouts = [checkout, ...checkout.siblings()].map(({ top }) => resolve(top));
  const before = { attempt, at, trace, checkouts, refs, stashes, config: origins, root };
  writeFileSync(trace, '', { mode: 0o600 });
  snapshotFile(project, attempt).write(before);
  const commits = [...new Set(stashes.map(({ commit }) => commit))];
  if (commits.length === 0) return before;
  // The stashes stay reachable for the turn, so that `git gc` cannot prune one that the agent drops.
  const pin = await commitTree(checkout, `${commits[0]}^{tree}`, commits, 'Stashes before a turn', { unsigned: true });
  await updateRef(checkout, pinOf(attempt), pin);
  return before;
}

/** Also deletes what turns left a day ago, unless their attempt goes on. */
export async function dropSnapshot({ project, attempt, before, commands }: Inspection): Promise<void> {
  const { checkout } = project;
  if (await checkout.resolve(pinOf(attempt))) await deleteRefs(checkout, [{ ref: pinOf(attempt) }]);
  snapshotFile(project, attempt).remove();
  // The agents beside this one are judged by its stash commands, perhaps after the worktree that they ran in is gone.
  const kept = commands.filter(isStashCommand);
  if (kept.length > 0) writeAtomically(before.trace + STASH_COMMANDS, JSON.stringify(kept));
  rmSync(before.trace, { force: true });
  const { attempts } = project.state.read();
  for (const file of turnFiles(project)) {
    const isOld = Date.now() - (statOf(file)?.mtimeMs ?? Date.now()) > DAY;
    if (isOld && !attempts.some(({ id }) => basename(file).startsWith(id))) rmSync(file, { force: true });
  }
}

/** The agent's commands that may have changed this repository. A project's tests may run Git in many others. */
export function commandsOf({ checkout }: Project, { trace, checkouts }: TurnSnapshot): GitCommand[] {
  const isOurs = (top: string): boolean =>
    checkouts.includes(top) || Checkout.at(top)?.commonDir === checkout.commonDir;
  return commandsIn(new LogLines(trace).fresh(), WRITING).filter(({ top }) => top !== '' && isOurs(resolve(top)));
}

// All checkouts share one stash. This finds what an agent took from it or dropped, and puts back what it can.

/** A stash as far as it is known. One that was made during the turn has no commit. */
type Entry = Partial<Stash> & { isOwn: boolean };

const APPLYING = ['pop', 'apply', 'branch'];
const REMOVING = ['pop', 'drop', 'branch', 'clear'];

const isStashCommand = ({ name }: GitCommand): boolean => name === 'stash';

/** Git begins a stash's message with the branch that it was made on. */
function isStashOf({ branch }: Attempt, { message }: Stash): boolean {
  return message.startsWith(`WIP on ${branch}:`) || message.startsWith(`On ${branch}:`);
}

/** With nothing to save, `git stash` succeeds too, but starts no other command. */
function adds({ args: [verb = 'push'], children, code }: GitCommand): boolean {
  return !code && (verb === 'store' || (children.length > 0 && !['list', 'show', 'create'].includes(verb)));
}

function placeIn(stack: readonly Entry[], command: GitCommand): number {
  const named = operandsOf(command)[command.args[0] === 'branch' ? 2 : 1] ?? '0';
  const place = /^(?:(?:refs\/)?stash@\{)?(\d{1,4})\}?$/.exec(named)?.[1];
  return place === undefined ? stack.findIndex(({ commit }) => commit?.startsWith(named)) : Number(place);
}

/** Plays the stash commands of all agents in order, since they share one list and Git does not say which entry each took. */
function replay(stack: Entry[], own: readonly GitCommand[], others: readonly GitCommand[]) {
  let isMixed = false;
  const removed: Entry[] = [];
  for (const command of [...own, ...others].sort((a, b) => a.ended - b.ended)) {
    const [isOwn, verb = ''] = [own.includes(command), command.args[0]];
    if (!APPLYING.includes(verb) && !REMOVING.includes(verb)) {
      if (adds(command)) stack.unshift({ isOwn });
      continue;
    }
    const place = placeIn(stack, command);
    if (place < 0) continue;
    // A conflict exits 1, as an empty list does. Success with no known entry means that a person has just made one.
    if (isOwn && APPLYING.includes(verb)) isMixed ||= stack[place] ? !stack[place].isOwn : !command.code;
    if (command.code || !REMOVING.includes(verb)) continue;
    const gone = verb === 'clear' ? stack.splice(0) : stack.splice(place, 1);
    if (isOwn) removed.push(...gone, ...(gone.length === 0 || verb === 'clear' ? [{ isOwn: false }] : []));
    else isMixed ||= gone.some((entry) => entry.isOwn);
  }
  return { isMixed, removed, ownLeft: stack.filter(({ isOwn }) => isOwn).length };
}

/** Those of other turns since this one began, whether they are over or not. */
function stashCommandsBeside(project: Project, { trace, at }: TurnSnapshot): GitCommand[] {
  const open = openSnapshots(project).filter((other) => other.trace !== trace);
  const kept = turnFiles(project).filter((file) => file.endsWith(STASH_COMMANDS));
  return [
    ...open.flatMap((other) => commandsOf(project, other)),
    ...kept.flatMap((file) => ifPossible(() => JSON.parse(readFileSync(file, 'utf8')) as GitCommand[]) ?? []),
  ].filter((command) => isStashCommand(command) && command.ended >= at);
}

/**
 * Puts back what the agent dropped of others. Its work `isMixed` if it has someone else's changes, or has lost a part
 * to them. What is `left` is its own, and it has not taken that back.
 */
export async function inspectStash(turn: Inspection, warn: Warn): Promise<{ isMixed: boolean; left: Stash[] }> {
  const { project, attempt, before, commands } = turn;
  const own = commands.filter(isStashCommand);
  const isOwn = (stash: Stash): boolean => isStashOf(attempt, stash);
  if (own.length === 0) return { isMixed: false, left: [] };
  const others = stashCommandsBeside(project, before);
  const stack = before.stashes.map((stash) => ({ ...stash, isOwn: isOwn(stash) }));
  const { isMixed, removed, ownLeft } = replay(stack, own, others);
  const now = await readReflog(project.checkout, STASH);
  const left = now.filter(isOwn);
  // It believes that it took its own back, so it got one that was put on top meanwhile.
  const tookNewer = left.length > ownLeft;
  const ofAgents = project.state.read().attempts.filter(({ worktree }) => worktree);
  const isOfPerson = (stash: Stash): boolean => !ofAgents.some((other) => isStashOf(other, stash));
  // Unless all that it removed was its own, anything that is missing may be its doing. One too many loses nothing.
  if (!tookNewer && removed.every((entry) => entry.isOwn)) return { isMixed, left };
  const dropped = [
    ...(await droppedStashes(project.checkout, before.at)).filter(isOfPerson),
    ...before.stashes.filter((stash) => isOfPerson(stash) || removed.some(({ commit }) => commit === stash.commit)),
  ];
  // The later of two mentions has the list's own message.
  const missing = new Map(dropped.map((stash) => [stash.commit, stash]));
  for (const { commit } of now) missing.delete(commit);
  const restored = dropped.filter((stash) => missing.get(stash.commit) === stash && !isOwn(stash));
  for (const stash of restored.toReversed()) await storeStash(project.checkout, stash);
  for (const { message } of restored) warn(`dropped a stash, which was put back: ${message}`);
  return { isMixed: isMixed || tookNewer, left };
}
