import * as z from 'zod';
import { LIMITS } from '../plan/limits.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, CHANNELS, PRIORITY_LEVELS, STATUSES } from '../plan/phase.js';
import { RULE_NAMES, type RuleKey, SPEC_KEYS } from '../plan/rules.js';

const texts = z.union([z.string(), z.array(z.string())]);
const id = z.union([z.string().min(1).max(LIMITS.idLength), z.number()]);
const factor = z.int().min(1).max(5);

function described({ schema, description, default: usual }: RuleKey<unknown>): z.ZodType {
  const isWorthSaying = usual !== undefined && usual !== false && !Array.isArray(usual);
  // A full stop would read as part of a path.
  const end = String(usual).includes('/') ? '' : '.';
  return schema.describe(isWorthSaying ? `${description} Default: ${usual}${end}` : description);
}

/** The front matter of SPEC.md in its plain spelling. */
export const specFrontMatter = z
  .looseObject(Object.fromEntries(RULE_NAMES.map((name) => [name, described(SPEC_KEYS[name])])))
  .partial()
  .describe("The rules of a phaseline project: SPEC.md's front matter.");

const phase = z.looseObject({
  id: id.describe('Unique in the plan, and read as typed: 1.10 is not 1.1.'),
  name: z.string().min(1).describe('A short title.'),
  ...z
    .object({
      status: z.enum(STATUSES).describe('Default: pending.'),
      description: z.string().describe('What the phase is for.'),
      depends_on: z.union([id, z.array(id)]).describe('The phases that must be completed or skipped first.'),
      parallel: z.boolean().describe('Run in a worktree of its own, beside other parallel phases.'),
      file_scope: texts.describe('The globs or directories that the phase changes, relative to the project root.'),
      verify: texts.describe("Commands that must pass before this phase lands, in addition to SPEC.md's."),
      priority: z
        .union([
          z.enum(PRIORITY_LEVELS),
          z
            .strictObject({ urgency: factor, importance: factor, effort: factor, dependencies: z.int().min(0).max(5) })
            .partial(),
        ])
        .describe('A level, or factors. The score is urgency + importance + (6 - effort) + dependencies.'),
      category: z.string().describe('A label to group phases by.'),
      attempts: z.int().min(0).describe('Failures since the last unlock.'),
      require_approval: z.boolean().describe('A person approves this phase before it starts.'),
      require_review: z.boolean().describe("A person approves this phase's exact commit before it lands."),
      resolution: z.string().describe('How the phase was closed.'),
      blocker: z.union([z.string(), z.looseObject({})]).describe('What the phase waits for.'),
      approval_status: z.enum(APPROVAL_STATUSES).describe('A denied phase cannot start.'),
      approval_mode: z.enum(APPROVAL_MODES).describe('delayed makes the phase deferred.'),
      approval_note: z.string().describe('The reason given with the decision.'),
      approved_at: z.string().describe('When the decision was made.'),
      approved_by: z.string().describe('Who made the decision.'),
      approved_via: z.enum(CHANNELS).describe('How the decision arrived.'),
      approved_for: z.string().describe('A digest of what was approved; the approval lapses when that changes.'),
      kind: z.string().describe('session marks a one-by-one review session.'),
      parent: id.describe('The session that this phase is an item of.'),
      prove: texts.describe("Globs of test files, in place of SPEC.md's. An empty list asks for no proof."),
      covers: texts.describe('The headings of SPEC.md that this phase is to meet.'),
      brief_from: z.string().describe('The heading whose brief this phase shares, as the parts of a split do.'),
      agent: z.string().describe('The agent that run uses for this phase: claude, codex, gemini or opencode.'),
      model: z.string().describe('The model that run asks that agent for.'),
      allow_empty: z.boolean().describe('run completes the phase even if the agent changed nothing.'),
    })
    .partial().shape,
});

/** The front matter of PLAN.md in its plain spelling. */
export const planFrontMatter = z
  .looseObject({ phases: z.array(phase).max(LIMITS.phases).nullish().describe('The phases, in order.') })
  .describe("The phases of a phaseline project: PLAN.md's front matter.");
