/**
 * A digest of what a phase changes, much like a patch id. Committing, parking or merging the base leaves it as it is,
 * and another attempt that makes the same changes has the same one.
 */
import type { Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { Cache } from '../../../model/collections.js';
import { digest } from '../../../model/names.js';
import { mergeBase } from '../../../platform/git/commits.js';
import { patchOfUncommitted, stablePatch } from '../../../platform/git/patches.js';
import { baselineOf } from '../../workspace/rewritten-base.js';
import { workspaceFor } from '../../workspace/select.js';
import { uncommittedWork } from '../../workspace/workspace.js';

/** Line numbers and blob ids follow the base. Of a binary file, the new blob's id is all that a patch has. */
function digestOfPatch(patch: string): string {
  return digest(patch.replace(/^index \w+\.\.(\w+).*\nBinary files .*/gm, '$1').replace(/^(?:@@|index ).*\n/gm, ''));
}

function controlsOf({ layout }: Project): string[] {
  return [...layout.controlPaths(), layout.archivePath()];
}

const known = new Cache<string>(64);

export function digestOfCommit(project: Project, baseTip: string, commit: string): Promise<string> {
  return known.getOr(`${baseTip} ${commit} ${project.root}`, async () =>
    digestOfPatch(await stablePatch(project.checkout, `${baseTip}...${commit}`, controlsOf(project))),
  );
}

/** With what is not committed yet. Undefined while the attempt has no branch. */
export async function digestOfWork(project: Project, attempt: Attempt): Promise<string | undefined> {
  const [tip, baseTip] = [await project.checkout.tipOf(attempt.branch), await project.checkout.tipOf(attempt.base)];
  if (!tip || !baseTip) return undefined;
  const baseline = await baselineOf(project, attempt, baseTip, tip);
  const workspace = attempt.stage === 'running' ? await workspaceFor(project, attempt).checkout() : undefined;
  const entries = (await uncommittedWork(project, attempt, workspace)).filter(({ nested }) => !nested);
  if (!workspace || entries.length === 0) return digestOfCommit(project, baseline, tip);
  const start = await mergeBase(workspace, baseline, tip);
  return digestOfPatch(await patchOfUncommitted(workspace, entries, controlsOf(project), start));
}
