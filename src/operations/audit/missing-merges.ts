import { posix } from 'node:path';
import { gitPathOf, type Project } from '../../engine/project.js';
import { AUDIT_DIR } from '../../files/audit/log-file.js';
import { roughText } from '../../files/encoding.js';
import { fileAt } from '../../git/commits.js';
import { commitsMentioning } from '../../git/log.js';
import type { AttemptEntry, AuditRecord } from '../../plan/audit-record.js';
import { isNoteOfCompletion } from '../../plan/hand-edits.js';
import { idsFreedBy, type Owner, ownerKey, renameIn, withOwners } from '../../plan/lineage.js';
import { branchOf } from '../../plan/names.js';
import { isSession, type Phase, type Plan } from '../../plan/phase.js';
import { archivedPhases } from '../../store/archived-phases.js';
import { reachable, type SealingCommit } from './commits.js';
import type { AuditFault, Evidence } from './evidence.js';

/** The actions under which the log records that a phase was closed by a decision. */
const CLOSING = ['completed', 'session completed'];
/** Those for a person's own `git revert` of a landing, and of that revert. Neither has a trailer. */
const BY_GIT_REVERT = ['reverted', 'reapplied'];

function isLanding({ commit, parents, outcome }: SealingCommit, { horizon }: Evidence): boolean {
  return outcome === 'completed' && (parents.length > 1 || horizon.commits.includes(commit));
}

/** After a rebase or a squash the hashes are gone. Then some commit, up to the one with the entry, must hold work of it. */
async function survivesRewritten(
  { checkout, layout }: Project,
  { logged, sealedBy, plan, commits }: Evidence,
  entry: AttemptEntry,
): Promise<boolean> {
  const { id, seal, files, date } = entry;
  if (!seal) return sealedBy.get(id) === 'person';
  const carrier = sealedBy.has(id) && logged.get(id)?.commit;
  if (!carrier) return false;
  // A squash of a landing with its rewind leaves nothing of either.
  if (files.length === 0 || plan?.byId.get(entry.phase)?.status !== 'completed') return true;
  const paths = files.map((file) => `:(literal)${posix.join(layout.prefix, file)}`);
  const format = '--format=%H %ct %(trailers:key=Phaseline-Work,valueonly,separator=%x20)';
  const touching = await checkout.try([
    'log',
    '--no-show-signature',
    '--full-history',
    format,
    carrier,
    '--',
    ...paths,
  ]);
  for (const [, commit, time, mark] of String(touching.stdout).matchAll(/^(\w+) (\d+) (.*)$/gm)) {
    // A pull request's repair may have added nothing to the work of the entry that it replaced.
    if (mark && logged.get(mark)?.replacedBy === id) return true;
    // A commit that was rewritten is younger than the entry.
    if (commit === carrier || (mark ? mark.includes(id) : Number(time) * 1000 >= Date.parse(date))) return true;
  }
  // In a squash of several phases, a later one may have removed all that this one added.
  if (commits.some(({ commit, isSquashed }) => commit === carrier && !isSquashed)) return false;
  const isControl = layout.controlTest();
  const changed = await checkout.git(['diff-tree', '-r', '-z', '--root', '--name-only', '--no-commit-id', carrier]);
  return changed.split('\0').some((path) => path !== '' && !isControl(path));
}

/** Completed entries whose work is not in the history. Saved refs and failed attempts' commits are never asked for. */
async function entriesWithoutMerge(
  project: Project,
  evidence: Evidence,
  entries: readonly AttemptEntry[],
): Promise<AuditFault[]> {
  const landings = evidence.commits.filter((commit) => isLanding(commit, evidence));
  const landed = new Set(
    landings.flatMap(({ phase, seals }) => seals.filter((seal) => seal.phase === phase).map(({ id }) => id)),
  );
  const open = entries.filter(({ id, merged_as }) => merged_as || !(landed.has(id) || evidence.horizon.ids.has(id)));
  const workOf = ({ merged_as, commit }: AttemptEntry): string => merged_as ?? commit ?? '';
  const present = await reachable(project.checkout, `${evidence.tip}`, open.map(workOf));
  // A pull request may have been merged before the cut, and recorded after it.
  const isShallow = evidence.horizon.commits.length > 0;
  const missing: AttemptEntry[] = [];
  for (const entry of open) {
    if (present.has(workOf(entry)) || (isShallow && entry.merged_as)) continue;
    // No commit carries an entry of a local log, so nothing shows where a squash put its work.
    if (evidence.isLogLocal && !evidence.sealedBy.has(entry.id)) continue;
    if (!(await survivesRewritten(project, evidence, entry))) missing.push(entry);
  }
  return missing.map(({ id, phase, attempt }) => ({
    kind: 'missing_merge',
    phase,
    id,
    message: `Phase "${phase}": entry ${id} says that attempt ${attempt} landed, but its merge is missing.`,
  }));
}

/**
 * A test for "every landing of the phase that had these ids was taken off by a rewind or a revert, and not put back". Counted, since
 * a rebase changes hashes.
 */
function undoneTest(
  { commits, records }: Evidence,
  entries: readonly AttemptEntry[],
): (ids: readonly string[]) => boolean {
  const byHand = records.flatMap((record) =>
    record.type === 'decision' && record.via === 'hand' && record.phase && BY_GIT_REVERT.includes(record.action)
      ? { phase: record.phase, undone: record.action === 'reverted' }
      : [],
  );
  const rewound = [...commits.flatMap(({ rewound = [] }) => rewound), ...byHand];
  return (ids) => {
    const own = rewound.filter(({ phase }) => ids.includes(phase));
    const landings = own.length > 0 ? entries.filter(({ phase }) => ids.includes(phase)).length : 1;
    return own.reduce((inForce, { undone }) => inForce + (undone ? -1 : 1), landings) <= 0;
  };
}

/** Statuses and most ids are ASCII, so a fresh clone need not know what encoding an old plan was in. */
function statusesIn({ files }: Project, bytes: Buffer | undefined): Plan | undefined {
  const rough = bytes && !bytes.includes(0) ? files.tryParse('plan', Buffer.from(roughText(bytes))) : undefined;
  return rough?.phases.every(({ id }) => !id.includes('\ufffd')) ? rough : files.tryParse('plan', bytes);
}

/** A test for "one of phaseline's commits holds the phase unfinished": the latest, or the first that holds it at all. */
function wasOpenTest(project: Project, commits: readonly { commit: string }[]): (id: string) => Promise<boolean> {
  const path = gitPathOf(project, 'plan');
  const plans = new Map<number, Map<string, boolean>>();
  const isOpenAt = async (index: number, id: string): Promise<boolean | undefined> => {
    const commit = commits[index]?.commit;
    if (commit && !plans.has(index)) {
      const plan = statusesIn(project, await fileAt(project.checkout, commit, path));
      plans.set(index, new Map(plan?.phases.map((phase) => [phase.id, phase.status !== 'completed'])));
    }
    return plans.get(index)?.get(id);
  };
  return async (id) => {
    for (let [newer, older] = [0, commits.length]; newer < older; ) {
      const index = newer === 0 ? 0 : (newer + older) >> 1;
      const isOpen = await isOpenAt(index, id);
      if (isOpen) return true;
      if (isOpen === undefined) older = index;
      else newer = index + 1;
    }
    return false;
  };
}

async function wasMergedByHand(project: Project, { tip, rules }: Evidence, id: string): Promise<boolean> {
  const branch = branchOf(id, rules.branch_prefix);
  const namesIt = (message: string): boolean =>
    message.split(/[\s']/).some((word) => `/${word}`.endsWith(`/${branch}`));
  return (await commitsMentioning(project.checkout, `${tip}`, branch)).some(
    ({ parents, message }) => parents.length > 1 && namesIt(message),
  );
}

/** The phases that should have a merge, each with its records. Archiving one does not excuse it. */
function completedPhases({ layout }: Project, { plan, records }: Evidence): (Owner & { own: AuditRecord[] })[] {
  const owned = new Map<string, AuditRecord[]>();
  for (const { record, owner } of withOwners(() => records.toReversed(), plan))
    if (owner && !owned.get(ownerKey(owner))?.push(record)) owned.set(ownerKey(owner), [record]);
  const all: (Owner & { phase: Phase })[] = [
    ...(plan?.phases ?? []).map((phase) => ({ id: phase.id, phase })),
    ...archivedPhases(layout),
  ];
  const sessions = new Set(all.filter(({ phase }) => isSession(phase)).map(ownerKey));
  return all
    .filter(({ phase }) => phase.status === 'completed' && !isSession(phase))
    .filter(
      ({ phase: { parent }, archive }) => parent === undefined || !sessions.has(ownerKey({ id: parent, archive })),
    )
    .map(({ id, archive }) => ({ id, archive, own: owned.get(ownerKey({ id, archive })) ?? [] }));
}

/** Phases that are marked completed although nothing landed and nobody decided so. */
async function phasesWithoutMerge(
  project: Project,
  evidence: Evidence,
  entries: readonly AttemptEntry[],
): Promise<AuditFault[]> {
  const { records, commits, handEdits } = evidence;
  const isUndone = undoneTest(evidence, entries);
  const landed = new Set(
    [...entries, ...commits].flatMap(({ outcome, phase }) => (outcome === 'completed' ? phase : [])),
  );
  const reused = new Set(records.flatMap(idsFreedBy));
  const typed = new Set(handEdits.filter(({ note }) => isNoteOfCompletion(note)).map(({ phase }) => phase));
  // After a squash, the commits that brought records stand in for phaseline's own.
  const sealing = new Set(commits.map(({ commit }) => commit));
  const carriers = [...new Set([...evidence.logged.values()].map(({ commit }) => commit))].filter(
    (commit) => !sealing.has(commit),
  );
  const [inSealing, inCarriers] = [
    wasOpenTest(project, commits),
    wasOpenTest(
      project,
      carriers.reverse().map((commit) => ({ commit })),
    ),
  ];
  const wasOpen = async (id: string): Promise<boolean> => (await inSealing(id)) || inCarriers(id);
  const faults: AuditFault[] = [];
  for (const { id, archive, own } of completedPhases(project, evidence)) {
    const decisions = own.filter((record) => record.type === 'decision');
    const attempts = own.filter((record) => record.type === 'attempt');
    if (decisions.some(({ action, via }) => via !== 'hand' && CLOSING.includes(action))) continue;
    const ids = [
      ...new Set([
        id,
        ...own.flatMap((record) => [record.phase, renameIn(record)?.from].flatMap((each) => each ?? [])),
      ]),
    ];
    // Commits know a phase by its id alone, so they do not count once another has had it.
    const isSole = !reused.has(id);
    const hasLanded = attempts.some(({ outcome }) => outcome === 'completed') || (isSole && landed.has(id));
    const seenOpen =
      attempts.length > 0 || decisions.some(({ note }) => isNoteOfCompletion(note)) || (!archive && typed.has(id));
    const undone = isUndone(ids);
    if (!undone && (hasLanded || !(seenOpen || (isSole && (await wasOpen(id)))))) continue;
    const byHand = await Promise.all(ids.map((each) => wasMergedByHand(project, evidence, each)));
    if (byHand.includes(true)) continue;
    const why = undone ? 'a rewind undid its merge' : 'its merge is missing, and no entry or decision closed it';
    const where = archive ? ` in ${AUDIT_DIR}/${archive}` : '';
    faults.push({
      kind: 'missing_merge',
      phase: id,
      message: `Phase "${id}" is marked completed${where}, but ${why}.`,
    });
  }
  return faults;
}

export async function missingMerges(project: Project, evidence: Evidence): Promise<AuditFault[]> {
  if (!evidence.tip) return [];
  const entries = evidence.records
    .filter((record) => record.type === 'attempt')
    .filter(({ outcome }) => outcome === 'completed');
  const distinct = [...new Map(entries.map((entry) => [entry.id, entry])).values()];
  return [
    ...(await entriesWithoutMerge(project, evidence, distinct)),
    ...(await phasesWithoutMerge(project, evidence, distinct)),
  ];
}
