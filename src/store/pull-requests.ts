import { z } from 'zod';
import type { LocalStore, StoreFile } from './local-store.js';

const remark = z.object({
  /** Changes when a comment is edited, and when a check fails on other code. */
  id: z.string(),
  kind: z.enum(['failed check', 'changes requested', 'comment', 'closed']),
  /** A person's login, or a check's name. */
  from: z.string().optional(),
  /** The file and line of a review comment. */
  at: z.string().optional(),
  url: z.string().optional(),
  text: z.string(),
  /** From a bot, or from someone who has no part in a public repository. */
  outsider: z.boolean().optional(),
});

const status = z.object({
  phase: z.string(),
  number: z.int(),
  state: z.enum(['open', 'closed', 'merged']),
  seen: z.string(),
  remarks: z.array(remark).readonly(),
});

const statusesSchema = z.object({ pull_requests: z.array(status) });

/** One item of feedback on a pull request. */
export type Remark = z.output<typeof remark>;
/** What the forge last said of a phase's pull request. Reads answer from this, and never wait for the network. */
export type PullRequestStatus = z.output<typeof status>;

export function pullRequestStatuses({ store }: { store: LocalStore }): StoreFile<z.output<typeof statusesSchema>> {
  return store.json('pull-requests.json', statusesSchema);
}
