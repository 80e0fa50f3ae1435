import { z } from 'zod';
import { CONTROL_KINDS, type Documents, FILE_NAMES } from '../../core/store/control-files.js';
import { invalidPlan, load, readProject, requirePlan } from '../../core/view.js';
import { describeProblem, type Problem, Refusal, Unreadable } from '../../model/refusal.js';
import { readControlFile } from '../../platform/disk/disk.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation } from '../define-operation.js';

function refusalFor(problems: Problem[]): Refusal {
  const { code, message, details } = invalidPlan(problems);
  const hint =
    'Fix these in the file, which was not touched. If it was valid before, phaseline restore goes back to that.';
  return new Refusal(code, message, hint, details);
}

export const validate = defineOperation({
  name: 'validate',
  description: 'Check the three files as they are on disk, and list every problem with its line and column.',
  readOnly: true,
  input: z.strictObject({}),
  async run(_input, project, call) {
    const documents: Documents = {};
    const problems: Problem[] = [];
    for (const kind of CONTROL_KINDS) {
      const bytes = readControlFile(project.files.pathOf(kind));
      try {
        const document = bytes && project.files.parse(kind, bytes);
        Object.assign(documents, { [kind]: document });
        if (document && 'problems' in document) problems.push(...document.problems);
        for (const warning of document?.warnings ?? [])
          if (warning.stopsLanding) problems.push(warning);
          else call.warn(describeProblem(warning));
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        problems.push(error.problem);
      }
    }
    if (problems.length > 0) throw refusalFor(problems);
    const { broken } = (await load(project, call)).reading;
    const gone = CONTROL_KINDS.flatMap((kind) =>
      broken[kind]
        ? [{ file: FILE_NAMES[kind], line: 1, column: 1, message: `${broken[kind]} phaseline restore brings it back.` }]
        : [],
    );
    if (gone.length > 0) throw refusalFor(gone);
    const plan = requirePlan(project, documents);
    if (!plan.hasPhaseList) call.warn('PLAN.md has no list of phases yet. Add some, or run: phaseline import PLAN.md');
    unknownCovers(await readProject(project, call), plan.phases).forEach(call.warn);
    const files = CONTROL_KINDS.filter((kind) => documents[kind]).map((kind) => FILE_NAMES[kind]);
    return { valid: true, phases: plan.phases.length, files };
  },
});
