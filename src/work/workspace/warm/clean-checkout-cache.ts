import { accessSync, chmodSync, constants, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { texts } from '../../../core/store/attempt-fields.js';
import { realPath } from '../../../core/store/layout.js';
import { LocalStore, type StoreFile } from '../../../core/store/local-store.js';
import { digest, slugOf } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { homeFolder } from '../../../platform/disk/paths.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { linkOf } from '../../../platform/git/worktrees/links.js';
import {
  addEmptyWorktree,
  lockWorktree,
  removeWorktree,
  worktreeAt,
} from '../../../platform/git/worktrees/worktrees.js';
import { ifPossible } from '../../../platform/if-possible.js';

const NOTE = 'phaseline-checks.json';

const noteSchema = z.lazy(() =>
  z.object({
    /** The local store of the project that keeps it. */
    project: z.string(),
    /** What undoes the last `setup` that was begun. */
    teardown: texts,
    /** What it was last moved to. */
    commit: z.string().optional(),
    /** When the checks on that ended, if they ran to their end. */
    built_at: z.number().optional(),
    /** Absent until the install has ended well. Paths are Git's. */
    install: z
      .object({
        commands: texts,
        recipe: z.string(),
        made: texts,
        copied: texts,
        builds: texts,
        /** Commands that read the code have run after it. */
        is_followed: z.boolean().optional(),
      })
      .optional(),
  }),
);

export type CheckoutNote = z.output<typeof noteSchema>;

export function noteIn(store: LocalStore): StoreFile<CheckoutNote> {
  return store.json(NOTE, noteSchema);
}

/** Outside the project, or tools that search the folders above would find the root's dependencies and settings. */
function cacheFolder(): string {
  return realPath(join(homeFolder('.cache', 'XDG_CACHE_HOME'), 'phaseline', 'checks'));
}

/** Where a new clean checkout of the project goes. One for another `purpose` is not kept. */
export function cleanCheckoutPath({ root, store }: Project, purpose = ''): string {
  return join(cacheFolder(), `${slugOf(basename(root))}-${digest([store.dir, purpose])}`);
}

/** The checkout that the project keeps. A process with another environment may have put it elsewhere. */
export function keptCheckout({ checkout, store }: Project): Checkout | undefined {
  const isOurs = ({ gitDir }: Checkout): boolean => noteIn(new LocalStore(gitDir)).read()?.project === store.dir;
  return checkout.siblings(NOTE).find((other) => worktreeAt(checkout, other.top) && isOurs(other));
}

export async function removeCheckout(project: Project, call: Call, path: string): Promise<void> {
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  await project.withLock(call, () => removeWorktree(project.checkout, path));
}

function openCache(): string[] {
  try {
    mkdirSync(cacheFolder(), { recursive: true });
    // Clean checkouts hold copies of .env and the like.
    ifPossible(() => chmodSync(cacheFolder(), 0o700));
    accessSync(cacheFolder(), constants.W_OK);
    return readdirSync(cacheFolder());
  } catch (error) {
    const hint = 'Make that folder writable, or name another in XDG_CACHE_HOME where phaseline is started.';
    const message = `The clean checkout cannot be made in ${cacheFolder()}: ${(error as Error).message}.`;
    throw new Refusal('WRITE_FAILED', message, hint);
  }
}

/** Makes an empty checkout, and clears away those of projects that were moved or deleted. */
export async function makeCheckout(project: Project, call: Call, path: string, commit: string): Promise<Checkout> {
  const others = dirname(path) === cacheFolder() ? openCache().map((name) => join(cacheFolder(), name)) : [path];
  for (const other of others)
    if (other === path || !existsSync(linkOf(other) ?? other)) await removeCheckout(project, call, other);
  const checkout = await project.withLock(call, () =>
    addEmptyWorktree(project.checkout, path, ['--detach', path, commit]),
  );
  lockWorktree(checkout);
  return checkout;
}
