import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitPathOf, type Project } from '../../engine/project.js';
import type { Seal } from '../../files/audit/seal.js';
import { FILE_NAMES } from '../../store/control-files.js';
import { recordsAt, type SealingCommit, sealingCommits } from './commits.js';

/** By commit, the logs of any project that it changed. */
async function changedLogs(
  project: Project,
  commits: readonly SealingCommit[],
  own: readonly string[],
): Promise<Map<string, string[]>> {
  const logs = new Map(commits.map(({ commit }): [string, string[]] => [commit, []]));
  const input = commits.map(({ commit, parents }) => `${[commit, ...parents.slice(0, 1)].join(' ')}\n`).join('');
  if (input === '') return logs;
  const args = ['diff-tree', '--stdin', '--root', '-r', '-z', '--name-only', '--no-renames', '--'];
  const paths = [`:(glob)**/${FILE_NAMES.log}`, ...own.map((path) => `:(literal)${path}`)];
  let current: string[] | undefined;
  for (const field of (await project.checkout.git([...args, ...paths], { input })).split('\0')) {
    if (logs.has(field)) current = logs.get(field);
    else if (field !== '') current?.push(field);
  }
  return logs;
}

/**
 * This project's sealing commits, newest first. A repository may hold several projects, and trailers do not name
 * theirs, so a commit belongs to the one whose log it changed. `recorded` are the ids in this project's log.
 */
export async function ownCommits(
  project: Project,
  tip: string,
  recorded: ReadonlySet<string>,
): Promise<SealingCommit[]> {
  const commits = await sealingCommits(project, tip);
  const ownLogs = new Set([gitPathOf(project, 'log'), project.layout.prefix + FILE_NAMES.log]);
  const logs = await changedLogs(project, commits, [...ownLogs]);
  const isRecorded = ({ id }: Seal): boolean => recorded.has(id);
  // A log that is gone and whose records are here is this project's, from before it was moved.
  for (const { commit, seals } of commits) {
    const [path, ...others] = logs.get(commit) ?? [];
    if (path && others.length === 0 && seals.some(isRecorded) && !existsSync(join(project.checkout.top, path)))
      ownLogs.add(path);
  }
  const own: SealingCommit[] = [];
  for (const sealing of commits) {
    const changed = logs.get(sealing.commit) ?? [];
    const ours = changed.filter((path) => ownLogs.has(path)).length;
    let isOwn = changed.length === 0 ? sealing.seals.some(isRecorded) : ours > 0;
    if (ours > 0 && ours < changed.length && !sealing.seals.every(isRecorded)) {
      const held = new Set((await recordsAt(project, sealing.commit)).map(({ id }) => id));
      isOwn = sealing.seals.some(({ id }) => held.has(id));
    }
    if (isOwn) own.push(sealing);
  }
  return own;
}
