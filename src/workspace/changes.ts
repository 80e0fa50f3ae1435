// The files that an attempt has changed: committed, uncommitted, or ignored and so not landing.
import type { Project } from '../engine/project.js';
import type { View } from '../engine/view.js';
import { type FileChange, ownChanges } from '../git/commits.js';
import { readStatus } from '../git/status.js';
import { Cache } from '../plan/cache.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { baselineOf } from './dropped-base.js';
import { workspaceFor } from './select.js';
import { classifyStatus } from './workspace.js';

/** Two commits decide the answer, so it can be kept. */
const knownChanges = new Cache<FileChange[]>(64);

/** What the attempt's commits changed, control files included. */
export function committedChanges(project: Project, base: string, tip: string): Promise<FileChange[]> {
  return knownChanges.getOr(`${base} ${tip}`, () => ownChanges(project.checkout, base, tip));
}

/** The files that an attempt has really changed, committed or not, relative to the project. */
export async function changedFiles(
  project: Project,
  { warn }: Pick<View, 'warn'>,
  attempt: Attempt,
): Promise<string[]> {
  const [base, tip] = [await project.checkout.tipOf(attempt.base), await project.checkout.tipOf(attempt.branch)];
  const checkout =
    attempt.stage === 'running' && attempt.prepared ? await workspaceFor(project, attempt).checkout() : undefined;
  const [committed, status] = await Promise.all([
    base && tip ? baselineOf(project, attempt, base, tip).then((from) => committedChanges(project, from, tip)) : [],
    checkout &&
      readStatus(checkout).catch((error: Error) => {
        // Its owner may have ended the attempt, and be removing the worktree just now.
        if (attemptOf(project.state.read(), attempt.phase.id)?.stage !== 'running') return undefined;
        warn(
          `Only the committed changes of phase "${attempt.phase.id}" are known. In ${checkout.top}, ${error.message}`,
        );
        return undefined;
      }),
  ]);
  // What a merge of the base has staged is the base's doing.
  const merging = (await checkout?.unfinished()) === 'merge';
  const work = classifyStatus(project, attempt, status?.entries ?? []).work.filter(
    ({ unstaged }) => !merging || unstaged !== '.',
  );
  const isControl = project.layout.controlTest();
  const paths = [...committed, ...work].map(({ path }) => path).filter((path) => !isControl(path));
  return [...new Set(paths)].map(project.layout.fromTop).sort();
}
