import { type Committed, commitWork } from '../attempt/commit-work.js';
import type { View } from '../engine/view.js';
import { quoteForCommit, workTrailers } from '../files/audit/seal.js';
import { composeMessage, withTrailers } from '../files/commit-message.js';
import { objectionTo } from '../git/commit.js';
import { advice, calling, toolNamed } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';
import { maskSecrets } from '../system/secrets.js';
import { requireCheckout, uncommittedWork } from '../workspace/workspace.js';
import type { Landing } from './stage.js';

type Committer = Pick<Landing, 'project' | 'call' | 'report'>;

const MOST_MENDINGS = 2;

/** A formatter's hook mends files and then fails, so that they are looked at and staged again. */
async function commitMended({ project, call }: Committer, attempt: Attempt, message: string): Promise<Committed> {
  for (let mendings = 0; ; mendings++) {
    try {
      return await commitWork(project, call, attempt, message);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'HOOK_FAILED') || mendings === MOST_MENDINGS) throw error;
      // All the work was staged, so what is not is the hook's doing.
      const work = await uncommittedWork(project, attempt, await requireCheckout(project, attempt));
      if (work.every(({ unstaged, submodule }) => unstaged !== 'M' || submodule)) throw error;
    }
  }
}

/**
 * Commits under a message made from the summary. The agent did not write that for a hook, so if the hook objects to it,
 * the conventional form is tried once.
 */
async function commitBySummary({ project, call, report }: Committer, view: View, attempt: Attempt): Promise<Committed> {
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
    try {
      const committed = await commitMended({ project, call, report }, attempt, message);
      if (objection)
        call.warn(
          'The commit-msg hook wants conventional messages. For landings to have them too, set in SPEC.md: commit_style: conventional',
        );
      return committed;
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'HOOK_FAILED')) throw error;
      objection = await objectionTo(
        project.checkout,
        await requireCheckout(project, attempt),
        message,
        view.rules.pass_env,
      );
      if (objection === undefined) throw error;
    }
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
  for (let current = attempt, round = 0; round < 4; round++) {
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
