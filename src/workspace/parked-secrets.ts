/** Files of secrets stay out of a parked phase's commit. They wait in the trash, and come back when it is resumed. */
import { mkdirSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Transaction } from '../engine/transaction.js';
import { fileAt } from '../git/commits.js';
import { isNew } from '../git/status.js';
import { digest, some } from '../plan/names.js';
import { keepText } from '../store/patch-files.js';
import type { Attempt } from '../store/state.js';
import { readIfThere } from '../system/disk.js';
import { ifPossible } from '../system/if-possible.js';
import { headOf } from '../system/secret-files.js';
import { looksLikeSecretFile } from '../system/secrets.js';
import { setAside, statOf } from '../system/trash.js';
import type { Inspection } from './unsaved-work.js';
import { trashOf, type Workspace } from './workspace.js';

/** `path` is Git's, and `trash` is relative to the root. */
const parkedFiles = z.lazy(() => z.object({ path: z.string(), trash: z.string(), digest: z.string() }).array());

const parkedFile = ({ store }: Project, { id }: Attempt) => store.json(`parked/${id}.json`, parkedFiles);

const digestOf = (file: string): string => digest(ifPossible(() => readIfThere(file))?.toString('base64') ?? '');

/** The workspace as if its new files of secrets were no part of the work. Clearing it moves those to the trash. */
export async function setSecretsApart(tx: Transaction, attempt: Attempt, found: Inspection): Promise<Inspection> {
  const { project } = tx;
  const { checkout, merging } = found;
  const secrets = found.work.filter((entry) => {
    // What a merge has staged is the base's.
    const head = isNew(entry) && !(merging && entry.unstaged === '.') && headOf(join(checkout.top, entry.path));
    return head && looksLikeSecretFile(entry.path, head);
  });
  if (secrets.length === 0) return found;
  for (const { path, staged, unstaged } of secrets) {
    const bytes = staged === 'A' && unstaged === 'M' && (await fileAt(checkout, '', path));
    const kept = bytes && keepText(project.layout, basename(path), bytes);
    if (kept) tx.warnings.push(`${path} had another version staged, which is kept in ${kept}.`);
  }
  const trash = trashOf(attempt);
  const files = secrets.map(({ path }) => ({ path, trash, digest: digestOf(join(checkout.top, path)) }));
  const file = parkedFile(project, attempt);
  tx.put(file, [...(file.read() ?? []), ...files]);
  const names = some(files.map(({ path }) => project.layout.fromTop(path)));
  tx.warnings.push(
    `These look like secrets, so they wait in ${trash}, on no branch, until the phase resumes: ${names}.`,
  );
  const work = found.work.filter((entry) => !secrets.includes(entry));
  return { ...found, work, spared: [...found.spared, ...secrets], secrets: files.map(({ path }) => path) };
}

/** Puts them back in the attempt's workspace. It replaces nothing there, and is safe to repeat. */
export function bringSecretsBack({ project, attempt, top }: Workspace, call: Call): void {
  const file = parkedFile(project, attempt);
  for (const { path, trash, digest } of file.read() ?? []) {
    const folder = dirname(project.layout.local(trash, path));
    const target = join(top, path);
    // The trash gives a file another ending if its name is taken.
    const names = (ifPossible(() => readdirSync(folder)) ?? []).filter((name) => name.startsWith(basename(path)));
    const kept = names.map((name) => join(folder, name)).find((each) => digestOf(each) === digest);
    if (!kept || digestOf(target) === digest) continue;
    if (statOf(target))
      call.warn(`The workspace has another ${path} now, so the one that was parked stays in ${kept}.`);
    else {
      mkdirSync(dirname(target), { recursive: true });
      setAside(kept, target);
    }
  }
  file.remove();
}
