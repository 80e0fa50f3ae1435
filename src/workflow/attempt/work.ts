import type { Checkout } from '../../git/checkout.js';
import { mergeBase } from '../../git/commits.js';
import type { StatusEntry } from '../../git/status.js';
import { some } from '../../plan/names.js';
import { phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import type { Attempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { requireBaseFree, requireRootOnBase, requireTip } from '../project/base.js';
import type { Project } from '../project/project.js';
import type { View } from '../project/view.js';
import { type Committed, commitWork, outOfScope, requireRightWorkspace } from './commit-work.js';
import { requireNoMarkers } from './conflicts.js';
import { saveControlCopies } from './control-copies.js';
import { requireSafeCommits } from './own-commits.js';
import { type Candidate, requireReview } from './review.js';
import { handOverSubmodules, requireCleanSubmodules } from './submodules.js';
import { committedChanges } from './workspace.js';

/** A phase's work, all committed and past every gate but `verify`. */
export interface Work extends Candidate {
  checkout: Checkout;
  /** The workspace's status, in which only control files are left. */
  status: readonly StatusEntry[];
  files: string[];
  outside: string[];
  /** Control files that the branch's own commits changed. */
  strays: string[];
  submodules: boolean;
  /** Files that were still uncommitted. */
  swept: string[];
}

async function commitEverything(project: Project, call: Call, attempt: Attempt, message: string): Promise<Committed> {
  const files = new Set<string>();
  for (let current = attempt, round = 0; round < 4; round++) {
    const committed = await commitWork(project, call, current, message);
    for (const file of committed.files) files.add(file);
    if (!committed.hooked) return { ...committed, files: [...files] };
    current = committed.attempt;
  }
  throw new Refusal(
    'HOOK_FAILED',
    `A Git hook changes files at every commit: ${some([...files])}.`,
    'Make the hook stage or ignore what it writes.',
  );
}

/** Commits what is left, and checks the work's files, its scope and its review. The caller holds the phase's lock. */
export async function gatherWork(
  project: Project,
  call: Call,
  view: View,
  running: Attempt,
  message: string,
): Promise<Work> {
  const { rules } = view;
  const phase = phaseOf(view.plan, running.phase.id);
  const baseTip = running.worktree
    ? await requireRootOnBase(project, running.base)
    : await requireTip(project, running.base);
  // Usually nothing is left to commit, so the branch's changes are asked for while its status is read.
  const tip = (await project.checkout.tipOf(running.branch)) ?? baseTip;
  const [committed] = await Promise.all([
    commitEverything(project, call, running, message),
    committedChanges(project, baseTip, tip).catch(() => []),
  ]);
  if (!running.worktree) await requireBaseFree(project, running.base);
  const { checkout, status } = committed;
  let { attempt } = committed;
  const head = (await checkout.resolve('HEAD')) ?? baseTip;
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
  await requireNoMarkers(project, attempt, checkout, changes, baseTip);
  const files = changes.map(({ path }) => project.layout.fromTop(path));
  const outside = outOfScope(phase, rules, files);
  if (outside.length > 0 && rules.scope === 'enforce') {
    const message = `Phase "${phase.id}" changed files outside its file_scope (${some(phase.file_scope)}): ${some(outside, 20)}.`;
    const hint = 'Undo those changes, or widen file_scope with update_phase, which the audit log records.';
    throw new Refusal('SCOPE_VIOLATION', message, hint, { files: outside });
  }
  const candidate = { rules, phase, attempt, head, baseTip };
  await requireReview(project, call, candidate);
  await handOverSubmodules(project, call, { attempt, checkout }, changes);
  const submodules = changes.some((change) => change.submodule);
  return { ...candidate, checkout, status, files, outside, strays, submodules, swept: committed.files };
}
