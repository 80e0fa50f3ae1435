import type { AuditRecord } from '../../plan/audit-record.js';
import { entriesOf, type Json } from '../../plan/json.js';
import { type Rename, renameIn } from '../../plan/lineage.js';
import { fieldsBetween } from '../field-merge.js';
import { editPlan } from '../plan/edit.js';
import type { PlanDocument } from '../plan/plan-file.js';
import type { OrderedChanges, PlanDiff } from './plan-changes.js';

// A record file stores a rename as one phase removed and another added, and other pull requests may still use the old
// id. The `renamed` log lines say which are the same phase.

type PhaseEdit = PlanDiff['phases'][number];
type Values = NonNullable<PhaseEdit['to']>;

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
  const values = (fields: Values | null): Values | null =>
    fields &&
    Object.fromEntries(
      entriesOf(fields).map(([key, value]) => [
        key,
        ['id', 'depends_on', 'parent'].includes(key) ? link(value) : value,
      ]),
    );
  return {
    ...changes,
    phases: changes.phases.map(({ name, from, to, follows }) => ({
      name: idOf(name),
      from: values(from),
      to: values(to),
      follows: follows && idOf(follows),
    })),
    order: changes.order?.map(idOf),
  };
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
  const [was, now] = [new Map(entriesOf({ ...gone.from, id: come.name })), new Map(entriesOf(come.to ?? {}))];
  return { name: come.name, from: fieldsBetween(now, was), to: fieldsBetween(was, now) };
}

/** The plan with the renames that are due, and the changes with each phase under the id that it then has. */
export function followRenames(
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
