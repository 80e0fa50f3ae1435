// The plan's side of a rewind: plays the entries' changes over the plan, and keeps what a person did since.

import { isDeepStrictEqual } from 'node:util';
import type { HistoryEntry } from '../../core/history/entry.js';
import { type HistoryPath, pathThrough } from '../../core/history/tree.js';
import { recordsNewestFirst } from '../../core/store/archives.js';
import type { Transaction } from '../../core/transaction.js';
import { asRead } from '../../files/plan/read-phase.js';
import { idsFreedBy, renameIn } from '../../model/audit/lineage.js';
import { lazy } from '../../model/collections.js';
import { isDeniedByPerson, isLocked } from '../../model/gates.js';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.js';
import { APPROVAL_KEYS, fieldsOf, type Phase, type PhaseFields, type Plan, type PlanEdit } from '../../model/phase.js';
import { Refusal, refusalOf } from '../../model/refusal.js';
import { refuseLoosenings, renamePhase, unmergedBranch } from '../../work/attempt/change-phase.js';
import { rewindConflict } from './rewind-code.js';

type ReplayedFields = Record<string, Json | undefined>;

/** A phase as the path leaves it. */
type ReplayedPhase = {
  fields: ReplayedFields;
  /** Set when the path takes the phase out of the plan: the fields that the history knows it by. */
  removedAs?: ReplayedFields;
  /** Whether it failed on the way, even if it was unlocked since. */
  failed?: boolean;
  /** Whether its status changes on the way. */
  moved?: boolean;
  /** The fields that did not follow, since they were edited by hand. */
  edited?: Set<string>;
};

function isSame(a: Json | undefined, b: Json | undefined): boolean {
  return isDeepStrictEqual(a ?? null, b ?? null);
}

/** No branch comes back with a rewind, so what was running is pending. A review session never has one. */
function notRunning(fields: JsonObject, kind = fields.kind): ReplayedFields {
  return fields.status === 'in_progress' && kind !== 'session' ? { ...fields, status: 'pending' } : { ...fields };
}

/** Sets each field that still holds what the change found there. Any other was edited by hand, stays, and is returned. */
function applyChange(phase: ReplayedPhase, found: JsonObject, wanted: JsonObject): string[] {
  const { fields } = phase;
  const [before, after] = [notRunning(found, fields.kind), notRunning(wanted, fields.kind)];
  const fits = (key: string): boolean => !(key in before) || isSame(fields[key], before[key]);
  phase.moved ||= 'status' in after;
  // The approval's keys are one decision, so they go back together or not at all.
  const approvalFits = APPROVAL_KEYS.every(fits);
  const staying: string[] = [];
  for (const [key, value] of Object.entries(after)) {
    if (key === 'attempts') phase.failed = true;
    else if (APPROVAL_KEYS.includes(key) ? approvalFits : fits(key)) fields[key] = value;
    else if (!isSame(fields[key], value)) staying.push(key);
  }
  return staying;
}

/** Plays a path's changes over the plan as it is now. */
function replayOnPlan(plan: Plan, { changes }: HistoryPath): Map<string, ReplayedPhase> {
  const phases = new Map<string, ReplayedPhase>();
  for (const { id, ...change } of changes) {
    const [before, after] = [change.before, change.after].map((fields) => fields && asRead(fields));
    const current = plan.byId.get(id);
    const phase: ReplayedPhase | undefined = phases.get(id) ?? (current && { fields: notRunning(fieldsOf(current)) });
    if (phase) phases.set(id, phase);
    if (!after) {
      if (phase && before) phase.removedAs = notRunning(before);
    } else if (before) {
      if (phase) phase.edited = new Set([...(phase.edited ?? []), ...applyChange(phase, before, after)]);
    } else if (!phase) phases.set(id, { fields: notRunning(after) });
    else if (phase.removedAs) {
      // Both lines added a phase of this id, so the one turns into the other.
      const blank = Object.fromEntries(Object.keys({ ...phase.removedAs, ...after }).map((key) => [key, null]));
      applyChange(phase, { ...blank, ...phase.removedAs }, { ...blank, ...after });
      phase.removedAs = undefined;
    }
  }
  return phases;
}

/** Something that a rewind leaves as it is. */
export type Kept = { phase: string; why: string };

type PlanChanges = { edits: PlanEdit[]; kept: Kept[] };

/** A phase's approval status after each action of the log. */
const APPROVAL_AFTER = new Map([
  ['approved', 'approved'],
  ['approved for later', 'approved'],
  ['denied', 'denied'],
  ['approval withdrawn', 'unreviewed'],
]);

/** Works out the edits that take the plan along a path, without loosening a rule or losing a person's work. */
class PlanRewind {
  readonly kept: Kept[] = [];
  private readonly phases: Map<string, ReplayedPhase>;

  constructor(
    private readonly tx: Transaction,
    private readonly path: HistoryPath,
  ) {
    this.phases = replayOnPlan(tx.plan, path);
  }

  async edits(): Promise<PlanEdit[]> {
    for (const [id, replayed] of this.phases) {
      const current = this.tx.plan.byId.get(id);
      this.keepApproval(id, replayed.fields, current);
      if (current) this.keepChecks(replayed.fields, current);
      if (current) await this.keepStatus(replayed.fields, current);
      const why = current && replayed.removedAs && (await this.reasonToStay(replayed, current));
      if (why) this.stay(id, replayed, why);
      const keys = [...(replayed.edited ?? [])].filter((key) => !APPROVAL_KEYS.includes(key));
      const differing = keys.filter((key) => current && isSame(replayed.fields[key], fieldsOf(current)[key]));
      if (differing.length > 0 && !why)
        this.kept.push({ phase: id, why: `keeps the ${differing.join(', ')} that it was given since` });
    }
    this.keepWhatIsNeeded();
    return [...this.phases].flatMap(([id, replayed]) => this.editFor(id, replayed));
  }

  /** The approval status that a person last gave each phase, by the audit log, which also knows of approvals typed by hand. */
  private readonly approvals = lazy(() => {
    const latest = new Map<string | undefined, string>();
    for (const record of recordsNewestFirst(this.tx.project.layout, this.tx.log?.records ?? [])) {
      const approval = record.type === 'decision' && record.via !== 'agent' && APPROVAL_AFTER.get(record.action);
      if (approval && !latest.has(record.phase)) latest.set(record.phase, approval);
    }
    return latest;
  });

  /** A person's denial stays, and an approval or a denial comes back only if it is still their latest. */
  private keepApproval(id: string, fields: ReplayedFields, current: Phase | undefined): void {
    const now: ReplayedFields = current ? fieldsOf(current) : {};
    if (APPROVAL_KEYS.every((key) => isSame(fields[key], now[key]))) return;
    const status = fields.approval_status ?? 'unreviewed';
    const overruled =
      status !== 'unreviewed' && fields.approved_via !== 'agent' && (this.approvals().get(id) ?? status) !== status;
    if (!isDeniedByPerson(current) && !overruled) return;
    for (const key of APPROVAL_KEYS) fields[key] = now[key];
    this.kept.push({ phase: id, why: `stays ${now.approval_status ?? 'unreviewed'}, as a person decided` });
  }

  /** Only a person can take a check or a gate off a phase, so an agent cannot do that by going back to before it was added. */
  private keepChecks(fields: ReplayedFields, current: Phase): void {
    const then = [fields.verify].flat();
    const weakened = [
      ...(current.verify.every((command) => then.includes(command)) ? [] : (['verify'] as const)),
      ...(['require_approval', 'require_review'] as const).filter(
        (key) => (current[key] ?? this.tx.rules[key]) && !(fields[key] ?? this.tx.rules[key]),
      ),
    ];
    for (const key of this.tx.call.isPerson ? [] : weakened) {
      fields[key] = current[key];
      this.kept.push({ phase: current.id, why: `keeps its ${key}, which only a person can weaken` });
    }
  }

  private async keepStatus(fields: ReplayedFields, current: Phase): Promise<void> {
    const { id, status } = current;
    if (this.path.redone.some(({ phase }) => phase === id)) {
      fields.status = 'completed';
      return;
    }
    // It runs on another machine, or is an item under discussion, and the path says nothing of that.
    if (status === 'in_progress' && !this.phases.get(id)?.moved) fields.status = status;
    if (fields.status === status) return;
    const closes = fields.status === 'completed' || fields.status === 'skipped';
    let why: string | undefined;
    if (isLocked(current, this.tx.rules) && (closes ? !this.tx.call.isPerson : status === 'failed'))
      why = 'stays locked';
    else if (fields.status === 'completed' && isDeniedByPerson(current) && !this.tx.call.isPerson)
      why = 'is denied, so it stays open';
    else if (fields.status === 'completed' && (await unmergedBranch(this.tx.project, this.tx, current)))
      why = 'has a branch that is not merged';
    if (!why) return;
    fields.status = status;
    this.kept.push({ phase: id, why });
  }

  private async reasonToStay({ fields, removedAs = {}, failed }: ReplayedPhase, current: Phase) {
    if (failed || current.attempts > 0) return 'it has failed attempts';
    if (await unmergedBranch(this.tx.project, this.tx, current)) return 'it has a branch';
    if (isDeniedByPerson(current)) return 'a person denied it';
    const changed = Object.keys({ ...fields, ...removedAs }).filter((key) => !isSame(fields[key], removedAs[key]));
    if (changed.includes('approval_status')) return 'a person decided on it';
    return changed.length > 0 ? `its ${changed.join(', ')} was edited by hand` : undefined;
  }

  private stay(id: string, replayed: ReplayedPhase, why: string): void {
    replayed.removedAs = undefined;
    this.kept.push({ phase: id, why: `stays in the plan: ${why}` });
  }

  private keepWhatIsNeeded(): void {
    const staying: ReplayedFields[] = [
      ...this.tx.plan.phases.filter(({ id }) => !this.phases.has(id)).map(fieldsOf),
      ...[...this.phases.values()].filter(({ removedAs }) => !removedAs).map(({ fields }) => fields),
    ];
    for (const fields of staying) {
      for (const id of [fields.depends_on, fields.parent].flat().filter((link) => typeof link === 'string')) {
        const needed = this.phases.get(id);
        if (!needed?.removedAs) continue;
        this.stay(id, needed, `"${fields.id}" needs it`);
        staying.push(needed.fields);
      }
    }
  }

  private editFor(id: string, { fields, removedAs }: ReplayedPhase): PlanEdit[] {
    const current = this.tx.plan.byId.get(id);
    if (removedAs) return current ? [{ op: 'remove', id }] : [];
    // A link may lead to a phase that was since removed by hand.
    const exists = (other: Json): boolean => this.phases.has(String(other)) || this.tx.plan.byId.has(String(other));
    const depends_on = Array.isArray(fields.depends_on) ? fields.depends_on.filter(exists) : [];
    const wanted: ReplayedFields = {
      ...fields,
      depends_on: depends_on.length > 0 ? depends_on : null,
      parent: fields.parent && exists(fields.parent) ? fields.parent : null,
    };
    const now: ReplayedFields = current ? fieldsOf(current) : {};
    const changed = Object.keys({ ...wanted, ...now }).filter((key) => !isSame(wanted[key], now[key]));
    const changes = Object.fromEntries(changed.map((key) => [key, wanted[key] ?? null]));
    if (!current) return [{ op: 'add', phase: changes as PhaseFields }];
    return changed.length > 0 ? [{ op: 'set', id, fields: changes }] : [];
  }
}

/** Finished phases that the history does not know to have landed, and that build on work which goes. */
function completedDependents({ plan }: Transaction, { undone }: HistoryPath): Kept[] {
  const open = new Set(undone.map(({ phase }) => phase).filter((id) => plan.byId.get(id)?.status !== 'completed'));
  return plan.phases.flatMap(({ id, status, depends_on }) => {
    const gone = status === 'completed' && depends_on.find((other) => open.has(other));
    return gone ? [{ phase: id, why: `stays completed, although it depends on "${gone}"` }] : [];
  });
}

/** Takes the transaction's plan along a path on which no phase is renamed. */
async function rewindStretch(tx: Transaction, path: HistoryPath): Promise<PlanChanges> {
  const rewind = new PlanRewind(tx, path);
  const edits = await rewind.edits();
  const sessions = new Set(path.changes.map(({ id }) => tx.plan.byId.get(id)?.parent));
  const before = tx.plan;
  try {
    tx.edit(edits);
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'INVALID_ARGUMENT')) throw error;
    throw rewindConflict(error.message, 'A later edit of PLAN.md is in the way. Take it back, then rewind again.');
  }
  // Work that comes back goes through the checks, and `keepApproval` has judged the approvals.
  const redone = new Set<string | undefined>(path.redone.map(({ phase }) => phase));
  refuseLoosenings(
    tx,
    before,
    ({ phase, key }) => key === 'approval_status' || (key === 'status' && redone.has(phase)),
  );
  for (const id of sessions) tx.followSession(id);
  return { edits, kept: [...rewind.kept, ...completedDependents(tx, path)] };
}

/** What the reply of `revise_plan` tells a rewind. */
type Revision = { phase_id: string; from?: string; before?: string | null; was_before?: string | null };

function revisionOf({ tool, result }: HistoryEntry): Revision | undefined {
  return tool === 'revise_plan' && isJsonObject(result) && !result.already ? (result as Revision) : undefined;
}

/** Refuses to go back past an archiving, or past another clone's rename. The ids in older entries name other phases now. */
function requireSameIds(tx: Transaction, entries: readonly HistoryEntry[]): void {
  const refuse = (why: string): Refusal =>
    rewindConflict(why, 'Rewind to a later turn, or undo the work with git revert or a new phase.');
  if (entries.some(({ tool }) => tool === 'archive')) throw refuse('A rewind cannot go back past an archive.');
  const revisions = entries.flatMap((entry) => revisionOf(entry) ?? []);
  const own = new Set(revisions.flatMap(({ from, phase_id }) => (from ? [from, phase_id] : [])));
  const touchedAt = new Map<string, number>();
  for (const { changes, timestamp } of entries)
    for (const { id } of changes) touchedAt.set(id, Math.min(Date.parse(timestamp), touchedAt.get(id) ?? Infinity));
  if (touchedAt.size === 0) return;
  for (const record of recordsNewestFirst(tx.project.layout, tx.log?.records ?? [])) {
    const isSince = (id: string): boolean => {
      const time = touchedAt.get(id);
      // The log's times are cut to the second, so within one it counts whether the id is still there.
      return time !== undefined && Date.parse(record.date) > time - (tx.plan.byId.has(id) ? 0 : 1000);
    };
    const isReplayed = (id: string): boolean => renameIn(record) !== undefined && (own.has(id) || tx.plan.byId.has(id));
    const gone = idsFreedBy(record).find((id) => isSince(id) && !isReplayed(id));
    if (gone !== undefined && record.type === 'decision')
      throw refuse(`Phase "${gone}" has been ${record.action} since.`);
  }
}

async function replayRename(tx: Transaction, from: string, to: string): Promise<PlanEdit[]> {
  const phase = tx.plan.byId.get(from);
  if (!phase) return [];
  const refusal = await refusalOf(renamePhase(tx, phase, to, 'by a rewind'));
  if (refusal)
    throw rewindConflict(`The rewind would rename "${from}" to "${to}". ${refusal.message}`, 'Rewind to another turn.');
  return [{ op: 'rename', id: from, to }];
}

/** The entries do not hold the order of the list, but a revision's reply says where its phase stood. */
function replayMove(tx: Transaction, { phase_id: id, ...places }: Revision, isLeft: boolean): PlanEdit[] {
  const before = isLeft ? places.was_before : places.before;
  const { plan } = tx;
  const edits: PlanEdit[] = before === undefined ? [] : [{ op: 'move', id, before: before ?? undefined }];
  tx.edit(edits);
  return tx.plan === plan ? [] : edits;
}

/** Takes the plan along a path, from one revision to the next, since each stretch has ids of its own. */
export async function rewindPlan(tx: Transaction, path: HistoryPath): Promise<PlanChanges> {
  const entries = [...path.left, ...path.entered];
  requireSameIds(tx, entries);
  const done: PlanChanges[] = [];
  const left: HistoryEntry[] = [];
  const entered: HistoryEntry[] = [];
  const finishStretch = () => rewindStretch(tx, pathThrough(path.ancestor, left.splice(0), entered.splice(0)));
  for (const [index, entry] of entries.entries()) {
    const [revision, isLeft] = [revisionOf(entry), index < path.left.length];
    if (!revision?.from) (isLeft ? left : entered).push(entry);
    if (!revision) continue;
    done.push(await finishStretch());
    const { from, phase_id: to } = revision;
    const renaming = from && (isLeft ? replayRename(tx, to, from) : replayRename(tx, from, to));
    done.push({ edits: renaming ? await renaming : replayMove(tx, revision, isLeft), kept: [] });
  }
  done.push(await finishStretch());
  return { edits: done.flatMap(({ edits }) => edits), kept: done.flatMap(({ kept }) => kept) };
}
