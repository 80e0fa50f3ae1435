// What an agent's Git commands did to other branches, other checkouts and remotes. Only a person can judge that.
import { isAbsolute, resolve } from 'node:path';
import type { Project } from '../../engine/project.js';
import { branchRef, Checkout } from '../../git/checkout.js';
import { type ReflogEntry, readReflog } from '../../git/reflog.js';
import { readRefs } from '../../git/refs.js';
import { type GitCommand, operandsOf } from '../../git/trace.js';
import { ownerOf } from '../../git/worktrees.js';
import { some } from '../../plan/names.js';
import type { Attempt } from '../../store/state.js';
import { workspaceFor } from '../../workspace/select.js';
import { quotable } from '../verdict.js';
import { CHANGING_FILES, COMMITTING, type Snapshot, SWITCHING } from './snapshot.js';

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
function publishes(command: GitCommand, { config }: Snapshot): boolean {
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
    const entries = checkout ? await readReflog(checkout, 'HEAD') : [];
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

async function movedRefs(
  project: Project,
  own: string,
  before: Snapshot,
  ran: readonly GitCommand[],
): Promise<string[]> {
  const [refs, moves] = await Promise.all([readRefs(project.checkout), movesBy(ran)]);
  const named = new Set(
    ran
      .filter(({ code }) => !code)
      .flatMap(refsNamedBy)
      .map(shortName),
  );
  const found: string[] = [];
  for (const [ref, was] of Object.entries(before.refs)) {
    const [name, now] = [shortName(ref), refs[ref]];
    if (now === was || ref === own) continue;
    const entries = moves.size > 0 ? await readReflog(project.checkout, ref) : [];
    const made = entries.filter((entry) => moves.has(keyOf(entry))).reverse();
    const commits = made.map(({ commit, message }) => `${short(commit)} (${quotable(message, 80)})`);
    const from = entries[entries.findLastIndex((entry) => made.includes(entry)) + 1]?.commit ?? was;
    if (commits.length > 0) found.push(`moved ${name} from ${short(from)}, with ${some(commits, 5)}`);
    else if (named.has(name))
      found.push(now ? `moved ${name} from ${short(was)} to ${short(now)}` : `deleted ${name}, at ${short(was)}`);
  }
  return found;
}

/** Each act in words, such as "deleted main, at 1a2b3c". */
export async function damageBy(
  project: Project,
  attempt: Attempt,
  before: Snapshot,
  commands: readonly GitCommand[],
): Promise<string[]> {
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
    ...(await movedRefs(project, branchRef(attempt.branch), before, ran)),
    ...elsewhere.map((command) => `ran "${lineOf(command)}" in ${placeOf(command.top)}`),
    ...done.filter((command) => publishes(command, before)).map((command) => `ran "${lineOf(command)}"`),
  ];
  return [...new Set(acts)];
}
