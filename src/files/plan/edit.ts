/** Applies `PlanEdit`s to the text of PLAN.md, and checks the result by reading it again. */
import { isDeepStrictEqual } from 'node:util';
import { relink } from '../../model/dependencies.js';
import { entriesOf, fieldsBetween, type Json } from '../../model/json.js';
import { digest } from '../../model/names.js';
import type { ListEdit, Phase, PlanEdit } from '../../model/phase.js';
import { phaseKeyName } from '../../model/spellings.js';
import { encodeText, lineEndOf } from '../../model/text/encoding.js';
import type { Heading } from '../../model/text/lines.js';
import { type PlacedProblem, withLineEnds } from '../../model/text/lines.js';
import { quoted } from '../../model/wording.js';
import type { Archive } from '../audit-log/archive.js';
import { checkDepth, checkedEdit } from '../front-matter/edit.js';
import { type KeyChanges, YamlEditor } from '../yaml/editor.js';
import { fromJson, isNull, type Mapping, pairsOf, type YamlNode } from '../yaml/nodes.js';
import { applySplices } from '../yaml/splices.js';
import { borrowedTitle, matcherFor } from './briefs.js';
import { changeList, type ListChanges, listFor, movePhase, netChanges } from './edit-list.js';
import { PLAN_FILE } from './phase-list.js';
import { PlanDocument } from './plan-file.js';
import { flatFields, identifyKey, isSamePhase, readField, readPhase } from './read-phase.js';

/** The changes that alter what the phase means. Removing a key that is there always counts. */
function realChanges(item: YamlNode, changes: KeyChanges): KeyChanges {
  const values = new Map(pairsOf(item, identifyKey).map(({ key, value }) => [identifyKey(key), value]));
  const isReal = ([key, value]: [string, Json | undefined]): boolean => {
    if (value === undefined) return values.has(key);
    const problems: PlacedProblem[] = [];
    const before = readField(key, values.get(key), problems);
    return !isDeepStrictEqual(before, readField(key, fromJson(value), problems)) || problems.length > 0;
  };
  // `depends_on: a` gets no brackets when `a` is renamed.
  const asTyped = ([key, value]: [string, Json | undefined]): [string, Json | undefined] => {
    const old = values.get(key);
    if (key !== 'depends_on' || old?.kind !== 'scalar' || isNull(old) || !Array.isArray(value)) return [key, value];
    const [first = null] = value;
    return [key, isDeepStrictEqual(readField(key, fromJson(first), []), value) ? first : value];
  };
  return new Map([...changes].filter(isReal).map(asTyped));
}

function intendedPhase(item: YamlNode, changes: KeyChanges): Phase | undefined {
  const changed = fromJson(Object.fromEntries(changes)) as Mapping;
  const kept = pairsOf(item, identifyKey).filter(({ key }) => !changes.has(identifyKey(key)));
  return readPhase({ ...changed, pairs: [...kept, ...changed.pairs] }).phase;
}

function withMembersChanged(phases: (Phase | undefined)[], { removed, added }: ListChanges): (Phase | undefined)[] {
  if (removed.size === 0 && added.size === 0) return phases;
  const after = (index: number) => (added.get(index) ?? []).map((fields) => readPhase(fromJson(fields)).phase);
  return [...after(-1), ...phases.flatMap((phase, index) => [...(removed.has(index) ? [] : [phase]), ...after(index)])];
}

/** The edited plan, and the phases that it should have. */
function write(plan: PlanDocument, edits: readonly ListEdit[], oneLine: boolean) {
  const net = netChanges(plan.list.entries, edits);
  const list = listFor(plan, net);
  const editor = new YamlEditor(plan.head, oneLine);
  const phases = plan.list.entries.map(({ phase }) => phase);
  for (const [index, given] of net.changed) {
    const item = list.item(index);
    const changes = realChanges(item, given);
    if (item.kind === 'mapping') editor.setKeys(item, changes, identifyKey, (key) => phaseKeyName(key) !== undefined);
    else if (changes.size > 0) editor.override(item, changes);
    phases[index] = intendedPhase(item, changes);
  }
  changeList(editor, plan, list, net);
  const head = editor.finish(list.root);
  return { result: head === plan.head ? plan : plan.withHead(head), intended: withMembersChanged(phases, net) };
}

/** Edits that give back their old values to the phases that inherit from an edited one through `<<`. */
function restoreInherited({ list }: PlanDocument, intended: readonly (Phase | undefined)[]): ListEdit[] {
  return list.entries.flatMap(({ phase }, index): ListEdit[] => {
    const wanted = intended[index];
    if (!phase || !wanted || phase.id !== wanted.id || isSamePhase(phase, wanted)) return [];
    return [{ op: 'set', id: phase.id, fields: fieldsBetween(flatFields(phase), flatFields(wanted)) }];
  });
}

function describeEdit(edit: ListEdit): string {
  if (edit.op === 'add') return `add the phase ${quoted(edit.phase.id)}`;
  if (edit.op === 'remove') return `remove the phase ${quoted(edit.id)}`;
  const values = entriesOf(edit.fields).map(([key, value]) => `${key} to ${JSON.stringify(value).slice(0, 80)}`);
  return `in the phase ${quoted(edit.id)}, set ${values.join(', ')}`;
}

function editList(plan: PlanDocument, edits: readonly ListEdit[]): PlanDocument {
  if (edits.length === 0) return plan;
  checkDepth(PLAN_FILE, edits);
  const wanted = (): string => edits.slice(0, 5).map(describeEdit).join('; ');
  return checkedEdit(PLAN_FILE, wanted, (oneLine) => {
    const { result, intended } = write(plan, edits, oneLine);
    const isIntended = ({ list: { entries } }: PlanDocument): boolean =>
      entries.length === intended.length && entries.every(({ phase }, index) => isSamePhase(phase, intended[index]));
    if (isIntended(result)) return result;
    if (!plan.head.includes('<<')) return undefined;
    const pinned = write(result, restoreInherited(result, intended), oneLine).result;
    return isIntended(pinned) ? new PlanDocument(pinned.bytes, pinned.head, plan.encoding, plan) : undefined;
  });
}

function rename(plan: PlanDocument, from: string, to: string): PlanDocument {
  if (!plan.byId.has(from) || plan.byId.has(to)) return plan;
  const links = relink(plan, (id) => (id === from ? [to] : undefined));
  const renamed = editList(plan, [...links, { op: 'set', id: from, fields: { id: to } }]);
  const section = plan.section(from);
  const retitled = section && retitle(renamed, section.heading, from, to);
  if (!retitled) return renamed;
  const borrowers = plan.phases.filter((phase) => borrowedTitle(phase) && plan.section(phase.id) === section);
  const fields = { brief_from: retitled.title };
  const edits = borrowers.map(({ id }): ListEdit => ({ op: 'set', id: id === from ? to : id, fields }));
  return editList(retitled.plan, edits);
}

const isListEdit = (edit: PlanEdit): edit is ListEdit => edit.op !== 'rename' && edit.op !== 'move';

/** Changes only the bytes of the values that change. The result has been read again and compared with the intent. */
export function editPlan(plan: PlanDocument, edits: readonly PlanEdit[]): PlanDocument {
  const at = edits.findIndex((edit) => !isListEdit(edit));
  const batch = (at < 0 ? edits : edits.slice(0, at)).filter(isListEdit);
  const edited = editList(withoutBriefs(plan, batch), batch);
  const next = edits[at];
  if (!next || isListEdit(next)) return edited;
  const revised = next.op === 'rename' ? rename(edited, next.id, next.to) : movePhase(edited, next.id, next.before);
  return editPlan(revised, edits.slice(at + 1));
}

/** A plan of just these phases and their briefs, each as it was typed. */
export function planArchiveOf(plan: PlanDocument, ids: ReadonlySet<string>, number: number): Archive {
  const removals = plan.phases.flatMap(({ id }): PlanEdit[] => (ids.has(id) ? [] : [{ op: 'remove', id }]));
  const { head } = editPlan(plan, removals);
  const { prose } = plan;
  const sections = [...new Set([...ids].flatMap((id) => plan.section(id) ?? []))].sort((a, b) => a.start - b.start);
  const title = `\n# Archived phases\n\nMoved here from [PLAN.md](../../PLAN.md) by phaseline.\n\n`;
  const text = head + withLineEnds(title, lineEndOf(head)) + sections.map((each) => plan.textOf(each, prose)).join('');
  // The number keeps the archives in order; the digest tells one clone's from another's.
  const name = `plan-${String(number).padStart(3, '0')}-${digest(text, 8)}.md`;
  return { name, bytes: encodeText(text, plan.encoding) };
}

/** The title with each whole-word mention of `from` in turn replaced. */
function replacements(title: string, from: string, to: string, flags: string): string[] {
  const literal = from.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const mentions = title.matchAll(new RegExp(`(?<![\\p{L}\\p{N}]-?)${literal}(?!-?[\\p{L}\\p{N}])`, flags));
  return [...mentions].map(({ index, 0: word }) => title.slice(0, index) + to + title.slice(index + word.length));
}

/** Makes a heading name the phase that `plan` now calls `to`. Nothing if it does so as it is, by the phase's name. */
function retitle(plan: PlanDocument, heading: Heading, from: string, to: string) {
  const old = heading.title.trim();
  const match = matcherFor(plan);
  const titles = [...replacements(old, from, to, 'gu'), old, ...replacements(old, from, to, 'giu')];
  const fitting = titles.find((each) => match(each)?.ids.includes(to));
  // A heading that it only borrows stays as it is.
  if (fitting === old || (!fitting && plan.section(to)?.heading.start === heading.start)) return undefined;
  const title = fitting ?? `\`${to}\``;
  const { prose } = plan;
  const start = prose.indexOf(old, heading.start);
  return { plan: plan.withProse(applySplices(prose, [{ start, end: start + old.length, text: title }])), title };
}

/** Takes out the briefs that go with their phases. */
function withoutBriefs(plan: PlanDocument, edits: readonly ListEdit[]): PlanDocument {
  const removals = edits.filter((edit) => edit.op === 'remove');
  const going = new Set(removals.flatMap(({ id, brief }) => (brief && brief === briefDigest(plan, id) ? id : [])));
  if (going.size === 0) return plan;
  const sections = new Set([...going].flatMap((id) => plan.section(id) ?? []));
  for (const { id } of plan.phases) {
    const needed = !going.has(id) && plan.section(id);
    if (needed) sections.delete(needed);
  }
  const { prose } = plan;
  const cuts = [...sections].map((section) => {
    const { start } = section.heading;
    return { start, end: start + plan.textOf(section, prose).length, text: '' };
  });
  return plan.withProse(applySplices(prose, cuts));
}

export function briefDigest(plan: PlanDocument, id: string): string {
  return digest([plan.section(id)?.heading.title, plan.brief(id)]);
}
