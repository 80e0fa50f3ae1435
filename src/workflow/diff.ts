import { z } from 'zod';
import { mergeBase, patchBetween } from '../git/commits.js';
import { readStatus } from '../git/status.js';
import { substanceOf } from '../plan/gates.js';
import type { JsonObject } from '../plan/json.js';
import { fieldsOf } from '../plan/phase.js';
import { phaseOf } from '../plan/readiness.js';
import { attemptOf } from '../store/state.js';
import { landingOf, pastAttempts } from './attempt/past.js';
import { reasonForReview } from './attempt/review.js';
import { patchOfUncommitted } from './attempt/uncommitted.js';
import { changedFiles, checkoutOf, sortEntries } from './attempt/workspace.js';
import { phaseId } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { briefOf } from './describe-phase.js';
import { baseOf, requireTip } from './project/base.js';
import { readProject } from './project/view.js';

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
  /** Changes in the workspace that no review covers yet. */
  uncommitted?: string;
  /** For a phase that has not started: what an approval is about. */
  phase?: JsonObject;
};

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
    const { checkout, layout } = project;
    const controls = [...layout.controlPaths(), layout.archivePath()];
    const patch = (from: string, to: string): Promise<string> => patchBetween(checkout, from, to, controls);
    const attempt = attemptOf(view.state, phase_id);
    const substance = substanceOf(phase, view.plan.brief(phase_id));
    const commit = attempt && (await checkout.tipOf(attempt.branch));
    if (attempt && commit) {
      const workspace = attempt.stage === 'running' ? await checkoutOf(project, attempt) : undefined;
      const entries = sortEntries(project, attempt, workspace ? (await readStatus(workspace)).entries : []).work.filter(
        ({ nested }) => !nested,
      );
      return {
        phase_id,
        seen: attempt.stage === 'running' ? commit : substance,
        commit,
        review_reason: reasonForReview(view.rules, phase, attempt),
        files: await changedFiles(project, attempt),
        diff: await patch(await mergeBase(checkout, await requireTip(project, attempt.base), commit), commit),
        uncommitted:
          workspace && entries.length > 0 ? await patchOfUncommitted(workspace, entries, controls) : undefined,
      };
    }
    const planned = { phase_id, seen: substance, phase: { ...fieldsOf(phase), brief: briefOf(view, phase) } };
    const last = pastAttempts(project, view, phase, phase.status === 'completed').at(-1);
    const base = last && (await requireTip(project, await baseOf(project, view)));
    const landing = base && phase.status === 'completed' ? await landingOf(project, base, phase_id) : undefined;
    if (last && landing)
      return { ...planned, commit: landing, files: last.files, diff: await patch(`${landing}^`, landing) };
    const saved = last?.saved_ref && (await checkout.resolve(last.saved_ref));
    if (last && base && saved)
      return {
        ...planned,
        commit: saved,
        files: last.files,
        diff: await patch(await mergeBase(checkout, base, saved), saved),
      };
    return { ...planned, files: [], diff: '' };
  },
});
