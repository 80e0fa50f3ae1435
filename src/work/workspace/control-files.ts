// The control files on a phase's branch, which never land: only the root's copies count.
import { basename, join } from 'node:path';
import type { Call } from '../../core/call.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { FILE_NAMES } from '../../core/store/control-files.js';
import { keepBackup } from '../../core/store/patch-files.js';
import type { Attempt } from '../../core/store/state.js';
import { isPlanArchive } from '../../files/audit-log/archive.js';
import { composeMessage } from '../../files/commit-message.js';
import { idOfRecordFile } from '../../files/record-files/record-file.js';
import { advice, toolNamed } from '../../model/advice.js';
import type { Rules } from '../../model/rules.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { statOf } from '../../platform/disk/paths.js';
import { branchRef, type Checkout } from '../../platform/git/checkout.js';
import { buildTree, commitTree } from '../../platform/git/commit-tree.js';
import { changesBetween, fileAt, mergeBase, parentsOf } from '../../platform/git/commits.js';
import { runStep } from '../../platform/git/steps/run-step.js';
import type { Tips, Workspace } from './workspace.js';

function verifyIn({ files }: Project, kind: 'plan' | 'spec', id: string, bytes: Buffer | undefined): string {
  const verify =
    kind === 'spec' ? files.tryParse(kind, bytes)?.rules.verify : files.tryParse(kind, bytes)?.byId.get(id)?.verify;
  return JSON.stringify(verify ?? []);
}

/** Saves a control file that was changed in a worktree, says where, and returns its bytes. */
export function keepControlCopy(project: Project, call: Call, checkout: Checkout, path: string): Buffer | undefined {
  const file = join(checkout.top, path);
  const bytes = statOf(file)?.isFile() ? readIfThere(file) : undefined;
  const kept = bytes ? `It is saved as ${keepBackup(project.layout, basename(path), bytes)}. ` : '';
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
  { project, attempt }: Workspace,
  call: Call,
  checkout: Checkout,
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
  return rewrote ? project.updateAttempt(call, attempt, { rewrote }) : attempt;
}

/**
 * The commit with the control files that `base` has, so that switching to it leaves the root's copies alone. It is given
 * an ancestor as a second parent: a rebase then drops it, where it would otherwise replay the base's own changes.
 */
export async function withControlsOf(
  { project, rules }: { project: Project; rules: Rules },
  commit: string,
  base: string,
  parent = commit,
): Promise<string> {
  const { checkout, layout } = project;
  const paths = (await changesBetween(checkout, commit, base)).map(({ path }) => path).filter(layout.controlTest());
  if (paths.length === 0) return commit;
  const tree = await buildTree(checkout, { from: commit, take: { commit: base, paths } });
  const fork = await mergeBase(checkout, parent, base);
  const ancestor = fork === parent ? (await parentsOf(checkout, parent)).slice(0, 1) : [fork];
  return commitTree(
    checkout,
    tree,
    [parent, ...ancestor],
    composeMessage({ subject: "Take the base's control files" }, rules.commit_style),
  );
}

/** Moves the branch to a commit that has the base's control files, and gives that commit. */
export async function takeBaseControlFiles(
  { project, attempt }: Workspace,
  checkout: Checkout,
  rules: Rules,
  { head, baseTip }: Tips,
): Promise<string> {
  const settled = await withControlsOf({ project, rules }, head, baseTip);
  const updates = [{ ref: branchRef(attempt.branch), from: head, to: settled }];
  if (settled !== head) await runStep(checkout, { do: 'setRefs', updates, reason: 'control files' });
  return settled;
}
