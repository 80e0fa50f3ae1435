/** Turns the arguments that a caller sent into an operation's input, and has the fields that many inputs share. */

import { z } from 'zod';
import { isJsonObject } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import { Refusal, usageOf } from '../model/refusal.js';
import { didYouMean, normaliseBoolean } from '../model/spellings.js';
import { ifPossible } from '../platform/if-possible.js';
import { maskSecrets, stripEscapes } from '../platform/secrets/mask.js';

export const phaseId = z.string().min(1, 'must not be empty');
export const text = z.string().refine((value) => stripEscapes(value).trim() !== '', 'must not be blank');
export const paths = z.array(z.string().min(1, 'must not be empty'));
export const nextCursor = z
  .string()
  .regex(/^\d{1,9}$/, 'must be a next_cursor from an earlier reply')
  .meta({ pattern: undefined });
export const allow = paths.optional().describe('Unsafe paths to accept');

interface InputSchema {
  type?: string;
  description?: string;
  enum?: readonly unknown[];
  properties?: Record<string, InputSchema>;
  required?: string[];
  items?: InputSchema;
  [keyword: string]: unknown;
}

/** Left out of the listed schemas, to save agents' tokens. A call that breaks one is still refused with the reason. */
const UNLISTED = ['minLength', 'minItems', 'minimum', 'maximum', 'propertyNames', 'additionalProperties'];

const schemas = new WeakMap<z.ZodObject, InputSchema>();

/** The input as JSON Schema, in the plain subset that every client takes. */
export function inputSchemaOf({ input }: { input: z.ZodObject }): InputSchema {
  const known = schemas.get(input);
  if (known) return known;
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: 'input',
    override({ jsonSchema }) {
      for (const keyword of UNLISTED) delete jsonSchema[keyword];
    },
  });
  schemas.set(input, schema as InputSchema);
  return schema as InputSchema;
}

export function parseIfJson(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  return ifPossible(() => JSON.parse(value)) ?? value;
}

function overLimit(message: string, hint = 'Send only the part that matters.'): Refusal {
  return new Refusal('LIMIT_EXCEEDED', message, hint);
}

/** Refuses what is over a limit before any work goes into it. Gives the size of the texts in it. */
function requireWithinLimits(value: unknown, name: string, depth = 0): number {
  if (typeof value === 'string') {
    const bytes = Buffer.byteLength(value);
    if (bytes > LIMITS.textBytes) throw overLimit(`${name} is over the 1 MB limit for a text.`);
    return bytes;
  }
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > LIMITS.yamlDepth) throw overLimit(`${name} is nested over 64 deep.`, 'Flatten it.');
  if (Array.isArray(value) && value.length > LIMITS.phases) throw overLimit(`${name} has over 50,000 items.`);
  let bytes = 0;
  for (const [key, inner] of Object.entries(value))
    bytes += requireWithinLimits(inner, depth === 0 ? key : name, depth + 1);
  if (bytes > LIMITS.controlFileBytes) throw overLimit(`${name} would be over the 16 MB limit for a file.`);
  return bytes;
}

/** Models that must fill in every argument send null, or an empty text where that can mean nothing else. */
function isLeftOut(key: string, value: unknown, schema: InputSchema | undefined): boolean {
  if (value !== '') return value === null;
  return key === 'cursor' || schema?.enum !== undefined || ['integer', 'boolean'].includes(schema?.type ?? '');
}

/** Converts what models send to what they mean: a number or lines for a text, a JSON string for a list, yes for true. */
function coerce(value: unknown, schema: InputSchema | undefined): unknown {
  switch (schema?.type) {
    case 'string':
      if (Array.isArray(value) && value.every((line) => typeof line === 'string')) return value.join('\n');
      if (typeof value === 'string' && schema.enum?.includes(value.toLowerCase())) return value.toLowerCase();
      return typeof value === 'number' ? String(value) : value;
    case 'integer':
    case 'number':
      return typeof value === 'string' && /^-?\d+(\.\d+)?$/.test(value.trim()) ? Number(value) : value;
    case 'boolean':
      return typeof value === 'string' ? (normaliseBoolean(value) ?? value) : value;
    case 'array': {
      const list = value === '' ? [] : parseIfJson(value);
      return (Array.isArray(list) ? list : [list]).map((item) => coerce(item, schema.items));
    }
    case 'object': {
      const object = parseIfJson(value);
      if (!isJsonObject(object)) return object;
      const known = new Map(Object.entries(schema.properties ?? {}));
      const given = Object.entries(object).filter(
        ([key, inner]) => inner !== undefined && !(known.has(key) && isLeftOut(key, inner, known.get(key))),
      );
      return Object.fromEntries(given.map(([key, inner]) => [key, coerce(inner, known.get(key))]));
    }
    default:
      return value;
  }
}

/** Reports and notes, which end up in committed files and in commit messages. */
const REPORT =
  /^(?:reason|note|approval_note|blocker|resolution|error_log|summary|problems|commit_message|question|options|answer)$/;

export function withoutSecrets(value: unknown, inReport = false): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, inReport));
  const field = ([key, inner]: [string, unknown]) => [key, withoutSecrets(inner, inReport || REPORT.test(key))];
  if (isJsonObject(value)) return Object.fromEntries(Object.entries(value).map(field));
  if (typeof value !== 'string' || !inReport) return value;
  const plain = stripEscapes(value);
  const masked = maskSecrets(plain);
  return masked === plain ? value : masked;
}

function describeIssue(issue: z.core.$ZodIssue, known: readonly string[]): string {
  const where = issue.path.join('.') || 'arguments';
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => `"${key}" is not accepted here.${didYouMean(key, known)}`).join(' ');
  }
  if (issue.input === undefined) return `${where} is required.`;
  const got = typeof issue.input === 'object' ? '' : ` (got ${JSON.stringify(issue.input).slice(0, 60)})`;
  return `${where}: ${issue.message.replace(/^Invalid (input|option): /, '')}${got}.`;
}

export function parseArguments<Input extends z.ZodObject>(
  operation: { name: string; input: Input },
  args: unknown,
): z.output<Input> {
  const schema = inputSchemaOf(operation);
  const given = coerce(args ?? {}, schema);
  requireWithinLimits(given, 'arguments');
  const parsed = operation.input.safeParse(withoutSecrets(given), { reportInput: true, jitless: true });
  if (parsed.success) return parsed.data;
  const names = Object.keys(schema.properties ?? {});
  const usage = names.map((name) => (schema.required?.includes(name) ? name : `${name}?`)).join(', ');
  const issues = parsed.error.issues.slice(0, 10).map((issue) => describeIssue(issue, names));
  throw new Refusal('INVALID_ARGUMENT', issues.join(' '), usageOf(operation.name, usage || 'no arguments'));
}

const figure = z.number().min(0).optional();

export const usage = z
  .strictObject({
    seconds: figure,
    model: z.string().optional(),
    input_tokens: figure,
    output_tokens: figure,
    cost_usd: figure,
  })
  .optional()
  .describe('Only figures that you know');
