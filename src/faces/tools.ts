import type { Operation } from '../core/operation.js';
import { getHistory } from '../features/history/get-history.js';
import { revertPhase } from '../features/history/revert-phase.js';
import { rewind } from '../features/history/rewind.js';
import { checkpoint } from '../features/history/sessions.js';
import { commitPhase } from '../features/phases/commit-phase.js';
import { completePhase } from '../features/phases/complete-phase.js';
import { failPhase } from '../features/phases/fail-phase.js';
import { getPhase } from '../features/phases/get-phase.js';
import { startPhase } from '../features/phases/start-phase.js';
import { archive } from '../features/plans/archive.js';
import { addPhases, updatePhase } from '../features/plans/edit-phases.js';
import { getProjectState } from '../features/plans/get-project-state.js';
import { revisePlan } from '../features/plans/revise-plan.js';
import { setApproval } from '../features/reviews/decisions.js';
import { askPerson } from '../features/reviews/questions.js';
import { OBO_TOOLS, OBOE_TOOLS } from '../features/reviews/sessions/tools.js';

const CORE_TOOLS: readonly Operation[] = [
  getProjectState,
  startPhase,
  commitPhase,
  completePhase,
  failPhase,
  getPhase,
  addPhases,
  updatePhase,
  revisePlan,
  askPerson,
  setApproval,
  getHistory,
  checkpoint,
  rewind,
  revertPhase,
];

/** What `serve --tools` can offer. */
export const TOOL_SETS = {
  all: [...CORE_TOOLS, archive, ...OBO_TOOLS],
  core: CORE_TOOLS,
  oboe: OBOE_TOOLS,
} satisfies Record<string, readonly Operation[]>;

export type ToolSet = keyof typeof TOOL_SETS;
