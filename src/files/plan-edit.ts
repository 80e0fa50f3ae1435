import { isDeepStrictEqual } from 'node:util';
import type { Json } from '../plan/json.js';
import type { Phase, PlanEdit } from '../plan/phase.js';
import { quoted } from '../plan/validate.js';
import { encodeText, isSingleByte, lineEndOf } from './encoding.js';
import { fieldsBetween } from './field-merge.js';
import { checkDepth, checkedEdit } from './front-matter.js';
import { parseBlock } from './front-matter-block.js';
import type { Note } from './lines.js';
import { flatFields, identifyKey, isSamePhase, readField, readPhase } from './phase-fields.js';
import { ParsedPlan } from './plan-document.js';
import { PLAN_FILE } from './plan-layout.js';
import { changeList, outlinedList, type PhaseList, wholeList } from './plan-list-edit.js';
import { fieldsOfRow, type Row, rowsAfter } from './plan-rows.js';
import { canonicalKey } from './spellings.js';
import { type KeyChanges, type KeyRules, YamlEditor } from './yaml/editor.js';
import { entriesOf, fromJson, type Mapping, pairsOf, type YamlNode } from './yaml/nodes.js';
import type { Style } from './yaml/render.js';

const PHASE_KEY_RULES: KeyRules = { identify: identifyKey, isText: (key) => canonicalKey(key) !== undefined };

/** The changes that alter what the phase means. Removing a key that is there always counts. */
function realChanges(item: YamlNode, changes: KeyChanges): KeyChanges {
  const values = new Map(pairsOf(item, identifyKey).map(({ key, value }) => [identifyKey(key), value]));
  const isReal = ([key, value]: [string, Json | undefined]): boolean => {
    if (value === undefined) return values.has(key);
    const problems: Note[] = [];
    const before = readField(key, values.get(key), problems);
    return !isDeepStrictEqual(before, readField(key, fromJson(value), problems)) || problems.length > 0;
  };
  return new Map([...changes].filter(isReal));
}

function intendedPhase(item: YamlNode, changes: KeyChanges): Phase | undefined {
  const changed = fromJson(Object.fromEntries(changes)) as Mapping;
  const kept = pairsOf(item, identifyKey).filter(({ key }) => !changes.has(identifyKey(key)));
  return readPhase({ ...changed, pairs: [...kept, ...changed.pairs] }).phase;
}

/** Only the touched items are parsed, unless others may refer to them or the list itself is replaced. */
function listFor(plan: ParsedPlan, rows: readonly Row[]): PhaseList {
  const { entries, outline } = plan.layout;
  const touchesAnchor = (row: Row): boolean =>
    (row.removed || row.changes !== undefined) && (entries[row.index ?? -1]?.defines.size ?? 0) > 0;
  const keepsAnItem = rows.some((row) => row.index !== undefined && !row.removed);
  if (outline && keepsAnItem && !rows.some(touchesAnchor)) return outlinedList(plan, outline.indent);
  return wholeList(plan.block && parseBlock(PLAN_FILE, plan.text, plan.block));
}

function write(
  plan: ParsedPlan,
  edits: readonly PlanEdit[],
  style: Style,
): { result: ParsedPlan; intended: (Phase | undefined)[] } {
  const rows = rowsAfter(plan.layout.entries, edits);
  const list = listFor(plan, rows);
  const editor = new YamlEditor(plan.text, style);
  const intended = rows
    .filter((row) => !row.removed)
    .map((row) => {
      if (row.index === undefined) return readPhase(fromJson(fieldsOfRow(row))).phase;
      if (!row.changes) return plan.layout.entries[row.index]?.phase;
      const item = list.item(row.index);
      const changes = realChanges(item, row.changes);
      if (item.kind === 'mapping') editor.setKeys(item, changes, PHASE_KEY_RULES);
      else if (changes.size > 0) editor.override(item, changes);
      return intendedPhase(item, changes);
    });
  changeList(editor, plan, list, rows);
  const text = editor.finish(list.root);
  const result = text === plan.text ? plan : new ParsedPlan(encodeText(text, plan.encoding), text, plan.encoding, plan);
  return { result, intended };
}

/** Edits that give back their old values to the phases that inherit from an edited one through `<<`. */
function pinsFor({ layout }: ParsedPlan, intended: readonly (Phase | undefined)[]): PlanEdit[] {
  const pins: PlanEdit[] = [];
  layout.entries.forEach(({ phase }, index) => {
    const wanted = intended[index];
    if (!phase || !wanted || phase.id !== wanted.id || isSamePhase(phase, wanted)) return;
    pins.push({ op: 'set', id: phase.id, fields: fieldsBetween(flatFields(phase), flatFields(wanted)) });
  });
  return pins;
}

function describeEdit(edit: PlanEdit): string {
  if (edit.op === 'add') return `add the phase ${quoted(edit.phase.id)}`;
  if (edit.op === 'remove') return `remove the phase ${quoted(edit.id)}`;
  const values = entriesOf(edit.fields).map(([key, value]) => `${key} to ${JSON.stringify(value).slice(0, 80)}`);
  return `in the phase ${quoted(edit.id)}, set ${values.join(', ')}`;
}

export function applyEdits(plan: ParsedPlan, edits: readonly PlanEdit[]): ParsedPlan {
  checkDepth(PLAN_FILE, edits);
  const style = { lineBreak: lineEndOf(plan.text), latin1: isSingleByte(plan.encoding) };
  const wanted = (): string => edits.slice(0, 5).map(describeEdit).join('; ');
  return checkedEdit(PLAN_FILE, style, wanted, (tried) => {
    const { result, intended } = write(plan, edits, tried);
    const isIntended = ({ layout: { entries } }: ParsedPlan): boolean =>
      entries.length === intended.length && entries.every(({ phase }, index) => isSamePhase(phase, intended[index]));
    if (isIntended(result)) return result;
    if (!plan.text.includes('<<')) return undefined;
    const pinned = write(result, pinsFor(result, intended), tried).result;
    return isIntended(pinned) ? new ParsedPlan(pinned.bytes, pinned.text, plan.encoding, plan) : undefined;
  });
}
