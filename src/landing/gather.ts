import { requireBriefHeard } from '../attempt/briefing.js';
import { allowFiles, outOfScope, requireRightWorkspace } from '../attempt/commit-work.js';
import { requireNoMarkers } from '../attempt/conflicts.js';
import { claimsElsewhere, holderOf } from '../attempt/elsewhere.js';
import { requireSafeCommits, unmarkedCommits } from '../attempt/own-commits.js';
import { checkChangesOf, requireNotDenied, type Submission } from '../attempt/review.js';
import { requireRunning } from '../attempt/running.js';
import { requireRootOnBase, requireTip } from '../engine/base.js';
import { requireNoSecretTyped } from '../engine/typed-secrets.js';
import { requireSafetyKeys, type View } from '../engine/view.js';
import type { Checkout } from '../git/checkout.js';
import { mergeBase } from '../git/commits.js';
import type { StatusEntry } from '../git/status.js';
import { AGAIN, advice, askFavour } from '../plan/advice.js';
import { type LandingTerms, landingTerms } from '../plan/landing-terms.js';
import { some } from '../plan/names.js';
import { ACCEPT_HINT, phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { committedChanges } from '../workspace/changes.js';
import { saveControlCopies } from '../workspace/control-copies.js';
import { handOverSubmodules, requireCleanSubmodules } from '../workspace/submodules.js';
import { commitEverything } from './last-commit.js';
import { done, type Landing, MOST_RECHECKS, RETRY, type StageAnswer } from './stage.js';
import { takeInBase } from './take-in-base.js';
import { followRewrittenBase } from './transplant.js';

/** A phase's work, all committed and past every gate but `verify`. */
export interface Work extends Submission, LandingTerms {
  checkout: Checkout;
  /** The workspace's status, in which only control files are left. */
  status: readonly StatusEntry[];
  files: string[];
  outside: string[];
  /** For the entry: what a reviewer should know of the checks. */
  marks?: string[];
  /** Control files that the branch's own commits changed. */
  strays: string[];
  submodules: boolean;
  /** How many of its commits phaseline did not make. */
  unmarked: number;
}

export function noteChangeUnderChecks(landing: Landing, files: readonly string[]): void {
  if (++landing.rechecks < MOST_RECHECKS) {
    landing.call.warn(`Files changed while the checks ran (${some(files)}), so that was committed and checked again.`);
    return;
  }
  const hint = advice`If verify writes them, add them to .gitignore and remove them with git rm --cached; otherwise stop editing, and ${AGAIN}.`;
  throw new Refusal('DIRTY_TREE', `These files change every time the checks run: ${some(files)}.`, hint, { files });
}

/** Commits what is left, and checks the work's files, its scope and its review. */
async function gatherWork(landing: Landing, view: View, running: Attempt): Promise<StageAnswer<Work>> {
  const { project, call } = landing;
  const { rules, phase, typedScope } = landingTerms(view, phaseOf(view.plan, running.phase.id));
  const baseTip = running.worktree
    ? await requireRootOnBase(project, running.base)
    : await requireTip(project, running.base);
  // Usually nothing is left to commit, so the branch's changes are asked for while its status is read.
  const tip = (await project.checkout.tipOf(running.branch)) ?? baseTip;
  const [committed] = await Promise.all([
    commitEverything(landing, view, running),
    committedChanges(project, baseTip, tip).catch(() => []),
  ]);
  const { checkout, status } = committed;
  let { attempt } = committed;
  const head = (await checkout.resolve('HEAD')) ?? baseTip;
  if (await followRewrittenBase(landing, { rules, phase, attempt, checkout, head, baseTip })) return RETRY;
  const isControl = project.layout.controlTest();
  const all = await committedChanges(project, baseTip, head);
  const changes = all.filter(({ path }) => !isControl(path));
  const strays = all.map(({ path }) => path).filter(isControl);
  if (attempt.worktree && strays.length > 0) {
    attempt = await saveControlCopies(
      project,
      call,
      { attempt, checkout },
      strays,
      await mergeBase(checkout, baseTip, head),
    );
  }
  if (changes.length === 0) await requireRightWorkspace(project, phase, attempt);
  requireCleanSubmodules(project, attempt, status);
  await requireSafeCommits(project, { attempt, checkout }, { baseTip, head }, changes);
  await requireNoSecretTyped(project, view, baseTip);
  await requireNoMarkers(project, attempt, checkout, changes, baseTip);
  const files = changes.map(({ path }) => project.layout.fromTop(path));
  const outside = outOfScope(phase, rules, files);
  if (outside.length > 0 && rules.scope === 'enforce') {
    const message = `Phase "${phase.id}" changed files outside its file_scope (${some(phase.file_scope)}): ${some(outside, 20)}.`;
    const hint = advice`Undo those changes. ${askFavour('widen', phase.id)}`;
    throw new Refusal('SCOPE_VIOLATION', message, hint, { files: outside });
  }
  const excluded = typedScope ? outOfScope({ ...phase, ...typedScope }, { ...rules, ...typedScope }, files) : [];
  if (excluded.length > 0 && rules.scope === 'enforce') {
    const message = `Phase "${phase.id}" changed files that a change to its scope has just left out: ${some(excluded, 20)}.`;
    const hint = `Undo those changes, or tell the person, since the new scope also lets more through. ${ACCEPT_HINT}`;
    throw new Refusal('SCOPE_VIOLATION', message, hint, { files: excluded });
  }
  const submission = { rules, phase, typedScope, attempt, head, baseTip };
  await requireNotDenied(project, submission);
  await handOverSubmodules(project, call, { attempt, checkout }, changes);
  if (landing.checked && committed.files.length > 0) noteChangeUnderChecks(landing, committed.files);
  const unmarked = await unmarkedCommits(project, attempt, baseTip, head);
  const submodules = changes.some((change) => change.submodule);
  const marks = (await checkChangesOf(project, submission)).map(({ text }) => text);
  return done({ ...submission, checkout, status, files, outside, marks, strays, submodules, unmarked });
}

/** The first stage: all of the phase's work, committed and past its gates. */
export async function gather(landing: Landing, view: View): Promise<StageAnswer<Work>> {
  const { project, call, report } = landing;
  const id = report.phase_id;
  const claim = !attemptOf(view.state, id) && claimsElsewhere(project, view).find(({ phase }) => phase === id);
  if (claim)
    throw new Refusal('ALREADY_RUNNING', `Phase "${id}" is running: ${holderOf(claim)} has it.`, 'Take another phase.');
  const attempt = requireRunning(view, id, 'completed', 'complete_phase');
  // On another branch, the root has that branch's plan and rules.
  if (attempt.worktree) await requireRootOnBase(project, attempt.base);
  requireSafetyKeys(view);
  requireBriefHeard(view, phaseOf(view.plan, id), attempt);
  const running = await allowFiles(project, call, attempt, report.allow);
  return (await takeInBase(project, call, running)) ? RETRY : gatherWork(landing, view, running);
}
