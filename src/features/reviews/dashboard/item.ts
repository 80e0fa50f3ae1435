import { z } from 'zod';
import { phaseId } from '../../../core/arguments.js';
import { readProject } from '../../../core/view.js';
import { isSession } from '../../../model/phase.js';
import { phaseOf } from '../../../model/readiness.js';
import { briefOf } from '../../../work/attempt/describe-phase.js';
import { defineQuery } from '../../define-operation.js';
import { otherFields } from '../sessions/describe-item.js';
import { showItem } from '../sessions/walk.js';

type ItemInFull = { prose: string; fields: [label: string, text: string][]; seen?: string };

export const boardItem = defineQuery({
  name: 'item',
  description: 'A review session, or one of its items as `obo review` shows it.',
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project, call): Promise<ItemInFull> {
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, phase_id);
    const prose = briefOf(view, phase);
    if (isSession(phase)) return { prose, fields: [] };
    const { item, seen } = showItem(view, phase);
    const { priority_score, urgency, importance, effort, dependencies, approved_by, approved_via } = item;
    const score = `${priority_score}: urgency ${urgency}, importance ${importance}, effort ${effort}, dependencies ${dependencies}`;
    const fields: ItemInFull['fields'] = [['score', score], ...otherFields(item).filter(([key]) => key !== 'phase_id')];
    if (approved_via) fields.push(['decided by', approved_by ? `${approved_by} (${approved_via})` : approved_via]);
    return { prose, fields, seen };
  },
});
