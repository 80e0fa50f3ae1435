import { z } from 'zod';
import { reviewFields } from './reviews.js';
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

/** What an attempt is held to, and what people have said of it. */
export const gateFields = {
  gates,
  /** The control file in whose worktree copy the phase rewrote `verify`. */
  rewrote: text.optional(),
  ...reviewFields,
};
