import { join } from 'node:path';
import type { Rewound } from '../../files/audit/seal.js';
import { commitTree } from '../../git/build.js';
import { changesBetween, isAncestor, mergeTrees } from '../../git/commits.js';
import { readStatus, type StatusEntry } from '../../git/status.js';
import { statOf } from '../../git/trash.js';
import type { Passage } from '../../history/difference.js';
import { some } from '../../plan/names.js';
import { requireClearWay } from '../attempt/landing.js';
import { baseOf, requireRootOnBase } from '../project/base.js';
import type { Project } from '../project/project.js';
import type { Transaction } from '../project/transaction.js';
import { holdsWork } from './pull-request.js';
import { rewindConflict } from './rewind-guards.js';

/** The base's code with some landings taken off or put back. No ref points at it. */
export interface RewoundCode {
  base: string;
  tip: string;
  code: string;
  files: string[];
  /** Control paths that the merges changed, which must be taken from the base again. */
  strays: string[];
  status: StatusEntry[];
}

const SCRATCH = { unsigned: true };

async function applyLanding(
  { checkout, layout }: Project,
  onto: string,
  { commit, phase, undone }: Rewound,
): Promise<string> {
  // Git 2.39 cannot be told a merge base, so the change is made a commit whose parent is that base.
  const [from, to] = undone ? [commit, `${commit}^1`] : [`${commit}^1`, commit];
  const change = await commitTree(checkout, `${to}^{tree}`, [from], 'rewind', SCRATCH);
  const { tree, conflicts } = await mergeTrees(checkout, onto, change);
  const isControl = layout.controlTest();
  const files = conflicts.filter((path) => !isControl(path)).map(layout.fromTop);
  if (files.length === 0) return commitTree(checkout, tree, [onto], 'rewind', SCRATCH);
  throw rewindConflict(
    `${undone ? 'Undoing' : 'Redoing'} phase "${phase}" conflicts with later commits in ${some(files, 20)}.`,
    'Revert the commits that changed those files since and rewind again, or add a phase that makes the change.',
    { phase_id: phase, files },
  );
}

/** Works out the code, and refuses unless the root can move to it without touching anyone's files. */
export async function rewindCode(
  tx: Transaction,
  landings: readonly Rewound[],
  { left, entered }: Passage,
): Promise<RewoundCode> {
  const { project } = tx;
  const { checkout, layout } = project;
  const base = await baseOf(project, tx);
  const tip = await requireRootOnBase(project, base);
  // A turn that recorded someone else's merge left the base on another commit than the one that it names.
  const merged = new Set([...left, ...entered].map(({ base, landed }) => landed?.commit !== base && landed?.commit));
  let code = tip;
  for (const landing of landings) {
    if (!/^[0-9a-f]{40,64}$/.test(landing.commit) || !(await isAncestor(checkout, landing.commit, tip))) {
      throw rewindConflict(
        `The merge of phase "${landing.phase}" (${landing.commit.slice(0, 12)}) is no longer on ${base}, as after a reset or a rebase.`,
        'Rewind to a turn that does not pass that merge, or undo the work with git revert.',
        { phase_id: landing.phase },
      );
    }
    if (!merged.has(landing.commit) || (await holdsWork(tx, landing)))
      code = await applyLanding(project, code, landing);
  }
  const isControl = layout.controlTest();
  const changes = await changesBetween(checkout, tip, code);
  const paths = changes.map(({ path }) => path);
  const files = paths.filter((path) => !isControl(path));
  const status = (await readStatus(checkout)).entries;
  // A file that stands where one is to be made may be ignored, and so missing from the status.
  const standing = changes
    .filter(({ path, kind }) => kind === 'A' && statOf(join(checkout.top, path))?.isDirectory() === false)
    .map(({ path }) => ({ path, staged: '.', unstaged: '?' }));
  requireClearWay(project, [...status, ...standing], files);
  return { base, tip, code, files: files.map(layout.fromTop), strays: paths.filter(isControl), status };
}
