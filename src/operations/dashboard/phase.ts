import { defineOperation } from '../define.js';
import { getPhase } from '../phase/get-phase.js';
import { diff } from '../review/diff.js';

const PATCH_LENGTH = 2_000_000;

/** For scripts, whose fields are promised. The page reads `panel`, which leaves large patches for later. */
export const boardPhase = defineOperation({
  name: 'phase',
  description: 'One phase with its patches as text.',
  readOnly: true,
  input: getPhase.input,
  whole: () => true,
  async run(input, project, call) {
    // The diff comes first: should the phase change in between, `seen` is the older, and the decision is refused.
    const work = await diff.run(input, project, call);
    const { diff: committed, uncommitted = '', control_diff: controls = '' } = work;
    return {
      phase: await getPhase.run(input, project, call),
      seen: work.seen,
      commit: work.commit,
      review_reason: work.review_reason,
      committed: committed.slice(0, PATCH_LENGTH),
      uncommitted: uncommitted.slice(0, PATCH_LENGTH),
      controls: controls.slice(0, PATCH_LENGTH),
      cut: [committed, uncommitted, controls].some(({ length }) => length > PATCH_LENGTH),
    };
  },
});
