import { readlinkSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { readArchive } from '../../files/audit/log-file.js';
import { sealTrailers } from '../../files/audit/seal.js';
import { buildTree, commitTree, type NewFile } from '../../git/build.js';
import { changesBetween, fileAt } from '../../git/commits.js';
import type { StatusEntry } from '../../git/status.js';
import { statOf } from '../../git/trash.js';
import type { AuditRecord } from '../../plan/audit-record.js';
import { archiveBytes, archivedRecords } from '../../store/archives.js';
import type { Incoming } from '../../store/changes.js';
import { FILE_NAMES, KINDS } from '../../store/control-files.js';
import { followLinks } from '../../store/disk.js';
import { inside } from '../../store/layout.js';
import { keepText } from '../../store/publish.js';
import { gitPathOf } from './observe.js';
import type { Transaction } from './transaction.js';

/** Merges into the root's copies whatever the commits from `from` to `to` did to the control files. */
export async function absorbControlFiles(tx: Transaction, from: string, to: string): Promise<void> {
  const { checkout, layout } = tx.project;
  const isControl = layout.controlTest();
  const changed = (await changesBetween(checkout, from, to)).filter(
    ({ path, kind }) => isControl(path) && kind !== 'D',
  );
  if (changed.length === 0) return;
  const incoming: Incoming = {
    ancestor: {},
    theirs: {},
    archives: {},
    archived: [],
    source: `commit ${to.slice(0, 12)}`,
  };
  for (const { path } of changed) {
    const kind = KINDS.find((each) => gitPathOf(tx.project, each) === path);
    const bytes = await fileAt(checkout, to, path);
    if (kind) {
      incoming.theirs[kind] = bytes?.toString('base64');
      incoming.ancestor[kind] = (await fileAt(checkout, from, path))?.toString('base64');
    } else if (bytes && path === layout.archivePath(basename(path))) {
      incoming.archives[basename(path)] = bytes.toString('base64');
      incoming.archived.push(...readArchive(basename(path), bytes).map((record) => record.id));
      tx.committedArchives.add(basename(path));
    }
  }
  for (const name of tx.state.new_archives)
    incoming.archived.push(...archivedRecords(layout, name).map((record) => record.id));
  tx.apply({ incoming });
}

/** The archives that the base lacks, oldest first. */
function uncommittedArchives(tx: Transaction, status: readonly StatusEntry[]): [string, Buffer][] {
  const { layout } = tx.project;
  const changed = status.map(({ path }) => path).filter((path) => path === layout.archivePath(basename(path)));
  const names = new Set([
    ...tx.state.new_archives,
    ...changed.map((path) => basename(path)),
    ...tx.draft.archives.keys(),
  ]);
  return [...names].sort().flatMap((name) => {
    const bytes = tx.draft.archives.get(name) ?? archiveBytes(layout, name);
    return bytes && !tx.committedArchives.has(name) ? [[name, bytes]] : [];
  });
}

function threeFiles(tx: Transaction): NewFile[] {
  const { checkout, files, layout } = tx.project;
  return KINDS.flatMap((kind): NewFile[] => {
    const bytes = tx.draft.documents[kind]?.bytes;
    const own = files.pathOf(kind);
    const path = inside(checkout.top, followLinks(own));
    const link = statOf(own)?.isSymbolicLink()
      ? [{ path: layout.prefix + FILE_NAMES[kind], link: readlinkSync(own) }]
      : [];
    return [...link, ...(bytes && path ? [{ path, bytes, mode: statSync(own, { throwIfNoEntry: false })?.mode }] : [])];
  });
}

/** Each of our commits seals what came after the attempt that the one before it recorded. */
function unsealed(tx: Transaction, archives: readonly [string, Buffer][]): AuditRecord[] {
  const own = new Set(tx.changes.flatMap((change) => ('records' in change ? change.records.map(({ id }) => id) : [])));
  const records = [...archives.flatMap(([name, bytes]) => readArchive(name, bytes)), ...(tx.log?.records ?? [])];
  return records.slice(records.findLastIndex((record) => record.type === 'attempt' && !own.has(record.id)) + 1);
}

export interface ControlCommit {
  /** The commit or tree whose code it holds. */
  code: string;
  /** The base's tip first. */
  parents: readonly [string, ...string[]];
  /** Control paths where `code` differs from the base. */
  strays?: readonly string[];
  /** The root's status. */
  status: readonly StatusEntry[];
  subject: string;
  /** Already quoted for a commit message. */
  body?: string;
  trailers?: readonly string[];
}

/**
 * Builds a commit for the base from some code and the control files as the transaction will leave them, with the
 * trailers that seal its new audit records. No ref moves. `controls` are the paths whose index entries must follow.
 */
export async function commitWithControlFiles(
  tx: Transaction,
  recipe: ControlCommit,
): Promise<{ commit: string; controls: string[] }> {
  const { checkout, layout } = tx.project;
  const { code, parents, strays = [], status, subject, body, trailers = [] } = recipe;
  const archives = uncommittedArchives(tx, status);
  const files = [...threeFiles(tx), ...archives.map(([name, bytes]) => ({ path: layout.archivePath(name), bytes }))];
  const controls = [
    ...new Set([
      ...files.map(({ path }) => path),
      ...strays,
      ...[...tx.committedArchives].map((name) => layout.archivePath(name)),
    ]),
  ];
  for (const { path, staged, unstaged } of status) {
    const bytes =
      controls.includes(path) && 'AM'.includes(staged) && unstaged !== '.' && (await fileAt(checkout, '', path));
    if (bytes)
      tx.warnings.push(
        `${path} had another version staged, which is kept in ${keepText(layout, basename(path), bytes)}.`,
      );
  }
  const tree = await buildTree(checkout, { from: code, take: { commit: parents[0], paths: strays }, files });
  const seals = [...trailers, ...sealTrailers(unsealed(tx, archives))].join('\n');
  const message = [subject.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ').slice(0, 200), body, seals]
    .filter(Boolean)
    .join('\n\n');
  for (const [name] of archives) tx.committedArchives.add(name);
  return { commit: await commitTree(checkout, tree, parents, message), controls };
}
