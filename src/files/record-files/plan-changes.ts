/** The difference between two plans, as a record file stores it, and how it is applied to a third. */

import { isDeepStrictEqual } from 'node:util';
import { addTo } from '../../model/collections.js';
import { entriesOf, fieldsBetween, type Json } from '../../model/json.js';
import type { PhaseFields, PlanEdit } from '../../model/phase.js';
import { encodeText } from '../../model/text/encoding.js';
import { proseLines, withLineEnds } from '../../model/text/lines.js';
import { withoutNulls } from '../front-matter/edit.js';
import { inLineEndsOf } from '../merge/document.js';
import { withoutDefaults } from '../merge/plan.js';
import { mergeText } from '../merge/text.js';
import { editPlan } from '../plan/edit.js';
import { type PlanDocument, readPlan } from '../plan/plan-file.js';
import { asRead, flatFields } from '../plan/read-phase.js';

export type Values = Readonly<Record<string, Json>>;

/** `from: null` adds the thing, `to: null` removes it. A new one `follows` another, or comes first. */
type Edited<T> = { name: string; from: T | null; to: T | null; follows?: string };

/** How one plan differs from another, in a form that can be applied to a third. Comments and layout are no part of it. */
export type PlanDiff = {
  /** By id, the fields that changed. */
  phases: Edited<Values>[];
  /** By heading, the parts of the prose. */
  prose: Edited<string>[];
  /** Every id, if phases changed places. */
  order?: string[];
};

function valuesOf(plan: PlanDocument): Map<string, Values> {
  return new Map(plan.phases.map((phase) => [phase.id, withoutDefaults(flatFields(phase)) as Values]));
}

/** The prose cut at every heading. What comes before the first has the name ''. */
function proseOf({ prose }: PlanDocument): Map<string, string> {
  const body = withLineEnds(prose, '\n');
  const parts = new Map<string, string>();
  let [name, start] = ['', 0];
  for (const line of proseLines(body, 0)) {
    if (!/^#{1,6} /.test(line.text)) continue;
    parts.set(name, body.slice(start, line.start));
    [name, start] = [line.text.trim(), line.start];
    for (let copy = 2; parts.has(name); copy++) name = `${copy} ${line.text.trim()}`;
  }
  return parts.set(name, body.slice(start));
}

function editsBetween<T>(before: ReadonlyMap<string, T>, after: ReadonlyMap<string, T>): Edited<T>[] {
  const names = [...after.keys()];
  const kept = [...after].flatMap(([name, to], index): Edited<T>[] => {
    const from = before.get(name);
    if (from === undefined) return [{ name, from: null, to, follows: names[index - 1] }];
    return isDeepStrictEqual(from, to) ? [] : [{ name, from, to }];
  });
  return [...kept, ...[...before].flatMap(([name, from]) => (after.has(name) ? [] : { name, from, to: null }))];
}

export const differing = (before: Values, after: Values): Values =>
  fieldsBetween(new Map(entriesOf(before)), new Map(entriesOf(after)));

export function changesOfPlan(before: PlanDocument, after: PlanDocument): PlanDiff {
  const shared = (plan: PlanDocument, other: PlanDocument) => [...plan.byId.keys()].filter((id) => other.byId.has(id));
  return {
    phases: editsBetween(valuesOf(before), valuesOf(after)).map(({ from, to, ...place }) =>
      from && to ? { ...place, from: differing(to, from), to: differing(from, to) } : { ...place, from, to },
    ),
    prose: editsBetween(proseOf(before), proseOf(after)),
    order: isDeepStrictEqual(shared(before, after), shared(after, before)) ? undefined : [...after.byId.keys()],
  };
}

/** Changes in the order that they were made. Those that are not `due` are in the plan already. */
export type OrderedChanges = { changes: PlanDiff; due: boolean };

/**
 * Applies the changes that are due to a plan's values and prose, as data.
 * Pull requests are merged in any order, yet every clone must end with the same plan. So of two changes to one value the
 * later wins, whichever came first. A value that none of them wrote is a person's, and stays.
 */
export class PlanPatcher {
  /** What the plan had changed too, and so kept. */
  readonly clashes: string[] = [];
  private readonly writes = new Map<string, { at: number; value: unknown; due: boolean }[]>();
  private phases: Map<string, Values>;
  private prose: Map<string, string> | undefined;

  constructor(
    private readonly plan: PlanDocument,
    all: readonly OrderedChanges[],
  ) {
    this.phases = valuesOf(plan);
    all.forEach(({ changes, due }, at) => {
      const note = (key: string, value: unknown): void => addTo(this.writes, key, { at, value, due });
      for (const { name, to } of changes.prose) note(`\0${name}`, to);
      for (const { name, from, to } of changes.phases) {
        if (from?.status === 'completed') note(`${name}\0\0reopened`, true);
        if (!to) note(`${name}\0`, null);
        for (const [key, value] of entriesOf(asRead(to ?? {}))) note(`${name}\0${key}`, value);
      }
    });
    all.forEach(({ changes: { phases, prose, order }, due }, at) => {
      if (!due) return;
      for (const { from, to, ...place } of phases)
        this.editPhase({ ...place, from: from && asRead(from), to: to && asRead(to) }, at);
      for (const edit of prose) this.editProse(edit, at);
      if (order) this.reorder(order);
    });
  }

  /** Whether the plan has a later write already. The plan of that write's author has it before the merge. */
  private isOutdated(key: string, at: number, now: unknown): boolean {
    const later = this.writes.get(key)?.filter((write) => write.at > at) ?? [];
    return later.some(({ due, value }) => !due || isDeepStrictEqual(value, now));
  }

  private wroteEarlier(key: string, at: number, value: unknown): boolean {
    return this.writes.get(key)?.some((write) => write.at <= at && isDeepStrictEqual(write.value, value)) ?? false;
  }

  private valueFor(id: string, key: string, [now, from, to]: readonly [Json, Json, Json], at: number): Json {
    // A clone that had not heard of the merge yet may have recorded an older status later. Only a reopening undoes it.
    if (key === 'status' && to === 'completed') return this.isOutdated(`${id}\0\0reopened`, at, now) ? now : to;
    if (isDeepStrictEqual(now, to) || this.isOutdated(`${id}\0${key}`, at, now)) return now;
    if (isDeepStrictEqual(now, from)) return to;
    if (key === 'attempts') return Math.max(Number(now), Number(to));
    if (key === 'status') {
      if (now === 'completed' || (now === 'in_progress' && (to === 'failed' || to === null))) return now;
      if (now === 'in_progress') return to;
    }
    if (this.wroteEarlier(`${id}\0${key}`, at, now)) return to;
    this.clashes.push(`${key} of phase "${id}"`);
    return now;
  }

  private editPhase({ name: id, from, to, follows }: Edited<Values>, at: number): void {
    const now = this.phases.get(id);
    if (!now) {
      if (to && !from && !this.isOutdated(`${id}\0`, at, undefined))
        this.phases = inserted(this.phases, id, to, follows);
    } else if (to) {
      const values = new Map(entriesOf(now));
      for (const [key, value] of entriesOf(to))
        values.set(key, this.valueFor(id, key, [now[key] ?? null, from?.[key] ?? null, value], at));
      this.phases.set(id, withoutNulls(Object.fromEntries(values)));
    } else if (isDeepStrictEqual({ ...now, status: null }, { ...from, status: null })) this.phases.delete(id);
    else this.clashes.push(`phase "${id}"`);
  }

  private editProse({ name, from, to, follows }: Edited<string>, at: number): void {
    this.prose ??= proseOf(this.plan);
    const now = this.prose.get(name);
    const says = (text: string | null): boolean => now?.trimEnd() === text?.trimEnd();
    if (now === (to ?? undefined) || this.isOutdated(`\0${name}`, at, now)) return;
    if (now === undefined && from === null) this.prose = inserted(this.prose, name, to ?? '', follows);
    else if (says(from) || says(to) || this.wroteEarlier(`\0${name}`, at, now)) {
      if (to === null) this.prose.delete(name);
      else this.prose.set(name, to);
    } else if (from?.trimEnd() !== to?.trimEnd()) {
      const merged = now !== undefined && from !== null && to !== null ? mergeText(from, now, to) : undefined;
      if (merged) this.prose.set(name, merged.text);
      if (merged?.lost.length !== 0) this.clashes.push(`the text under "${name}"`);
    }
  }

  /** Phases that the order does not know keep their places. */
  private reorder(order: readonly string[]): void {
    const known = new Set(order.filter((id) => this.phases.has(id)));
    const next = known.values();
    const ids = [...this.phases.keys()].map((id) => (known.has(id) ? (next.next().value ?? id) : id));
    this.phases = new Map(ids.map((id) => [id, this.phases.get(id) ?? {}]));
  }

  /** The plan with only the bytes changed that have to. */
  result(): PlanDocument {
    const ids = [...this.phases.keys()];
    const edits = editsBetween(valuesOf(this.plan), this.phases).map(({ name: id, from, to, follows }): PlanEdit => {
      if (!to) return { op: 'remove', id };
      if (!from) return { op: 'add', phase: to as PhaseFields, after: follows };
      return { op: 'set', id, fields: differing(from, to) };
    });
    const plan = inOrder(editPlan(this.plan, edits), ids);
    if (!this.prose) return plan;
    const body = [...this.prose.values()].reduce((text, part) => `${text}${/[^\n]$/.test(text) ? '\n' : ''}${part}`);
    const joint = body !== '' && /[^\r\n]$/.test(plan.head) ? '\n' : '';
    return readPlan(encodeText(plan.head + inLineEndsOf(plan.head, joint + body), plan.encoding), plan);
  }
}

/** Where the one that it follows is gone, it goes last. */
function inserted<T>(map: Map<string, T>, name: string, value: T, follows: string | undefined): Map<string, T> {
  const entries = [...map];
  const index = follows === undefined ? 0 : entries.findIndex(([key]) => key === follows) + 1 || entries.length;
  return new Map(entries.toSpliced(index, 0, [name, value]));
}

/** Moves phases into the order, from the last to the first. */
function inOrder(plan: PlanDocument, ids: readonly string[]): PlanDocument {
  if (isDeepStrictEqual([...plan.byId.keys()], ids)) return plan;
  const places = new Map(plan.phases.map(({ id }, place) => [id, place]));
  let lowest = Number.POSITIVE_INFINITY;
  const moves: PlanEdit[] = [];
  for (const [index, id] of [...ids.entries()].reverse()) {
    const place = places.get(id) ?? lowest;
    if (place < lowest) lowest = place;
    else moves.push({ op: 'move', id, before: ids[index + 1] });
  }
  return editPlan(plan, moves);
}
