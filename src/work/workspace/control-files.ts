// The control files on a phase's branch, which never land: only the root's copies count.
import { basename, join } from 'node:path';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { keepBackup } from '../../core/store/patch-files.js';
import { composeMessage } from '../../files/commit-message.js';
import { advice, toolNamed } from '../../model/advice.js';
import type { Rules } from '../../model/rules.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { statOf } from '../../platform/disk/paths.js';
import { buildTree, commitTree } from '../../platform/git/commit-tree.js';
import { changesBetween, mergeBase, parentsOf } from '../../platform/git/commits.js';

/** Saves a control file that was changed in a worktree, says where, and returns its bytes. */
export function keepControlCopy(project: Project, call: Call, top: string, path: string): Buffer | undefined {
  const file = join(top, path);
  const bytes = statOf(file)?.isFile() ? readIfThere(file) : undefined;
  const kept = bytes ? `It is saved as ${keepBackup(project.layout, basename(path), bytes)}. ` : '';
  const name = project.layout.fromTop(path);
  call.warn(
    advice`${name} was changed in the worktree, but only the root's copy counts. ${kept}Use ${toolNamed('update_phase')} or ${toolNamed('add_phases')}.`,
  );
  return bytes;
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
  const message = composeMessage({ subject: "Take the base's control files" }, rules.commit_style);
  return commitTree(checkout, tree, [parent, ...ancestor], message);
}
