import { z } from 'zod';
import { parseArguments, phaseId, text } from '../../core/arguments.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { LENIENT } from '../../files/plan/read-phase.js';
import { renameIn, splitLines, splitNote } from '../../model/audit/lineage.js';
import { freedSince, relink } from '../../model/dependencies.js';
import { hasLapsed, isLocked } from '../../model/gates.js';
import { entriesOf, fieldsBetween, isBlank } from '../../model/json.js';
import { looserGates, removalNote, widensScope } from '../../model/loosening.js';
import { commandFor, shortList } from '../../model/names.js';
import {
  APPROVAL_KEYS,
  fieldsOf,
  isFinished,
  isSession,
  type Phase,
  type PhaseFields,
  type PlanEdit,
} from '../../model/phase.js';
import { type BriefedPlan, isItem, lockedRefusal } from '../../model/readiness.js';
import { advice, Refusal, toolNamed } from '../../model/refusal.js';
import { renamePhase, requireNotRunning, unmergedBranch, warnOfFreed } from '../../work/attempt/change-phase.js';
import { handDownQuestions } from '../../work/attempt/questions.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { saveComments } from '../../work/records/archived-phases.js';
import { defineOperation } from '../define-operation.js';
import { fetchClaimsForDecision } from '../team/mode.js';
import { gateFields, planFields, requireNewIds, toFields } from './edit-phases.js';

const input = z.strictObject({
  action: z.enum(['split', 'rename', 'move', 'remove']),
  phase_id: phaseId,
  // The schema names the usual form in short. A part may have more fields, or be an id alone.
  into: z
    .array(z.unknown().meta({ type: 'object', properties: { id: { type: 'string' }, name: { type: 'string' } } }))
    .optional()
    .describe('split: the parts, as in add_phases. One that keeps the id keeps the work'),
  to: z.string().optional().describe('rename: the new id'),
  before: z.string().optional().describe('move: an id; else last'),
  reason: z.string().optional(),
});

export type Revision = {
  action: z.output<typeof input>['action'];
  /** After a rename, the new id. */
  phase_id: string;
  /** The id before a rename. */
  from?: string;
  /** The parts of a split. */
  into?: string[];
  /** The phase that comes next after a move, and the one that came next before the change; null at the end. */
  before?: string | null;
  was_before?: string | null;
  /** The open phases that depended on it, and those of them that now wait for nothing. */
  dependents?: string[];
  freed?: string[];
  already?: true;
};

/** The one argument that each action takes beside the id. */
const ARGUMENTS = { split: 'into', rename: 'to', move: 'before' } as const;

function requireArgumentsOfAction(given: z.output<typeof input>): void {
  const { action, into = [], to } = given;
  for (const [other, key] of Object.entries(ARGUMENTS)) {
    if (other === action || !given[key]?.length) continue;
    throw new Refusal('INVALID_ARGUMENT', `${key} goes with ${other}, not with ${action}.`, 'Leave it out.');
  }
  if (action === 'split' && into.length < 2)
    throw new Refusal('INVALID_ARGUMENT', 'A split needs two parts or more.', 'List them in into, each with an id.');
  if (action === 'rename' && !to) throw new Refusal('INVALID_ARGUMENT', 'A rename needs the new id.', 'Pass it as to.');
}

function idAfter({ plan }: Transaction, id: string): string | null {
  return plan.phases[plan.phases.findIndex((phase) => phase.id === id) + 1]?.id ?? null;
}

function move(tx: Transaction, { id }: Phase, before: string | undefined, reason?: string): void {
  if (before !== undefined) tx.phase(before);
  if (before === id)
    throw new Refusal('INVALID_ARGUMENT', `Phase "${id}" cannot go before itself.`, 'Name another phase.');
  if (idAfter(tx, id) === (before ?? null)) return;
  tx.edit([{ op: 'move', id, before }]);
  const place = before === undefined ? 'to the end' : `before "${before}"`;
  tx.logLines({ action: 'moved', phase: id, note: reason ? `${place}: ${reason}` : place });
}

function warnOfLapsed(tx: Transaction, old: BriefedPlan, dependents: readonly string[]): void {
  const lapsed = (plan: BriefedPlan, id: string): boolean =>
    hasLapsed(plan.byId.get(id) as Phase, () => plan.brief(id));
  const ids = dependents.filter((id) => lapsed(tx.plan, id) && !lapsed(old, id)).map((id) => `"${id}"`);
  if (ids.length > 0)
    tx.warnings.push(`With other dependencies, these need a person's approval again: ${shortList(ids)}.`);
}

/** The reply to a call that is repeated, as after a crash: the plan is as it asks, and the log says why. */
function alreadyDone({ plan, log }: Transaction, given: z.output<typeof input>): Revision | undefined {
  const { action, phase_id, to = '' } = given;
  const into = action === 'split' ? readParts(given.into ?? []).map(({ id }) => id) : undefined;
  const successors = into ?? (action === 'rename' ? [to] : []);
  if (!successors.every((id) => plan.byId.has(id)) || (plan.byId.has(phase_id) && !into?.includes(phase_id)))
    return undefined;
  const isLogged = log?.records.some((record) => {
    if (action === 'rename') return renameIn(record)?.from === phase_id && record.phase === to;
    if (record.type !== 'decision' || record.phase !== phase_id) return false;
    return into
      ? record.action === 'split' && record.note?.startsWith(splitNote(into))
      : action === 'remove' && record.action === 'removed';
  });
  if (!isLogged) return undefined;
  return { action, phase_id, into, ...(action === 'rename' && { phase_id: to, from: phase_id }), already: true };
}

async function revise(tx: Transaction, given: z.output<typeof input>): Promise<Revision> {
  const { action, phase_id, into = [], to = '', before, reason } = given;
  const { plan } = tx;
  const phase = tx.phase(phase_id);
  const reply = { action, phase_id, was_before: idAfter(tx, phase_id) };
  if (action === 'move') {
    move(tx, phase, before || undefined, reason);
    return { ...reply, before: idAfter(tx, phase_id) };
  }
  if (isSession(phase) || isItem(plan, phase)) {
    const message = `"${phase_id}" belongs to a review session, which goes by its ids.`;
    throw new Refusal('INVALID_ARGUMENT', message, advice`Change or skip it with ${toolNamed('obo_*')}.`);
  }
  const dependents = plan.phases
    .filter((other) => !isFinished(other) && other.depends_on.includes(phase_id))
    .map(({ id }) => id);
  if (tx.rules.remote) tx.warnings.push('Other clones hear of this at the next landing, or by: phaseline sync');
  if (action === 'rename') {
    await renamePhase(tx, phase, to, reason);
    return { action, phase_id: to, from: phase_id, dependents };
  }
  const parts = action === 'split' ? await splitPhase(tx, phase, readParts(into), reason) : undefined;
  if (!parts) await removePhase(tx, phase, reason);
  warnOfLapsed(tx, plan, dependents);
  const freed = parts ? undefined : freedSince(plan, tx.plan).map(({ id }) => id);
  return { ...reply, into: parts, dependents, freed };
}

export const revisePlan = defineOperation({
  name: 'revise_plan',
  description: 'Split, rename, move or remove a phase. Dependents follow; gates, checks and locks stay.',
  destructive: true,
  input,
  async run(given, project, call): Promise<Revision> {
    requireArgumentsOfAction(given);
    if (given.action !== 'move') await fetchClaimsForDecision(project, call);
    return transact(project, call, async (tx) => alreadyDone(tx, given) ?? revise(tx, given));
  },
});

/** A new phase of the same id would come without the gates, the checks and the failures of this one. */
function requireNoGatesLost(tx: Transaction, phase: Phase): void {
  if (isLocked(phase, tx.rules)) throw lockedRefusal(phase);
  // A scope is judged if the phase is added again.
  const lost = removalNote({ ...tx.rules, scope: 'warn' }, phase);
  if (!lost && !tx.state.owed.some((owed) => owed.phase === phase.id)) return;
  const message = `Only a person may remove phase "${phase.id}": it would be ${lost ?? 'rid of checks that it still owes'}.`;
  const hint = advice`Set it to skipped with ${toolNamed('update_phase')}, or ask the person to run: ${commandFor('remove', phase.id)}`;
  throw new Refusal('INVALID_ARGUMENT', message, hint);
}

/** Takes a phase out of the list. What waited for it now waits for what it waited for. */
async function removePhase(tx: Transaction, phase: Phase, reason?: string): Promise<void> {
  const { id, depends_on, parent } = phase;
  if (phase.status === 'completed') {
    const hint = 'To clear finished phases from the plan, run: phaseline archive';
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" is completed, and stays on record.`, hint);
  }
  requireNotRunning(tx, phase, 'removed');
  const branch = await unmergedBranch(tx.project, tx, phase);
  if (branch) {
    const hint = advice`Set it to skipped with ${toolNamed('update_phase')}, which keeps the branch.`;
    throw new Refusal('INVALID_TRANSITION', `Phase "${id}" has work on ${branch}, which is not merged.`, hint);
  }
  if (!tx.call.isPerson) requireNoGatesLost(tx, phase);
  warnOfFreed(tx, phase, id, 'removing');
  const before = tx.plan;
  const links = relink(
    before,
    (other) => (other !== id ? undefined : phase.status === 'skipped' ? [] : depends_on),
    (other) => (other === id ? [parent ?? []].flat() : undefined),
  );
  tx.edit([...links, { op: 'remove', id }]);
  saveComments(tx, before.bytes);
  tx.logLines({ action: 'removed', phase: id, note: reason });
  const lost = removalNote(tx.rules, phase);
  if (lost) tx.logLines({ action: 'checks changed', phase: id, note: lost });
}

/** What a part may say of itself. All else is as the phase had it. */
const partSchema = z.strictObject({ id: phaseId, name: text.optional(), ...planFields, ...gateFields });

type Part = z.output<typeof partSchema>;

const PARTS = { name: 'revise_plan', input: z.strictObject({ into: z.array(partSchema) }) };

function readParts(into: readonly unknown[]): Part[] {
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
  // An empty `prove` asks for no proof, and a lenient key may be the plan's own.
  const kept = entriesOf(fields).filter(([key, value]) => !isBlank(value) || LENIENT.has(key) || key in phase.extra);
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
    const message = `The part "${id}" would be held to less than "${phase.id}" is: ${shortList(looser)}.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Leave that out, and tell the person what should change.');
  }
  tx.logLines({
    action: 'checks changed',
    phase: id,
    note: `split from "${phase.id}", and for it ${shortList(looser)}`,
  });
}

/** Replaces a phase by its parts, and gives their ids. One that keeps the id carries on its work and its records. */
async function splitPhase(tx: Transaction, phase: Phase, given: readonly Part[], reason?: string) {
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
  tx.logLines(...splitLines(phase.id, ids, reason));
  for (const id of ids) requireSameGates(tx, phase, id);
  const covering = given.flatMap(({ id, covers }) => (covers ? tx.phase(id) : []));
  tx.warnings.push(...unknownCovers(tx, covering));
  return ids;
}
