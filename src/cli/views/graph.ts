import { isDeepStrictEqual } from 'node:util';
import type { Reply } from '../../engine/operation.js';
import type { graph } from '../../operations/plan/graph.js';
import { counted } from '../../plan/names.js';
import { type Cell, table } from '../columns.js';
import { colour, oneLine } from '../terminal.js';
import { statusCell } from './statuses.js';

function chain(title: string, ids: readonly string[]): string {
  return `${colour.bold(title)} (${counted(ids.length, 'phase')}): ${ids.map(oneLine).join(' → ')}`;
}

export function renderGraph({ phases, waves, critical_path, remaining_path, mermaid }: Reply<typeof graph>): string {
  if (mermaid) return mermaid;
  if (phases.length === 0) return 'The plan has no phases. Add one: phaseline add ID NAME';
  const byId = new Map(phases.map((phase) => [phase.id, phase]));
  const critical = new Set(critical_path);
  const rows = waves.flatMap((ids, wave) =>
    ids
      .flatMap((id) => byId.get(id) ?? [])
      .map(({ id, name, status, locked, parallel, depends_on }, at): Cell[] => [
        { text: at === 0 ? `Wave ${wave + 1}` : '', paint: colour.bold },
        statusCell(status, locked),
        { text: `${critical.has(id) ? '*' : ' '} ${oneLine(id)}`, paint: critical.has(id) ? colour.bold : String },
        oneLine(name),
        { text: parallel ? 'parallel' : '', paint: colour.dim },
        { text: depends_on.length > 0 ? oneLine(`← ${depends_on.join(', ')}`) : '', paint: colour.dim },
      ]),
  );
  const paths = [chain('* Critical path', critical_path)];
  if (remaining_path.length > 0 && !isDeepStrictEqual(remaining_path, critical_path))
    paths.push(chain('  Longest left', remaining_path));
  return [...table(rows, [3, 5]), '', ...paths].join('\n');
}
