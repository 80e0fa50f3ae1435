// Tells whether a turn changed anything, without reading the files.
import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import { FILE_NAMES } from '../../../core/store/control-files.js';
import type { Attempt } from '../../../core/store/state.js';
import { digest } from '../../../model/names.js';
import { statOf } from '../../../platform/disk/paths.js';
import { changedFiles } from '../../../work/workspace/changed-files.js';
import { workspaceFor } from '../../../work/workspace/select.js';

/** It differs once anything more has been done to the attempt's work. */
export async function stampOfWork(project: Project, attempt: Attempt): Promise<string> {
  const files = await changedFiles(project, { warn: () => {} }, attempt);
  const stats = files.map((file) => statOf(join(workspaceFor(project, attempt).folder, file)));
  const tip = await project.checkout.tipOf(attempt.branch);
  return digest([tip, files, stats.map((stat) => [stat?.mtimeMs, stat?.size, stat?.mode])]);
}

/** It differs once one of them is written. A worktree's copies never land, and so do not count. */
export function stampOfControlFiles(project: Project, attempt: Attempt): string {
  if (!workspaceFor(project, attempt).isRoot) return '';
  return digest(Object.values(FILE_NAMES).map((name) => statOf(join(project.root, name))?.mtimeMs));
}
