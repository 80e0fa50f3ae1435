import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../model/refusal.js';
import { Checkout } from '../platform/git/checkout.js';
import { gitDirFor, linkOf } from '../platform/git/worktrees/links.js';
import { ownerOf } from '../platform/git/worktrees/worktrees.js';
import { Layout } from './store/layout.js';

export interface LocateOptions {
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

/** The project that was at `former`, in a repository that may have moved since. It has the same place in its checkout. */
function ownerIn(known: Checkout, former: string): string {
  if (existsSync(former) && Checkout.around(former)?.commonDir === known.commonDir) return former;
  const parts = former.split(/[\\/]/);
  for (const checkout of [known, ...known.siblings()].filter((each) => !ownerOf(each))) {
    const roots = [...parts.keys()].map((at) => join(checkout.top, ...parts.slice(at + 1)));
    const root = roots.find((folder) => existsSync(new Layout(folder, checkout).store.path('state.json')));
    if (root) return root;
  }
  return former;
}

/** The phase's worktree that holds `folder`. After a move or a copy, its own link leads nowhere or to the original. */
function phaseWorktreeAround(folder: string): { top: string; owner: string } | undefined {
  let top = folder;
  while (!existsSync(join(top, '.git')) && dirname(top) !== top) top = dirname(top);
  if (!linkOf(top)) return undefined;
  const [outer, own] = [Checkout.around(dirname(top)), Checkout.at(top)];
  const gitDir = outer && gitDirFor(outer, top);
  const [known, former] = gitDir ? [outer, ownerOf({ gitDir })] : [own, own && ownerOf(own)];
  if (known) return former ? { top, owner: ownerIn(known, former) } : undefined;
  throw new Refusal(
    'NOT_A_REPO',
    `${top} is a worktree of a repository that is no longer at ${dirname(dirname(linkOf(top) ?? ''))}.`,
    'If the project was moved, run phaseline status in its new place, which finds its worktrees again.',
  );
}

/** The nearest folder with a PLAN.md, or that had one, without leaving the repository. */
function nearestPlan(start: string): string | undefined {
  if (phaseWorktreeAround(start)) return start;
  const checkout = Checkout.around(start);
  if (!checkout) return undefined;
  for (let folder = start; ; folder = dirname(folder)) {
    const known = new Layout(folder, checkout).store.path('good');
    if (existsSync(join(folder, 'PLAN.md')) || existsSync(known)) return folder;
    if (folder === checkout.top) return undefined;
  }
}

async function findRoot({ root, cwd, clientRoot }: LocateOptions): Promise<string> {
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
export async function locate(options: LocateOptions): Promise<{ layout: Layout; worktree?: string }> {
  const found = await findRoot(options);
  const worktree = phaseWorktreeAround(found);
  const root = worktree ? realFolder(worktree.owner) : found;
  const checkout = Checkout.around(root);
  if (checkout) return { layout: new Layout(root, checkout), worktree: worktree?.top };
  const hint = 'Run git init there, or point --root or PHASELINE_ROOT at your project.';
  throw new Refusal('NOT_A_REPO', `${root} is not inside a Git repository.`, hint);
}
