/** Commits what an agent has left in its workspace, under a message that is made from its summary. */
import { type Committed, commitWork } from '../attempt/commit-work.js';
import type { View } from '../engine/view.js';
import { quoteForCommit, workTrailers } from '../files/audit/seal.js';
import { composeMessage, withTrailers } from '../files/commit-message.js';
import { objectionTo } from '../git/commit.js';
import { advice, calling, toolNamed } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { phaseOf } from '../plan/readiness.js';
import { orRefusal, Refusal } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';
import { maskSecrets } from '../system/secrets.js';
import { workspaceFor } from '../workspace/select.js';
import { uncommittedWork } from '../workspace/workspace.js';
import type { Landing } from './landing.js';

type Committer = Pick<Landing, 'project' | 'call' | 'report'>;

/** How often a commit is made again because a hook has changed files. */
const MOST_HOOK_RETRIES = 2;
const MOST_COMMITS = 4;

/** Gives a hook's rejection as a value. A formatter's hook fixes files and then fails, so those are committed again. */
async function commitPastFormatter(
  { project, call }: Committer,
  attempt: Attempt,
  message: string,
): Promise<Committed | Refusal> {
  for (let retries = 0; ; retries++) {
    const result = await orRefusal(commitWork(project, call, attempt, message));
    if (result instanceof Refusal && result.code !== 'HOOK_FAILED') throw result;
    if (!(result instanceof Refusal) || retries === MOST_HOOK_RETRIES) return result;
    // All the work was staged, so what is not is the hook's doing.
    const work = await uncommittedWork(project, attempt, await workspaceFor(project, attempt).requireCheckout());
    if (work.every(({ unstaged, submodule }) => unstaged !== 'M' || submodule)) return result;
  }
}

/** The agent did not write its summary for a commit-msg hook, so if that objects, the conventional form is tried. */
async function commitBySummary(landing: Committer, view: View, attempt: Attempt): Promise<Committed> {
  const { project, call, report } = landing;
  const summary = maskSecrets(report.summary.trim().slice(0, 2000));
  const trailers = workTrailers({ id: attempt.id, executor: report.executor_name ?? attempt.executor });
  const phase = phaseOf(view.plan, attempt.phase.id);
  const conventional = composeMessage(
    { subject: phase.name, phase, body: quoteForCommit(summary), trailers },
    'conventional',
  );
  const messages =
    view.rules.commit_style === 'conventional' ? [conventional] : [withTrailers(summary, trailers), conventional];
  let objection: string | undefined;
  for (const message of messages) {
    const result = await commitPastFormatter(landing, attempt, message);
    if (!(result instanceof Refusal)) {
      if (objection)
        call.warn(
          'The commit-msg hook wants conventional messages. For landings to have them too, set in SPEC.md: commit_style: conventional',
        );
      return result;
    }
    const checkout = await workspaceFor(project, attempt).requireCheckout();
    objection = await objectionTo(project.checkout, checkout, message, view.rules.pass_env);
    if (objection === undefined) throw result;
  }
  throw new Refusal(
    'HOOK_FAILED',
    `The trouble is the message that phaseline wrote, "${conventional.split('\n', 1)[0]}", not the work. The commit-msg hook says:\n${objection}`,
    advice`${calling('commit_phase')} with a message that the hook accepts, then ${toolNamed('complete_phase')} again.`,
    { message_rejected: true },
  );
}

/** Commits what is left in the workspace, and what hooks write in doing so. */
export async function commitEverything(landing: Committer, view: View, attempt: Attempt): Promise<Committed> {
  const files = new Set<string>();
  for (let current = attempt, commits = 0; commits < MOST_COMMITS; commits++) {
    const committed = await commitBySummary(landing, view, current);
    for (const file of committed.files) files.add(file);
    if (!committed.hooked) return { ...committed, files: [...files] };
    current = committed.attempt;
  }
  throw new Refusal(
    'HOOK_FAILED',
    `A Git hook changes files at every commit: ${some([...files])}.`,
    'Make the hook stage or ignore what it writes.',
  );
}
