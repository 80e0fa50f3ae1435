import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import { AGAIN, ALLOW, advice, type Words } from '../../../model/advice.js';
import { some } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { statOf } from '../../../platform/disk/paths.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { fileAt } from '../../../platform/git/commits.js';
import type { StatusEntry } from '../../../platform/git/status.js';
import { allowedBy } from '../../workspace/workspace.js';
import { type AttemptCheckout, bytesOnDisk } from './file-guards.js';

function markersIn(bytes: Buffer | undefined): number {
  if (!bytes || (!bytes.includes('<<<<<<<') && !bytes.includes('>>>>>>>')) || bytes.includes(0)) return 0;
  return bytes.toString('latin1').match(/^(?:<{7}|>{7})(?: |\r?$)/gm)?.length ?? 0;
}

export function conflictRefusal(project: Project, message: string, paths: readonly string[], hint: Words): Refusal {
  const files = paths.map(project.layout.fromTop);
  return new Refusal('MERGE_CONFLICT', `${message}: ${some(files, 20)}.`, hint, { files });
}

/** Refuses files with more conflict markers than `base` has in them. */
export async function requireNoMarkers(at: AttemptCheckout, files: { path: string }[], base: string): Promise<void> {
  const { project, attempt, checkout } = at;
  const isAllowed = allowedBy(project, attempt);
  const marked: string[] = [];
  for (const { path } of files) {
    const count = markersIn(bytesOnDisk(checkout, path));
    if (count > 0 && !isAllowed(path) && count > markersIn(await fileAt(checkout, base, path))) marked.push(path);
  }
  const hint = advice`Edit them to what both sides need, without the <<<<<<< and >>>>>>> lines, then ${AGAIN}. Name a file ${ALLOW} if its markers are meant.`;
  if (marked.length > 0) throw conflictRefusal(project, 'Conflict markers are left in', marked, hint);
}

/** Git writes markers only into a text that both sides have. */
function isUndecided(checkout: Checkout, { path, conflict }: StatusEntry): boolean {
  if (!conflict) return false;
  if ((conflict === 'UU' || conflict === 'AA') && bytesOnDisk(checkout, path)?.includes(0) === false) return false;
  const merged = statOf(join(checkout.gitDir, 'MERGE_HEAD'))?.mtimeMs ?? Number.POSITIVE_INFINITY;
  const stats = statOf(join(checkout.top, path));
  return stats !== undefined && stats.ctimeMs <= merged;
}

/** A conflict that leaves no markers (a binary file, a deletion) counts as resolved only once someone has acted on it. */
export function requireDecided({ project, checkout }: AttemptCheckout, entries: readonly StatusEntry[]): void {
  const undecided = entries.filter((entry) => isUndecided(checkout, entry)).map(({ path }) => path);
  const hint = advice`For each, keep it (git add), change it or delete it, then ${AGAIN}.`;
  if (undecided.length > 0) throw conflictRefusal(project, 'These conflicts are not resolved yet', undecided, hint);
}
