/** The schemas of the front matter of SPEC.md and PLAN.md in its plain spelling, from which `schemas/` is generated. */
import * as z from 'zod';
import { LIMITS } from '../../model/limits.js';
import { LEAST_FACTORS, PHASE_KEY_NAMES, PRIORITY_LEVELS, phaseKey } from '../../model/phase.js';
import type { Key, ValueSyntax } from '../../model/rules.js';
import { FORMAT_VERSION, LONGEST_TIMEOUT, SPEC_KEYS } from '../../model/rules.js';

const texts = z.union([z.string(), z.array(z.string())]);
const id = z.union([z.string().min(1).max(LIMITS.idLength), z.number()]);
const factors = Object.entries(LEAST_FACTORS).map(([name, least]) => [name, z.int().min(least).max(5)]);

const SCHEMAS = {
  text: z.string(),
  'non-empty text': z.string().min(1),
  texts,
  id,
  ids: z.union([id, z.array(id)]),
  paths: texts,
  'paths or []': texts,
  boolean: z.boolean(),
  'boolean or text': z.union([z.boolean(), z.string().min(1)]),
  'text or mapping': z.union([z.string(), z.looseObject({})]),
  seconds: z.number().positive().max(LONGEST_TIMEOUT),
  kilobytes: z.number().min(0),
  priority: z.union([z.enum(PRIORITY_LEVELS), z.strictObject(Object.fromEntries(factors)).partial()]),
  version: z.int().min(1).max(FORMAT_VERSION),
};

function schemaOf(type: ValueSyntax): z.ZodType {
  if (type.is === 'choice') return z.enum(type.names);
  if (type.is !== 'whole number') return SCHEMAS[type.is];
  return type.most === undefined ? z.int().min(type.least) : z.int().min(type.least).max(type.most);
}

function ruleSchema({ type, description, default: usual }: Key): z.ZodType {
  const isWorthSaying = usual !== undefined && usual !== false && !Array.isArray(usual);
  // A full stop would read as part of a path.
  const end = String(usual).includes('/') ? '' : '.';
  return schemaOf(type).describe(isWorthSaying ? `${description} Default: ${usual}${end}` : description);
}

export const specFrontMatter = z
  .looseObject(Object.fromEntries(Object.entries(SPEC_KEYS).map(([name, key]) => [name, ruleSchema(key)])))
  .partial()
  .describe("The rules of a phaseline project: SPEC.md's front matter.");

const phaseSchemas = PHASE_KEY_NAMES.map((name) => {
  const { type, description, required } = phaseKey(name);
  const schema = schemaOf(type).describe(description);
  return [name, required ? schema : schema.optional()];
});
const phase = z.looseObject(Object.fromEntries(phaseSchemas));

export const planFrontMatter = z
  .looseObject({ phases: z.array(phase).max(LIMITS.phases).nullish().describe('The phases, in order.') })
  .describe("The phases of a phaseline project: PLAN.md's front matter.");
