import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Checkout } from '../../git/checkout.js';
import { ownerOf } from '../../git/worktrees.js';
import { Refusal } from '../../plan/refusal.js';
import { Layout } from '../../store/layout.js';

export interface Whereabouts {
  /** From `--root`. */
  root?: string;
  cwd?: string;
  /** Asked only when no PLAN.md is found from the working directory. */
  clientRoot?(): Promise<string | undefined>;
}

function realFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(path);
  throw new Refusal('NOT_A_REPO', `${resolve(path)} is not a folder.`, 'Check --root or PHASELINE_ROOT.');
}

/** The nearest folder with a PLAN.md, or that had one, without leaving the repository. */
function nearestPlan(start: string): string | undefined {
  const checkout = Checkout.around(start);
  if (!checkout) return undefined;
  if (ownerOf(checkout)) return start;
  for (let folder = start; ; folder = dirname(folder)) {
    const known = join(new Layout(folder, checkout).stateDir, 'good');
    if (existsSync(join(folder, 'PLAN.md')) || existsSync(known)) return folder;
    if (folder === checkout.top) return undefined;
  }
}

async function findRoot({ root, cwd, clientRoot }: Whereabouts): Promise<string> {
  const given = root || process.env.PHASELINE_ROOT;
  if (given) return realFolder(given);
  const start = realFolder(cwd ?? '.');
  const nearest = nearestPlan(start);
  if (nearest) return nearest;
  const offered = await clientRoot?.();
  if (offered && existsSync(offered)) return nearestPlan(realFolder(offered)) ?? realFolder(offered);
  return Checkout.around(start)?.top ?? start;
}

/** The project for a place on disk. From inside a phase's worktree, that is the project that owns it. */
export async function locate(whereabouts: Whereabouts): Promise<{ layout: Layout; worktree?: string }> {
  const found = await findRoot(whereabouts);
  const around = Checkout.around(found);
  const owner = around && ownerOf(around);
  const root = owner ? realFolder(owner) : found;
  const checkout = owner ? Checkout.around(root) : around;
  if (checkout) return { layout: new Layout(root, checkout), worktree: owner && around.top };
  const hint = 'Run git init there, or point --root or PHASELINE_ROOT at your project.';
  throw new Refusal('NOT_A_REPO', `${root} is not inside a Git repository.`, hint);
}
