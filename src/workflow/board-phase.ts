import { defineOperation } from './call/operation.js';
import { diff } from './diff.js';
import { getPhase } from './get-phase.js';

const PATCH_LENGTH = 2_000_000;

export const boardPhase = defineOperation({
  name: 'phase',
  description: 'One phase with its diff: all that a person looks at before deciding.',
  readOnly: true,
  input: getPhase.input,
  whole: () => true,
  async run(input, project, call) {
    // The diff comes first: should the phase change in between, `seen` is the older, and the decision is refused.
    const work = await diff.run(input, project, call);
    const { diff: committed, uncommitted = '' } = work;
    return {
      phase: await getPhase.run(input, project, call),
      seen: work.seen,
      commit: work.commit,
      review_reason: work.review_reason,
      committed: committed.slice(0, PATCH_LENGTH),
      uncommitted: uncommitted.slice(0, PATCH_LENGTH),
      cut: Math.max(committed.length, uncommitted.length) > PATCH_LENGTH,
    };
  },
});
