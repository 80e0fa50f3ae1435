import { z } from 'zod';
import { text, texts } from './text.js';

export const checkResult = z.object({
  command: text,
  passed: z.boolean(),
  seconds: z.number(),
  retry: z.number().optional(),
});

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

/** How an attempt has fared in its checks. */
export const checkFields = {
  check: checkRun.optional(),
  /** What the agent said when it last asked to land, for the person who reviews it. */
  said: z.object({ summary: text, problems: text.optional() }).optional(),
};
