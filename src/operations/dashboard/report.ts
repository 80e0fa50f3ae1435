import type { Project } from '../../engine/project.js';
import { shorten } from '../../engine/reply-size.js';
import { readProject, type View } from '../../engine/view.js';
import { outlineOf } from '../../files/requirements.js';
import type { Usage } from '../../plan/audit-record.js';
import { addUsage } from '../../plan/usage.js';
import { recordsByPhase, report } from '../audit/report.js';
import { defineOperation } from '../define.js';

/** What the finished attempts of one phase took, failed and undone ones too. */
export type PhaseCost = { phase_id: string; name: string; attempts: number; check_seconds: number; usage: Usage };

function costsOf(project: Project, view: View): PhaseCost[] {
  const costs = new Map<string, PhaseCost>();
  for (const { record, owner, key } of recordsByPhase(project, view).reverse()) {
    if (record.type !== 'attempt') continue;
    const phase_id = owner?.id ?? record.phase;
    const cost = costs.get(key) ?? { phase_id, name: record.name, attempts: 0, check_seconds: 0, usage: {} };
    cost.attempts++;
    for (const { seconds } of record.checks) cost.check_seconds += seconds;
    costs.set(key, { ...cost, usage: addUsage(cost.usage, record.usage) });
  }
  return [...costs.values()];
}

export const boardReport = defineOperation({
  name: 'report',
  description: 'The report, with the text of each requirement and the cost of each phase.',
  readOnly: true,
  input: report.input,
  whole: () => true,
  async run(input, project, call) {
    const whole = await report.run(input, project, call);
    const view = await readProject(project, call);
    const sections = outlineOf(view.spec).sections.filter(({ isTitle }) => !isTitle);
    const requirements = whole.requirements.map((each, at) => ({
      ...each,
      text: shorten(sections[at]?.text ?? '', 20_000),
    }));
    return { ...whole, requirements, costs: costsOf(project, view) };
  },
});
