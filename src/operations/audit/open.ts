// `audit`: lists the audit log and its archives, with filters.
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { load, requirePlan } from '../../engine/view.js';
import type { Documents } from '../../store/control-files.js';

/** The control files for reading the log, which an invalid plan does not prevent. */
export async function openLog(project: Project, call: Call): Promise<Documents> {
  const { reading, merged } = await load(project, call);
  const { documents, broken } = reading;
  if (!documents.log && !documents.plan && !broken.plan) requirePlan(project, documents);
  if (broken.log) call.warn(`${broken.log}${documents.log ? ' Its last good copy was read.' : ''}`);
  for (const warning of merged.warnings) call.warn(warning);
  return documents;
}
