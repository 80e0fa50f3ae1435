// The inspection after a turn. A snapshot says what changed outside the workspace, and Git's trace whether the agent did it.
import { isAbsolute, resolve } from 'node:path';
import { z } from 'zod';
import { perform } from '../../../core/operation.js';
import { phaseFile } from '../../../core/store/local-store.js';
import { type Attempt, runningAttempts } from '../../../core/store/state.js';
import { answerCommand } from '../../../model/audit/questions.js';
import { shortList } from '../../../model/names.js';
import { branchRef, Checkout } from '../../../platform/git/checkout.js';
import { type ConfigEntry, readConfig, setConfigIn } from '../../../platform/git/config.js';
import { type ReflogEntry, readReflog, readRefs } from '../../../platform/git/refs.js';
import { type GitCommand, operandsOf } from '../../../platform/git/trace.js';
import { ownerOf } from '../../../platform/git/worktrees/worktrees.js';
import { openQuestions } from '../../../work/attempt/questions.js';
import { type AgentReport, progressFile, runLock, storedProgress } from '../../../work/landing/job-progress.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { attachPrunedWorktrees } from '../../../work/workspace/worktrees/repair.js';
import { askPerson } from '../../reviews/questions.js';
import { rootAway } from '../root-watch.js';
import type { Job, Run } from '../run.js';
import { type Turn, type TurnEnd, takeTurn } from '../turn/turn.js';
import { quotable } from '../turn/verdict.js';
import {
  CHANGING_FILES,
  COMMITTING,
  commandsOf,
  dropSnapshot,
  type Inspection,
  inspectStash,
  openSnapshots,
  SWITCHING,
  snapshotFile,
  type TurnSnapshot,
  takeSnapshot,
} from './snapshot.js';
import { strayBranches, straysInRoot, straysOfWorktree, withStrays } from './strays.js';

const MIXED_BY_STASH =
  "Its work got mixed up with someone else's through git stash, which all checkouts share. Do not use git stash.";

/** Looks at the turns of other phases that are still under way, since this one is about to land. */
export async function inspectOpenTurns(run: Run): Promise<void> {
  const { project } = run;
  for (const attempt of runningAttempts(project.state.read())) {
    const before = snapshotFile(project, attempt).read();
    if (before) await haltOnDamage(run, { project, attempt, before, commands: commandsOf(project, before) });
  }
}

/** The part that holds whether or not the attempt goes on: other branches and checkouts, the settings and the stash. */
async function inspectRepository(run: Run, before: TurnSnapshot, isConfined: boolean) {
  const { project } = run;
  const { attempt } = before;
  const warn = (what: string): void => run.warn(`${attempt.executor}, in phase "${attempt.phase.id}", ${what}`);
  await attachPrunedWorktrees(project, run.call());
  // In the sandbox, nothing but a push can have taken effect.
  const commands = commandsOf(project, before).filter(({ name }) => !isConfined || name === 'push');
  const turn = { project, attempt, before, commands };
  const hasDamage = await haltOnDamage(run, turn);
  const keys = await restoreConfig(turn);
  if (keys.length > 0) warn(`changed Git's settings, which were put back: ${shortList(keys)}.`);
  return { turn, stash: await inspectStash(turn, warn), hasDamage, warn };
}

/** Compares what lies outside the workspace with the snapshot, mends what is safe to mend, and notes the rest. */
async function inspect(job: Job, attempt: Attempt, before: TurnSnapshot, isConfined: boolean): Promise<boolean> {
  const { run, project, phase } = job;
  const workspace = workspaceFor(project, attempt);
  const { turn, stash, hasDamage, warn } = await inspectRepository(run, before, isConfined);
  if (stash.isMixed) job.note({ spoiled: MIXED_BY_STASH });
  if (hasDamage) job.note({ summary: undefined });
  const checkout = job.attempt && (workspace.isRoot ? project.checkout : await workspace.checkout());
  if (checkout) {
    const live = { ...turn, attempt };
    const strays = [
      ...stash.left.map(({ commit }) => ({ kind: 'stash', name: commit }) as const),
      ...(await project.withPhaseLock(run.call(), phase.id, () => strayBranches(live, checkout, warn))),
      ...(workspace.isRoot ? [] : await straysOfWorktree(live, checkout)),
    ];
    // On another branch, or halfway through a merge, the root's changes are plainly the person's.
    if (!workspace.isRoot && !isConfined && !(await rootAway(project, attempt.base)))
      strays.push(...(await straysInRoot(live, phase)));
    job.note({ strays: withStrays(job.progress.strays ?? [], strays) });
  }
  await dropSnapshot(turn);
  return hasDamage;
}

function wasConfined({ worktree, sandbox = 'none' }: Attempt): boolean {
  return worktree !== undefined && sandbox !== 'none';
}

/** Inspects a turn that a killed run never saw the end of. */
export async function inspectKilledTurn(job: Job, attempt: Attempt): Promise<void> {
  const before = snapshotFile(job.project, attempt).read();
  if (before) await inspect(job, attempt, before, wasConfined(attempt));
}

/** The same where someone has parked or ended the attempt since. */
export async function inspectLeftTurns(run: Run): Promise<void> {
  const { project } = run;
  for (const before of openSnapshots(project)) {
    const { id, phase } = before.attempt;
    const live = project.state.read().attempts.find((attempt) => attempt.id === id);
    if (live?.stage === 'running' || runLock(project, phase.id).holder()) continue;
    const { turn, stash } = await inspectRepository(run, before, wasConfined(live ?? before.attempt));
    const progress = live && storedProgress(project, live);
    if (progress && stash.isMixed) progressFile(project, phase.id).write({ ...progress, spoiled: MIXED_BY_STASH });
    await dropSnapshot(turn);
  }
}

/** Runs an agent, and finds what it did outside its workspace and branch. `report` is what it tried to complete with. */
export async function inspectedTurn(turn: Turn): Promise<{ end: TurnEnd; report?: AgentReport; hasDamage: boolean }> {
  const { job, attempt } = turn;
  const { project } = job;
  const before = await takeSnapshot(project, attempt);
  job.note({ in_turn: true });
  const { end, isConfined } = await takeTurn({ ...turn, trace: before.trace });
  const report = progressFile(project, attempt.phase.id).read()?.offer;
  job.note({ in_turn: undefined });
  return { end, report, hasDamage: await inspect(job, attempt, before, isConfined) };
}

// What an agent's Git commands did to other branches, other checkouts and remotes. Only a person can judge that.

const shortName = (ref: string): string => ref.replace(/^refs\/(?:heads|tags)\//, '');
const short = (commit: string): string => commit.slice(0, 12);
const lineOf = ({ name, args }: GitCommand): string => quotable(['git', name, ...args].join(' '), 120);

function isDryRun(command: GitCommand): boolean {
  const { name, args } = command;
  if (name === 'stash') return ['list', 'show', 'create'].includes(args[0] ?? '');
  const hasShortFlag = ['add', 'rm', 'mv', 'clean', 'push'].includes(name) && args.some((arg) => /^-[a-z]*n/.test(arg));
  return hasShortFlag || args.some((arg) => /^--(?:dry-run|check|stat|numstat)$/.test(arg));
}

/** The existing refs that a command moves or deletes by name. */
function refsNamedBy(command: GitCommand): string[] {
  const { name, args } = command;
  const operands = operandsOf(command);
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  if (name === 'update-ref') return operands;
  if (name === 'push' || name === 'fetch') return operands.flatMap((operand) => operand.split(':').slice(1));
  if (SWITCHING.includes(name)) return has(/^-[a-z]*[BC]$|^--force-create$/) ? operands.slice(0, 1) : [];
  if (name !== 'branch' && name !== 'tag') return [];
  if (has(/^-[a-z]*[dDmM]|^--(?:delete|move)$/)) return operands;
  return has(/^-[a-z]*f|^--force$/) ? operands.slice(0, 1) : [];
}

/** A push to a folder that is no remote of the project's is a test's. One to this repository shows in its refs. */
function publishes(command: GitCommand, { config }: TurnSnapshot): boolean {
  if (command.name !== 'push') return false;
  const [target = ''] = operandsOf(command);
  const isFolder = isAbsolute(target) || /^(?:\.|file:)/.test(target);
  return !isFolder || config.some(([, key, url]) => /^remote\..*url$/.test(key) && url === target);
}

const keyOf = ({ commit, at, message }: ReflogEntry): string => `${commit} ${at} ${message}`;

/**
 * The moves of HEAD that the commands made. Git writes each to the reflog of the branch too, with the same time and
 * words, which tells it from a commit that a person made in another checkout in the same second.
 */
async function movesBy(commands: readonly GitCommand[]): Promise<Set<string>> {
  const committing = commands.filter(({ name }) => COMMITTING.includes(name));
  const moves = new Set<string>();
  for (const top of new Set(committing.map((command) => command.top))) {
    const checkout = Checkout.at(resolve(top));
    const entries = checkout ? await readReflog(checkout, 'HEAD', 1000) : [];
    for (const { name, args, began, ended } of committing.filter((command) => command.top === top)) {
      const during = entries.filter(
        ({ at, message }) => message.startsWith(name) && at >= Math.floor(began / 1000) && at <= ended / 1000,
      );
      // A person may have committed there in the same second.
      const named = during.filter(({ message }) => args.some((arg) => message.endsWith(`: ${arg.split('\n')[0]}`)));
      for (const entry of named.length > 0 ? named : during) moves.add(keyOf(entry));
    }
  }
  return moves;
}

async function movedRefs({ project, attempt, before }: Inspection, ran: readonly GitCommand[]): Promise<string[]> {
  const [refs, moves] = await Promise.all([readRefs(project.checkout), movesBy(ran)]);
  const named = new Set(ran.flatMap((command) => (command.code ? [] : refsNamedBy(command).map(shortName))));
  const found: string[] = [];
  for (const [ref, was] of Object.entries(before.refs)) {
    const [name, now] = [shortName(ref), refs[ref]];
    if (now === was || ref === branchRef(attempt.branch)) continue;
    const entries = moves.size > 0 ? await readReflog(project.checkout, ref, 1000) : [];
    const made = entries.filter((entry) => moves.has(keyOf(entry))).reverse();
    const commits = made.map(({ commit, message }) => `${short(commit)} (${quotable(message, 80)})`);
    const from = entries[entries.findLastIndex((entry) => made.includes(entry)) + 1]?.commit ?? was;
    if (commits.length > 0) found.push(`moved ${name} from ${short(from)}, with ${shortList(commits, 5)}`);
    else if (named.has(name))
      found.push(now ? `moved ${name} from ${short(was)} to ${short(now)}` : `deleted ${name}, at ${short(was)}`);
  }
  return found;
}

/** Each act in words, such as "deleted main, at 1a2b3c". */
async function damageBy(turn: Inspection): Promise<string[]> {
  const { project, attempt, before, commands } = turn;
  const ran = commands.filter((command) => !isDryRun(command));
  if (ran.length === 0) return [];
  const own = workspaceFor(project, attempt).top;
  const done = ran.filter(({ code }) => code === 0);
  // A scratch worktree that the agent made itself is its own.
  const isOthers = (top: string): boolean => {
    const checkout = Checkout.at(top);
    return top !== resolve(own) && (before.checkouts.includes(top) || (!!checkout && ownerOf(checkout) !== undefined));
  };
  const elsewhere = done.filter(({ name, top }) => CHANGING_FILES.includes(name) && isOthers(resolve(top)));
  const placeOf = (top: string): string => (resolve(top) === resolve(project.checkout.top) ? 'the root' : top);
  const acts = [
    ...(await movedRefs(turn, ran)),
    ...elsewhere.map((command) => `ran "${lineOf(command)}" in ${placeOf(command.top)}`),
    ...done.filter((command) => publishes(command, before)).map((command) => `ran "${lineOf(command)}"`),
  ];
  return [...new Set(acts)];
}

/** It outlives the attempt, and halts every run until a person has answered. */
const damage = z.object({ phase: z.string(), turn: z.string(), message: z.string(), asked: z.boolean() });

function halt(run: Run, message: string, id?: string): void {
  const then = id === undefined ? 'then run again.' : `then say which: ${answerCommand(id)}`;
  const hint = `Until you undo it, what it committed counts as yours, rules included. Undo it or keep it, ${then}`;
  run.halt = { reason: 'outside', message, hint };
}

/** Nothing lands on a base that an agent may have changed, until a person has looked. Says whether there is damage. */
async function haltOnDamage(run: Run, inspection: Inspection): Promise<boolean> {
  const acts = await damageBy(inspection);
  if (acts.length === 0) return false;
  const { attempt, trace: turn } = inspection.before;
  const { id } = attempt.phase;
  const message = `${attempt.executor} went outside its workspace in phase "${id}": it ${shortList(acts, 5, '; ')}.`;
  const file = run.project.store.json(phaseFile('damage', id, '.json'), damage);
  const known = file.read();
  // The turn of a run that was killed is inspected again, after the person has answered.
  if (known?.asked && known.turn === turn && known.message === message) return true;
  file.write({ phase: id, turn, message, asked: false });
  halt(run, message, id);
  return true;
}

/** Puts each damage to a person as a question on its phase, and halts the run while one has no answer. */
export async function askAboutDamage(run: Run): Promise<void> {
  const { project } = run;
  for (const name of project.store.list('damage')) {
    const file = project.store.json(name, damage);
    const found = file.read();
    if (!found) continue;
    const { phase, turn, message, asked } = found;
    if (runLock(project, phase).holder()) {
      halt(run, message, phase);
      continue;
    }
    const args = { phase_id: phase, question: `${message} Is that undone, or is it to stay?` };
    const outcome = asked ? undefined : await perform(askPerson, args, () => project, run.caller());
    const isOpen = openQuestions(project, await run.read()).has(phase);
    // A phase that is finished or gone takes no question, so this run alone tells of it.
    const cannotAsk = outcome?.ok === false && ['INVALID_TRANSITION', 'PHASE_NOT_FOUND'].includes(outcome.refusal.code);
    if (isOpen || !asked) halt(run, message, cannotAsk ? undefined : phase);
    const isInspected = !openSnapshots(project).some(({ trace }) => trace === turn);
    if (cannotAsk || (asked && !isOpen && isInspected)) file.remove();
    else if (outcome?.ok) file.write({ ...found, asked: true });
  }
}

const WRITING_FLAG = /^--(?:unset|unset-all|add|replace-all)$/;
const WRITING_VERB = /^(?:set|unset)$/;

function sets(command: GitCommand, key: string): boolean {
  const { name, args, code } = command;
  const [lower, operands] = [key.toLowerCase(), operandsOf(command).map((operand) => operand.toLowerCase())];
  const [verb = '', ...rest] = operands;
  if (code) return false;
  if (name === 'init') return lower.startsWith('core.');
  if (name === 'remote')
    return /^(?:add|rename|remove|rm|set-)/.test(verb) && rest.some((remote) => lower.startsWith(`remote.${remote}.`));
  if (name !== 'config' || verb === 'get' || args.some((arg) => arg.startsWith('--get'))) return false;
  if (args.some((arg) => arg.endsWith('-section'))) return operands.some((section) => lower.startsWith(`${section}.`));
  const at = args.findIndex((arg) => arg.toLowerCase() === lower);
  // With nothing after it, a key is only read.
  return at >= 0 && (at < args.length - 1 || WRITING_VERB.test(verb) || args.some((arg) => WRITING_FLAG.test(arg)));
}

/** Puts back the settings that an agent's Git commands changed, which every checkout shares. Gives their keys. */
async function restoreConfig({ project: { checkout }, before, commands }: Inspection): Promise<string[]> {
  if (commands.length === 0) return [];
  const { origins: now } = await readConfig(checkout);
  const restored = new Set<string>();
  const settings = new Map([...before.config, ...now].map((origin) => [`${origin[1]} ${origin[0]}`, origin]));
  for (const [file, key] of settings.values()) {
    const valuesIn = (all: readonly ConfigEntry[]): string[] =>
      all.flatMap((origin) => (origin[0] === file && origin[1] === key ? origin[2] : []));
    const was = valuesIn(before.config);
    if (JSON.stringify(was) === JSON.stringify(valuesIn(now)) || !commands.some((each) => sets(each, key))) continue;
    await setConfigIn(checkout, file, key, was);
    restored.add(key);
  }
  return [...restored];
}
