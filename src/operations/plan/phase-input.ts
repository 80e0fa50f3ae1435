import { z } from 'zod';
import { parseIfJson, paths } from '../../engine/arguments.js';
import { shorten } from '../../engine/reply-size.js';
import { normaliseStatus } from '../../files/spellings.js';
import { isJsonObject, type Json } from '../../plan/json.js';
import { PRIORITY_LEVELS, STATUSES, type Status } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';

/** The fields that both `add_phases` and `update_phase` take. */
export const planFields = {
  description: z.string().optional(),
  depends_on: paths.optional(),
  parallel: z.boolean().optional(),
  file_scope: paths.optional(),
  // Clients differ on unions, so the schema names the usual form and the other is accepted too.
  priority: z.unknown().meta({ type: 'string' }).optional(),
  category: z.string().optional(),
  covers: paths.optional(),
};

/** The same, explained. The tool list does that once. */
export const explainedFields = {
  ...planFields,
  parallel: planFields.parallel.describe('Run in its own worktree, beside others'),
  file_scope: planFields.file_scope.describe('Globs of the files it will change'),
  priority: planFields.priority.describe('high, medium, low, or {"urgency","importance","effort","dependencies"} 1-5'),
  covers: planFields.covers.describe('SPEC.md headings'),
};

/** The fields that an agent may only tighten. */
export const gateFields = {
  verify: paths.optional(),
  require_approval: z.boolean().optional(),
  require_review: z.boolean().optional(),
};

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

/** Whether a value is what leaving the key out means anyway. */
export function isBlank(value: unknown): boolean {
  return value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);
}
