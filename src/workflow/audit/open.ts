import type { Documents } from '../../store/control-files.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import { look, requirePlan } from '../project/view.js';

/** The control files for reading the log, which an invalid plan does not prevent. */
export async function openLog(project: Project, call: Call): Promise<Documents> {
  const { documents, broken } = (await look(project, call)).reading;
  if (!documents.log && !documents.plan && !broken.plan) requirePlan(project, documents);
  if (broken.log) call.warn(`${broken.log}${documents.log ? ' Its last good copy was read.' : ''}`);
  return documents;
}
