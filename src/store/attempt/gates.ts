import { z } from 'zod';
import { CHANNELS } from '../../plan/phase.js';
import { text, texts } from './text.js';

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

const review = z.object({
  status: z.enum(['approved', 'denied']),
  commit: text,
  /** A digest of the checks that were in force, so that weakening them afterwards needs another review. */
  gates: text,
  /** Digests of the root's control files, which land with the commit. Reviews of an earlier release have none. */
  controls: z.object({ plan: text, spec: text, log: text }).partial().optional(),
  by: text,
  via: z.enum(CHANNELS),
  note: text.optional(),
});

/** What an attempt is held to, and what people have said of it. */
export const gateFields = {
  gates,
  /** The control file in whose worktree copy the phase rewrote `verify`. */
  rewrote: text.optional(),
  review: review.optional(),
  review_wanted: z.object({ commit: text, why: text, at: text }).optional(),
};
