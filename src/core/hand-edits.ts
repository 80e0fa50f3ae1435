/** Notices what changed in the control files outside phaseline: hand edits, and what Git took back. */
import { rmSync } from 'node:fs';
import { readArchive } from '../files/audit-log/archive.js';
import { textOfParts } from '../files/audit-log/log-parts.js';
import { renderRecords } from '../files/audit-log/record-text.js';
import type { AuditRecord } from '../model/audit/record.js';
import { type HandEdit, type PlanChange, planEdits, removalsIn, ruleEdits } from '../model/loosening.js';
import { shortList } from '../model/names.js';
import { fieldsOf, type Phase } from '../model/phase.js';
import { DEFAULT_RULES } from '../model/rules.js';
import { encodeText } from '../model/text/encoding.js';
import { sameBytes, writeAtomically } from '../platform/disk/disk.js';
import { fileAt, mergeBase, touchedSince } from '../platform/git/commits.js';
import { baseOf } from './base-branch.js';
import { committedDocument, holdLoosenings } from './held-changes.js';
import { gitPathOf, type Project, type ProjectOnDisk } from './project.js';
import { mergedSince, withMerged } from './record-files.js';
import { unarchived } from './store/archives.js';
import {
  CONTROL_KINDS,
  type ControlKind,
  type Documents,
  FILE_NAMES,
  type FilesOnDisk,
  goodCopy,
  isValid,
} from './store/control-files.js';
import { inForce } from './store/files-in-force.js';
import type { StoreName } from './store/local-store.js';
import { heldOn, type LocalState, lastComparison, runningAttempts, withComparison } from './store/state.js';

/** What one comparison of the files with their good copies works from. `judged` is what edits to the plan are judged by. */
type Comparison = ProjectOnDisk & { project: Project; head?: string; judged: Omit<PlanChange, 'before' | 'now'> };

/**
 * What the files loosen of a commit's, for when no good copy can tell: at a clone's first call, or after a pull. Only
 * the documents given are compared; the log says what has been accounted for since that commit.
 */
async function looserThanCommitted({ project, judged }: Comparison, commit: string, { spec, plan, log }: Documents) {
  const committed = <K extends ControlKind>(kind: K) => committedDocument(project, commit, kind);
  const [oldSpec, oldPlan] = await Promise.all([spec && committed('spec'), plan && committed('plan')]);
  const edits = [
    ...(spec && oldSpec ? ruleEdits(oldSpec.rules, spec.rules) : []),
    ...(plan && oldPlan && oldPlan !== plan ? planEdits({ ...judged, before: oldPlan, now: plan }) : []),
  ].filter(({ warn }) => warn);
  if (edits.length === 0 || !log) return edits;
  const old = new Set((await committed('log'))?.records.map(({ id }) => id));
  const since = log.records.filter((record) => record.type === 'decision').filter(({ id }) => !old.has(id));
  // The log may have the edit already, or a decision on its phase that may have made it.
  const isExplained = ({ phase, note }: HandEdit): boolean =>
    since.some((line) => line.phase === phase && (line.via === 'hand' ? line.note === note : phase !== undefined));
  return edits.filter((edit) => !isExplained(edit));
}

/** A file that has no good copy yet is compared with the base's, as it was where this branch left it. */
async function editsWithoutGoodCopy(comparison: Comparison): Promise<HandEdit[]> {
  const { project, key, reading, state, head, judged } = comparison;
  const { checkout } = project;
  const [good, documents] = [reading.good, inForce(reading.documents, heldOn(state, key))];
  const spec = !good.spec && documents.spec && isValid(documents.spec) ? documents.spec : undefined;
  const plan = !good.plan && documents.plan && isValid(documents.plan) ? documents.plan : undefined;
  if (!head || !(spec || plan)) return [];
  const tip = (await checkout.tipOf(await baseOf(project, { rules: judged.rules, state }))) ?? head;
  const commit = tip === head ? head : await mergeBase(checkout, tip, head).catch(() => head);
  return looserThanCommitted(comparison, commit, { spec, plan, log: documents.log });
}

export function differsFromGoodCopies({ documents, good, found }: FilesOnDisk): boolean {
  return CONTROL_KINDS.some((kind) => {
    const document = documents[kind];
    if (!found[kind]) return good[kind] !== undefined;
    return document !== undefined && isValid(document) && !sameBytes(document.bytes, good[kind]?.bytes);
  });
}

/** Where `restore` finds the copies from before Git put the files back. */
export function lostCopy(key: string, name: 'plan' | 'plan-after' | 'log'): StoreName {
  return goodCopy(key, 'plan', `.lost-${name}`);
}

/** The good copy, in base64, of the archive that grew last. */
export const grownArchive = ({ store }: Project, key: string) => store.text(goodCopy(key, 'log', '.grown'));

/** How many records are gone since the good copy, and a log that holds them. */
function lostRecords({ project, key }: Comparison, { good, documents }: FilesOnDisk) {
  if (!good.log || !documents.log || good.log === documents.log) return undefined;
  const kept = new Set(documents.log.records.map(({ id }) => id));
  const isGone = ({ id }: AuditRecord): boolean => !kept.has(id);
  const gone = (records: readonly AuditRecord[]) => unarchived(project.layout, records.filter(isGone));
  const count = gone(good.log.records).length;
  if (count === 0) return undefined;
  const grown = grownArchive(project, key).read();
  const moved = grown ? gone(readArchive('', Buffer.from(grown, 'base64'))) : [];
  if (moved.length === 0) return { count, bytes: good.log.bytes };
  // Records outside the log's section are read as its oldest, which these are.
  const { layout } = good.log;
  const text = textOfParts({ ...layout, after: `${layout.after}\n\n${renderRecords(moved)}` });
  return { count: count + moved.length, bytes: encodeText(text, layout.encoding) };
}

/** A missing file is restored, unless a person's commit removed it; one that we never saw may still be in Git. */
async function settleMissing(project: Project, { key, reading, state }: ProjectOnDisk, head?: string): Promise<void> {
  const copies = lastComparison(state, key);
  const branch = await project.checkout.branch();
  const isOnPhaseBranch = runningAttempts(state).some((attempt) => attempt.branch === branch);
  for (const kind of CONTROL_KINDS) {
    if (reading.found[kind] || !head) continue;
    const path = gitPathOf(project, kind);
    if (reading.good[kind] && copies.head && (await touchedSince(project.checkout, copies.head, head, path))) {
      if (isOnPhaseBranch || (await fileAt(project.checkout, head, path))) continue;
      rmSync(project.files.goodPath(key, kind), { force: true });
      reading.documents[kind] = undefined;
      reading.broken[kind] = undefined;
    } else if (!copies.head && kind !== 'plan' && !reading.good[kind] && reading.found.plan) {
      const committed = project.files.tryParse(kind, await fileAt(project.checkout, head, path));
      if (!committed) continue;
      Object.assign(reading.documents, { [kind]: committed });
      reading.broken[kind] = `${FILE_NAMES[kind]} was deleted.`;
    }
  }
}

/** The hand edits between the plans in force, and what is missing if Git put the plan back. That is kept for `restore`. */
async function comparePlans(comparison: Comparison, good: Documents, documents: Documents) {
  const { project, key, reading, state, head, judged } = comparison;
  const [before, now] = [good.plan, documents.plan];
  if (!before || !now || !isValid(now) || before === now) return { edits: [] };
  const text = (phase: Phase | undefined): string =>
    JSON.stringify(phase && fieldsOf(judged.running.has(phase.id) ? { ...phase, status: 'in_progress' } : phase));
  const differs = (id: string): boolean => text(before.byId.get(id)) !== text(now.byId.get(id));
  const differing = before.phases.filter((old) => old !== now.byId.get(old.id) && differs(old.id));
  const typed = (): HandEdit[] => planEdits({ ...judged, before, now });
  if (!head || differing.length === 0) return { edits: typed() };
  const path = gitPathOf(project, 'plan');
  if (await touchedSince(project.checkout, lastComparison(state, key).head ?? head, head, path)) {
    // A pull brings another clone's changes together with that clone's own log of them.
    const isPulled = documents.log?.records.at(-1)?.id !== good.log?.records.at(-1)?.id;
    const { plan, log } = documents;
    return { edits: isPulled ? await looserThanCommitted(comparison, head, { plan, log }) : typed() };
  }
  if (!sameBytes(await fileAt(project.checkout, head, path), reading.documents.plan?.bytes)) return { edits: typed() };
  writeAtomically(project.store.path(lostCopy(key, 'plan')), before.bytes);
  writeAtomically(project.store.path(lostCopy(key, 'plan-after')), now.bytes);
  return { edits: typed(), missing: `changes to ${shortList(differing.map(({ id }) => `"${id}"`))} in PLAN.md` };
}

/**
 * Takes in what changed outside phaseline: notes hand edits for the log, notices state that Git put back, and
 * renews the good copies. The caller holds the lock.
 */
export async function noticeHandEdits(project: Project, snapshot: ProjectOnDisk): Promise<LocalState> {
  const { key, reading, state: known } = snapshot;
  const head = await project.checkout.resolve('HEAD');
  const copies = lastComparison(known, key);
  await settleMissing(project, snapshot, head);
  // Git may take back what was folded in from record files, which changes nothing, since it is folded in again.
  const fold = async (documents: Documents) => withMerged(documents, await mergedSince(project, documents, known));
  const seen = { ...reading, good: await fold(reading.good), documents: await fold(reading.documents) };
  const { state, lines } = await holdLoosenings(project, { ...snapshot, reading: seen });
  const [good, documents] = [inForce(seen.good, heldOn(known, key)), inForce(seen.documents, heldOn(state, key))];
  const judged = {
    rules: documents.spec?.rules ?? DEFAULT_RULES,
    running: new Set(runningAttempts(state).map((attempt) => attempt.phase.id)),
    removals: removalsIn([...(documents.log?.records ?? []), ...copies.hand_edits]),
  };
  const comparison = { project, key, reading, state, head, judged };

  const ofSpec =
    good.spec && (!documents.spec || isValid(documents.spec)) ? ruleEdits(good.spec.rules, judged.rules) : [];
  const ofNewFiles = await editsWithoutGoodCopy(comparison);
  const ofPlan = await comparePlans(comparison, good, documents);
  const edits = [...ofSpec, ...lines, ...ofNewFiles, ...ofPlan.edits];

  const lost = lostRecords(comparison, seen);
  if (lost) writeAtomically(project.store.path(lostCopy(key, 'log')), lost.bytes);
  const missing = [ofPlan.missing, lost && `${lost.count} of the records in AGENTS.md`].filter(Boolean).join(', and ');
  const put_back = missing
    ? `State went missing, as after git checkout, stash, reset or rebase: ${missing}. To bring it back, run: phaseline restore`
    : copies.put_back;

  // A crash before the good copies are renewed makes us see the same edits again.
  const seenNow = new Set(edits.map((edit) => JSON.stringify(edit)));
  const hand_edits = [...copies.hand_edits.filter((edit) => !seenNow.has(JSON.stringify(edit))), ...edits];
  project.state.write(withComparison(state, { key, head, hand_edits, put_back }));
  project.files.saveGood(key, reading.good, reading.documents);
  for (const kind of CONTROL_KINDS) {
    const document = reading.documents[kind];
    if (!document || isValid(document)) Object.assign(reading.good, { [kind]: document });
  }
  return project.state.read();
}
