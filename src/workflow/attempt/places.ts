import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { statOf } from '../../git/trash.js';
import { clashes, slugOf, standInFor } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import { inside, realPath } from '../../store/layout.js';
import type { Attempt } from '../../store/state.js';
import type { Transaction } from '../project/transaction.js';

const OUR_FOLDER = /^\.phaseline(?:$|\/(?:audit|broken|trash)(?:\/|$))/i;

/** The attempts of other phases that still have a branch or a worktree. */
function othersThan({ state }: Transaction, id: string): Attempt[] {
  return [...state.attempts, ...state.closing.map(({ attempt }) => attempt)].filter(({ phase }) => phase.id !== id);
}

function unfitFolder({ rules }: Transaction, why: string): Refusal {
  return new Refusal(
    'INVALID_ARGUMENT',
    `worktree_dir (${rules.worktree_dir}) ${why}.`,
    'Name a folder of its own in SPEC.md.',
  );
}

/** `worktree_dir` may be outside the project, but only if it says so. */
function worktreeFolder(tx: Transaction): string {
  const { root, checkout } = tx.project;
  const typed = resolve(
    root,
    tx.rules.worktree_dir.replaceAll('\\', '/').replace(/^~(?=\/|$)/, () => homedir()),
  );
  const folder = realPath(typed);
  const way = inside(root, folder);
  if (way === undefined && inside(root, typed) !== undefined)
    throw unfitFolder(tx, 'leads out of the project through a symbolic link');
  if (inside(folder, root) !== undefined) throw unfitFolder(tx, 'holds the project itself');
  if (inside(checkout.commonDir, folder) !== undefined || OUR_FOLDER.test(way ?? ''))
    throw unfitFolder(tx, 'is used by Git or phaseline');
  return folder;
}

export function worktreePath(tx: Transaction, id: string): string {
  const folder = worktreeFolder(tx);
  const path = join(folder, slugOf(id));
  const isTaken = othersThan(tx, id).some(({ worktree }) => worktree && clashes(worktree, path));
  return isTaken ? join(folder, standInFor(id)) : path;
}

/**
 * Checks a `worktree_dir` of the person's choosing, and hides it from Git. It may hold no code, and nothing of anyone
 * else's where a new attempt's worktree is to go: that would be taken for a stale folder and set aside.
 */
export async function claimPlace(tx: Transaction, path: string, isNew: boolean): Promise<void> {
  const { checkout, layout } = tx.project;
  const folder = dirname(path);
  const way = inside(checkout.top, folder);
  if (way?.startsWith(`${layout.prefix}.phaseline/`)) return;
  if (way && (await checkout.git(['ls-files', '--', `:(literal)${way}`])))
    throw unfitFolder(tx, 'holds files of the project');
  if (isNew && statOf(path)) {
    const message = `${path} is where the phase's worktree goes, and something else is there. It was not touched.`;
    throw new Refusal('DIRTY_TREE', message, 'Move it, or name another worktree_dir in SPEC.md.');
  }
  layout.hide([folder]);
}

/** The attempt's branch, or a stand-in where Git could not hold it beside another phase's, as with `ui` and `ui/menu`. */
export async function freeBranch(tx: Transaction, { phase, branch: usual }: Attempt): Promise<string> {
  const isTaken = othersThan(tx, phase.id).some((other) => clashes(other.branch, usual));
  const branch = isTaken ? tx.rules.branch_prefix + standInFor(phase.id) : usual;
  for (let end = branch.indexOf('/'); end >= 0; end = branch.indexOf('/', end + 1)) {
    const folder = branch.slice(0, end);
    if (!(await tx.project.checkout.tipOf(folder))) continue;
    const message = `Git cannot make the branch ${branch} while there is one named ${folder}, which was not touched.`;
    throw new Refusal('BRANCH_EXISTS', message, `Set another branch_prefix in SPEC.md, or rename ${folder}.`);
  }
  return branch;
}
