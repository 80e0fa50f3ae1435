import { History } from '../../core/history/history.js';
import { onlyFilled } from '../../core/reply-size.js';
import { type Attempt, withAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { advice, calling, toolNamed } from '../../model/advice.js';
import { stillOpen } from '../../model/audit/questions.js';
import { gatesOf } from '../../model/gates.js';
import { coveredSections, givenNow, hasNewBrief, morePages, takesWholeNotes } from '../../work/attempt/briefing.js';
import { briefOf } from '../../work/attempt/describe-phase.js';
import { dependenciesOf, type WorkSoFar } from '../../work/attempt/handover.js';
import { pullRequestOf } from '../../work/attempt/pull-request-feedback.js';
import { describeAnswers, describeQuestion, questionsOf } from '../../work/attempt/questions.js';
import { nextReviewNotes, type ReviewNews, withLoggedRounds } from '../../work/attempt/review/rounds.js';
import { describeAttempt, pastAttempts } from '../../work/ledger/past-attempts.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { workspaceFor } from '../../work/workspace/select.js';

export type Started = Awaited<ReturnType<typeof replyFor>> & Partial<WorkSoFar> & { setup?: 'running' };

/** Also saves the attempt, with a note of what it has now been told. */
export async function describeStart(tx: Transaction, begun: Attempt, resumed: boolean): Promise<Started> {
  const { project } = tx;
  const attempt = withLoggedRounds(project, tx, begun);
  const phase = tx.phase(attempt.phase.id);
  const questions = questionsOf(project, tx, phase.id);
  // A run that resumes may have only the landing left, and then no agent reads this reply.
  const isRead = !tx.call.caller.isRun || !attempt.given;
  const given = isRead ? givenNow(tx, phase, questions, attempt.given) : attempt.given;
  const told = await nextReviewNotes(project, attempt, { whole: takesWholeNotes(tx.call), fromStart: true });
  // A run's agent hears of a denial when its turn begins.
  tx.state = withAttempt(tx.state, { ...attempt, given, heard: tx.call.caller.isRun ? attempt.heard : told.heard });
  const more = morePages(told.news);
  if (more) tx.warnings.push(more);
  tx.warnings.push(...unknownCovers(tx, [phase]));
  return replyFor(tx, attempt, { questions, news: told.news, resumed });
}

type News = { questions: ReturnType<typeof questionsOf>; news: ReviewNews; resumed: boolean };

async function replyFor(tx: Transaction, attempt: Attempt, { questions, news, resumed }: News) {
  const { project, rules } = tx;
  const phase = tx.phase(attempt.phase.id);
  const { verify } = gatesOf(rules, phase);
  const history = project.historyDir(rules);
  return {
    phase_id: phase.id,
    name: phase.name,
    status: 'in_progress' as const,
    branch: attempt.branch,
    workspace: workspaceFor(project, attempt).folder,
    attempt: attempt.number,
    brief: briefOf(tx, phase),
    brief_changed: hasNewBrief(tx, phase, attempt) || undefined,
    ...onlyFilled({
      covers: coveredSections(tx, phase),
      answers: describeAnswers(questions),
      open_questions: stillOpen(phase, questions).map(describeQuestion),
      dependencies: await dependenciesOf(project, tx, phase),
    }),
    previous_attempts: pastAttempts(project, tx, phase).map(describeAttempt),
    file_scope: phase.file_scope.length > 0 ? phase.file_scope : undefined,
    verify: verify.length > 0 ? verify : undefined,
    slot: attempt.worktree ? attempt.slot : undefined,
    resumed: resumed || undefined,
    approval_note: phase.approval_note,
    ...news,
    pull_request: rules.remote ? pullRequestOf(project, phase.id) : undefined,
    capsule: history ? new History(history).latestCapsule(phase.id) : undefined,
    next: tx.call.word(
      advice`Work in workspace. ${calling('commit_phase')} as you go, then ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}.`,
    ),
  };
}
