/** Applies the record files of merged pull requests to the plan. */

import { type Rename, renameIn } from '../../model/audit/lineage.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { entriesOf, type Json } from '../../model/json.js';
import { setFrontMatterValues } from '../front-matter/edit.js';
import { FOLDED_KEY, ifReadable } from '../merge/document.js';
import { editPlan } from '../plan/edit.js';
import { PLAN_FILE } from '../plan/phase-list.js';
import type { PlanDocument } from '../plan/plan-file.js';
import { differing, type OrderedChanges, type PlanDiff, PlanPatcher, type Values } from './plan-changes.js';
import type { RecordFile } from './record-file.js';

const FOLDED = new RegExp(`(?:^|[{,]\\s*)["']?${FOLDED_KEY}["']?\\s*:[\\s"'>|+-]*((?:[0-9a-f]{12}\\s*)*)`, 'm');

/**
 * The record files whose changes the plan holds. It says so itself, because either it or the log may be committed or
 * put back without the other, and a phase that was reopened since must stay open.
 */
export function foldedInto(plan: PlanDocument): Set<string> {
  return new Set(FOLDED.exec(plan.head)?.[1]?.match(/\w+/g));
}

/** Without the files that a later one replaces. A forge that merges by rebase keeps those on the base. */
export function notReplaced(files: readonly RecordFile[]): RecordFile[] {
  const replaced = new Set(files.flatMap(({ replaces }) => replaces));
  return files.filter(({ id }) => !replaced.has(id));
}

/** Whether it is a phase's own pull request that brought the file, and not a revert's. */
export function completesItsPhase({ phase, plan }: RecordFile): boolean {
  return plan.phases.some(({ name, to }) => name === phase && to?.status === 'completed');
}

function onlyItsStatus(file: RecordFile): PlanDiff {
  const [from, to] = completesItsPhase(file) ? [null, 'completed'] : ['completed', null];
  return { phases: [{ name: file.phase, from: { status: from }, to: { status: to } }], prose: [] };
}

/** What is left of a file whose pull request was reverted: the other changes that it carried. */
export function withoutItsStatus(file: RecordFile): RecordFile {
  const phases = file.plan.phases.map((edit) => {
    const { status: _status, ...rest } = edit.to ?? {};
    return edit.name === file.phase && edit.to ? { ...edit, to: rest } : edit;
  });
  return { ...file, plan: { ...file.plan, phases } };
}

/** The plan with what it lacks of the files, which come oldest first. `logged` has the renames made in this clone. */
export function foldPlan(
  plan: PlanDocument,
  files: readonly RecordFile[],
  logged: readonly AuditRecord[] = [],
): { plan: PlanDocument; warnings: string[] } {
  const folded = foldedInto(plan);
  const standing = notReplaced(files);
  const due = standing.filter(({ id }) => !folded.has(id));
  const warnings: string[] = [];
  if (files.every(({ id }) => folded.has(id)) || plan.problems.length > 0) return { plan, warnings };

  function apply(to: PlanDocument, now: readonly RecordFile[], changesOf = (file: RecordFile) => file.plan) {
    const known = standing.filter((file) => folded.has(file.id) || now.includes(file));
    const all = known.map((file) => ({ changes: changesOf(file), due: now.includes(file) }));
    const records = [...known.flatMap((file) => file.records), ...logged];
    const patcher = ifReadable(() => new PlanPatcher(...followRenames(to, all, records)));
    const result = ifReadable(() => patcher?.result());
    if (!patcher || result?.problems.length !== 0) return undefined;
    for (const { id } of now) folded.add(id);
    for (const what of patcher.clashes.slice(0, 5))
      warnings.push(`A merged pull request changed ${what}, and so did PLAN.md, whose version is kept.`);
    return result;
  }

  // Two sound changes can make an unsound whole, as with a cycle. The phase is completed all the same.
  function applyAlone(to: PlanDocument, file: RecordFile): PlanDocument {
    const whole = apply(to, [file]);
    if (whole) return whole;
    warnings.push(
      `The edits of the plan that came with the pull request of phase "${file.phase}" would make it invalid, and are left out. They are in .phaseline/audit/pull-*-${file.id}.md.`,
    );
    return apply(to, [file], onlyItsStatus) ?? to;
  }

  const result = apply(plan, due) ?? due.reduce(applyAlone, plan);
  const ids = [...new Set([...folded, ...files.map(({ id }) => id)])].sort().join(' ');
  const head = ifReadable(() => setFrontMatterValues(PLAN_FILE, result.head, { [FOLDED_KEY]: ids }));
  return { plan: head ? result.withHead(head) : result, warnings };
}

// A record file stores a rename as one phase removed and another added, and other pull requests may still use the old
// id. The `renamed` log lines say which are the same phase.

type PhaseEdit = PlanDiff['phases'][number];

/** The ids that the phase got later, and then those that other clones gave it. */
function otherIdsOf(id: string, renames: readonly Rename[], forwardOnly = false): string[] {
  const ids = new Set([id]);
  const latestFirst = renames.toReversed();
  for (const each of ids) for (const { from, to } of latestFirst) if (from === each) ids.add(to);
  if (!forwardOnly)
    for (const each of ids)
      for (const { from, to } of latestFirst) if (from === each || to === each) ids.add(to).add(from);
  return [...ids].slice(1);
}

function respelled(changes: PlanDiff, idOf: (id: string) => string): PlanDiff {
  const link = (value: Json): Json =>
    Array.isArray(value) ? [...new Set(value.map(link))] : typeof value === 'string' ? idOf(value) : value;
  const linked = ([key, value]: [string, Json]) => [key, /^(?:id|depends_on|parent)$/.test(key) ? link(value) : value];
  const values = (fields: Values | null): Values | null => fields && Object.fromEntries(entriesOf(fields).map(linked));
  const phases = changes.phases.map(({ name, from, to, follows }) => ({
    name: idOf(name),
    from: values(from),
    to: values(to),
    follows: follows && idOf(follows),
  }));
  return { ...changes, phases, order: changes.order?.map(idOf) };
}

function pairsIn({ phases }: PlanDiff, renames: readonly Rename[]): { gone: PhaseEdit; come: PhaseEdit }[] {
  return phases.flatMap((gone) => {
    const later = gone.to ? [] : otherIdsOf(gone.name, renames, true);
    const come = later.length > 0 && phases.find(({ name, from }) => !from && later.includes(name));
    return come ? { gone, come } : [];
  });
}

/** What else changed in a phase that was renamed. */
function asOneEdit(gone: PhaseEdit, come: PhaseEdit): PhaseEdit {
  const [was, now] = [{ ...gone.from, id: come.name }, come.to ?? {}];
  return { name: come.name, from: differing(now, was), to: differing(was, now) };
}

/** The plan with the renames that are due, and the changes with each phase under the id that it then has. */
function followRenames(
  start: PlanDocument,
  dated: readonly OrderedChanges[],
  records: readonly AuditRecord[],
): [PlanDocument, readonly OrderedChanges[]] {
  const renames = records.flatMap((record) => renameIn(record) ?? []);
  if (renames.length === 0) return [start, dated];
  const pairs = dated.map(({ changes }) => pairsIn(changes, renames));
  let plan = start;
  let all: OrderedChanges[] = [];
  const respell = (idOf: (id: string) => string): void => {
    all = all.map(({ changes, due }) => ({ changes: respelled(changes, idOf), due }));
  };
  const isThere = (id: string): boolean =>
    plan.byId.has(id) ||
    all.some(({ changes, due }) => due && changes.phases.some(({ name, from }) => name === id && !from));
  const present = (id: string): string => (isThere(id) ? id : (otherIdsOf(id, renames).find(isThere) ?? id));
  dated.forEach(({ changes, due }, at) => {
    const own = pairs[at] ?? [];
    for (const { gone, come } of due ? own : []) {
      // Of two clones' ids for one phase the later stands, whichever is merged first.
      const isOutdated = pairs.slice(at + 1).some((later) => later.some((each) => each.gone.name === gone.name));
      const from = present(gone.name);
      const hasMovedOn = otherIdsOf(come.name, renames, true).includes(from) && from !== gone.name;
      if (isThere(come.name) || hasMovedOn || (isOutdated && from !== gone.name)) continue;
      plan = editPlan(plan, [{ op: 'rename', id: from, to: come.name }]);
      respell((id) => (id === from ? come.name : id));
    }
    const phases = changes.phases.flatMap((edit) => {
      const pair = own.find(({ gone, come }) => (edit === gone || edit === come) && isThere(present(come.name)));
      return !pair ? edit : edit === pair.come ? asOneEdit(pair.gone, edit) : [];
    });
    all.push({ changes: { ...changes, phases }, due });
  });
  const ids = new Map(renames.flatMap(({ from, to }) => [from, to]).map((id) => [id, present(id)]));
  respell((id) => ids.get(id) ?? id);
  return [plan, all];
}
