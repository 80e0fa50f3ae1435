import { z } from 'zod';
import { checkResult, usage } from '../../core/store/attempt-fields.js';
import type { LocalStore, StoreFile } from '../../core/store/local-store.js';
import { type AttemptRecord, SANDBOX_LEVELS } from '../../model/audit/record.js';
import { CHANNELS } from '../../model/phase.js';

function claimFields() {
  const hash = z.string().regex(/^[0-9a-f]{40,64}$/);
  const texts = z.array(z.string());
  const [text, count] = [z.string().optional(), z.int().min(0).max(1e9)];
  // A field that is missing here would be dropped from the record on its way through the remote.
  const entry = z.object({
    type: z.literal('attempt'),
    id: z.string().regex(/^[0-9a-f]{12}$/),
    date: z.iso.datetime(),
    phase: z.string(),
    name: z.string(),
    attempt: count,
    outcome: z.enum(['completed', 'failed']),
    executor: z.string(),
    sandbox: z.enum(SANDBOX_LEVELS).optional(),
    summary: text,
    problems: text,
    error: text,
    commit: hash.optional(),
    files: texts,
    files_total: count.optional(),
    out_of_scope: texts.optional(),
    checks: z.array(checkResult),
    checked_with: texts.optional(),
    proof: z.object({ command: z.string(), tests: texts }).optional(),
    marks: texts.optional(),
    brief: text,
    earlier_briefs: texts.optional(),
    covers: z.array(z.object({ name: z.string(), digest: z.string() })).optional(),
    usage: usage.optional(),
    approvals: z.array(
      z.object({ kind: z.enum(['approval', 'review']), by: z.string(), via: z.enum(CHANNELS), note: text }),
    ),
    saved_ref: z.string().regex(/^\S+$/).optional(),
    trash: text,
  } satisfies Record<Exclude<keyof AttemptRecord, 'merged_as' | 'seal'>, z.ZodType>);
  return z.object({
    /** The project's folder in the repository. */
    project: z.string(),
    phase: z.string(),
    /** `published`: verified, and waiting for its pull request. `failed`: the base lacks the audit record. */
    stage: z.enum(['running', 'parked', 'published', 'failed']),
    executor: z.string(),
    machine: z.string(),
    clone: z.string(),
    attempt: count,
    branch: z.string().regex(/^(?![-./])(?!.*(\.\.|\/\/|@\{))[^\s\p{Cc}:*?[\\^~]+$/u),
    started_at: z.string(),
    active_at: z.string(),
    file_scope: texts,
    changed: texts,
    /** The work so far. It is the claim commit's parent, so whoever fetches the claim has it. */
    head: hash.optional(),
    /** Where the branch stands on the remote. */
    pushed: hash.optional(),
    /** The branch there was published for a pull request, and may be merged at any moment. Only verified work moves it. */
    offered: z.boolean().optional(),
    /** The audit record of a failed attempt, or the one to write once a published phase is merged. */
    entry: (entry as z.ZodType<AttemptRecord>).optional(),
    /** For `failed`: the phase's count of failures. */
    failures: count.optional(),
    /** The forge's pull request for the branch. It is here so that every clone knows what has been answered. */
    pull_request: z
      .object({
        number: count,
        url: z.string().regex(/^https?:\/\/[!-~]+$/),
        /** The work that it was last seen open with, and the digest of the body that we gave it. */
        head: hash.optional(),
        body: text,
        /** The ids of remarks: those that earlier repairs had, and those that the latest was given. */
        answered: texts,
        in_hand: texts,
        /** How often `run` has taken it up. */
        repairs: count,
      })
      .optional(),
  });
}

/** Built on first use, since most projects have no team. */
export const claimSchema = z.lazy(claimFields);

const fetchedSchema = z.lazy(() =>
  z.object({
    at: z.string(),
    /** The remote's base. */
    tip: z.string().optional(),
    claims: z.array(claimFields().extend({ commit: z.string() })).readonly(),
    /** The commits of the claim refs that hold no claim that we can read, by the ref's last part. */
    unreadable: z.record(z.string(), z.string()).optional(),
  }),
);

/** A clone's hold on a phase: the message of the commit that a ref on the remote points at. */
export type Claim = z.output<typeof claimSchema>;
export type ClaimFields = Omit<Claim, 'project' | 'machine' | 'clone'>;
export type CommittedClaim = Claim & { commit: string };
/** What the remote held when we last looked. Reads answer from this, and never wait for the network. */
export type RemoteState = z.output<typeof fetchedSchema>;

export function lastFetch({ store }: { store: LocalStore }): StoreFile<RemoteState> {
  return store.json('remote.json', fetchedSchema);
}
