import { z } from 'zod';
import { canonicalKey, normaliseBoolean } from '../files/spellings.js';
import type { Json } from '../plan/json.js';
import { LIMITS } from '../plan/limits.js';
import { some } from '../plan/names.js';
import type { PhaseFields } from '../plan/phase.js';
import { describeProblem } from '../plan/problem.js';
import { Refusal } from '../plan/refusal.js';
import { paths, phaseId, text } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { isBlank, planFields, readPriority, readStatus } from './phase-input.js';
import { transact } from './project/transact.js';
import type { Transaction } from './project/transaction.js';
import { followSession } from './status-change.js';

/** What only a tool's own work, or a person, may put on a phase. */
const EARNED = ['attempts', 'approved_at', 'approved_by', 'approved_via', 'approved_for'];

function plainValue(key: string, value: unknown): Json {
  if (key === 'priority') return readPriority(value);
  const isGate = key === 'require_approval' || key === 'require_review';
  return (isGate ? normaliseBoolean(String(value)) : undefined) ?? (value as Json);
}

function toFields(tx: Transaction, given: { id: string; name: string } & Record<string, unknown>): PhaseFields {
  const refuse = (why: string, hint: string): Refusal =>
    new Refusal('INVALID_ARGUMENT', `Phase "${given.id}": ${why}`, hint);
  const fields = new Map<string, Json>();
  for (const [typed, value] of Object.entries(given)) {
    const key = canonicalKey(typed) ?? typed;
    if (fields.has(key)) throw refuse(`"${typed}" and "${key}" are the same key.`, 'Keep one of them.');
    if (isBlank(value) || (key === 'parallel' && value === false) || (key === 'attempts' && value === 0)) continue;
    if (EARNED.includes(key)) throw refuse(`${key} cannot be set here.`, 'Leave it out.');
    if ((key === 'require_approval' || key === 'require_review') && normaliseBoolean(String(value)) === false) {
      if (!tx.rules[key]) continue;
      if (!tx.call.isPerson)
        throw refuse(`${key} is on for the project, and an agent cannot turn it off.`, 'Leave it out.');
    }
    fields.set(key, plainValue(key, value));
  }
  const status = readStatus(String(fields.get('status') ?? 'pending'));
  if (status === 'in_progress' || status === 'failed')
    throw refuse(`a new phase cannot be ${status}.`, 'Add it as pending, then call start_phase.');
  if (fields.has('approval_status')) fields.set('approved_via', tx.call.caller.via);
  const { status: _typed, ...rest } = Object.fromEntries(fields);
  return { id: given.id, name: given.name, status, ...rest };
}

/** Adds phases whose fields are ready to be written. Ids must be new. */
export function appendPhases(tx: Transaction, phases: readonly PhaseFields[]): void {
  if (tx.plan.phases.length + phases.length > LIMITS.phases) {
    throw new Refusal('LIMIT_EXCEEDED', 'A plan holds at most 50,000 phases.', 'Split the work into several projects.');
  }
  const seen = new Set<string>();
  const taken = phases.map(({ id }) => id).filter((id) => tx.plan.byId.has(id) || seen.size === seen.add(id).size);
  if (taken.length > 0) {
    throw new Refusal(
      'INVALID_ARGUMENT',
      `Duplicate ${taken.length === 1 ? 'id' : 'ids'}: ${some(taken.map((id) => `"${id}"`))} would be in the plan twice.`,
      'Choose other ids, or change the phases with update_phase.',
    );
  }
  const known = tx.plan.warnings.length;
  tx.edit(phases.map((phase) => ({ op: 'add', phase })));
  tx.warnings.push(...tx.plan.warnings.slice(known, known + 5).map(describeProblem));
}

export const addPhases = defineOperation({
  name: 'add_phases',
  description: 'Add phases to PLAN.md, all or none. Creates SPEC.md, PLAN.md and AGENTS.md if they are missing.',
  input: z.strictObject({
    phases: z
      .array(
        z.looseObject({
          id: phaseId,
          name: text,
          ...planFields,
          verify: paths.optional().describe('Commands that must pass before it lands'),
        }),
      )
      .min(1),
  }),
  rest: 'All of them were added.',
  run: ({ phases }, project, call) =>
    transact(
      project,
      call,
      async (tx) => {
        appendPhases(
          tx,
          phases.map((phase) => toFields(tx, phase)),
        );
        for (const parent of new Set(phases.map(({ id }) => tx.phase(id).parent))) followSession(tx, parent);
        return { added: phases.map(({ id }) => id), total: tx.plan.phases.length };
      },
      { create: true },
    ),
});
