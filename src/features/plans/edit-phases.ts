import { z } from 'zod';
import { parseIfJson, paths, phaseId, text } from '../../core/arguments.js';
import { shorten } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { freedSince } from '../../model/dependencies.js';
import { GATE_FLAGS } from '../../model/gates.js';
import { isBlank, isJsonObject, type Json, type JsonObject } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { looserAsNew, removalsIn } from '../../model/loosening.js';
import { shortList } from '../../model/names.js';
import {
  APPROVAL_MODES,
  APPROVAL_STATUSES,
  isDefault,
  PHASE_KEY_NAMES,
  type PHASE_KEYS,
  type PhaseFields,
  type PhaseKey,
  type PhaseKeyName,
  PRIORITY_LEVELS,
  phaseKey,
  STATUSES,
  type Status,
} from '../../model/phase.js';
import { advice, calling, describeProblem, Refusal, toolNamed, type Words } from '../../model/refusal.js';
import type { NamesWith, ValueOf, ValueSyntax } from '../../model/rules.js';
import { normaliseBoolean, normaliseStatus, phaseKeyName } from '../../model/spellings.js';
import { applyDecision, type GateDecision, requireValidDecision } from '../../work/attempt/approval.js';
import { showingNews } from '../../work/attempt/briefing.js';
import { changeFields, decideStatus, refuseGateBypass, refuseLoosenings } from '../../work/attempt/change-phase.js';
import { describePhase } from '../../work/attempt/describe-phase.js';
import { answerByResolution } from '../../work/attempt/questions.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation, transacting } from '../define-operation.js';
import { coordinatorOf, fetchClaimsForDecision } from '../team/mode.js';

type Group = NonNullable<PhaseKey['argument']>;

/** What a caller sends for a key. */
type Given<Name extends PhaseKeyName, Value = ValueOf<(typeof PHASE_KEYS)[Name]>> = Name extends 'priority'
  ? unknown
  : Value extends readonly string[]
    ? string[]
    : Exclude<Value, JsonObject>;

type Arguments<Of extends Group> = {
  [Name in NamesWith<typeof PHASE_KEYS, { argument: Of }>]: z.ZodOptional<z.ZodType<Given<Name>, Given<Name>>>;
};

function argumentFor(type: ValueSyntax): z.ZodType {
  if (type.is === 'texts' || type.is === 'ids' || type.is === 'paths') return paths;
  if (type.is === 'boolean') return z.boolean();
  if (type.is === 'whole number') return z.int().min(type.least);
  if (type.is === 'choice') return z.enum(type.names);
  // Clients differ on unions, so the schema names the usual form and the other is accepted too.
  return type.is === 'priority' ? z.unknown().meta({ type: 'string' }) : z.string();
}

function argumentsOf<Of extends Group>(group: Of): Arguments<Of> {
  const names = PHASE_KEY_NAMES.filter((name) => phaseKey(name).argument === group);
  return Object.fromEntries(names.map((name) => [name, argumentFor(phaseKey(name).type).optional()])) as Arguments<Of>;
}

export const planFields = argumentsOf('plan');
export const gateFields = argumentsOf('gate');
const stateFields = argumentsOf('state');

/** The arguments that have a hint, with it. The tool list gives these once, in `add_phases`. */
const hintedFields = Object.fromEntries(
  Object.entries({ ...planFields, ...gateFields }).flatMap(([name, schema]) => {
    const { hint } = phaseKey(name as PhaseKeyName);
    return hint ? [[name, schema.describe(hint)]] : [];
  }),
) as Pick<Arguments<'plan' | 'gate'>, NamesWith<typeof PHASE_KEYS, { hint: string }>>;

function readPriority(given: unknown): Json {
  const value = parseIfJson(given);
  if (value === '') return null;
  if (isJsonObject(value)) return value;
  const level = PRIORITY_LEVELS.find((name) => name === String(value).toLowerCase());
  if (level) return level;
  const hint = 'Use high, medium or low, or an object such as {"urgency": 4, "effort": 2}.';
  throw new Refusal('INVALID_ARGUMENT', `${shorten(JSON.stringify(value), 60)} is not a priority.`, hint);
}

export function statusNamed(given: string): Status {
  const status = normaliseStatus(given);
  if (status) return status;
  const hint = `Use one of: ${STATUSES.join(', ')}.`;
  throw new Refusal('INVALID_ARGUMENT', `"${shorten(given, 60)}" is not a status.`, hint);
}

type GivenPhase = { id: string; name: string } & Record<string, unknown>;

export function toFields(tx: Transaction, given: GivenPhase): PhaseFields {
  const refuse = (why: string, hint: Words): Refusal =>
    new Refusal('INVALID_ARGUMENT', `Phase "${given.id}": ${why}`, hint);
  const fields = new Map<string, Json>();
  for (const [typed, value] of Object.entries(given)) {
    const name = phaseKeyName(typed);
    const key = name ?? typed;
    if (fields.has(key)) throw refuse(`"${typed}" and "${key}" are the same key.`, 'Keep one of them.');
    const asksNoProof = key === 'prove' && Array.isArray(value);
    if ((isBlank(value) && !asksNoProof) || (key !== 'status' && isDefault(key, value))) continue;
    if (name && phaseKey(name).recorded) throw refuse(`${key} cannot be set here.`, 'Leave it out.');
    const gate = GATE_FLAGS.find((flag) => flag === key);
    const isOn = gate && normaliseBoolean(String(value));
    if (gate && isOn === false) {
      if (!tx.rules[gate]) continue;
      if (!tx.call.isPerson)
        throw refuse(`${key} is on for the project, and an agent cannot turn it off.`, 'Leave it out.');
    }
    fields.set(key, key === 'priority' ? readPriority(value) : (isOn ?? (value as Json)));
  }
  const status = statusNamed(String(fields.get('status') ?? 'pending'));
  if (status === 'in_progress' || status === 'failed')
    throw refuse(`a new phase cannot be ${status}.`, advice`Add it as pending, then ${calling('start_phase')}.`);
  if (fields.has('approval_status')) fields.set('approved_via', tx.call.caller.via);
  const { status: _typed, ...rest } = Object.fromEntries(fields);
  return { id: given.id, name: given.name, status, ...rest };
}

export function requireNewIds(tx: Transaction, ids: readonly string[]): void {
  if (tx.plan.phases.length + ids.length > LIMITS.phases) {
    throw new Refusal('LIMIT_EXCEEDED', 'A plan holds at most 50,000 phases.', 'Split the work into several projects.');
  }
  const seen = new Set<string>();
  const taken = ids.filter((id) => tx.plan.byId.has(id) || seen.size === seen.add(id).size);
  if (taken.length === 0) return;
  const message = `Duplicate ${taken.length === 1 ? 'id' : 'ids'}: ${shortList(taken.map((id) => `"${id}"`))} would be in the plan twice.`;
  const hint = advice`Choose other ids, or change the phases with ${toolNamed('update_phase')}.`;
  throw new Refusal('INVALID_ARGUMENT', message, hint);
}

/** Adds phases whose fields are ready to be written. Ids must be new. */
export function appendPhases(tx: Transaction, phases: readonly PhaseFields[]): void {
  const ids = phases.map(({ id }) => id);
  requireNewIds(tx, ids);
  const { plan } = tx;
  const known = plan.warnings.length;
  tx.edit(phases.map((phase) => ({ op: 'add', phase })));
  tx.warnings.push(...tx.plan.warnings.slice(known, known + 5).map(describeProblem));
  const added = ids.map((id) => tx.phase(id));
  tx.warnings.push(...unknownCovers(tx, added));
  const removals = removalsIn(tx.log?.records ?? []);
  const looser = added.flatMap((each) =>
    looserAsNew(tx.rules, each, removals).map((note) => ({ phase: each.id, note })),
  );
  const bypasses = looser.map(({ phase, note }) => `phase "${phase}" would be ${note}`);
  refuseGateBypass(tx, bypasses);
  refuseLoosenings(tx, plan);
  tx.logLines(...looser.map((line) => ({ action: 'checks changed', ...line })));
  tx.warnings.push(...looser.map(({ phase, note }) => `Phase "${phase}" was ${note}.`));
}

async function addGiven(given: { phases: GivenPhase[] }, tx: Transaction) {
  const phases = given.phases.map((phase) => toFields(tx, phase));
  appendPhases(tx, phases);
  for (const parent of new Set(phases.map(({ id }) => tx.phase(id).parent))) tx.followSession(parent);
  return { added: phases.map(({ id }) => id), total: tx.plan.phases.length };
}

export const addPhases = defineOperation({
  name: 'add_phases',
  description: 'Add phases to PLAN.md, all or none. Creates the files if they are missing.',
  input: z.strictObject({
    phases: z.array(z.looseObject({ id: phaseId, name: text, ...planFields, ...hintedFields })).min(1),
  }),
  rest: 'All of them were added.',
  run: transacting(addGiven, { create: true }),
});

/** The approval fields are one decision, as in `set_approval`: a note alone could pass for the words of a person. */
function decisionOf({ status, mode, note }: Partial<GateDecision>): GateDecision | undefined {
  if (status) {
    requireValidDecision({ status, mode });
    return { status, mode, note: note || undefined };
  }
  if (!mode && !note) return undefined;
  const message = 'approval_mode and approval_note go only with approval_status.';
  throw new Refusal('INVALID_ARGUMENT', message, 'Pass approval_status too, or leave them out.');
}

export const updatePhase = defineOperation({
  name: 'update_phase',
  description:
    'Change fields as in add_phases, or set a status (pending, deferred, blocked, skipped), which parks a running phase. An empty value clears a field. Checks and gates can only be added.',
  idempotent: true,
  input: z.strictObject({
    phase_id: phaseId,
    status: z.string().optional(),
    name: text.optional(),
    ...planFields,
    ...gateFields,
    ...stateFields,
    approval_status: z.enum(APPROVAL_STATUSES).optional().describe('As in set_approval'),
    approval_mode: z.enum(APPROVAL_MODES).optional(),
    approval_note: z.string().optional(),
    reason: z.string().optional().describe('Why, for the audit log'),
  }),
  run: showingNews(async ({ approval_status, approval_mode, approval_note, ...input }, project, call) => {
    const { phase_id, status: typed, reason, priority, ...given } = input;
    const decision = decisionOf({ status: approval_status, mode: approval_mode, note: approval_note });
    if (typed !== undefined || approval_status === 'denied') await fetchClaimsForDecision(project, call);
    let concernsTeam = false;
    const reply = await transact(project, call, async (tx) => {
      const { plan } = tx;
      const before = tx.phase(phase_id);
      const wasRunning = attemptOf(tx.state, phase_id)?.stage === 'running';
      concernsTeam = wasRunning && (typed ?? given.file_scope) !== undefined;
      const fields: Record<string, Json> = {};
      for (const [key, value] of Object.entries(given)) fields[key] = isBlank(value) ? null : value;
      if (priority !== undefined) fields.priority = readPriority(priority);
      if (typed === undefined && !decision && Object.keys(fields).length === 0) {
        const hint = 'Pass status, or a field such as name, depends_on or file_scope.';
        throw new Refusal('INVALID_ARGUMENT', 'Nothing to change was given.', hint);
      }
      // Written down, a gate that is off anyway would stay off when the project turns it on.
      for (const key of GATE_FLAGS) if (fields[key] === false && !(before[key] ?? tx.rules[key])) delete fields[key];
      const status = typed === undefined ? before.status : statusNamed(typed);
      if (status !== before.status) {
        if (before.blocker !== undefined && status !== 'blocked') fields.blocker ??= null;
        if (status === 'blocked' && reason) fields.blocker ??= reason;
        answerByResolution(tx, before, given.resolution);
        await decideStatus(tx, before, status, 'update_phase');
        const action = status !== 'pending' ? status : before.status === 'in_progress' ? 'parked' : 'set to pending';
        tx.logLines({ action, phase: phase_id, note: reason ?? given.blocker });
      }
      if (Object.keys(fields).length > 0) await changeFields(tx, tx.phase(phase_id), fields, reason);
      if (given.covers) tx.warnings.push(...unknownCovers(tx, [tx.phase(phase_id)]));
      const details = await (decision
        ? applyDecision(tx, phase_id, decision)
        : describePhase(project, tx, tx.phase(phase_id)));
      const freed = status === 'skipped' && freedSince(plan, tx.plan).flatMap(({ id }) => (id === phase_id ? [] : id));
      return { ...details, ...(freed && { freed }) };
    });
    if (concernsTeam) await (await coordinatorOf(project, call)).shareOutcome();
    if (approval_status === 'denied' && call.isPerson) await (await coordinatorOf(project, call)).shareQuestions();
    return reply;
  }),
});
