import { basename } from 'node:path';
import { readArchive } from '../../files/audit/log-file.js';
import { readTrailers, type Trailers } from '../../files/audit/seal.js';
import type { Checkout } from '../../git/checkout.js';
import { commitsMentioning, fileAt } from '../../git/commits.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import { gitPathOf } from '../project/observe.js';
import type { Project } from '../project/project.js';

export type SealingCommit = Trailers & { commit: string; parents: string[] };

/** The commits reachable from `tip`, by any parent, that seal records; newest first. */
export async function sealingCommits({ checkout }: Project, tip: string): Promise<SealingCommit[]> {
  return (await commitsMentioning(checkout, tip, 'Phaseline-Entry: '))
    .map(({ commit, parents, message }) => ({ commit, parents, ...readTrailers(message) }))
    .filter(({ seals }) => seals.length > 0);
}

/** The audit log as a commit holds it. */
export async function recordsAt(project: Project, commit: string): Promise<AuditRecord[]> {
  const { checkout, files, layout } = project;
  const log = files.tryParse('log', await fileAt(checkout, commit, gitPathOf(project, 'log')));
  const records = [...(log?.records ?? [])];
  const listed = await checkout.git([
    'ls-tree',
    '-z',
    '--name-only',
    commit,
    '--',
    `:(literal)${layout.archivePath()}`,
  ]);
  for (const path of listed.split('\0').filter((name) => name.endsWith('.md'))) {
    const bytes = await fileAt(checkout, commit, path);
    if (bytes) records.push(...readArchive(basename(path), bytes));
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
