/** The keys of an Oboe item, and the reading of each value. */
import { readsAsTyped } from '../../../files/plan/read-phase.js';
import { isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { PHASE_KEY_NAMES, type Phase, type PriorityFactors, phaseKey } from '../../../model/phase.js';
import { DEFAULT_FACTORS } from '../../../model/readiness.js';
import { Refusal } from '../../../model/refusal.js';
import { ITEM_STATUSES, type ItemStatus } from '../../../model/review-session.js';
import { normaliseStatus, phaseKeyName, speller } from '../../../model/spellings.js';
import { quoted } from '../../../model/wording.js';

export const FACTORS = ['urgency', 'importance', 'effort', 'dependencies'] as const;
type Factor = (typeof FACTORS)[number];

/** The key of an item that a spelling means. Any other key is the item's own. */
export const itemKey = speller([
  'id',
  'title',
  'description',
  'category',
  ...FACTORS,
  'status',
  'resolution',
  'skip_reason',
  'blocker',
  'blocked_at',
  'approval_status',
  'approval_mode',
  'approved_at',
  'approval_note',
  'priority_score',
  'depends_on',
  'file_scope',
  'parallel',
] as const);

/** The key in PLAN.md under which values are kept that would mean something else, or nothing, beside a phase's own. */
const KEPT = 'kept';

export function keptIn({ extra }: Phase): JsonObject {
  return isJsonObject(extra[KEPT]) ? extra[KEPT] : {};
}

/** Whether the key is a phase's alone. An item may share a lenient one that does not bear on what may land. */
export function isPhaseKey(key: string): boolean {
  const name = phaseKeyName(key);
  return name !== undefined && !(phaseKey(name).lenient && phaseKey(name).loosens === 'never');
}

/** Whether someone's own key can stand on a phase without becoming one of the phase's. */
export function isFreeKey(key: string): boolean {
  return !isPhaseKey(key) && key !== KEPT && /^\p{L}[^\p{C}]*$/u.test(key);
}

/** Someone's own keys as fields of a phase. */
export function ownFields(entries: readonly [string, Json][]): JsonObject {
  const stands = ([key, value]: [string, Json]): boolean =>
    isFreeKey(key) && itemKey(key) === undefined && value !== null && (!phaseKeyName(key) || readsAsTyped(key, value));
  const kept = entries.filter((entry) => !stands(entry));
  return {
    ...Object.fromEntries(entries.filter(stands)),
    ...(kept.length > 0 && { [KEPT]: Object.fromEntries(kept) }),
  };
}

/** The reverse of `ownFields`. */
export function ownKeysOf(phase: Phase): JsonObject {
  const { [KEPT]: kept, ...standing } = phase.extra;
  const lenient = PHASE_KEY_NAMES.filter((name) => phaseKey(name).lenient && phase[name] !== undefined);
  const shared = Object.fromEntries(lenient.map((name) => [name, phase[name]]));
  return isJsonObject(kept) ? { ...kept, ...shared, ...standing } : { ...shared, ...phase.extra };
}

export function badValue(key: string, value: unknown, wanted: string): Refusal {
  const shown = typeof value === 'string' ? quoted(value) : (JSON.stringify(value) ?? 'nothing').slice(0, 80);
  const message = `${key} must be ${wanted}, not ${shown}.`;
  return new Refusal('INVALID_ARGUMENT', message, 'Correct it and try again; PLAN.md is unchanged.');
}

/** Says where in the input a bad value is. */
export function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, `${place}: ${error.message}`, error.hint, error.details);
  }
}

export function readWords(key: string, value: unknown): string {
  if (typeof value === 'object') throw badValue(key, value, 'text');
  return String(value);
}

export function readFactor(key: Factor, value: unknown): number {
  const least = key === 'dependencies' ? 0 : 1;
  const number = typeof value === 'string' && /^\s*\+?\d+(\.0+)?\s*$/.test(value) ? Number(value) : value;
  if (typeof number === 'number' && Number.isInteger(number) && number >= least && number <= 5) return number;
  const aside = key === 'dependencies' ? ' (a score; what an item waits for is depends_on)' : '';
  throw badValue(key, value, `a whole number from ${least} to 5${aside}`);
}

/** The `priority` of a phase with these factors, without the defaults. */
export function priorityOf(factors: PriorityFactors): Json {
  const changed = FACTORS.filter((name) => factors[name] !== DEFAULT_FACTORS[name]);
  return changed.length > 0 ? Object.fromEntries(changed.map((name) => [name, factors[name]])) : null;
}

export function readChoice<T extends string>(key: string, value: unknown, names: readonly T[]): T {
  const name = typeof value === 'string' ? speller(names)(value) : undefined;
  if (name) return name;
  throw badValue(key, value, `one of ${names.join(', ')}`);
}

export function readItemStatus(key: string, value: unknown): ItemStatus {
  const status = typeof value === 'string' ? normaliseStatus(value) : undefined;
  return status && status !== 'failed' ? status : readChoice(key, value, ITEM_STATUSES);
}

/** A list of ids or paths; one value is a list of one. */
export function readList(key: string, value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).map((each) => readWords(key, each).trim()).filter(Boolean);
}
