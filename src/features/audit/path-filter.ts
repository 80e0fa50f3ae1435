// Whether an attempt changed a path. A large record lists only its first files, so Git is asked for the rest.
import { posix, resolve } from 'node:path';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { inside, realPath } from '../../core/store/layout.js';
import type { View } from '../../core/view.js';
import type { AttemptRecord, AuditRecord } from '../../model/audit/record.js';
import { lazy } from '../../model/lazy.js';
import { Refusal } from '../../model/refusal.js';
import { ownChanges } from '../../platform/git/commits.js';
import { isFullHash } from '../../platform/git/log.js';
import { BaseHistory } from '../../work/ledger/base-history.js';
import { workOfCommit } from '../../work/ledger/find-work.js';
import { Ledger } from '../../work/ledger/ledger.js';

/** A test for "this attempt changed that file, or something in that folder". The path is relative to the root. */
export function touchTest(
  project: Project,
  call: Call,
  log: View['log'],
  typed: string,
): (record: AuditRecord) => Promise<boolean> {
  const { checkout, layout } = project;
  const absolute = resolve(project.root, typed.replaceAll('\\', '/'));
  const fromTop = inside(checkout.top, absolute) ?? inside(checkout.top, realPath(absolute));
  if (fromTop === undefined)
    throw new Refusal(
      'INVALID_ARGUMENT',
      `${typed} is outside the repository.`,
      'Give a file or folder in the project.',
    );
  const wanted = `${fromTop}/`.normalize();
  const matches = (path: string): boolean => fromTop === '' || `${path}/`.normalize().startsWith(wanted);
  const isControl = layout.controlTest();
  const listsAllFiles = ({ files, files_total = 0 }: AttemptRecord): boolean => files_total <= files.length;
  const ledger = new Ledger(project, { log }, () => 'HEAD');
  const branches = new BaseHistory(project, '--branches');

  /** All that an attempt changed: as it landed, or between its own commit and the base that it ended on. */
  async function changesOf(record: AttemptRecord): Promise<{ path: string }[] | undefined> {
    const history = await ledger.history();
    const merge = await history.commit(record.merged_as);
    if (merge) return history.changes(workOfCommit(merge.commit));
    if (record.outcome === 'completed') {
      const { likely, work = likely } = await ledger.workOf(record);
      return work && history.changes(work);
    }
    const sealing = (await branches.marked()).findLast(({ seals }) => seals.some(({ id }) => id === record.id));
    return sealing && record.commit && isFullHash(record.commit)
      ? ownChanges(checkout, `${sealing.commit}^1`, record.commit)
      : undefined;
  }
  const changesIfKnown = (record: AttemptRecord) => changesOf(record).catch(unlessRefusal);
  // The landings are looked up side by side, to share their Git processes.
  const landings = lazy(() => {
    const long = ledger.records().filter((record) => !listsAllFiles(record));
    return Promise.all(long.map(async (record) => ({ id: record.id, changes: await changesIfKnown(record) })));
  });

  return async (record) => {
    if (record.type !== 'attempt') return false;
    if (record.files.some((file) => matches(posix.join(layout.prefix, file)))) return true;
    if (listsAllFiles(record)) return false;
    const changes =
      record.outcome === 'completed'
        ? (await landings()).find(({ id }) => id === record.id)?.changes
        : await changesIfKnown(record);
    if (changes) return changes.some(({ path }) => matches(path) && !isControl(path));
    call.warn(
      `Attempt ${record.attempt} of phase "${record.phase}" lists ${record.files.length} of its ${record.files_total} files, and its commits are not in this clone, or cannot be told from others since the history was rewritten.`,
    );
    return false;
  };
}

function unlessRefusal(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}
