/** What phaseline asks of a forge, in its own terms. Each adapter maps one forge's routes and replies to these. */

export type PullRequest = {
  number: number;
  url: string;
  state: 'open' | 'closed' | 'merged';
  body: string;
  branch: string;
  base: string;
  /** The commit of the branch that the forge last saw. */
  head: string;
  mergeCommit?: string;
  /** Its branch is in another repository, so it is no phase's, whatever the branch is called. */
  isFromFork: boolean;
  /** Anyone can comment on it. */
  isPublic: boolean;
};

export type NewPullRequest = { branch: string; base: string; title: string; body: string };

/** Texts are as the forge gave them. The caller masks and shortens them. */
export type FailedCheck = { name: string; text?: string | null; url?: string | null };

/** A review's text, a comment on a line, or one in the conversation. */
export type ReviewComment = {
  id: number | string;
  text: string;
  author?: string;
  requestsChanges: boolean;
  path?: string | null;
  line?: number | null;
  /** From a bot, or from someone who is no member of a public repository. */
  isOutsider: boolean;
};

/** One repository on a forge. phaseline never merges. A failure is a `FORGE_FAILED` refusal. */
export interface Forge {
  /** Undefined when it was deleted. */
  read(number: number): Promise<PullRequest | undefined>;
  /** All open pull requests of a branch, or the latest that are closed or merged. Other branches' may be among them. */
  list(branch: string, state: 'open' | 'closed'): Promise<PullRequest[]>;
  open(request: NewPullRequest): Promise<PullRequest>;
  updateBody(number: number, body: string): Promise<void>;
  /** Those of its head. `known` are the ones that were read before, whose logs need not be fetched again. */
  failedChecks(pull: PullRequest, known: readonly Omit<FailedCheck, 'name'>[]): Promise<FailedCheck[]>;
  /** Without approvals, which ask for nothing, and without what is unsent or was dismissed. */
  comments(pull: PullRequest): Promise<ReviewComment[]>;
}
