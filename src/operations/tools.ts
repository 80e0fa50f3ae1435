import type { Operation } from '../engine/operation.js';
import { checkpoint } from './history/checkpoint.js';
import { getHistory } from './history/get-history.js';
import { revertPhase } from './history/revert-phase.js';
import { rewind } from './history/rewind.js';
import { OBO_TOOLS, OBOE_TOOLS } from './obo/tools.js';
import { askPerson } from './phase/ask-person.js';
import { commitPhase } from './phase/commit-phase.js';
import { completePhase } from './phase/complete-phase.js';
import { failPhase } from './phase/fail-phase.js';
import { getPhase } from './phase/get-phase.js';
import { startPhase } from './phase/start-phase.js';
import { addPhases } from './plan/add-phases.js';
import { archive } from './plan/archive.js';
import { getProjectState } from './plan/get-project-state.js';
import { revisePlan } from './plan/revise-plan.js';
import { updatePhase } from './plan/update-phase.js';
import { setApproval } from './review/set-approval.js';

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
