import type { Project } from '../engine/project.js';
import { idOfRecordFile } from '../files/merge/record-file.js';
import { BaseHistory } from './base-history.js';

export async function arrivalOf(project: Project, tip: string, name: string): Promise<string | undefined> {
  return (await new BaseHistory(project, tip).pullRequests()).get(idOfRecordFile(name))?.commit;
}
