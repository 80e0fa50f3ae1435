import { Ledger } from '../../attempt/ledger.js';
import { readProject } from '../../engine/view.js';
import { Refusal } from '../../plan/refusal.js';
import { listAudit } from '../audit/list.js';
import { missingArchives } from '../audit/missing-archives.js';
import { defineOperation } from '../define.js';

export const boardAudit = defineOperation({
  name: 'audit',
  description: 'The audit log, and which of its landings were undone.',
  readOnly: true,
  input: listAudit.input,
  whole: () => true,
  async run(input, project, call) {
    const list = await listAudit.run(input, project, call);
    // The log can be read while the plan is invalid, which the board reports.
    const view = await readProject(project, call).catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
    });
    const missing = view && missingArchives(project.layout, view.log, true);
    if (missing) call.warn(missing);
    return { ...list, undone: view ? [...(await Ledger.of(project, view).undone())] : [] };
  },
});
