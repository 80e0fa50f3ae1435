// What lies outside an agent's workspace and branch before a turn, and the Git commands that it ran in the turn.
import { createHash } from 'node:crypto';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import type { Project } from '../../../core/project.js';
import type { StoreFile } from '../../../core/store/local-store.js';
import type { Attempt } from '../../../core/store/state.js';
import { isJsonObject } from '../../../model/json.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import { statOf } from '../../../platform/disk/paths.js';
import { Checkout } from '../../../platform/git/checkout.js';
import { readConfig } from '../../../platform/git/config.js';
import { readReflog, readRefs, STASH } from '../../../platform/git/refs.js';
import { readStatus } from '../../../platform/git/status.js';
import { commandsIn, type GitCommand } from '../../../platform/git/trace.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { LogLines } from '../logs/log-file.js';

const fileStamp = z.object({ written: z.number(), content: z.string() });
const stash = z.object({ commit: z.string(), message: z.string() });

const snapshot = z.object({
  attempt: z.custom<Attempt>(isJsonObject),
  at: z.number(),
  /** The file to which Git adds each command that the agent runs. */
  trace: z.string(),
  /** The top levels of the repository's checkouts. */
  checkouts: z.array(z.string()),
  refs: z.record(z.string(), z.string()),
  /** The latest first. */
  stashes: z.array(stash),
  config: z.array(z.tuple([z.string(), z.string(), z.string()]).readonly()).readonly(),
  /** The root's uncommitted files, unless the agent works there. */
  root: z.record(z.string(), fileStamp),
});

export type Snapshot = z.output<typeof snapshot>;
export type Stash = z.output<typeof stash>;

/** These move the branch that is checked out, and begin their line in its reflog with their name. */
export const COMMITTING = ['commit', 'merge', 'pull', 'rebase', 'reset', 'cherry-pick', 'revert', 'am'];
export const SWITCHING = ['switch', 'checkout'];
export const CHANGING_FILES = [...COMMITTING, ...SWITCHING, 'add', 'rm', 'mv', 'restore', 'clean', 'apply', 'stash'];
const WRITING = new Set([
  ...CHANGING_FILES,
  'branch',
  'tag',
  'update-ref',
  'push',
  'fetch',
  'config',
  'remote',
  'init',
]);

const MOST_HASHED = 2 ** 20;

const SNAPSHOT = '.before.json';

/** There is one while a turn is under way, and after a run that was killed in one. */
export function snapshotFile({ store }: Project, { id }: Attempt): StoreFile<Snapshot> {
  return store.json(`turns/${id}${SNAPSHOT}`, snapshot);
}

/** The traces and the snapshots, each named for its attempt. */
export function turnFiles({ store }: Project): string[] {
  return store.list('turns').map((name) => store.path(name));
}

export function openSnapshots({ store }: Project): Snapshot[] {
  return store.list('turns').flatMap((name) => (name.endsWith(SNAPSHOT) && store.json(name, snapshot).read()) || []);
}

export function stampOf(file: string): z.output<typeof fileStamp> {
  const stats = statOf(file);
  const bytes = stats?.isFile() && stats.size <= MOST_HASHED ? readIfThere(file) : undefined;
  const content = bytes ? createHash('sha1').update(bytes).digest('hex') : `${stats?.size} ${stats?.mtimeMs}`;
  return { written: stats?.mtimeMs ?? 0, content };
}

/** By their paths from the top level. The three files are everyone's, and have rules of their own. */
export async function uncommittedInRoot({ checkout, layout }: Project): Promise<Snapshot['root']> {
  const isControl = layout.controlTest();
  const paths = (await readStatus(checkout)).entries.map(({ path }) => path).filter((path) => !isControl(path));
  return Object.fromEntries(paths.map((path) => [path, stampOf(join(checkout.top, path))]));
}

export async function takeSnapshot(project: Project, attempt: Attempt): Promise<Snapshot> {
  const { checkout } = project;
  const at = Date.now();
  const [refs, stashes, { origins }, root] = await Promise.all([
    readRefs(checkout),
    readReflog(checkout, STASH),
    readConfig(checkout),
    workspaceFor(project, attempt).isRoot ? {} : uncommittedInRoot(project),
  ]);
  const trace = project.store.path(`turns/${attempt.id}-${at}.jsonl`);
  const checkouts = [checkout, ...checkout.siblings()].map(({ top }) => resolve(top));
  return { attempt, at, trace, checkouts, refs, stashes, config: origins, root };
}

/** The agent's commands that may have changed this repository. A project's tests may run Git in many others. */
export function commandsOf({ checkout }: Project, { trace, checkouts }: Snapshot): GitCommand[] {
  const isOurs = (top: string): boolean =>
    checkouts.includes(top) || Checkout.at(top)?.commonDir === checkout.commonDir;
  return commandsIn(new LogLines(trace).fresh(), WRITING).filter(({ top }) => top !== '' && isOurs(resolve(top)));
}
