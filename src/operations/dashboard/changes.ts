// The dashboard's panel for one phase, with its changed files and their patches.
import { z } from 'zod';
import { outOfScope } from '../../attempt/commit-work.js';
import { phaseId, text } from '../../engine/arguments.js';
import type { Project } from '../../engine/project.js';
import type { View } from '../../engine/view.js';
import { filesOfPatch, type PatchFile } from '../../formats/patch.js';
import { protectedAmong } from '../../plan/gates.js';
import { digest } from '../../plan/names.js';
import { phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { attemptOf } from '../../store/state.js';
import { defineOperation } from '../define.js';
import { diff, type PhaseDiff } from '../review/diff.js';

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
export function changesOf({ layout }: Project, { plan, rules, state }: View, work: PhaseDiff): ChangedFileLists {
  const phase = phaseOf(plan, work.phase_id);
  const protect = [...(rules.protect ?? []), ...(attemptOf(state, phase.id)?.gates.protect ?? [])];
  const list = (whole: string, isWork = true): ChangedFile[] => {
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
  const { committed, controls, uncommitted, since_review } = patchesOf(work);
  return {
    committed: list(committed),
    controls: list(controls, false),
    uncommitted: list(uncommitted),
    since_review: list(since_review),
  };
}

export const boardPatch = defineOperation({
  name: 'patch',
  description: "One file of a phase's diff.",
  readOnly: true,
  input: z.strictObject({ phase_id: phaseId, id: text }),
  whole: () => true,
  async run({ phase_id, id }, project, call) {
    const patches = Object.values(patchesOf(await diff.run({ phase_id }, project, call)));
    const file = patches.flatMap(filesOfPatch).find(({ patch }) => digest(patch) === id);
    if (!file) throw new Refusal('INVALID_ARGUMENT', 'This file has changed since it was listed.', 'Open it again.');
    return { patch: file.patch };
  },
});
