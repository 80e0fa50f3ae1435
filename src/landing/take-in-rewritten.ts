import { noteGuarded } from '../attempt/own-commits.js';
import { workTrailers } from '../files/audit/seal.js';
import { composeMessage } from '../files/commit-message.js';
import { commitTree } from '../git/build.js';
import { mergeInto } from '../git/commit.js';
import type { Candidate } from './candidate.js';
import type { Rewritten } from './checks/rewritten.js';
import { noteChangeUnderChecks } from './gather.js';
import type { Landing } from './stage.js';

/**
 * Commits on the phase's branch what the checks made of its tracked files, as a generator or a formatter does. That
 * is the tree that passed, and it goes through the gates and the checks again. The caller holds the phase.
 */
export async function takeInRewritten(
  landing: Landing,
  candidate: Candidate,
  { tree, files }: Rewritten,
): Promise<void> {
  const { project } = landing;
  const { attempt, checkout, commit, phase, rules } = candidate;
  noteChangeUnderChecks(landing, files);
  const words = { subject: 'Update what the checks generate', phase, trailers: workTrailers(attempt) };
  const message = composeMessage(words, rules.commit_style);
  const updated = await commitTree(checkout, tree, [commit], message);
  await mergeInto(project.checkout, checkout, updated, message);
  noteGuarded(project, attempt, commit, updated);
}
