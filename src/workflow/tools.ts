import { addPhases } from './add-phases.js';
import type { Operation } from './call/operation.js';
import { commitPhase } from './commit-phase.js';
import { completePhase } from './complete-phase.js';
import { failPhase } from './fail-phase.js';
import { getPhase } from './get-phase.js';
import { getProjectState } from './get-project-state.js';
import { HISTORY_TOOLS } from './history/tools.js';
import { OBO_TOOLS, OBOE_TOOLS } from './obo/tools.js';
import { setApproval } from './set-approval.js';
import { startPhase } from './start-phase.js';
import { updatePhase } from './update-phase.js';

const CORE_TOOLS: readonly Operation[] = [
  getProjectState,
  startPhase,
  commitPhase,
  completePhase,
  failPhase,
  getPhase,
  addPhases,
  updatePhase,
  setApproval,
  ...HISTORY_TOOLS,
];

/** What `serve --tools` can offer. */
export const TOOL_SETS = {
  all: [...CORE_TOOLS, ...OBO_TOOLS],
  core: CORE_TOOLS,
  oboe: OBOE_TOOLS,
} satisfies Record<string, readonly Operation[]>;

export type ToolSet = keyof typeof TOOL_SETS;
