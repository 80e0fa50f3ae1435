import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import { History } from '../../core/history/history.js';
import { runOrJoin } from '../../core/long-work.js';
import { runHooks } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { onlyFilled } from '../../core/reply-size.js';
import { type Attempt, attemptOf, withAttempt, withoutAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { readProject } from '../../core/view.js';
import { stillOpen } from '../../model/audit/questions.js';
import { landingRequirements } from '../../model/gates.js';
import type { Phase } from '../../model/phase.js';
import { advice, CALL, calling, RESUME, Refusal, START_RESUMING, toolNamed } from '../../model/refusal.js';
import { coveredSections, givenNow, hasNewBrief, morePages, takesWholeNotes } from '../../work/attempt/briefing.js';
import type { StartRequest, TakenOverWork } from '../../work/attempt/coordinator.js';
import { briefOf } from '../../work/attempt/describe-phase.js';
import { dependenciesOf, type WorkSoFar, workSoFar } from '../../work/attempt/handover.js';
import { pullRequestOf } from '../../work/attempt/pull-request-feedback.js';
import { describeAnswers, describeQuestion, questionsOf } from '../../work/attempt/questions.js';
import { nextReviewNotes, withLoggedRounds } from '../../work/attempt/review/rounds.js';
import { choosePhase, requireNotTakenOver } from '../../work/attempt/running.js';
import { describeAttempt, pastAttempts } from '../../work/ledger/ledger.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { returnToBase } from '../../work/workspace/root.js';
import { bringSecretsBack, park } from '../../work/workspace/save-work.js';
import { workspaceFor } from '../../work/workspace/select.js';
import { prepareWorktree } from '../../work/workspace/warm/warm-worktree.js';
import { finishWorktreeRemovals } from '../../work/workspace/worktrees/removal.js';
import { defineOperation } from '../define-operation.js';
import { withGatePrompt } from '../reviews/decisions.js';
import { installMergeDriver } from '../team/merge-driver.js';
import { coordinatorOf } from '../team/mode.js';
import { beginAttempt, reenterAttempt } from './begin-attempt.js';

export type Started = Awaited<ReturnType<typeof describeStart>> & Partial<WorkSoFar> & { setup?: 'running' };

/** All that an agent needs to begin. Also saves the attempt, with a note of what it has now been told. */
async function describeStart(tx: Transaction, begun: Attempt, resumed: boolean) {
  const { project, rules } = tx;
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
  const { verify } = landingRequirements(rules, phase);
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
    ...told.news,
    pull_request: rules.remote ? pullRequestOf(project, phase.id) : undefined,
    capsule: history ? new History(history).latestCapsule(phase.id) : undefined,
    next: tx.call.word(
      advice`Work in workspace. ${calling('commit_phase')} as you go, then ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}.`,
    ),
  };
}

const input = z.strictObject({
  phase_id: phaseId.optional().describe('Leave out to claim the best available phase'),
  executor_name: z.string().optional().describe('Who does the work, for the audit log'),
  resume: z.boolean().optional().describe('Re-enter or take over a running phase'),
});

/** `before` is the phase as it was, and `hadWork` says whether its branch may hold earlier work. */
type Opened = { reply: Started; attempt: Attempt; before: Phase; hadWork: boolean };

/** `named` is the executor, if the caller gave one. */
type Request = StartRequest & { named?: string };

/** The transaction of a start. */
async function open(tx: Transaction, request: Request, handover?: TakenOverWork): Promise<Opened> {
  const { phase_id, executor, named, resume } = request;
  const before = phase_id === undefined ? await choosePhase(tx.project, tx.call, tx, resume) : tx.phase(phase_id);
  const known = attemptOf(tx.state, before.id);
  if (known?.stage === 'running' && !resume) {
    const message = `Phase "${before.id}" is already running: ${known.executor} has it, last active ${known.active_at}.`;
    const hint = advice`Take another phase, or ${RESUME} if it is yours or was abandoned.`;
    throw new Refusal('ALREADY_RUNNING', message, hint);
  }
  const adopting = handover?.head !== undefined || resume;
  const begun =
    known?.stage === 'running'
      ? await reenterAttempt(tx, known, named)
      : await beginAttempt(tx, before, executor, adopting);
  const attempt = { ...begun, by_run: tx.call.caller.isRun, ...(handover && { team: {} }) };
  if (handover?.from)
    tx.logLines({ action: 'taken over', phase: before.id, by: attempt.executor, note: `from ${handover.from}` });
  const hadWork = known !== undefined || adopting;
  return { reply: await describeStart(tx, attempt, hadWork), attempt, before, hadWork };
}

/** Earlier work on the branch is parked again. */
async function undoStart(tx: Transaction, { attempt, before, hadWork }: Opened): Promise<{ phase_id?: string }> {
  const { id } = before;
  if (attemptOf(tx.state, id)?.id !== attempt.id) return {};
  const tip = await tx.project.checkout.tipOf(attempt.branch);
  if (hadWork || !tip) await park(tx, attempt);
  else {
    tx.state = withoutAttempt(tx.state, id);
    workspaceFor(tx.project, attempt).release(tx, { saved: tip, drop_tip: tip, keep_modules: false });
  }
  tx.setStatus(tx.phase(id), before.status === 'in_progress' ? 'pending' : before.status);
  return { phase_id: id };
}

/** Sets the new worktree up, or takes the start back. */
async function prepare(project: Project, call: Call, opened: Opened): Promise<void> {
  const { state, rules } = await readProject(project, call);
  try {
    if (attemptOf(state, opened.before.id)?.prepared === false)
      await prepareWorktree(workspaceFor(project, opened.attempt), call, rules);
  } catch (error) {
    await transact(project, call, (tx) => undoStart(tx, opened));
    await finishWorktreeRemovals(project, call);
    throw error;
  }
}

/** Runs the post-checkout hook and `setup`, which may outlast the client's time-out. */
function finishPreparing(project: Project, call: Call, opened: Opened): Promise<Started> {
  const { reply, attempt } = opened;
  const { id, prepared } = attempt;
  return runOrJoin<Started>(project, call, {
    key: `setup ${id}`,
    async run(own) {
      const hooks = call.lateHooks.splice(0);
      if (prepared && hooks.length === 0) return reply;
      try {
        await project.withPhaseLock(own, reply.phase_id, async () => {
          await runHooks(project, own, hooks);
          if (!prepared) await prepare(project, own, opened);
        });
      } catch (error) {
        // Only now, since catching up with the others may need another phase's lock.
        await (await coordinatorOf(project, own)).shareOutcome();
        throw error;
      }
      return reply;
    },
    meanwhile() {
      const what = prepared ? 'The post-checkout hook' : 'setup';
      const next = advice`${what} is still running. ${CALL} ${START_RESUMING} for this phase to wait for it.`;
      return { ...reply, setup: 'running', next: call.word(next) };
    },
  });
}

async function start(args: z.output<typeof input>, project: Project, call: Call): Promise<Started> {
  const { phase_id, executor_name, resume = false } = args;
  const named = executor_name?.trim() || undefined;
  const request = { phase_id, executor: named ?? call.caller.name ?? 'agent', named, resume };
  await returnToBase(project, call);
  const view = await readProject(project, call);
  const coordinator = await coordinatorOf(project, call, view);
  // Feature branches each add to the plan and the log, and meet in a person's own rebase or merge.
  if (view.rules.base_branch === 'HEAD') await project.withLock(call, () => installMergeDriver(project));
  if (phase_id !== undefined) requireNotTakenOver(attemptOf(project.state.read(), phase_id));
  let opened!: Opened;
  const reply = await coordinator.claim(request, (id, handover) =>
    transact(project, call, async (tx) => {
      opened = await open(tx, { ...request, phase_id: id }, handover);
      return opened.reply;
    }),
  );
  return finishPreparing(project, call, { ...opened, reply });
}

/** Only once the workspace is open again can it be asked what is in it. */
async function withWorkSoFar(project: Project, call: Call, started: Started): Promise<Started> {
  if (!started.resumed) return started;
  const view = await readProject(project, call);
  const attempt = attemptOf(view.state, started.phase_id);
  if (attempt?.stage === 'running' && attempt.prepared) bringSecretsBack(workspaceFor(project, attempt), call);
  return attempt ? { ...started, ...(await workSoFar(project, view, attempt)) } : started;
}

export const startPhase = defineOperation({
  name: 'start_phase',
  description:
    'Begin a phase on its own branch. Returns its brief, earlier errors, and the workspace directory to work in.',
  input,
  rest: 'The whole brief is in PLAN.md, what it covers in SPEC.md, and the rest in get_phase of each phase.',
  run: async (args, project, call) =>
    withWorkSoFar(project, call, await withGatePrompt(project, call, () => start(args, project, call))),
});
