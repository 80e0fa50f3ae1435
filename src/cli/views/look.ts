import { getPhase } from '../../operations/phase/get-phase.js';
import { getProjectState } from '../../operations/plan/get-project-state.js';
import { graph } from '../../operations/plan/graph.js';
import { diff } from '../../operations/review/diff.js';
import { LIMITS } from '../../plan/limits.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { renderDiff } from './diff.js';
import { renderGraph } from './graph.js';
import { renderPhase } from './show.js';
import { renderState } from './status.js';
import { watchState } from './watch.js';

export const ACTIONS = {
  status(command, { status, cursor, all, limit, watch }) {
    const args = { status, cursor, limit: all ? LIMITS.phases : limit };
    if (watch) return watchState(command, args);
    return runOperation(command, getProjectState, args, (state) => renderState(state, status));
  },
  show: (command, _flags, phase_id) => runOperation(command, getPhase, { phase_id }, renderPhase),
  diff: (command, _flags, phase_id) => runOperation(command, diff, { phase_id }, renderDiff),
  graph: (command, { format }) => runOperation(command, graph, { format }, renderGraph),
} satisfies Actions;
