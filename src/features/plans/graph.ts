import { z } from 'zod';
import { readAndWarn } from '../../core/view.js';
import { criticalPath, wavesOf } from '../../model/dependencies.js';
import { isLocked } from '../../model/gates.js';
import { isSession, type Phase, type Plan, STATUSES, type Status } from '../../model/phase.js';
import { defineQuery } from '../define-operation.js';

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

/** Each sets its own text colour, so that it reads on a light and on a dark page. */
const STYLES: Record<Status, string> = {
  pending: 'fill:#f6f8fa,stroke:#6e7781,color:#1f2328',
  in_progress: 'fill:#ddf4ff,stroke:#0969da,color:#1f2328',
  completed: 'fill:#dafbe1,stroke:#1a7f37,color:#1f2328',
  failed: 'fill:#ffebe9,stroke:#cf222e,color:#1f2328',
  deferred: 'fill:#fbefff,stroke:#8250df,color:#1f2328',
  blocked: 'fill:#fff8c5,stroke:#9a6700,color:#1f2328',
  skipped: 'fill:#eaeef2,stroke:#6e7781,color:#57606a,stroke-dasharray:4',
};

/**
 * Quotes are not enough: inside them Mermaid still reads HTML, Markdown, `%%` directives, `$$` maths, `fa:` icons and
 * `direction TB`. So all but the plainest ASCII becomes an entity code, as do the marks that Mermaid itself uses as
 * placeholders for those codes.
 */
function asText(text: string): string {
  return text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .replace(/[!-'*+:-@[-`{-~¶°]|^-|(?<=^\d+)[.)]|(?<=www)\.|(?<=direction) /gi, (mark) => `#${mark.charCodeAt(0)};`);
}

function labelOf({ id, name, status }: Phase): string {
  const state = status === 'pending' ? '' : ` (${status.replace('_', ' ')})`;
  return `${asText(id)}${state}${name === id ? '' : `<br>${asText(name)}`}`;
}

/** A flowchart with a box per wave and a class per status. The critical path has thick borders and arrows. */
export function planAsMermaid(plan: Plan): string {
  const waves = wavesOf(plan).map((ids) => ids.map((id) => plan.byId.get(id) as Phase));
  const phases = waves.flat();
  // Nodes are numbered because an id such as `end` or `a-->b` would be syntax.
  const nodes = new Map(phases.map(({ id }, index) => [id, `p${index + 1}`]));
  const path = criticalPath(plan);
  const criticalAfter = new Map(path.map((id, index) => [id, path[index - 1]]));

  const lines = ['flowchart LR'];
  for (const [index, wave] of waves.entries()) {
    lines.push(`  subgraph wave${index + 1} ["Wave ${index + 1}"]`);
    for (const phase of wave) lines.push(`    ${nodes.get(phase.id)}["${labelOf(phase)}"]`);
    lines.push('  end');
  }
  for (const { id, depends_on } of phases) {
    for (const dependency of new Set(depends_on)) {
      const arrow = criticalAfter.get(id) === dependency ? '==>' : '-->';
      if (nodes.has(dependency)) lines.push(`  ${nodes.get(dependency)} ${arrow} ${nodes.get(id)}`);
    }
  }
  const addClass = (name: string, style: string, ids: string[]): void => {
    if (ids.length === 0) return;
    lines.push(`  classDef ${name} ${style}`, `  class ${ids.map((id) => nodes.get(id)).join(',')} ${name}`);
  };
  for (const status of STATUSES) {
    const ids = phases.filter((phase) => phase.status === status).map(({ id }) => id);
    addClass(status, STYLES[status], ids);
  }
  addClass('critical', 'stroke-width:3px', path.length > 1 ? path : []);
  return `${lines.join('\n')}\n`;
}
