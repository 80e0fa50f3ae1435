// Strays: changes that may be part of the work but lie outside its workspace or branch. The agent is asked about them.
import { join } from 'node:path';
import { requireTip } from '../../../core/base-branch.js';
import { gitPathOf, type Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { shellWord, shortList, slugOf } from '../../../model/names.js';
import type { Phase } from '../../../model/phase.js';
import { inScope } from '../../../model/scope/scope.js';
import { readIfThere, sameBytes, statOf } from '../../../platform/disk/disk.js';
import { branchRef, type Checkout } from '../../../platform/git/checkout.js';
import { commitTree, snapshotTree } from '../../../platform/git/commit-tree.js';
import { changesBetween, fileAt, isAncestor, mergeBase } from '../../../platform/git/commits.js';
import { commitsOnlyOf } from '../../../platform/git/log.js';
import { hasObject } from '../../../platform/git/objects.js';
import { readReflog, readRefs, STASH } from '../../../platform/git/refs.js';
import { resetFiles, resetHead, resetIndex, trySwitch } from '../../../platform/git/staging.js';
import { runStep } from '../../../platform/git/steps/run-step.js';
import { operandsOf } from '../../../platform/git/trace.js';
import type { FirstRun, Stray } from '../../../work/landing/job-progress.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { uncommittedWork } from '../../../work/workspace/workspace.js';
import { agentLog, LogLines } from '../logs.js';
import type { Job } from '../run.js';
import { afterStrays, OF_STRAYS } from '../turn/prompt.js';
import { type Inspection, SWITCHING, stampOf, uncommittedInRoot, type Warn } from './snapshot.js';

/**
 * The files in the root that changed in a turn, and may be the agent's. Nothing on disk says who wrote a file, so a
 * stray only `recurs` where a person is unlikely: it was written again with the same content.
 */
export async function straysInRoot({ project, attempt, before }: Inspection, { file_scope }: Phase): Promise<Stray[]> {
  const now = Object.entries(await uncommittedInRoot(project));
  const changed = now.filter(([path, { written }]) => before.root[path]?.written !== written);
  const isScoped = (path: string) => file_scope.length === 0 || inScope(file_scope, project.layout.fromTop(path));
  const unlikely = new Set(changed.map(([path]) => path).filter((path) => !isScoped(path)));
  const log = new LogLines(agentLog(project, attempt.phase.id, attempt.number));
  const { top } = project.checkout;
  // One outside the scope counts only if the agent's output names it by its place in the root.
  for (const line of unlikely.size > 0 ? log.fresh(true) : [])
    if (line.includes(top)) for (const path of unlikely) if (line.includes(join(top, path))) unlikely.delete(path);
  return changed
    .filter(([path]) => !unlikely.has(path))
    .map(([name, { content }]) => ({ kind: 'file', name, recurs: before.root[name]?.content === content }));
}

/** What else shows that work in a worktree went astray. */
export async function straysOfWorktree({ project, attempt, before }: Inspection, checkout: Checkout): Promise<Stray[]> {
  const isOnBranch = (await checkout.branch()) === attempt.branch;
  // A status typed into its PLAN.md is no work.
  const copies = [gitPathOf(project, 'spec'), gitPathOf(project, 'log')]
    .filter((path) => (statOf(join(checkout.top, path))?.mtimeMs ?? 0) > before.at)
    .map((name): Stray => ({ kind: 'copy', name }));
  return isOnBranch ? copies : [{ kind: 'head', name: attempt.branch, recurs: true }, ...copies];
}

/** Adds a turn's findings. What the agent was `asked` about in that turn, and then left alone, is not its work. */
export function withStrays(known: readonly Stray[], found: readonly Stray[]): Stray[] {
  const sameAs = (stray: Stray) => (other: Stray) => other.kind === stray.kind && other.name === stray.name;
  const wasAskedOfRoot = known.some(({ kind, stage }) => kind === 'file' && stage === 'asked');
  const fresh = found.filter((stray) => !known.some(sameAs(stray)));
  return [
    ...known.map((stray): Stray => {
      if (stray.stage !== 'asked') return stray;
      return { ...stray, stage: found.find(sameAs(stray))?.recurs ? 'repeated' : 'disowned' };
    }),
    // A person who keeps working must not keep the agent answering.
    ...fresh.map((stray): Stray => (wasAskedOfRoot && stray.kind === 'file' ? { ...stray, stage: 'disowned' } : stray)),
  ];
}

/** The strays that nobody has disowned, and that are still there. */
async function standing(project: Project, attempt: Attempt, strays: readonly Stray[]): Promise<Stray[]> {
  const open = strays.filter(({ stage }) => stage !== 'disowned');
  if (open.length === 0) return [];
  const [root, stashes] = await Promise.all([uncommittedInRoot(project), readReflog(project.checkout, STASH)]);
  const checkout = await workspaceFor(project, attempt).checkout();
  const stands = async ({ kind, name }: Stray): Promise<boolean> => {
    if (kind === 'file') return Object.hasOwn(root, name);
    if (kind === 'stash') return stashes.some(({ commit }) => commit === name);
    if (kind === 'head') return (await checkout?.branch()) !== attempt.branch;
    if (kind === 'branch') {
      const tip = await project.checkout.tipOf(name);
      return tip !== undefined && hasOwnCommits(project, attempt, tip);
    }
    if (!checkout) return false;
    const fork = await mergeBase(checkout, await requireTip(project, attempt.base), 'HEAD');
    return !sameBytes(await fileAt(checkout, fork, name), readIfThere(join(checkout.top, name)));
  };
  const answers = await Promise.all(open.map(stands));
  return open.filter((_, at) => answers[at]);
}

/** Where the strays are, and with `advice` what the agent is to do about each kind. */
function straysText(project: Project, attempt: Attempt, strays: readonly Stray[], advice: boolean): string {
  const names = (kind: Stray['kind']): string[] => strays.flatMap((stray) => (stray.kind === kind ? stray.name : []));
  const files = names('file').map((path) => join(project.checkout.top, path));
  const parts = [
    files.length > 0 && [
      `These files changed outside the workspace while the agent worked: ${shortList(files, 30)}.`,
      'If you wrote them, make that change in the current directory and take it out there. If you did not, they are ' +
        "a person's: do not touch or copy them.",
    ],
    names('copy').length > 0 && [
      `Changes to ${shortList(names('copy'))} do not land from this workspace: only a person changes them.`,
      'If the brief needs those changes, end with a question that says what they are. If not, undo them.',
    ],
    names('head').length > 0 && [
      `The workspace is not on its branch, ${attempt.branch}.`,
      `Go back with git switch ${shellWord(attempt.branch)}, and bring your changes along.`,
    ],
    names('branch').length > 0 && [
      `These branches have commits that the phase lacks: ${shortList(names('branch'))}.`,
      'If they belong to the work, bring their changes into the current directory.',
    ],
    names('stash').length > 0 && [
      `Changes of this phase were left in the stash: ${shortList(names('stash'))}.`,
      'If they belong to the work, take each with git stash apply and its hash. Do not pop: others share the stash.',
    ],
  ];
  return parts.flatMap((part) => (part ? part.slice(0, advice ? 2 : 1).join(' ') : [])).join('\n\n');
}

/** Before work lands, the agent is asked about its strays, which spends no repair. One that it repeats is for a person. */
export async function askAboutStrays(job: Job, attempt: Attempt): Promise<{ forPerson?: string } | undefined> {
  const { project } = job;
  const all = job.progress.strays ?? [];
  const strays = await standing(project, attempt, all);
  if (strays.length === 0) return undefined;
  const repeated = strays.filter(({ stage }) => stage === 'repeated');
  const at = (stage: Stray['stage'], those: readonly Stray[]): Stray[] =>
    all.map((stray) => (those.includes(stray) ? { ...stray, stage } : stray));
  if (repeated.length === 0) {
    job.note({ strays: at('asked', strays), request: afterStrays(straysText(project, attempt, strays, true)) });
    return {};
  }
  job.note({ strays: at('disowned', repeated) });
  const where = straysText(project, attempt, repeated, false);
  return { forPerson: `Part of the work may be missing. ${where} How should it go on?` };
}

/** Whether the phase's branch can move forward to `head` and so gain only what the agent made in this turn. */
async function isOwnWork({ project: { checkout }, attempt, before }: Inspection, head: string): Promise<boolean> {
  const tip = (await checkout.tipOf(attempt.branch)) ?? before.refs[branchRef(attempt.branch)];
  if (!tip || !(await isAncestor(checkout, tip, head))) return false;
  const known = [tip, (await checkout.tipOf(attempt.base)) ?? tip];
  const gained = await commitsOnlyOf(checkout, head, known);
  return gained.length === (await commitsOnlyOf(checkout, head, [...known, ...Object.values(before.refs)])).length;
}

/** Brings along what an agent did on a detached HEAD or a branch of its own, where that needs no merge. */
export async function strayBranches(turn: Inspection, checkout: Checkout, warn: Warn): Promise<Stray[]> {
  const { project, attempt, before, commands } = turn;
  const { branch } = attempt;
  const naming = commands.filter(({ name, code }) => !code && [...SWITCHING, 'branch'].includes(name));
  const refs = naming.length > 0 ? await readRefs(project.checkout) : {};
  const ofPhases = project.state.read().attempts.map((each) => each.branch);
  const made = [...new Set(naming.flatMap(operandsOf))].filter(
    (name) => refs[branchRef(name)] && !before.refs[branchRef(name)] && !ofPhases.includes(name),
  );
  const [found, head] = [await checkout.branch(), await checkout.resolve('HEAD')];
  // In the root, it may be a person who switched.
  const isAgents = !workspaceFor(project, attempt).isRoot || commands.some(({ name }) => SWITCHING.includes(name));
  if (head && isAgents && !(await checkout.unfinished())) {
    const only = made.length === 1 && head === before.refs[branchRef(branch)] ? made[0] : undefined;
    const [from, to] =
      found === branch ? [only, only && (await checkout.tipOf(only))] : [found ?? 'a detached HEAD', head];
    const isNew = found === branch ? to !== head : !before.refs[branchRef(found ?? '')];
    if (to && isNew && (await isOwnWork(turn, to)) && (await trySwitch(checkout, branch, to)))
      warn(`worked on ${from}. That work is now on ${branch}.`);
  }
  const left: Stray[] = [];
  for (const name of made) {
    const tip = await checkout.tipOf(name);
    if (tip && (await hasOwnCommits(project, attempt, tip))) left.push({ kind: 'branch', name });
    else if (tip) await runStep(project.checkout, { do: 'deleteBranch', branch: name, tip });
  }
  return left;
}

/** Whether `tip` has commits that neither the phase nor its base has. */
async function hasOwnCommits({ checkout }: Project, { branch, base }: Attempt, tip: string): Promise<boolean> {
  const known = [await checkout.tipOf(branch), await checkout.tipOf(base)].flatMap((commit) => commit ?? []);
  return (await commitsOnlyOf(checkout, tip, known)).length > 0;
}

// A plain command has no session, so asking it about files in the root runs all of it again. Those files may be a
// person's, which must not change what lands: unless the command claims one of them, its second run is taken back.

async function treeOf(project: Project, attempt: Attempt, checkout: Checkout): Promise<string> {
  return snapshotTree(checkout, { entries: await uncommittedWork(project, attempt, checkout) });
}

async function workspaceAtRest(project: Project, attempt: Attempt): Promise<Checkout | undefined> {
  const checkout = await workspaceFor(project, attempt).checkout();
  const isOnBranch = checkout && (await checkout.branch()) === attempt.branch;
  return isOnBranch && !(await checkout.unfinished()) ? checkout : undefined;
}

async function rootRefs({ checkout }: Project): Promise<string> {
  return `${await checkout.resolve('HEAD')} ${await checkout.resolve(STASH)}`;
}

/** Saves the workspace if the coming turn is only such a question. The caller knows that it brings no other news. */
export async function saveFirstRun(job: Job, attempt: Attempt): Promise<void> {
  const { project } = job;
  const { request, summary, strays = [] } = job.progress;
  const asked = strays.filter(({ stage }) => stage === 'asked');
  if (!job.worker.agent.isPlain || request?.title !== OF_STRAYS || summary === undefined) return;
  const checkout = asked.every(({ kind }) => kind === 'file') && (await workspaceAtRest(project, attempt));
  const head = checkout && (await checkout.resolve('HEAD'));
  if (!checkout || !head) return;
  const files = Object.fromEntries(asked.map(({ name }) => [name, stampOf(join(project.checkout.top, name)).content]));
  const tree = await treeOf(project, attempt, checkout);
  job.note({ first_run: { head, tree, files, root: await rootRefs(project) } });
}

/** Whether one of the files is now in the workspace: as it was in the root, or changed while the root's change was undone. */
async function claimsFile(project: Project, checkout: Checkout, first: FirstRun, tree: string): Promise<boolean> {
  const [changes, root] = await Promise.all([changesBetween(checkout, first.tree, tree), uncommittedInRoot(project)]);
  // A person's commit or stash cleans the root too.
  const mayBeUndone = (await rootRefs(project)) === first.root;
  return changes.some(
    ({ path }) =>
      Object.hasOwn(first.files, path) &&
      (stampOf(join(checkout.top, path)).content === first.files[path] || (mayBeUndone && !Object.hasOwn(root, path))),
  );
}

async function takeBack(project: Project, attempt: Attempt, first: FirstRun): Promise<boolean> {
  const checkout = await workspaceAtRest(project, attempt);
  if (!checkout || !(await hasObject(checkout, first.tree))) return false;
  const [head = first.head, tree] = [await checkout.resolve('HEAD'), await treeOf(project, attempt, checkout)];
  if (head === first.head && tree === first.tree) return true;
  if (await claimsFile(project, checkout, first, tree)) return false;
  const to = await commitTree(checkout, tree, [head], 'A second run of the command', { unsigned: true });
  const ref = `refs/phaseline/reruns/${slugOf(attempt.phase.id)}/${to.slice(0, 12)}`;
  await runStep(project.checkout, { do: 'setRefs', updates: [{ ref, to }], reason: 'rerun' });
  await resetIndex(checkout, tree);
  await resetFiles(checkout, first.tree);
  await resetHead(checkout, first.head);
  return true;
}

/**
 * Whether there was a second run, also in a run that was killed, and it counts for nothing. What it changed is then kept
 * in a ref, and the work is handed in as it was.
 */
export async function takeBackSecondRun(job: Job, attempt: Attempt): Promise<boolean> {
  const { run, project, phase, progress } = job;
  const { first_run } = progress;
  if (!first_run) return false;
  const isVoid = await project.withPhaseLock(run.call(), phase.id, () => takeBack(project, attempt, first_run));
  job.note({ first_run: undefined, ...(isVoid && { request: undefined }) });
  return isVoid;
}
