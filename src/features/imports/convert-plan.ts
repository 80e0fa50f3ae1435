import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { transact } from '../../core/transact.js';
import { readPlan } from '../../files/plan/plan-file.js';
import { some } from '../../model/names.js';
import { Refusal, unlessUnreadable } from '../../model/refusal.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { appendPhases } from '../plans/add-phases.js';
import { type Imported, readPlanner } from './read-plan.js';

/** What `init` says about a PLAN.md of prose alone. */
export const CONVERSION_STEP =
  'PLAN.md has no list of phases. Make one from its text, which stays as it is: phaseline init --convert (to look first: phaseline import PLAN.md --dry-run)';

/** What a PLAN.md of prose would be given: a phase for each heading where it has such, or else why it gets none. */
export function conversionOf(project: Project): Imported | { reason: string } {
  const path = project.files.pathOf('plan');
  const bytes = readIfThere(path);
  try {
    if (!bytes || unlessUnreadable(() => readPlan(bytes))?.hasPhaseList !== false) {
      return { reason: 'It has its list of phases; phaseline import PLAN.md adds what its text has besides.' };
    }
    const usual = readPlanner(path, { isOwnPlan: true });
    if (usual.otherWay !== 'heading' || usual.format !== 'checklist') return usual;
    const headed = readPlanner(path, { isOwnPlan: true, by: 'heading' });
    return headed.phases.length > 1 ? headed : usual;
  } catch (error) {
    if (error instanceof Refusal) return { reason: error.message };
    throw error;
  }
}

/** Puts the list of phases above the prose, in one transaction. Returns what there is to say about it. */
export async function convertPlan(project: Project, call: Call): Promise<string[]> {
  const { notes } = await transact(project, call, async (tx) => {
    const conversion = conversionOf(project);
    if ('reason' in conversion) return { notes: [`PLAN.md was not converted. ${conversion.reason}`] };
    const { format, phases } = conversion;
    appendPhases(tx, phases);
    tx.decide({ action: 'imported', note: `${phases.length} phases from ${format}` });
    const done = `PLAN.md now lists its phases above its text, which is unchanged: ${some(phases.map(({ id }) => id))}.`;
    return { notes: [done, ...conversion.notes] };
  });
  return notes;
}
