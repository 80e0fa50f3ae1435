import { gitPathOf, type Project } from '../../engine/project.js';
import { readArchive } from '../../files/audit/archive.js';
import { readTrailers, type Trailers } from '../../files/audit/seal.js';
import { idOfRecordFile, readRecordFile } from '../../files/merge/record-file.js';
import { namesAt } from '../../git/blobs.js';
import type { Checkout } from '../../git/checkout.js';
import { fileAt } from '../../git/commits.js';
import { commitsMentioning } from '../../git/log.js';
import type { AuditRecord } from '../../plan/audit-record.js';

/** `isSquashed`: its message joins those of several of phaseline's commits. */
export type SealingCommit = Trailers & { commit: string; parents: string[]; isSquashed: boolean };

/** The commits reachable from `tip`, by any parent, that seal records; newest first. */
export async function sealingCommits({ checkout }: Project, tip: string): Promise<SealingCommit[]> {
  return (await commitsMentioning(checkout, tip, 'Phaseline-Entry: '))
    .map(({ commit, parents, message }) => ({
      commit,
      parents,
      isSquashed: message.split('Phaseline-Outcome: ').length > 2,
      ...readTrailers(message),
    }))
    .filter(({ seals }) => seals.length > 0);
}

/** The audit log as a commit holds it. */
export async function recordsAt(project: Project, commit: string): Promise<AuditRecord[]> {
  const { checkout, files, layout } = project;
  const log = files.tryParse('log', await fileAt(checkout, commit, gitPathOf(project, 'log')));
  const records = [...(log?.records ?? [])];
  for (const name of (await namesAt(checkout, commit, layout.archivePath())).filter((each) => each.endsWith('.md'))) {
    const path = layout.archivePath(name);
    const bytes = await fileAt(checkout, commit, path);
    if (!bytes) continue;
    const text = files.former.read(path, bytes);
    records.push(...(idOfRecordFile(name) ? (readRecordFile(name, text)?.records ?? []) : readArchive(name, text)));
  }
  return records;
}

/** Those of the hashes that `tip` has in its history. The others may not even be in this clone. */
export async function reachable(checkout: Checkout, tip: string, hashes: readonly string[]): Promise<Set<string>> {
  const asked = hashes.filter((hash) => /^[0-9a-f]{40,64}$/.test(hash));
  if (asked.length === 0) return new Set();
  const kinds = await checkout.git(['cat-file', '--batch-check'], { input: `${asked.join('\n')}\n` });
  const present = kinds.match(/^\w+(?= commit )/gm) ?? [];
  const input = `${[...present, `^${tip}`].join('\n')}\n`;
  const beyond = new Set((await checkout.git(['rev-list', '--stdin'], { input })).split('\n'));
  return new Set(present.filter((hash) => !beyond.has(hash)));
}
