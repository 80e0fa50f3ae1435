import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import type { Project } from '../../core/project.js';
import { attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { addUsage } from '../../model/audit/usage.js';
import { protectedAmong } from '../../model/gates.js';
import { digest } from '../../model/names.js';
import { filesOfPatch, type PatchFile } from '../../model/patch.js';
import { isFinished, type Phase } from '../../model/phase.js';
import { phaseOf, unmetDependencies } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { outOfScope } from '../../work/attempt/commit/commit-work.js';
import { isOfRun } from '../../work/landing/job-progress.js';
import { pastAttempts } from '../../work/ledger/past-attempts.js';
import { defineQuery } from '../define-operation.js';
import { diff, type PhaseDiff } from '../reviews/diff.js';
import { getPhase } from './get-phase.js';

/** Patches up to this size come with the list, until there is no room. The page asks for any other by its `id`. */
const AT_ONCE = { file: 40_000, list: 200_000, files: 20 };

export type ChangedFile = Omit<PatchFile, 'patch'> & {
  id: string;
  patch?: string;
  protected?: true;
  out_of_scope?: true;
};

export type ChangedFileLists = Record<'committed' | 'controls' | 'uncommitted' | 'since_review', ChangedFile[]>;

function patchesOf(work: PhaseDiff): Record<keyof ChangedFileLists, string> {
  const { diff: committed, control_diff: controls = '', uncommitted = '' } = work;
  return { committed, controls, uncommitted, since_review: work.since_review?.diff ?? '' };
}

/** Every file of a phase's diff, with what a reviewer should know of it. */
function changesOf({ layout }: Project, { plan, rules, state }: View, work: PhaseDiff): ChangedFileLists {
  const phase = phaseOf(plan, work.phase_id);
  const protect = [...(rules.protect ?? []), ...(attemptOf(state, phase.id)?.gates.protect ?? [])];
  const list = (whole: string, isWork: boolean): ChangedFile[] => {
    let room = AT_ONCE.list;
    return filesOfPatch(whole).map(({ patch, ...file }, at) => {
      const [path, from] = [layout.fromTop(file.path), file.from && layout.fromTop(file.from)];
      const judged = isWork ? [path, from ?? path] : [];
      const fits = at < AT_ONCE.files && patch.length <= Math.min(AT_ONCE.file, room);
      if (fits) room -= patch.length;
      return {
        ...file,
        path,
        from,
        id: digest(patch),
        patch: fits ? patch : undefined,
        protected: protectedAmong(protect, judged).length > 0 || undefined,
        out_of_scope: outOfScope(phase, rules, judged).length > 0 || undefined,
      };
    });
  };
  const lists = Object.entries(patchesOf(work)).map(([name, whole]) => [name, list(whole, name !== 'controls')]);
  return Object.fromEntries(lists) as ChangedFileLists;
}

export const boardPatch = defineQuery({
  name: 'patch',
  description: "One file of a phase's diff.",
  input: z.strictObject({ phase_id: phaseId, id: text }),
  async run({ phase_id, id }, project, call) {
    const patches = Object.values(patchesOf(await diff.run({ phase_id }, project, call)));
    const file = patches.flatMap(filesOfPatch).find(({ patch }) => digest(patch) === id);
    if (!file) throw new Refusal('INVALID_ARGUMENT', 'This file has changed since it was listed.', 'Open it again.');
    return { patch: file.patch };
  },
});

/** Who takes an approved phase on, the phases that depend on it, and those of them that wait for nothing else. */
function afterApproval(project: Project, { plan, state }: View, phase: Phase) {
  const attempt = attemptOf(state, phase.id);
  const dependents = plan.phases.filter((other) => other.depends_on.includes(phase.id) && !isFinished(other));
  return {
    by_run: attempt !== undefined && isOfRun(project, attempt),
    dependents: dependents.map(({ id }) => id),
    frees: dependents.filter((other) => unmetDependencies(plan, other).length === 1).map(({ id }) => id),
  };
}

export const boardPanel = defineQuery({
  name: 'panel',
  description: 'One phase with its changed files: all that a person looks at before deciding.',
  input: diff.input,
  async run(input, project, call) {
    // The diff comes first: should the phase change in between, `seen` is the older, and the decision is refused.
    const work = await diff.run(input, project, call);
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, input.phase_id);
    const attempt = attemptOf(view.state, phase.id);
    const entries = pastAttempts(project, view, phase, phase.status === 'completed');
    return {
      phase: await getPhase.run(input, project, call),
      seen: work.seen,
      commit: work.commit,
      review_reason: work.review_reason,
      taken_off: work.taken_off,
      reviewed: work.since_review?.commit,
      controls_since_review: work.since_review?.control_files ?? [],
      changes: changesOf(project, view, work),
      entries,
      usage: [...entries, attempt].reduce((sum, each) => addUsage(sum, each?.usage), addUsage()),
      next: afterApproval(project, view, phase),
    };
  },
});
