/**
 * SPEC.md and PLAN.md as they are in force: the working files, with the earlier value in the place of each held change.
 * Calls work from these and commits hold these. The working files are never written from them.
 */
import { isDeepStrictEqual } from 'node:util';
import { decodeControlFile, openControlText } from '../../files/control-text.js';
import { setRules } from '../../files/front-matter/edit.js';
import { editPlan } from '../../files/plan/edit.js';
import type { PlanDocument } from '../../files/plan/plan-file.js';
import { readSpec, SPEC_FILE, type SpecDocument } from '../../files/spec/spec-file.js';
import { type HeldChange, isRemoval } from '../../model/held-changes.js';
import type { Json } from '../../model/json.js';
import type { PhaseFields, PlanEdit } from '../../model/phase.js';
import type { BriefedPlan } from '../../model/readiness.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { DEFAULT_RULES, RULE_NAMES, type Rules } from '../../model/rules.js';
import { encodeText } from '../../model/text/encoding.js';
import { type Documents, isValid } from './control-files.js';
import type { HeldOnBranch } from './state.js';

function partsOf({ bytes }: SpecDocument) {
  const { text, encoding } = decodeControlFile(SPEC_FILE, bytes);
  const bodyStart = openControlText(SPEC_FILE, text)?.bodyStart ?? 0;
  return { front: text.slice(0, bodyStart), body: text.slice(bodyStart), encoding };
}

/** The text up to the end of the front matter. */
export function frontOf(spec: SpecDocument | undefined): string {
  return spec ? partsOf(spec).front : '';
}

export function rulesInForce(rules: Rules, changes: readonly HeldChange[]): Rules {
  const kept = changes.flatMap(({ phase, kept }) => (phase === undefined ? Object.entries(kept) : []));
  if (kept.length === 0) return rules;
  return { ...rules, ...Object.fromEntries(kept.map(([key, value]) => [key, value ?? undefined])) };
}

/** The earlier front matter stays byte for byte, but for the values that have taken effect since. */
function specInForce(spec: SpecDocument, { changes, front }: HeldOnBranch): SpecDocument {
  const rules = rulesInForce(spec.rules, changes);
  if (rules === spec.rules) return spec;
  const { body, encoding } = partsOf(spec);
  const earlier = front + body || '---\n---\n';
  const edited = unlessUnreadable(() => {
    const old = readSpec(encodeText(earlier, encoding)).rules;
    const differing = RULE_NAMES.filter((name) => !isDeepStrictEqual(old[name], rules[name]));
    // `land: squash` also sets `merge_style`, so replacing it must write that key out.
    if (differing.includes('land') && rules.merge_style !== DEFAULT_RULES.merge_style) differing.push('merge_style');
    const values = new Map<string, Json | undefined>(differing.map((name) => [name, rules[name]]));
    const result = readSpec(encodeText(setRules(SPEC_FILE, earlier, values), encoding));
    return RULE_NAMES.every((name) => isDeepStrictEqual(result.rules[name], rules[name])) ? result : undefined;
  });
  return { ...spec, rules, bytes: edited?.bytes ?? encodeText(earlier, encoding) };
}

/** The edits that put the values in force into the plan. */
function keepingEdits(plan: PlanDocument, changes: readonly HeldChange[]): PlanEdit[] {
  const exists = (id: Json | undefined): boolean =>
    plan.byId.has(String(id)) || changes.some((change) => isRemoval(change) && change.phase === id);
  return changes.flatMap((change): PlanEdit[] => {
    const { phase: id, kept } = change;
    if (id === undefined) return [];
    const fields = {
      ...kept,
      ...(Array.isArray(kept.depends_on) && { depends_on: kept.depends_on.filter(exists) }),
      ...(kept.parent && !exists(kept.parent) && { parent: null }),
    };
    if (isRemoval(change)) return [{ op: 'add', phase: fields as PhaseFields }];
    return [{ op: 'set', id, fields: fields as Record<string, Json> }];
  });
}

function planInForce(plan: PlanDocument, { changes }: HeldOnBranch): PlanDocument & BriefedPlan {
  const edits = isValid(plan) ? keepingEdits(plan, changes) : [];
  if (edits.length === 0) return plan;
  const whole = editPlan(plan, edits);
  // A dependency that was turned round cannot be put back beside the new one, so its phase waits for the person.
  const isCircular = !isValid(whole);
  const links = ['depends_on', 'parent'];
  const rest = changes.filter(({ key }) => key !== 'id' && !links.includes(key));
  const edited = isCircular ? editPlan(plan, keepingEdits(plan, rest)) : whole;
  const stopping = ['id', 'status', ...(isCircular ? links : [])];
  const disputed = new Map(
    changes.flatMap(({ phase, key, notes }) => (phase && stopping.includes(key) ? [[phase, notes.join('; ')]] : [])),
  );
  // A copy, since the plan as it was read is shared.
  return Object.assign(edited.withHead(edited.head), { disputed });
}

/** Caches by document, for as long as the same changes are held. */
function cached<Document extends object>(make: (document: Document, held: HeldOnBranch) => Document) {
  const known = new WeakMap<Document, { held: HeldOnBranch; result: Document }>();
  return (document: Document | undefined, held: HeldOnBranch): Document | undefined => {
    if (!document) return undefined;
    const last = known.get(document);
    const result = last?.held === held ? last.result : make(document, held);
    known.set(document, { held, result });
    return result;
  };
}

const [specOf, planOf] = [cached(specInForce), cached(planInForce)];

export function inForce(documents: Documents, held: HeldOnBranch | undefined): Documents {
  return held ? { ...documents, spec: specOf(documents.spec, held), plan: planOf(documents.plan, held) } : documents;
}
