import { join } from 'node:path';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { some } from '../plan/names.js';
import type { Attempt } from '../store/state.js';
import { setAside } from '../system/trash.js';
import { checkOutputAround } from '../toolchains/index.js';
import { workspaceFor } from '../workspace/select.js';
import { trashOf, uncommittedWork } from '../workspace/workspace.js';

/**
 * Deals with the files that appeared while the checks ran, in a workspace that was clean before. A test tool's own
 * output is moved to the trash, or it would land as the phase's work. Anything else may be the agent's, so it stays.
 * Returns whether the workspace is clean again.
 */
export async function clearCheckOutput(
  project: Project,
  call: Call,
  attempt: Attempt,
  failed: boolean,
): Promise<boolean> {
  const checkout = await workspaceFor(project, attempt).checkout();
  if (!checkout) return false;
  const work = await uncommittedWork(project, attempt, checkout);
  const appeared = work.filter(({ unstaged }) => unstaged === '?');
  const trash = `${trashOf(attempt)}/check-output`;
  const [moved, others] = [new Set<string>(), [] as string[]];
  for (const { path } of appeared) {
    const name = project.layout.fromTop(path);
    const output = checkOutputAround(name);
    if (output && setAside(join(checkout.top, path), project.layout.local(trash, path))) moved.add(output);
    else others.push(name);
  }
  if (moved.size > 0)
    call.warn(`The checks wrote ${some([...moved])}, which was moved to ${trash}. Add it to .gitignore.`);
  if (failed && others.length > 0) {
    call.warn(
      `These files appeared while the checks ran: ${some(others)}. If the checks wrote them, add them to .gitignore, or the next call commits them.`,
    );
  }
  return others.length === 0 && work.length === appeared.length;
}
