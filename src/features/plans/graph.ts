import { z } from 'zod';
import { readAndWarn } from '../../core/view.js';
import { criticalPath, wavesOf } from '../../model/dependencies.js';
import { isLocked } from '../../model/gates.js';
import { isSession } from '../../model/phase.js';
import { defineQuery } from '../define-operation.js';
import { planAsMermaid } from './mermaid.js';

export const graph = defineQuery({
  name: 'graph',
  description: 'The dependency graph, with its waves of parallel work and its critical path.',
  input: z.strictObject({ format: z.enum(['text', 'mermaid']).optional() }),
  async run({ format }, project, call) {
    const { plan, rules } = await readAndWarn(project, call);
    return {
      phases: plan.phases.flatMap((phase) => {
        const { id, name, status, depends_on, parallel } = phase;
        const locked = isLocked(phase, rules) || undefined;
        return isSession(phase) ? [] : { id, name, status, depends_on, parallel, locked };
      }),
      /** Ids by dependency level: each depends only on earlier waves. */
      waves: wavesOf(plan),
      critical_path: criticalPath(plan),
      /** The longest chain in the work that is left. */
      remaining_path: criticalPath(plan, { unfinished: true }),
      mermaid: format === 'mermaid' ? planAsMermaid(plan) : undefined,
    };
  },
});
