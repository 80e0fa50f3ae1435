/** Shows the record files of merged pull requests as part of the plan and the log, until a write copies them in. */
import { appendRecords } from '../files/audit-log/log-file.js';
import { breaksOwnSeal } from '../files/audit-log/seal-record.js';
import { foldedInto, foldPlan, notReplaced } from '../files/record-files/fold.js';
import { idOfRecordFile, idsIn, type RecordFile, readRecordFile } from '../files/record-files/record-file.js';
import type { AuditRecord } from '../model/audit/record.js';
import { blobsAt, namesAt } from '../platform/git/objects.js';
import type { Project } from './project.js';
import { archiveBytes, archiveNames, recordFileNames } from './store/archives.js';
import type { Documents } from './store/control-files.js';
import { type LocalState, runningAttempts } from './store/state.js';

/** What merged pull requests have recorded: their `files`, oldest first, and the `records` that the log lacks. */
export type MergedRecords = { files: readonly RecordFile[]; records: readonly AuditRecord[]; warnings: string[] };

const NOTHING: MergedRecords = { files: [], records: [], warnings: [] };

export async function recordFileNamesAt({ checkout, layout }: Project, commit: string): Promise<string[]> {
  return (await namesAt(checkout, commit, layout.archivePath())).filter(idOfRecordFile).sort();
}

/** Those of the named files that a commit holds; by default, all. `onUnreadable` is told of each that cannot be read. */
export async function recordFilesAt(
  project: Project,
  commit: string,
  names?: readonly string[],
  onUnreadable?: (name: string) => void,
): Promise<RecordFile[]> {
  const { checkout, layout } = project;
  const wanted = names ?? (await recordFileNamesAt(project, commit));
  const paths = wanted.map((name) => layout.archivePath(name));
  const blobs = await blobsAt(checkout, commit, paths);
  return wanted.flatMap((name, index) => {
    const file = blobs[index] && readRecordFile(name, blobs[index]);
    if (blobs[index] && !file) onUnreadable?.(name);
    return file ?? [];
  });
}

export async function findMerged(
  project: Project,
  { plan, log }: Documents,
  names: string[],
  commit: string,
): Promise<MergedRecords> {
  const { layout } = project;
  const archived = archiveNames(layout).flatMap((name) => idsIn(archiveBytes(layout, name) ?? Buffer.alloc(0)));
  const logged = new Set([...archived, ...(log?.records.map(({ id }) => id) ?? [])]);
  const folded = plan && foldedInto(plan);
  const ids = names.map((name) => idOfRecordFile(name) ?? '');
  if (ids.every((id) => logged.has(id) && folded?.has(id))) return NOTHING;
  const warnings: string[] = [];
  // Only what is committed counts. Otherwise a new file would change the plan without being seen as a hand edit.
  const files = await recordFilesAt(project, commit, names, (name) =>
    warnings.push(`.phaseline/audit/${name} cannot be read, so what it records is left out. Get it back from Git.`),
  );
  for (const { id, records } of notReplaced(files))
    if (records.some(breaksOwnSeal))
      warnings.push(
        `.phaseline/audit/pull-*-${id}.md was typed or changed by hand, so the log leaves out a record of it. Run: phaseline audit verify`,
      );
  const records = notReplaced(files)
    .flatMap((file) => file.records)
    .filter((record) => record.seal && !breaksOwnSeal(record) && !logged.has(record.id) && logged.add(record.id));
  return { files, records, warnings };
}

const lastFound = new WeakMap<Project, { key: string; documents: Documents; merged: MergedRecords }>();

/** Starts no process unless there is a record file that the plan or the log lacks. */
export async function mergedSince(project: Project, documents: Documents, state: LocalState): Promise<MergedRecords> {
  const names = recordFileNames(project.layout, Boolean(documents.spec?.rules.remote));
  if (names.length === 0) return NOTHING;
  const branch = await project.checkout.branch();
  const inRoot = runningAttempts(state).find((attempt) => attempt.branch === branch);
  const commit = inRoot?.controls_from || (await project.checkout.resolve('HEAD'));
  if (!commit) return NOTHING;
  const key = [commit, ...names, ...archiveNames(project.layout)].join();
  const last = lastFound.get(project);
  if (last?.key === key && last.documents.plan === documents.plan && last.documents.log === documents.log)
    return last.merged;
  const merged = await findMerged(project, documents, names, commit);
  lastFound.set(project, { key, documents: { ...documents }, merged });
  return merged;
}

const shown = new WeakMap<MergedRecords, Pick<Documents, 'plan' | 'log'>>();

/** The documents as they will be once a write has folded the record files in. Nothing is archived, since nothing is written. */
export function withMerged(documents: Documents, merged: MergedRecords): Documents {
  const { plan, log } = documents;
  const { files, records } = merged;
  if (files.length === 0) return documents;
  const folded = shown.get(merged) ?? {
    plan: plan && foldPlan(plan, files, log?.records).plan,
    log: records.length > 0 ? appendRecords(log, records, { bytes: Infinity, tag: '' }).log : log,
  };
  shown.set(merged, folded);
  return { ...documents, ...folded };
}
