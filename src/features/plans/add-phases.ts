import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import type { Transaction } from '../../core/transaction.js';
import { advice, calling, toolNamed, type Words } from '../../model/advice.js';
import { GATE_FLAGS } from '../../model/gates.js';
import { isBlank, type Json } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { looserAsNew, removalsIn } from '../../model/loosening.js';
import { some } from '../../model/names.js';
import { isDefault, type PhaseFields, phaseKey } from '../../model/phase.js';
import { describeProblem, Refusal } from '../../model/refusal.js';
import { normaliseBoolean, phaseKeyName } from '../../model/spellings.js';
import { refuseGateBypass, refuseLoosenings } from '../../work/attempt/refuse-loosenings.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation, transacting } from '../define-operation.js';
import { hintedFields, planFields, readPriority, statusNamed } from './phase-arguments.js';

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
  const message = `Duplicate ${taken.length === 1 ? 'id' : 'ids'}: ${some(taken.map((id) => `"${id}"`))} would be in the plan twice.`;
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
  tx.decide(...looser.map((line) => ({ action: 'checks changed', ...line })));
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
