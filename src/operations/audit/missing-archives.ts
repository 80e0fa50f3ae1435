import { statSync } from 'node:fs';
import { join } from 'node:path';
import { countAll } from '../../files/audit/archive.js';
import { AUDIT_DIR, type LogDocument } from '../../files/audit/log-file.js';
import { linksIn } from '../../files/audit/section.js';
import { archivedRecords, archiveNames } from '../../store/archives.js';
import type { Layout } from '../../store/layout.js';

/** By an archive's path and size. */
const counts = new Map<string, number>();

function recordsIn(layout: Layout, name: string): number {
  const path = join(layout.root, AUDIT_DIR, name);
  const key = `${path} ${statSync(path, { throwIfNoEntry: false })?.size}`;
  const count = counts.get(key) ?? archivedRecords(layout, name).length;
  counts.set(key, count);
  return count;
}

/** A warning if the archives hold less than AGENTS.md says. It names only the latest; `thorough` counts them all. */
export function missingArchives(layout: Layout, log: LogDocument | undefined, thorough: boolean): string | undefined {
  const { names, totals } = linksIn(log?.layout.blocks ?? []);
  const present = archiveNames(layout);
  const gone = names.map((name) => name.replace(/#\d+$/, '')).filter((name) => !present.includes(name));
  const hint = 'so this log is incomplete. Restore it from Git; phaseline audit verify says more.';
  if (gone[0]) return `The archive ${AUDIT_DIR}/${gone[0]} is missing, ${hint}`;
  const lacking = thorough ? present.reduce((left, name) => left - recordsIn(layout, name), countAll(totals)) : 0;
  return lacking > 0 ? `${AUDIT_DIR} lacks ${lacking} of the records that AGENTS.md counts, ${hint}` : undefined;
}
