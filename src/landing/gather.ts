/** The first step of a landing: commits what is left in the workspace, and holds the work to the guards. */
import { requireCurrentBrief } from '../attempt/briefing.js';
import { allowFiles, outOfScope, requireRightWorkspace } from '../attempt/commit-work.js';
import { requireNoMarkers } from '../attempt/conflicts.js';
import { claimsElsewhere, holderOf } from '../attempt/elsewhere.js';
import { requireSafeCommits, unmarkedCommits } from '../attempt/own-commits.js';
import { checkChangesOf, requireNotDenied } from '../attempt/review.js';
import { requireRunning } from '../attempt/running.js';
import { requireNoSecretTyped } from '../engine/typed-secrets.js';
import { requireSafetyKeys, type View } from '../engine/view.js';
import { advice, askPersonTo } from '../plan/advice.js';
import { type LandingTerms, landingTerms } from '../plan/landing-terms.js';
import { some } from '../plan/names.js';
import { ACCEPT_HINT, phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { committedChanges } from '../workspace/changes.js';
import { workspaceFor } from '../workspace/select.js';
import { requireCleanSubmodules } from '../workspace/submodules.js';
import { noteChangeUnderChecks } from './candidate.js';
import type { Landing, Work } from './landing.js';
import { commitEverything } from './last-commit.js';
import { followRewrittenBase } from './rewritten-base.js';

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
