import { basename, join } from 'node:path';
import type { Call } from '../engine/call.js';
import { gitPathOf, type Project } from '../engine/project.js';
import { isPlanArchive } from '../files/audit/archive.js';
import { idOfRecordFile } from '../files/merge/record-file.js';
import type { Checkout } from '../git/checkout.js';
import { fileAt } from '../git/commits.js';
import { restorePaths } from '../git/staging.js';
import { advice, toolNamed } from '../plan/advice.js';
import { FILE_NAMES } from '../store/control-files.js';
import { keepText } from '../store/patch-files.js';
import type { Attempt } from '../store/state.js';
import { readIfThere } from '../system/disk.js';
import { statOf } from '../system/trash.js';

function verifyIn({ files }: Project, kind: 'plan' | 'spec', id: string, bytes: Buffer | undefined): string {
  const verify =
    kind === 'spec' ? files.tryParse(kind, bytes)?.rules.verify : files.tryParse(kind, bytes)?.byId.get(id)?.verify;
  return JSON.stringify(verify ?? []);
}

/** Saves a control file that was changed in a worktree, says where, and returns its bytes. */
export function keepControlCopy(project: Project, call: Call, checkout: Checkout, path: string): Buffer | undefined {
  const file = join(checkout.top, path);
  const bytes = statOf(file)?.isFile() ? readIfThere(file) : undefined;
  const kept = bytes ? `It is saved as ${keepText(project.layout, basename(path), bytes)}. ` : '';
  const name = project.layout.fromTop(path);
  call.warn(
    advice`${name} was changed in the worktree, but only the root's copy counts. ${kept}Use ${toolNamed('update_phase')} or ${toolNamed('add_phases')}.`,
  );
  return bytes;
}

/**
 * Saves the control files that were changed in a worktree since `original`, since they never reach the root.
 * Returns the attempt, with a note if the change was to `verify`.
 */
export async function saveControlCopies(
  project: Project,
  call: Call,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  paths: readonly string[],
  original: string,
): Promise<Attempt> {
  let rewrote: string | undefined;
  // A branch that is back from its pull request has what phaseline added for that, and gets it anew.
  for (const path of paths.filter((each) => !idOfRecordFile(basename(each)) && !isPlanArchive(basename(each)))) {
    const bytes = keepControlCopy(project, call, checkout, path);
    for (const kind of ['plan', 'spec'] as const) {
      if (path !== gitPathOf(project, kind)) continue;
      const before = verifyIn(project, kind, attempt.phase.id, await fileAt(checkout, original, path));
      if (before !== verifyIn(project, kind, attempt.phase.id, bytes)) rewrote = FILE_NAMES[kind];
    }
  }
  return rewrote ? project.annotate(call, attempt, { rewrote }) : attempt;
}

/** Saves a worktree's uncommitted changes to the control files, and puts its copies back. */
export async function revertControlCopies(
  project: Project,
  call: Call,
  workspace: { attempt: Attempt; checkout: Checkout },
  paths: readonly string[],
  commit: string,
): Promise<Attempt> {
  const attempt = await saveControlCopies(project, call, workspace, paths, commit);
  await restorePaths(workspace.checkout, commit, paths);
  return attempt;
}
