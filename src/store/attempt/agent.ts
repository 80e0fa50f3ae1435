import { z } from 'zod';
import { text, texts } from './text.js';

export const usage = z
  .object({
    seconds: z.number(),
    model: text,
    input_tokens: z.number(),
    output_tokens: z.number(),
    cost_usd: z.number(),
  })
  .partial();

/** An agent's session, which can be resumed only in `cwd`. `reported` is its total usage when it last said so. */
const session = z.object({ agent: text, id: text, cwd: text, reported: usage });

/** A turn whose usage is not all counted yet. Its output is in the attempt's log, from byte `from` on. */
const turn = z.object({
  agent: text,
  role: z.enum(['work', 'review']),
  model: text.optional(),
  from: z.number(),
  began: z.number(),
  /** The attempt's usage and the resumed session as they were before it, so that reading it again counts it once. */
  before: usage,
  resumed: session.optional(),
});

export type OpenTurn = z.output<typeof turn>;

/** What the agent was given. `briefs` ends with the one that was given last, and `answers` has the ids of their lines in the log. */
const given = z.object({
  briefs: z.array(z.object({ digest: text, text })).readonly(),
  covers: z.array(z.object({ name: text, digest: text })).readonly(),
  answers: texts,
});

/** What agents have been told and have reported of an attempt. */
export const agentFields = {
  /** `run` was the last to start it. */
  by_run: z.boolean().optional(),
  /** The weakest protection that an agent of `run` has worked on it under. */
  sandbox: z.enum(['none', 'auto', 'strict']).optional(),
  given: given.optional(),
  usage: usage.optional(),
  session: session.optional(),
  turn: turn.optional(),
  /** The approval of `run --reviewer`. It is kept apart from `review`, so that no gate can take it for a person's. */
  agent_review: z.object({ by: text, commit: text, note: text.optional() }).optional(),
};
