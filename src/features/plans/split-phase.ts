import { z } from 'zod';
import { parseArguments, phaseId, text } from '../../core/arguments.js';
import type { Transaction } from '../../core/transaction.js';
import { splitLines } from '../../model/audit/lineage.js';
import { relink } from '../../model/dependencies.js';
import { isLocked } from '../../model/gates.js';
import { entriesOf, fieldsBetween, isBlank } from '../../model/json.js';
import { looserGates, widensScope } from '../../model/loosening.js';
import { some } from '../../model/names.js';
import { APPROVAL_KEYS, fieldsOf, isFinished, type Phase, type PhaseFields, type PlanEdit } from '../../model/phase.js';
import { lockedRefusal } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { handDownQuestions } from '../../work/attempt/questions.js';
import { requireNotRunning } from '../../work/attempt/rename-phase.js';
import { unmergedBranch } from '../../work/attempt/status-change.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { requireNewIds, toFields } from './add-phases.js';
import { gateFields, planFields } from './phase-arguments.js';

/** What a part may say of itself. All else is as the phase had it. */
const partSchema = z.strictObject({ id: phaseId, name: text.optional(), ...planFields, ...gateFields });

type Part = z.output<typeof partSchema>;

const PARTS = { name: 'revise_plan', input: z.strictObject({ into: z.array(partSchema) }) };

export function readParts(into: readonly unknown[]): Part[] {
  return parseArguments(PARTS, { into: into.map((part) => (typeof part === 'object' ? part : { id: part })) }).into;
}

/** Checks and dependencies add up. An approval was for the whole and is asked for again, but a denial holds. */
function fieldsOfPart(tx: Transaction, phase: Phase, part: Part, name: string, hasWork: boolean): PhaseFields {
  const { status: _pending, ...own } = toFields(tx, { ...part, name });
  const inherited = Object.fromEntries(entriesOf(fieldsOf(phase)));
  if (phase.approval_status !== 'denied') for (const key of APPROVAL_KEYS) delete inherited[key];
  if (phase.status === 'in_progress' && !hasWork) inherited.status = 'pending';
  const fields = {
    ...inherited,
    ...own,
    ...(part.parallel === false && { parallel: undefined }),
    ...(part.require_approval === false && phase.require_approval && { require_approval: false }),
    ...(part.require_review === false && phase.require_review && { require_review: false }),
    depends_on: [...new Set([...phase.depends_on, ...(part.depends_on ?? [])])],
    verify: [...new Set([...phase.verify, ...(part.verify ?? [])])],
  };
  // An empty `prove` asks for no proof.
  const kept = entriesOf(fields).filter(([key, value]) => !isBlank(value) || key === 'prove' || key in phase.extra);
  return Object.fromEntries(kept) as PhaseFields;
}

/** One part takes over the phase's lines, so that its comments stay. The others go around it, in the order given. */
function editsFor(tx: Transaction, phase: Phase, parts: readonly PhaseFields[]): PlanEdit[] {
  const ids = parts.map(({ id }) => id);
  const at = Math.max(0, ids.indexOf(phase.id));
  const heir = parts[at] as PhaseFields;
  const others = parts.toSpliced(at, 1);
  const fields = fieldsBetween(new Map(entriesOf(fieldsOf(phase))), new Map(entriesOf(heir)));
  const replacedBy = (next: string[]) => (id: string) => (id === phase.id ? next : undefined);
  return [
    ...relink(tx.plan, replacedBy(ids), replacedBy([heir.id])),
    { op: 'set', id: phase.id, fields },
    ...others.map((part, index): PlanEdit => ({ op: 'add', phase: part, after: (others[index - 1] ?? heir).id })),
    ...ids.slice(0, at).map((id): PlanEdit => ({ op: 'move', id, before: heir.id })),
  ];
}

function requireSameGates(tx: Transaction, phase: Phase, id: string): void {
  const part = tx.phase(id);
  const looser = looserGates(tx.rules, phase, part);
  if (widensScope(tx.rules, phase, part)) looser.push('the enforced file_scope was widened');
  if (looser.length === 0) return;
  if (!tx.call.isPerson) {
    const message = `The part "${id}" would be held to less than "${phase.id}" is: ${some(looser)}.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Leave that out, and tell the person what should change.');
  }
  tx.decide({ action: 'checks changed', phase: id, note: `split from "${phase.id}", and for it ${some(looser)}` });
}

/** Replaces a phase by its parts, and gives their ids. One that keeps the id carries on its work and its records. */
export async function splitPhase(tx: Transaction, phase: Phase, given: readonly Part[], reason?: string) {
  if (isFinished(phase)) {
    const message = `Phase "${phase.id}" is ${phase.status}, so there is nothing left to split.`;
    throw new Refusal('INVALID_TRANSITION', message, 'Add a new phase for further work.');
  }
  if (isLocked(phase, tx.rules) && !tx.call.isPerson) throw lockedRefusal(phase);
  const ids = given.map(({ id }) => id);
  const keeper = ids.indexOf(phase.id);
  if (keeper < 0) {
    const hint = `Give the id "${phase.id}" to the part that carries that work on.`;
    const branch = await unmergedBranch(tx.project, tx, phase);
    if (branch) throw new Refusal('INVALID_TRANSITION', `Phase "${phase.id}" has work on ${branch}.`, hint);
    requireNotRunning(tx, phase, 'split');
  }
  requireNewIds(tx, keeper < 0 ? ids : ids.toSpliced(keeper, 1));
  const parts = given.map((part, at) => {
    const name = part.name ?? (at === keeper ? phase.name : `${phase.name} (${at + 1}/${given.length})`);
    return fieldsOfPart(tx, phase, part, name, at === keeper);
  });
  const brief_from = tx.plan.section(phase.id)?.heading.title.trim();
  handDownQuestions(tx, phase, ids);
  tx.edit(editsFor(tx, phase, parts));
  if (brief_from)
    tx.edit(ids.flatMap((id) => (tx.plan.section(id) ? [] : { op: 'set' as const, id, fields: { brief_from } })));
  const owed = tx.state.owed.find((each) => each.phase === phase.id);
  const others = tx.state.owed.filter((each) => each !== owed);
  if (owed) tx.state = { ...tx.state, owed: [...others, ...ids.map((id) => ({ ...owed, phase: id }))] };
  tx.decide(...splitLines(phase.id, ids, reason));
  for (const id of ids) requireSameGates(tx, phase, id);
  const covering = given.flatMap(({ id, covers }) => (covers ? tx.phase(id) : []));
  tx.warnings.push(...unknownCovers(tx, covering));
  return ids;
}
