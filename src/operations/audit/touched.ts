import { posix, resolve } from 'node:path';
import { findWork } from '../../attempt/landed-work.js';
import { originalLanding } from '../../attempt/past.js';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import type { View } from '../../engine/view.js';
import { hasCommit } from '../../git/replay.js';
import type { AttemptEntry, AuditRecord } from '../../plan/audit-record.js';
import { Refusal } from '../../plan/refusal.js';
import { inside, realPath } from '../../store/layout.js';
import { type SealingCommit, sealingCommits } from './commits.js';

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
  const matches = (file: string): boolean =>
    fromTop === '' || `${posix.join(layout.prefix, file)}/`.normalize().startsWith(wanted);
  const isControl = layout.controlTest();
  let commits: SealingCommit[] | undefined;

  /** The commits between which an entry's work lies: as it landed, or its own commit and the base that it ended on. */
  async function rangeOf(entry: AttemptEntry): Promise<string[] | undefined> {
    const { id, outcome, commit, merged_as } = entry;
    if (await hasCommit(checkout, merged_as)) return [`${merged_as}^1`, `${merged_as}`];
    if (outcome === 'completed') {
      const { likely, work = likely } = await findWork(
        project,
        { log },
        'HEAD',
        entry,
        originalLanding(project, entry),
      );
      return work && [work.from, work.to];
    }
    commits ??= await sealingCommits(project, '--branches');
    const sealing = commits.findLast(({ seals }) => seals.some((seal) => seal.id === id));
    return sealing && [`${sealing.commit}^1...${commit}`];
  }

  return async (record) => {
    if (record.type !== 'attempt') return false;
    if (record.files.some(matches)) return true;
    if ((record.files_total ?? 0) <= record.files.length) return false;
    const range = await rangeOf(record);
    const args = ['diff', '--name-only', '-z', '--no-renames', '--no-relative', '--end-of-options', ...(range ?? [])];
    const result = range ? await checkout.try([...args, '--', `:(literal)${fromTop || '.'}`]) : undefined;
    if (result?.code === 0)
      return String(result.stdout)
        .split('\0')
        .some((path) => path !== '' && !isControl(path));
    call.warn(
      `Attempt ${record.attempt} of phase "${record.phase}" lists ${record.files.length} of its ${record.files_total} files, and its commits are not in this clone, or cannot be told from others since the history was rewritten.`,
    );
    return false;
  };
}
