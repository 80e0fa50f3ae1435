// All checkouts share one stash. This finds what an agent took from it or dropped, and puts back what it can.
import { readFileSync } from 'node:fs';
import type { Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { writeAtomically } from '../../../platform/disk/disk.js';
import { commitTree } from '../../../platform/git/commit-tree.js';
import { deleteRefs, droppedStashes, readReflog, STASH, storeStash, updateRef } from '../../../platform/git/refs.js';
import { type GitCommand, operandsOf } from '../../../platform/git/trace.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { commandsOf, openSnapshots, type Snapshot, type Stash, turnFiles } from './snapshot.js';

/** A stash as far as it is known. One that was made during the turn has no commit. */
type Entry = Partial<Stash> & { isOwn: boolean };

const APPLYING = ['pop', 'apply', 'branch'];
const REMOVING = ['pop', 'drop', 'branch', 'clear'];

function isStashCommand({ name }: GitCommand): boolean {
  return name === 'stash';
}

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

const KEPT = '.stash.json';

/** The agents beside this one are judged by its stash commands, perhaps after the worktree that they ran in is gone. */
export function keepStashCommands({ trace }: Snapshot, commands: readonly GitCommand[]): void {
  const kept = commands.filter(isStashCommand);
  if (kept.length > 0) writeAtomically(trace + KEPT, JSON.stringify(kept));
}

/** Those of other turns since this one began, whether they are over or not. */
function stashCommandsBeside(project: Project, { trace, at }: Snapshot): GitCommand[] {
  const open = openSnapshots(project).filter((other) => other.trace !== trace);
  const kept = turnFiles(project).filter((file) => file.endsWith(KEPT));
  return [
    ...open.flatMap((other) => commandsOf(project, other)),
    ...kept.flatMap((file) => ifPossible(() => JSON.parse(readFileSync(file, 'utf8')) as GitCommand[]) ?? []),
  ].filter((command) => isStashCommand(command) && command.ended >= at);
}

const pinOf = ({ id }: Attempt): string => `refs/phaseline/stashes/${id}`;

/** Keeps the stashes reachable for a turn, so that `git gc` cannot prune one that the agent drops. */
export async function pinStashes({ checkout }: Project, attempt: Attempt, { stashes }: Snapshot): Promise<void> {
  const commits = [...new Set(stashes.map(({ commit }) => commit))];
  if (commits.length === 0) return;
  const pin = await commitTree(checkout, `${commits[0]}^{tree}`, commits, 'Stashes before a turn', { unsigned: true });
  await updateRef(checkout, pinOf(attempt), pin);
}

export async function unpinStashes({ checkout }: Project, attempt: Attempt): Promise<void> {
  if (await checkout.resolve(pinOf(attempt))) await deleteRefs(checkout, [{ ref: pinOf(attempt) }]);
}

export type StashFindings = {
  /** The workspace has someone else's changes, or someone else has taken part of the work. */
  isMixed: boolean;
  restored: Stash[];
  /** The agent's own, with work that it has not taken back. */
  left: Stash[];
};

/** Judges an agent's stash commands, and puts back what it dropped of others. */
export async function inspectStash(
  project: Project,
  attempt: Attempt,
  before: Snapshot,
  commands: readonly GitCommand[],
): Promise<StashFindings> {
  const own = commands.filter(isStashCommand);
  const isOwn = (stash: Stash): boolean => isStashOf(attempt, stash);
  if (own.length === 0) return { isMixed: false, restored: [], left: [] };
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
  const isAccounted = !tookNewer && removed.every((entry) => entry.isOwn);
  const dropped = isAccounted
    ? []
    : [
        ...(await droppedStashes(project.checkout, before.at)).filter(isOfPerson),
        ...before.stashes.filter((stash) => isOfPerson(stash) || removed.some(({ commit }) => commit === stash.commit)),
      ];
  // The later of two mentions has the list's own message.
  const missing = new Map(dropped.map((stash) => [stash.commit, stash]));
  for (const { commit } of now) missing.delete(commit);
  const restored = dropped.filter((stash) => missing.get(stash.commit) === stash && !isOwn(stash));
  for (const stash of restored.toReversed()) await storeStash(project.checkout, stash);
  return { isMixed: isMixed || tookNewer, restored, left };
}
