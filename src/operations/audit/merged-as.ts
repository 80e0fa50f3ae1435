import { basename } from 'node:path';
import { baseOf } from '../../engine/base.js';
import type { Project } from '../../engine/project.js';
import { idOfRecordFile } from '../../files/merge/record-file.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import type { Rules } from '../../plan/rules.js';

/** By a record file's id, the commit of the base's own line that brought it. The file may have been deleted since. */
async function arrivals({ checkout, layout }: Project, tip: string): Promise<Map<string, string>> {
  const walk = ['log', '--first-parent', '-m', '--no-show-signature', '--no-follow', '--no-renames', '--diff-filter=A'];
  const listing = ['--format=%H %P', '--name-only', '-z'];
  const added = await checkout.git([...walk, ...listing, tip, '--', `:(literal)${layout.archivePath()}`]);
  const found = new Map<string, string>();
  let commit: string | undefined;
  for (const field of added.split('\0').map((each) => each.trim())) {
    // A shallow clone's first commit has no parent, and only seems to add every file.
    if (/^[0-9a-f ]{40,}$/.test(field)) commit = /^(\w+) /.exec(field)?.[1];
    const id = idOfRecordFile(basename(field));
    if (id && commit) found.set(id, commit);
  }
  return found;
}

/** An entry is written before its pull request is merged, so only the history can tell its `merged_as`. */
export async function withMergedAs(
  project: Project,
  rules: Rules | undefined,
  records: AuditRecord[],
): Promise<AuditRecord[]> {
  if (!rules?.remote) return records;
  const tip = await project.checkout.tipOf(await baseOf(project, { rules, state: project.state.read() }));
  if (!tip) return records;
  const commits = await arrivals(project, tip);
  return records.map((record) =>
    record.type === 'attempt' && !record.merged_as && commits.has(record.id)
      ? { ...record, merged_as: commits.get(record.id) }
      : record,
  );
}
