/** Applies `PlanEdit`s to the text of PLAN.md, and checks the result by reading it again. */
import { isDeepStrictEqual } from 'node:util';
import { relink } from '../../model/dependencies.js';
import { entriesOf, fieldsBetween, type Json } from '../../model/json.js';
import { digest } from '../../model/names.js';
import type { ListEdit, Phase, PlanEdit } from '../../model/phase.js';
import { phaseKeyName } from '../../model/spellings.js';
import { encodeText, lineEndOf } from '../../model/text/encoding.js';
import { type PlacedProblem, withLineEnds } from '../../model/text/lines.js';
import { quoted } from '../../model/wording.js';
import type { Archive } from '../audit-log/archive.js';
import { checkDepth, checkedEdit } from '../front-matter/edit.js';
import { parseBlock } from '../front-matter/read.js';
import { type KeyChanges, type KeyRules, YamlEditor } from '../yaml/editor.js';
import { fromJson, isNull, type Mapping, pairsOf, type YamlNode } from '../yaml/nodes.js';
import { borrowedTitle } from './briefs.js';
import { retitle, withoutBriefs } from './edit-briefs.js';
import {
  changeList,
  type EditedList,
  type ListChanges,
  movePhase,
  netChanges,
  outlinedList,
  wholeList,
} from './edit-list.js';
import { PLAN_FILE } from './phase-list.js';
import { PlanDocument } from './plan-file.js';
import { flatFields, identifyKey, isSamePhase, readField, readPhase } from './read-phase.js';

const PHASE_KEY_RULES: KeyRules = { identify: identifyKey, isText: (key) => phaseKeyName(key) !== undefined };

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

/** Only the touched items are parsed, unless others may refer to them or the list itself is replaced. */
function listFor(plan: PlanDocument, { changed, removed }: ListChanges): EditedList {
  const { entries, outline } = plan.list;
  const touchesAnchor = [...changed.keys(), ...removed].some((index) => entries[index]?.defines.size);
  if (outline && removed.size < entries.length && !touchesAnchor) return outlinedList(plan, outline.indent);
  return wholeList(parseBlock(PLAN_FILE, plan.head, plan.block));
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
    if (item.kind === 'mapping') editor.setKeys(item, changes, PHASE_KEY_RULES);
    else if (changes.size > 0) editor.override(item, changes);
    phases[index] = intendedPhase(item, changes);
  }
  changeList(editor, plan, list, net);
  const head = editor.finish(list.root);
  return { result: head === plan.head ? plan : plan.withHead(head), intended: withMembersChanged(phases, net) };
}

/** Edits that give back their old values to the phases that inherit from an edited one through `<<`. */
function restoreInherited({ list }: PlanDocument, intended: readonly (Phase | undefined)[]): ListEdit[] {
  const pins: ListEdit[] = [];
  list.entries.forEach(({ phase }, index) => {
    const wanted = intended[index];
    if (!phase || !wanted || phase.id !== wanted.id || isSamePhase(phase, wanted)) return;
    pins.push({ op: 'set', id: phase.id, fields: fieldsBetween(flatFields(phase), flatFields(wanted)) });
  });
  return pins;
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
  return editList(
    retitled.plan,
    borrowers.map(({ id }) => ({ op: 'set', id: id === from ? to : id, fields })),
  );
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
  const { head } = editPlan(
    plan,
    plan.phases.filter(({ id }) => !ids.has(id)).map(({ id }) => ({ op: 'remove', id })),
  );
  const { prose } = plan;
  const sections = [...new Set([...ids].flatMap((id) => plan.section(id) ?? []))].sort((a, b) => a.start - b.start);
  const title = `\n# Archived phases\n\nMoved here from [PLAN.md](../../PLAN.md) by phaseline.\n\n`;
  const text = head + withLineEnds(title, lineEndOf(head)) + sections.map((each) => plan.textOf(each, prose)).join('');
  // The number keeps the archives in order; the digest tells one clone's from another's.
  const name = `plan-${String(number).padStart(3, '0')}-${digest(text, 8)}.md`;
  return { name, bytes: encodeText(text, plan.encoding) };
}
