/** The first step of a landing: commits what is left in the workspace, and holds the work to the guards. */
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { requireSafetyKeys, type View } from '../../core/view.js';
import { quoteForCommit, workTrailers } from '../../files/audit-log/trailers.js';
import { composeMessage, withTrailers } from '../../files/commit-message.js';
import { advice, askPersonTo, calling, toolNamed } from '../../model/advice.js';
import { type LandingTerms, landingTerms } from '../../model/held-changes.js';
import { some } from '../../model/names.js';
import { ACCEPT_HINT, phaseOf } from '../../model/readiness.js';
import { orRefusal, Refusal } from '../../model/refusal.js';
import { objectionTo } from '../../platform/git/commit.js';
import { maskSecrets } from '../../platform/secrets/mask.js';
import { requireCurrentBrief } from '../attempt/briefing.js';
import { claimsElsewhere, holderOf } from '../attempt/claims-elsewhere.js';
import { requireSafeCommits, unmarkedCommits } from '../attempt/commit/branch-guards.js';
import {
  allowFiles,
  type Committed,
  commitWork,
  outOfScope,
  requireRightWorkspace,
} from '../attempt/commit/commit-work.js';
import { requireNoMarkers } from '../attempt/commit/conflicts.js';
import { checkChangesOf, requireNotDenied } from '../attempt/review/gate.js';
import { requireRunning } from '../attempt/running.js';
import { requireNoSecretTyped } from '../records/kept-out-of-git.js';
import { committedChanges } from '../workspace/changed-files.js';
import { workspaceFor } from '../workspace/select.js';
import { requireCleanSubmodules } from '../workspace/submodules.js';
import { uncommittedWork } from '../workspace/workspace.js';
import type { Landing, Work } from './landing.js';
import { followRewrittenBase, noteChangeUnderChecks } from './merge-base.js';

type Committer = Pick<Landing, 'project' | 'call' | 'report'>;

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
  const message = `A Git hook changes files at every commit: ${some([...files])}.`;
  throw new Refusal('HOOK_FAILED', message, 'Make the hook stage or ignore what it writes.');
}

/** Refuses files outside the scope, if it is enforced. Otherwise gives them. */
function requireInScope({ rules, phase, typedScope }: LandingTerms, files: readonly string[]): string[] {
  const outside = outOfScope(phase, rules, files);
  if (rules.scope !== 'enforce') return outside;
  if (outside.length > 0) {
    const message = `Phase "${phase.id}" changed files outside its file_scope (${some(phase.file_scope)}): ${some(outside, 20)}.`;
    const hint = advice`Undo those changes. ${askPersonTo('widen', phase.id)}`;
    throw new Refusal('SCOPE_VIOLATION', message, hint, { files: outside });
  }
  const excluded = typedScope ? outOfScope({ ...phase, ...typedScope }, { ...rules, ...typedScope }, files) : [];
  if (excluded.length === 0) return [];
  const message = `Phase "${phase.id}" changed files that a change to its scope has just left out: ${some(excluded, 20)}.`;
  const hint = `Undo those changes, or tell the person, since the new scope also lets more through. ${ACCEPT_HINT}`;
  throw new Refusal('SCOPE_VIOLATION', message, hint, { files: excluded });
}

/** The phase's attempt, if it may be completed now. */
async function requireCompletable({ project, call, report }: Landing, view: View): Promise<Attempt> {
  const id = report.phase_id;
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
export async function gather(landing: Landing, view: View): Promise<Work | undefined> {
  const { project, call } = landing;
  const running = await requireCompletable(landing, view);
  if (await workspaceFor(project, running).followBase(call)) return undefined;
  const terms = landingTerms(view, phaseOf(view.plan, running.phase.id));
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
