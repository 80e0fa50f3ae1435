/** From a workspace to a candidate: commits what is left, holds the work to the guards, and merges the base in. */
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { requireSafetyKeys, type View } from '../../core/view.js';
import { agentTrailers, quoteForCommit, workTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage, withTrailers } from '../../files/commit-message.js';
import { type LandingRules, rulesForLanding } from '../../model/held-changes.js';
import { shortList, slugOf } from '../../model/names.js';
import { ACCEPT_HINT, phaseOf } from '../../model/readiness.js';
import { AGAIN, advice, askPersonTo, calling, orRefusal, Refusal, toolNamed } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { statOf } from '../../platform/disk/disk.js';
import { branchRef, type Checkout } from '../../platform/git/checkout.js';
import { mergeInto, objectionTo } from '../../platform/git/commit.js';
import { buildTree, commitTree, copyCommitOnto, replayChange } from '../../platform/git/commit-tree.js';
import { changesBetween, isAncestor, ownChanges } from '../../platform/git/commits.js';
import { commitsIn } from '../../platform/git/log.js';
import { updateRef } from '../../platform/git/refs.js';
import { runStep } from '../../platform/git/steps/run-step.js';
import { maskSecrets } from '../../platform/secrets/mask.js';
import { requireCurrentBrief } from '../attempt/briefing.js';
import { claimsElsewhere, holderOf } from '../attempt/claims.js';
import {
  allowFiles,
  type Committed,
  commitWork,
  outOfScope,
  requireRightWorkspace,
} from '../attempt/commit/commit-work.js';
import {
  conflictRefusal,
  isGuarded,
  noteGuarded,
  requireNoMarkers,
  requireSafeCommits,
  unmarkedCommits,
} from '../attempt/commit/unsafe-files.js';
import { checkChangesOf, requireNotDenied, type Submission } from '../attempt/review/gate.js';
import { requireRunning } from '../attempt/running.js';
import { requireNoSecretTyped } from '../records/control-commit.js';
import { committedChanges, droppedBase } from '../workspace/changed-files.js';
import { workspaceFor } from '../workspace/select.js';
import type { Rewritten } from '../workspace/warm/check-effects.js';
import { uncommittedWork } from '../workspace/workspace.js';
import { followSubmodules, requireCleanSubmodules } from '../workspace/worktree.js';
import type { Candidate, LandingCall, Work } from './landing-call.js';

type Committer = Pick<LandingCall, 'project' | 'call' | 'report'>;

/** How often a commit is made again because a hook has changed files. */
const MOST_HOOK_RETRIES = 2;
const MOST_COMMITS = 4;

/** Gives a hook's rejection as a value. A formatter's hook fixes files and then fails, so those are committed again. */
async function commitPastFormatter({ project, call }: Committer, attempt: Attempt, message: string) {
  for (let retries = 0; ; retries++) {
    const result = await orRefusal(commitWork(project, call, attempt, message));
    if (result instanceof Refusal && result.code !== 'HOOK_FAILED') throw result;
    if (!(result instanceof Refusal) || retries === MOST_HOOK_RETRIES) return result;
    // All the work was staged, so what is not is the hook's doing.
    const work = await uncommittedWork(project, attempt, await workspaceFor(project, attempt).requireCheckout());
    if (work.every(({ unstaged, submodule }) => unstaged !== 'M' || submodule)) return result;
  }
}

/** The agent did not write its summary for a commit-msg hook, so if that objects, the conventional form is tried. */
async function commitBySummary(landing: Committer, view: View, attempt: Attempt): Promise<Committed> {
  const { project, call, report } = landing;
  const summary = maskSecrets(report.summary.trim().slice(0, 2000));
  const trailers = workTrailers({ id: attempt.id, executor: report.executor_name ?? attempt.executor });
  const [phase, body] = [phaseOf(view.plan, attempt.phase.id), quoteForCommit(summary)];
  const conventional = composeMessage({ subject: phase.name, phase, body, trailers }, 'conventional');
  const messages =
    view.rules.commit_style === 'conventional' ? [conventional] : [withTrailers(summary, trailers), conventional];
  let objection: string | undefined;
  for (const message of messages) {
    const result = await commitPastFormatter(landing, attempt, message);
    if (!(result instanceof Refusal)) {
      if (objection)
        call.warn(
          'The commit-msg hook wants conventional messages. For landings to have them too, set in SPEC.md: commit_style: conventional',
        );
      return result;
    }
    const checkout = await workspaceFor(project, attempt).requireCheckout();
    objection = await objectionTo(project.checkout, checkout, message, view.rules.pass_env);
    if (objection === undefined) throw result;
  }
  throw new Refusal(
    'HOOK_FAILED',
    `The trouble is the message that phaseline wrote, "${conventional.split('\n', 1)[0]}", not the work. The commit-msg hook says:\n${objection}`,
    advice`${calling('commit_phase')} with a message that the hook accepts, then ${toolNamed('complete_phase')} again.`,
    { message_rejected: true },
  );
}

/** Commits what is left in the workspace, and what hooks write in doing so. */
export async function commitEverything(landing: Committer, view: View, attempt: Attempt): Promise<Committed> {
  const files = new Set<string>();
  for (let current = attempt, commits = 0; commits < MOST_COMMITS; commits++) {
    const committed = await commitBySummary(landing, view, current);
    for (const file of committed.files) files.add(file);
    if (!committed.hooked) return { ...committed, files: [...files] };
    current = committed.attempt;
  }
  const message = `A Git hook changes files at every commit: ${shortList([...files])}.`;
  throw new Refusal('HOOK_FAILED', message, 'Make the hook stage or ignore what it writes.');
}

/** Refuses files outside the scope, if it is enforced. Otherwise gives them. */
function requireInScope({ rules, phase, typedScope }: LandingRules, files: readonly string[]): string[] {
  const outside = outOfScope(phase, rules, files);
  if (rules.scope !== 'enforce') return outside;
  if (outside.length > 0) {
    const message = `Phase "${phase.id}" changed files outside its file_scope (${shortList(phase.file_scope)}): ${shortList(outside, 20)}.`;
    const hint = advice`Undo those changes. ${askPersonTo('widen', phase.id)}`;
    throw new Refusal('SCOPE_VIOLATION', message, hint, { files: outside });
  }
  const excluded = typedScope ? outOfScope({ ...phase, ...typedScope }, { ...rules, ...typedScope }, files) : [];
  if (excluded.length === 0) return [];
  const message = `Phase "${phase.id}" changed files that a change to its scope has just left out: ${shortList(excluded, 20)}.`;
  const hint = `Undo those changes, or tell the person, since the new scope also lets more through. ${ACCEPT_HINT}`;
  throw new Refusal('SCOPE_VIOLATION', message, hint, { files: excluded });
}

/** The phase's attempt, if it may be completed now. */
async function requireCompletable({ project, call, report, id }: LandingCall, view: View): Promise<Attempt> {
  const claim = !attemptOf(view.state, id) && claimsElsewhere(project, view).find(({ phase }) => phase === id);
  if (claim)
    throw new Refusal('ALREADY_RUNNING', `Phase "${id}" is running: ${holderOf(claim)} has it.`, 'Take another phase.');
  const attempt = requireRunning(view, id, 'completed', 'complete_phase');
  // On another branch, the root has that branch's plan and rules.
  const workspace = workspaceFor(project, attempt);
  if (!workspace.isRoot) await workspace.requireBaseTip();
  requireSafetyKeys(view);
  requireCurrentBrief(view, phaseOf(view.plan, id), attempt);
  return allowFiles(project, call, attempt, report.allow);
}

/** Undefined when the control files or the branch first had to follow the base, so that `view` is out of date. */
export async function gather(landing: LandingCall, view: View): Promise<Work | undefined> {
  const { project, call } = landing;
  const running = await requireCompletable(landing, view);
  if (await workspaceFor(project, running).followBase(call)) return undefined;
  const terms = rulesForLanding(view, phaseOf(view.plan, running.phase.id));
  const baseTip = await workspaceFor(project, running).requireBaseTip();
  // Usually nothing is left to commit, so the branch's changes are asked for while its status is read.
  const tip = (await project.checkout.tipOf(running.branch)) ?? baseTip;
  const [committed] = await Promise.all([
    commitEverything(landing, view, running),
    committedChanges(project, baseTip, tip).catch(() => []),
  ]);
  const { checkout, status } = committed;
  const tips = { head: (await checkout.resolve('HEAD')) ?? baseTip, baseTip };
  if (await followRewrittenBase(landing, { ...terms, attempt: committed.attempt, checkout, ...tips })) return undefined;

  const isControl = project.layout.controlTest();
  const all = await committedChanges(project, baseTip, tips.head);
  const changes = all.filter(({ path }) => !isControl(path));
  const strays = all.map(({ path }) => path).filter(isControl);
  const attempt = await workspaceFor(project, committed.attempt).keepControlEdits(call, strays, tips);
  if (changes.length === 0) await requireRightWorkspace(project, terms.phase, attempt);
  requireCleanSubmodules(project, attempt, status);
  const at = { project, attempt, checkout };
  await requireSafeCommits(at, tips, changes);
  await requireNoSecretTyped(project, view, baseTip);
  await requireNoMarkers(at, changes, baseTip);
  const files = changes.map(({ path }) => project.layout.fromTop(path));
  const outside = requireInScope(terms, files);
  const submission = { ...terms, attempt, ...tips };
  await requireNotDenied(project, submission);
  await workspaceFor(project, attempt).handOverSubmodules(call, changes);
  if (landing.checked && committed.files.length > 0) noteChangeUnderChecks(landing, committed.files);
  const unmarked = await unmarkedCommits(at, tips);
  const submodules = changes.some((change) => change.submodule);
  const marks = (await checkChangesOf(project, submission)).map(({ text }) => text);
  return { ...submission, checkout, status, files, outside, marks, strays, submodules, unmarked };
}

type Unmerged = Submission & { checkout: Checkout };

export function baseMergeMessage({ base, branch, executor }: Attempt, rules: Rules): string {
  const subject = `Merge ${base} into ${branch}`;
  return composeMessage({ subject, trailers: agentTrailers(executor) }, rules.commit_style);
}

/** Merges the base into a clean workspace and gives the new head. A conflict is left there for the agent. */
async function mergeIn(project: Project, work: Unmerged, baseTip: string): Promise<string> {
  const { attempt, checkout, head, rules } = work;
  if (await isAncestor(checkout, baseTip, head)) return head;
  const isControl = project.layout.controlTest();
  const [own, incoming] = await Promise.all([
    committedChanges(project, baseTip, head),
    ownChanges(checkout, head, baseTip),
  ]);
  // A merge overwrites ignored files without a word.
  const tracked = new Set(own.map(({ path }) => path));
  const files = incoming
    .filter(({ path, kind }) => kind === 'A' && !isControl(path) && !tracked.has(path))
    .filter(({ path }) => statOf(join(checkout.top, path))?.isDirectory() === false)
    .map(({ path }) => project.layout.fromTop(path));
  if (files.length > 0) {
    const message = `The base now has files where the workspace has ignored ones: ${shortList(files)}.`;
    throw new Refusal('DIRTY_TREE', message, advice`Move them out of the way, then ${AGAIN}.`, { files });
  }
  const workspace = workspaceFor(project, attempt);
  await workspace.settleControlFiles(rules, { head, baseTip }, { own, incoming });
  const conflicts = await mergeInto(project.checkout, checkout, baseTip, baseMergeMessage(attempt, rules));
  await followSubmodules(project, checkout, incoming);
  if (conflicts.length > 0) {
    const hint = advice`The merge is waiting in ${workspace.folder}. Resolve those files there, then ${calling('complete_phase')} again.`;
    throw conflictRefusal(project, `${attempt.base} has moved on, and conflicts with the phase in`, conflicts, hint);
  }
  const merged = (await checkout.resolve('HEAD')) ?? head;
  noteGuarded(project, attempt, head, merged);
  return merged;
}

export async function mergeBaseIn({ project, call }: LandingCall, work: Work): Promise<Candidate> {
  const { attempt, baseTip } = work;
  const commit = await mergeIn(project, work, baseTip);
  if (attempt.based_on !== baseTip) await project.updateAttempt(call, attempt, { based_on: baseTip });
  return { ...work, commit };
}

/** Warns of files that changed while the checks ran, and refuses those that change every time. */
function noteChangeUnderChecks(landing: LandingCall, files: readonly string[]): void {
  const hint = advice`If verify writes them, add them to .gitignore and remove them with git rm --cached; otherwise stop editing, and ${AGAIN}.`;
  landing.recheck(
    `Files changed while the checks ran (${shortList(files)}), so that was committed and checked again.`,
    new Refusal('DIRTY_TREE', `These files change every time the checks run: ${shortList(files)}.`, hint, { files }),
  );
}

/**
 * Commits on the phase's branch what the checks made of its tracked files, as a generator or a formatter does. That
 * is the tree that passed, and it goes through the guards and the checks again.
 */
export async function commitRewritten(
  landing: LandingCall,
  work: Candidate,
  { tree, files }: Rewritten,
): Promise<void> {
  const { attempt, checkout, commit, phase, rules } = work;
  noteChangeUnderChecks(landing, files);
  const words = { subject: 'Update what the checks generate', phase, trailers: workTrailers(attempt) };
  const message = composeMessage(words, rules.commit_style);
  const updated = await commitTree(checkout, tree, [commit], message);
  await mergeInto(landing.project.checkout, checkout, updated, message);
  noteGuarded(landing.project, attempt, commit, updated);
}

/** Makes commits again on `onto`, without what they did to the control files, up to the first that conflicts. */
async function replayOnto(project: Project, onto: string, commits: readonly string[]) {
  const { checkout, layout } = project;
  const isControl = layout.controlTest();
  let tip = onto;
  for (const commit of commits) {
    const merged = await replayChange(checkout, tip, `${commit}^1`, commit);
    const conflicts = merged.conflicts.filter((path) => !isControl(path));
    if (conflicts.length > 0) return { tip, conflicts };
    const paths = (await changesBetween(checkout, tip, merged.tree)).map(({ path }) => path);
    if (paths.every(isControl)) continue;
    const take = { commit: tip, paths: paths.filter(isControl) };
    const tree = await buildTree(checkout, { from: merged.tree, take });
    tip = await copyCommitOnto(checkout, commit, tree, tip);
  }
  return { tip, conflicts: [] };
}

/**
 * What a person took off the base must not come back with a phase that began on it. This moves the phase's own work to
 * the base as it is now, and returns whether it had to.
 */
async function followRewrittenBase({ project, call }: LandingCall, work: Unmerged): Promise<boolean> {
  const { attempt, checkout, baseTip, rules, phase } = work;
  const dropped = await droppedBase(project, attempt, work, isGuarded(project, attempt, work.head));
  if (!dropped) return false;
  const start = await replayOnto(project, baseTip, dropped.own);
  if (start.conflicts.length > 0) {
    const hint = advice`In ${workspaceFor(project, attempt).folder}, run git rebase -i ${attempt.base} and keep only the phase's commits, then ${AGAIN}.`;
    const what = `Commits of the phase were on ${attempt.base}, and conflict with it since it was rewritten, in`;
    throw conflictRefusal(project, what, start.conflicts, hint);
  }
  const kept = `refs/phaseline/replaced/${slugOf(phase.id)}/${work.head.slice(0, 12)}`;
  await runStep(checkout, { do: 'setRefs', updates: [{ ref: kept, to: work.head }], reason: 'keep' });
  const left = dropped.others.map((commit) => commit.slice(0, 12));
  call.warn(
    `The phase was built on commits that are not on ${attempt.base} (${shortList(left, 5)}), so only its own work goes there. The branch as it was is in ${kept}.`,
  );

  // The workspace's files change as the base's did by merging a bridge: a commit on the dropped tip that has the files
  // of `start`. So a conflict waits for the agent, and a crash is taken back like any other merge's.
  const { bridge: earlier } = attempt;
  const isMerged =
    earlier && (await isAncestor(checkout, earlier, work.head)) && (await isAncestor(checkout, dropped.tip, earlier));
  const [parent, subject] = [isMerged ? earlier : dropped.tip, `Follow the rewritten ${attempt.base}`];
  const bridge = await commitTree(checkout, `${start.tip}^{tree}`, [parent], subject, { unsigned: true });
  await project.updateAttempt(call, attempt, { bridge });
  const head = await mergeIn(project, work, bridge);
  let { tip } = await replayOnto(project, start.tip, await commitsIn(checkout, head, `^${bridge}`, `^${baseTip}`));
  // What did not apply commit by commit goes into a last one.
  if ((await changesBetween(checkout, tip, head)).length > 0) {
    const subject = `Carry phase ${phase.id} over to the rewritten ${attempt.base}`;
    const message = composeMessage({ subject, trailers: workTrailers(attempt) }, rules.commit_style);
    tip = await commitTree(checkout, `${head}^{tree}`, [tip], message);
  }
  await updateRef(checkout, branchRef(attempt.branch), tip, { from: head, reason: 'follow the base' });
  await project.updateAttempt(call, attempt, { based_on: baseTip, bridge: undefined });
  return true;
}
