import { z } from 'zod';
import { ControlChanges } from '../../attempt/control-changes.js';
import { briefOf } from '../../attempt/describe-phase.js';
import { landingInForce } from '../../attempt/handover.js';
import { findWork, inseparable } from '../../attempt/landed-work.js';
import { originalLanding, pastAttempts } from '../../attempt/past.js';
import { reasonForReviewNow } from '../../attempt/review.js';
import { commitOfRound, describeRound, type ReviewRound, roundsOf } from '../../attempt/review-rounds.js';
import { reviewedOn } from '../../attempt/review-standing.js';
import { undoneLandings } from '../../attempt/undone.js';
import { phaseId } from '../../engine/arguments.js';
import { baseOf, requireTip } from '../../engine/base.js';
import type { Project } from '../../engine/project.js';
import { onlyFilled } from '../../engine/reply-size.js';
import { readProject, type View } from '../../engine/view.js';
import { mergeBase } from '../../git/commits.js';
import { patchBetween, patchOfUncommitted } from '../../git/text-patch.js';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { Cache } from '../../plan/cache.js';
import { substanceOf } from '../../plan/gates.js';
import type { JsonObject } from '../../plan/json.js';
import { fieldsOf, type Phase } from '../../plan/phase.js';
import { phaseOf } from '../../plan/readiness.js';
import { type Attempt, attemptOf } from '../../store/state.js';
import { changedFiles } from '../../workspace/changes.js';
import { baselineOf } from '../../workspace/dropped-base.js';
import { checkoutOf, uncommittedWork } from '../../workspace/workspace.js';
import { defineOperation } from '../define.js';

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

/** Of a completed phase's attempts, the one that is in force, and its work on the base. */
async function findLanded(project: Project, view: View, tip: string, past: readonly AttemptEntry[]) {
  const completed = past.filter(({ outcome }) => outcome === 'completed');
  const entry = await landingInForce(project, view, completed);
  if (!entry) return undefined;
  const { carrier, ...found } = await findWork(project, view, tip, entry, originalLanding(project, entry));
  return carrier ? { entry, carrier, ...found } : undefined;
}

/** The page asks for the same patches again and again, and their two ends decide them. */
const patches = new Cache<string>(4);

function controlsOf({ layout }: Project): string[] {
  return [...layout.controlPaths(), layout.archivePath()];
}

function patch(project: Project, from: string, to: string): Promise<string> {
  const key = `${from} ${to} ${project.root}`;
  return patches.getOr(key, () => patchBetween(project.checkout, from, to, controlsOf(project)));
}

async function sinceReview(
  project: Project,
  attempt: Attempt,
  start: string,
  commit: string,
  controls?: ControlChanges,
) {
  const seen = attempt.review?.controls;
  const control_files = seen && controls ? await controls.changedSince(seen) : [];
  // The last round may have been on an earlier attempt, whose work a ref keeps.
  const last = roundsOf(attempt).at(-1);
  const earlier = last && (await commitOfRound(project, last));
  if (!earlier || (earlier === commit && control_files.length === 0)) return undefined;
  const reviewed = await reviewedOn(project, earlier, start);
  return reviewed ? { commit: earlier, diff: await patch(project, reviewed, commit), control_files } : undefined;
}

/** The work of an attempt that has a branch. */
async function liveWork(project: Project, view: View, phase: Phase, attempt: Attempt, commit: string) {
  const isRunning = attempt.stage === 'running';
  const baseline = await baselineOf(project, attempt, await requireTip(project, attempt.base), commit);
  const start = await mergeBase(project.checkout, baseline, commit);
  const workspace = isRunning ? await checkoutOf(project, attempt) : undefined;
  const work = await uncommittedWork(project, attempt, workspace);
  const entries = work.filter(({ nested }) => !nested);
  const files = await changedFiles(project, view, attempt);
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
    uncommitted:
      workspace && entries.length > 0 ? await patchOfUncommitted(workspace, entries, controlsOf(project)) : undefined,
  };
}

async function howTakenOff(project: Project, view: View, entry: AttemptEntry): Promise<PhaseDiff['taken_off']> {
  if (entry.outcome === 'failed') return 'discarded';
  return (await undoneLandings(project, view)).has(entry.id) ? 'undone' : undefined;
}

export const diff = defineOperation({
  name: 'diff',
  description:
    'Show what is being approved: the work of a running, parked, failed or landed phase, or the plan for one that has not started.',
  readOnly: true,
  input: z.strictObject({ phase_id: phaseId }),
  whole: () => true,
  async run({ phase_id }, project, call): Promise<PhaseDiff> {
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, phase_id);
    const { checkout } = project;
    const attempt = attemptOf(view.state, phase_id);
    const substance = substanceOf(phase, view.plan.brief(phase_id));
    const commit = attempt && (await checkout.tipOf(attempt.branch));
    if (attempt && commit)
      return { phase_id, seen: substance, ...(await liveWork(project, view, phase, attempt, commit)) };
    const planned = { phase_id, seen: substance, phase: { ...fieldsOf(phase), brief: briefOf(view, phase) } };
    const past = pastAttempts(project, view, phase, phase.status === 'completed');
    const last = past.at(-1);
    const base = last && (await requireTip(project, await baseOf(project, view)));
    const landed = base && phase.status === 'completed' && (await findLanded(project, view, base, past));
    if (landed) {
      const { entry, carrier, likely, work = likely } = landed;
      if (!landed.work)
        call.warn(
          inseparable(entry, carrier) + (likely ? ' That commit changes the same files, and is shown whole.' : ''),
        );
      return {
        ...planned,
        commit: work?.commit ?? carrier,
        files: entry.files,
        diff: work ? await patch(project, work.from, work.to) : '',
      };
    }
    const saved = last?.saved_ref && (await checkout.resolve(last.saved_ref));
    if (last && base && saved)
      return {
        ...planned,
        commit: saved,
        taken_off: await howTakenOff(project, view, last),
        files: last.files,
        diff: await patch(project, await mergeBase(checkout, base, saved), saved),
      };
    return { ...planned, files: [], diff: '' };
  },
});
