import { z } from 'zod';
import { CHANNELS } from '../../model/phase.js';

export const text = z.string();
export const texts = z.array(text).readonly();

const figure = z.number();
export const usage = z
  .object({ seconds: figure, model: text, input_tokens: figure, output_tokens: figure, cost_usd: figure })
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

export const checkResult = z.object({ command: text, passed: z.boolean(), seconds: figure, retry: figure.optional() });

export const failure = z.object({
  message: text,
  /** Default: `VERIFY_FAILED`. */
  code: z.enum(['SETUP_FAILED', 'PROOF_FAILED']).optional(),
  /** The workspace's ignored files that the clean checkout did not have. */
  lacked: texts.optional(),
  /** The program that was not found. */
  missing: text.optional(),
  /** Whether the base fails without the work too, where that was found out. */
  base: z.object({ commit: text, fails: z.boolean() }).optional(),
});

const checkRun = z.object({
  commit: text,
  /** The phase's own commit, where `commit` has the work of others too. */
  work: text.optional(),
  /** When its output was last written. Any other run, even one that was stopped, changes that. */
  logged_at: z.number().optional(),
  proof: z.object({ command: text, tests: texts }).optional(),
  marks: texts.optional(),
  commands: texts,
  results: z.array(checkResult).readonly(),
  /** `of` identifies the work and the checks that failed, and `reported` says whether a caller has been told. */
  failure: failure.extend({ of: text.optional(), reported: z.boolean() }).optional(),
});

export type CheckFailure = z.output<typeof failure>;
export type CheckRun = z.output<typeof checkRun>;

const round = z.object({
  /** Of its line in the log. */
  id: text.optional(),
  status: z.enum(['approved', 'denied']),
  commit: text,
  /** For a denial: a digest of the changes that were denied, uncommitted ones too. */
  work: text.optional(),
  by: text,
  via: z.enum(CHANNELS),
  note: text.optional(),
});

/** One decision of a person on a phase's work. */
export type StoredRound = z.output<typeof round>;

const review = round.extend({
  /** A digest of the checks that were in force, so that weakening them afterwards needs another review. */
  gates: text,
  /** Digests of the root's control files, which land with the commit. */
  controls: z.object({ plan: text, spec: text, log: text }).partial().optional(),
});

/** How much of the denials' notes the agent has been given. */
const heard = z.object({
  /** The latest denial that it has heard of, and a digest of its changes at that moment. */
  denial: text,
  work: text.optional(),
  /** How many characters of the notes it has had, and a digest of those. */
  length: z.number(),
  digest: text,
});

export const gates = z.object({
  verify: texts,
  review: z.boolean(),
  enforce: z.boolean(),
  shared_files: texts,
  prove: texts.optional(),
  protect: texts.optional(),
  protects_checks: z.boolean().optional(),
  clean: z.boolean().optional(),
});

export const attemptFields = {
  gates,
  /** The control file in whose worktree copy the phase rewrote `verify`. */
  rewrote: text.optional(),
  review: review.optional(),
  /** Those before it, oldest first, also of earlier attempts. */
  earlier_reviews: z.array(round).readonly().optional(),
  review_wanted: z.object({ commit: text, why: text, at: text }).optional(),
  heard: heard.optional(),
  /** What a `complete_phase` that did not land had reported for the audit record. */
  reported: z.object({ problems: text.optional(), usage: usage.optional() }).optional(),
  check: checkRun.optional(),
  /** What the agent said when it last asked to land, for the person who reviews it. */
  said: z.object({ summary: text, problems: text.optional() }).optional(),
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
