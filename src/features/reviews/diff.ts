import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import { requireTip } from '../../core/base-branch.js';
import type { Project } from '../../core/project.js';
import { onlyFilled } from '../../core/reply-size.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { Cache } from '../../model/collections.js';
import { approvalDigest } from '../../model/gates.js';
import type { JsonObject } from '../../model/json.js';
import { fieldsOf, type Phase } from '../../model/phase.js';
import { phaseOf } from '../../model/readiness.js';
import { mergeBase } from '../../platform/git/commits.js';
import { patchBetween, patchOfUncommitted } from '../../platform/git/patches.js';
import { briefOf } from '../../work/attempt/describe-phase.js';
import { ControlChanges } from '../../work/attempt/review/control-changes.js';
import { reasonForReviewNow, reviewedOn } from '../../work/attempt/review/gate.js';
import { commitOfRound, describeRound, type ReviewRound, roundsOf } from '../../work/attempt/review/rounds.js';
import { inseparable } from '../../work/ledger/base-history.js';
import { Ledger, pastAttempts } from '../../work/ledger/ledger.js';
import { baselineOf, changedFiles } from '../../work/workspace/changed-files.js';
import { workspaceFor } from '../../work/workspace/select.js';
import { uncommittedWork } from '../../work/workspace/workspace.js';
import { defineQuery } from '../define-operation.js';

export type PhaseDiff = {
  phase_id: string;
  /** Pass this as `seen` to approve exactly what is shown. */
  seen: string;
  /** The commit that a review would cover. */
  commit?: string;
  /** Why a person must review it. */
  review_reason?: string;
  files: readonly string[];
  /** The committed work as a patch. */
  diff: string;
  /** What lands with it in SPEC.md, AGENTS.md and PLAN.md, as a patch. */
  control_diff?: string;
  /** The rounds of review so far, oldest first. */
  reviews?: ReviewRound[];
  /** On a second round: the commit of the last review, what the phase has changed since, and which control files differ. */
  since_review?: { commit: string; diff: string; control_files: string[] };
  /** Set when the work that is shown is not on the base, and will not land. */
  taken_off?: 'discarded' | 'undone';
  /** Changes in the workspace that no review covers yet. */
  uncommitted?: string;
  /** For a phase that has not started: what an approval is about. */
  phase?: JsonObject;
};

/** The page asks for the same patches again and again, and their two ends decide them. */
const patches = new Cache<string>(4);

function patch(project: Project, from: string, to: string): Promise<string> {
  const key = `${from} ${to} ${project.root}`;
  return patches.getOr(key, () => patchBetween(project.checkout, from, to, project.layout.controlAndArchivePaths()));
}

/** What has changed since the last round, which may have been on an earlier attempt, whose work a ref keeps. */
async function sinceReview(project: Project, attempt: Attempt, start: string, tip: string, controls?: ControlChanges) {
  const seen = attempt.review?.controls;
  const control_files = seen && controls ? await controls.changedSince(seen) : [];
  const last = roundsOf(attempt).at(-1);
  const earlier = last && (await commitOfRound(project, last));
  if (!earlier || (earlier === tip && control_files.length === 0)) return undefined;
  const reviewed = await reviewedOn(project, earlier, start);
  return reviewed ? { commit: earlier, diff: await patch(project, reviewed, tip), control_files } : undefined;
}

/** The work of an attempt that has a branch. */
async function liveWork(project: Project, view: View, phase: Phase, attempt: Attempt, commit: string) {
  const isRunning = attempt.stage === 'running';
  const baseline = await baselineOf(project, attempt, await requireTip(project, attempt.base), commit);
  const start = await mergeBase(project.checkout, baseline, commit);
  const workspace = isRunning ? await workspaceFor(project, attempt).checkout() : undefined;
  const entries = (await uncommittedWork(project, attempt, workspace)).filter(({ nested }) => !nested);
  const files = await changedFiles(project, view, attempt);
  const leftOut = project.layout.controlAndArchivePaths();
  const controls = isRunning ? new ControlChanges(project, attempt) : undefined;
  return {
    ...(controls && { seen: await controls.seenWith(commit) }),
    commit,
    review_reason: await reasonForReviewNow(project, { rules: view.rules, phase, attempt }, files),
    files,
    diff: await patch(project, start, commit),
    control_diff: (await controls?.patch()) || undefined,
    ...onlyFilled({ reviews: roundsOf(attempt).map(describeRound) }),
    since_review: await sinceReview(project, attempt, start, commit, controls),
    uncommitted: workspace && entries.length > 0 ? await patchOfUncommitted(workspace, entries, leftOut) : undefined,
  };
}

/** The work of a phase's attempt that has ended: the landing that is in force, or else what a ref keeps of the last. */
async function pastWork(project: Project, view: View, phase: Phase): Promise<Partial<PhaseDiff> | undefined> {
  const ledger = Ledger.of(project, view);
  const past = pastAttempts(project, view, phase, phase.status === 'completed');
  const landings = past.filter(({ outcome }) => outcome === 'completed');
  const landed = phase.status === 'completed' ? await ledger.inForce(landings) : undefined;
  const { carrier, work, likely } = landed ? await ledger.workOf(landed) : {};
  if (landed && carrier) {
    const remark = likely ? ' That commit changes the same files, and is shown whole.' : '';
    if (!work) view.warn(inseparable(landed, carrier) + remark);
    const shown = work ?? likely;
    const diff = shown ? await patch(project, shown.from, shown.to) : '';
    return { commit: shown?.commit ?? carrier, files: landed.files, diff };
  }
  const last = past.at(-1);
  const saved = last?.saved_ref && (await project.checkout.resolve(last.saved_ref));
  if (!last || !saved) return undefined;
  const { tip } = await ledger.history();
  return {
    commit: saved,
    taken_off: last.outcome === 'failed' ? 'discarded' : (await ledger.undone()).has(last.id) ? 'undone' : undefined,
    files: last.files,
    diff: await patch(project, await mergeBase(project.checkout, tip, saved), saved),
  };
}

export const diff = defineQuery({
  name: 'diff',
  description:
    'Show what is being approved: the work of a running, parked, failed or landed phase, or the plan for one that has not started.',
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project, call): Promise<PhaseDiff> {
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, phase_id);
    const attempt = attemptOf(view.state, phase_id);
    const seen = approvalDigest(phase, view.plan.brief(phase_id));
    const commit = attempt && (await project.checkout.tipOf(attempt.branch));
    if (attempt && commit) return { phase_id, seen, ...(await liveWork(project, view, phase, attempt, commit)) };
    const planned = { phase_id, seen, phase: { ...fieldsOf(phase), brief: briefOf(view, phase) } };
    return { ...planned, files: [], diff: '', ...(await pastWork(project, view, phase)) };
  },
});
