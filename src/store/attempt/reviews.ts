import { z } from 'zod';
import { CHANNELS } from '../../plan/phase.js';
import { usage } from './agent.js';
import { text } from './text.js';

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

/** What people have said of an attempt, and what waits for their decision. */
export const reviewFields = {
  review: review.optional(),
  /** Those before it, oldest first, also of earlier attempts. */
  earlier_reviews: z.array(round).readonly().optional(),
  review_wanted: z.object({ commit: text, why: text, at: text }).optional(),
  heard: heard.optional(),
  /** What a `complete_phase` that did not land had reported for the audit record. */
  reported: z.object({ problems: text.optional(), usage: usage.optional() }).optional(),
};
