import { z } from 'zod';
import { planAsMermaid } from '../formats/mermaid.js';
import { isLocked } from '../plan/gates.js';
import { isSession, type Status } from '../plan/phase.js';
import { criticalPath, wavesOf } from '../plan/waves.js';
import { defineOperation } from './call/operation.js';
import { readProject } from './project/view.js';

export type Graph = {
  phases: {
    id: string;
    name: string;
    status: Status;
    depends_on: readonly string[];
    parallel: boolean;
    locked?: true;
  }[];
  /** Ids by dependency level: each depends only on earlier waves. */
  waves: string[][];
  critical_path: string[];
  /** The longest chain in the work that is left. */
  remaining_path: string[];
  mermaid?: string;
};

export const graph = defineOperation({
  name: 'graph',
  description: 'The dependency graph, with its waves of parallel work and its critical path.',
  readOnly: true,
  input: z.strictObject({ format: z.enum(['text', 'mermaid']).optional() }),
  whole: () => true,
  async run({ format }, project, call): Promise<Graph> {
    const { plan, rules, warnings } = await readProject(project, call);
    for (const warning of warnings) call.warn(warning);
    return {
      phases: plan.phases
        .filter((phase) => !isSession(phase))
        .map((phase) => {
          const { id, name, status, depends_on, parallel } = phase;
          return { id, name, status, depends_on, parallel, locked: isLocked(phase, rules) || undefined };
        }),
      waves: wavesOf(plan),
      critical_path: criticalPath(plan),
      remaining_path: criticalPath(plan, { unfinished: true }),
      mermaid: format === 'mermaid' ? planAsMermaid(plan) : undefined,
    };
  },
});
