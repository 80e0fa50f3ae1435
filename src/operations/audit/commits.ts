// The commits that seal this project's audit records, and the audit log as a commit holds it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { BaseHistory, MarkedCommit } from '../../attempt/base-history.js';
import { gitPathOf, type Project } from '../../engine/project.js';
import { readArchive } from '../../files/audit/archive.js';
import type { Seal } from '../../files/audit/seal.js';
import { idOfRecordFile, idsIn, readRecordFile } from '../../files/merge/record-file.js';
import { pathsChangedBy } from '../../git/batch.js';
import { blobsAt, namesAt } from '../../git/blobs.js';
import { fileAt } from '../../git/commits.js';
import { literal } from '../../git/pathspec.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import { FILE_NAMES } from '../../store/control-files.js';

export type RecordsAt = (commit: string) => Promise<AuditRecord[]>;

async function readRecordsAt(project: Project, commit: string): Promise<AuditRecord[]> {
  const { checkout, files, layout } = project;
  const log = files.tryParse('log', await fileAt(checkout, commit, gitPathOf(project, 'log')));
  const records = [...(log?.records ?? [])];
  const names = (await namesAt(checkout, commit, layout.archivePath())).filter((name) => name.endsWith('.md'));
  const blobs = await blobsAt(
    checkout,
    commit,
    names.map((name) => layout.archivePath(name)),
  );
  for (const [index, name] of names.entries()) {
    const [path, blob] = [layout.archivePath(name), blobs[index]];
    // A file that is encrypted, or kept in LFS, shows its records only through Git's filters.
    const bytes = blob && idsIn(blob).length > 0 ? blob : await fileAt(checkout, commit, path);
    if (!bytes) continue;
    const text = files.former.read(path, bytes);
    records.push(...(idOfRecordFile(name) ? (readRecordFile(name, text)?.records ?? []) : readArchive(name, text)));
  }
  return records;
}

/** Reads each commit's audit log once. */
export function recordReader(project: Project): RecordsAt {
  const known = new Map<string, Promise<AuditRecord[]>>();
  return (commit) => {
    const records = known.get(commit) ?? readRecordsAt(project, commit);
    known.set(commit, records);
    return records;
  };
}

/**
 * This project's sealing commits, newest first. A repository may hold several projects, and trailers do not name
 * theirs, so a commit belongs to the one whose log it changed. `recorded` are the ids in this project's log.
 */
export async function sealingCommits(
  history: BaseHistory,
  recorded: ReadonlySet<string>,
  recordsAt: RecordsAt,
): Promise<MarkedCommit[]> {
  const { project } = history;
  const commits = (await history.marked()).filter(({ seals }) => seals.length > 0);
  const ownLogs = new Set([gitPathOf(project, 'log'), project.layout.prefix + FILE_NAMES.log]);
  const logs = await pathsChangedBy(
    project.checkout,
    commits.map(({ commit, parents }) => ({ commit, parents: parents.slice(0, 1) })),
    [`:(glob)**/${FILE_NAMES.log}`, ...[...ownLogs].map(literal)],
  );
  const isRecorded = ({ id }: Seal): boolean => recorded.has(id);
  // A log that is gone and whose records are here is this project's, from before it was moved.
  for (const { commit, seals } of commits) {
    const [path, ...others] = logs.get(commit) ?? [];
    if (path && others.length === 0 && seals.some(isRecorded) && !existsSync(join(project.checkout.top, path)))
      ownLogs.add(path);
  }
  const own: MarkedCommit[] = [];
  for (const sealing of commits) {
    const changed = logs.get(sealing.commit) ?? [];
    const ours = changed.filter((path) => ownLogs.has(path)).length;
    let isOwn = changed.length === 0 ? sealing.seals.some(isRecorded) : ours > 0;
    if (ours > 0 && ours < changed.length && !sealing.seals.every(isRecorded)) {
      const held = new Set((await recordsAt(sealing.commit)).map(({ id }) => id));
      isOwn = sealing.seals.some(({ id }) => held.has(id));
    }
    if (isOwn) own.push(sealing);
  }
  return own;
}
