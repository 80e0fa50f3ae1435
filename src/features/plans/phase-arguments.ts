import { z } from 'zod';
import { parseIfJson, paths } from '../../core/arguments.js';
import { shorten } from '../../core/reply-size.js';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.js';
import type { NamesWith, ValueOf, ValueSyntax } from '../../model/keys.js';
import {
  PHASE_KEY_NAMES,
  type PHASE_KEYS,
  type PhaseKey,
  type PhaseKeyName,
  PRIORITY_LEVELS,
  phaseKey,
  STATUSES,
  type Status,
} from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { normaliseStatus } from '../../model/spellings.js';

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
export const stateFields = argumentsOf('state');

/** The arguments that have a hint, with it. The tool list gives these once, in `add_phases`. */
export const hintedFields = Object.fromEntries(
  Object.entries({ ...planFields, ...gateFields }).flatMap(([name, schema]) => {
    const { hint } = phaseKey(name as PhaseKeyName);
    return hint ? [[name, schema.describe(hint)]] : [];
  }),
) as Pick<Arguments<'plan' | 'gate'>, NamesWith<typeof PHASE_KEYS, { hint: string }>>;

export function readPriority(given: unknown): Json {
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
