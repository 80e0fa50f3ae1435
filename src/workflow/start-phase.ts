import { z } from 'zod';
import { History } from '../history/history.js';
import { gatesOf } from '../plan/gates.js';
import type { JsonObject } from '../plan/json.js';
import type { Phase } from '../plan/phase.js';
import { Refusal } from '../plan/refusal.js';
import { type Attempt, attemptOf, withAttempt } from '../store/state.js';
import { askingPerson } from './ask-person.js';
import { begin, reenter, takeBack } from './attempt/begin.js';
import { choosePhase } from './attempt/choose.js';
import { describeAttempt, pastAttempts } from './attempt/past.js';
import { prepareWorktree } from './attempt/prepare.js';
import { workspaceOf } from './attempt/workspace.js';
import { phaseId } from './call/arguments.js';
import type { Call } from './call/call.js';
import { defineOperation } from './call/operation.js';
import { patiently } from './call/patience.js';
import { briefOf } from './describe-phase.js';
import type { Project } from './project/project.js';
import { transact } from './project/transact.js';
import type { Transaction } from './project/transaction.js';
import { readProject } from './project/view.js';
import { requireClaimHeld } from './team/catch-up.js';
import { claimPhase, type Handover } from './team/claim-phase.js';
import { Remote } from './team/remote.js';
import { shareOutcome } from './team/sync.js';

export type Started = {
  phase_id: string;
  name: string;
  status: 'in_progress';
  branch: string;
  workspace: string;
  attempt: number;
  brief: string;
  previous_attempts: JsonObject[];
  file_scope?: readonly string[];
  verify?: readonly string[];
  slot?: number;
  resumed?: boolean;
  approval_note?: string;
  review_note?: string;
  capsule?: JsonObject;
  setup?: 'running';
  next: string;
};

function describeStart(tx: Transaction, attempt: Attempt, resumed: boolean): Started {
  const { project, rules } = tx;
  const phase = tx.phase(attempt.phase.id);
  const { verify } = gatesOf(rules, phase);
  const history = project.historyDir(rules);
  return {
    phase_id: phase.id,
    name: phase.name,
    status: 'in_progress',
    branch: attempt.branch,
    workspace: workspaceOf(project, attempt),
    attempt: attempt.number,
    brief: briefOf(tx, phase),
    previous_attempts: pastAttempts(project, tx, phase).map(describeAttempt),
    file_scope: phase.file_scope.length > 0 ? phase.file_scope : undefined,
    verify: verify.length > 0 ? verify : undefined,
    slot: attempt.worktree ? attempt.slot : undefined,
    resumed: resumed || undefined,
    approval_note: phase.approval_note,
    review_note: attempt.review?.status === 'denied' ? attempt.review.note : undefined,
    capsule: history ? new History(history).latestCapsule(phase.id) : undefined,
    next: 'Work in workspace. Call commit_phase as you go, then complete_phase or fail_phase.',
  };
}

const input = z.strictObject({
  phase_id: phaseId.optional().describe('Leave out to claim the best available phase'),
  executor_name: z.string().optional().describe('Who does the work, for the audit log'),
  resume: z.boolean().optional().describe('Re-enter or take over a running phase'),
});

type Input = z.output<typeof input>;

type Opened = { reply: Started; attempt: Attempt; before: Phase; hadWork: boolean };

/** `handover` is set once the phase is claimed on the team's remote. */
async function open(
  tx: Transaction,
  { phase_id, executor_name, resume = false }: Input,
  handover?: Handover,
): Promise<Opened> {
  const { project, call } = tx;
  const executor = executor_name?.trim() || undefined;
  const before = phase_id === undefined ? await choosePhase(project, call, tx, resume) : tx.phase(phase_id);
  const known = attemptOf(tx.state, before.id);
  if (known?.stage === 'running' && !resume) {
    const message = `Phase "${before.id}" is already running: ${known.executor} has it, last active ${known.active_at}.`;
    throw new Refusal(
      'ALREADY_RUNNING',
      message,
      'Take another phase, or pass resume: true if it is yours or was abandoned.',
    );
  }
  const adopting = handover?.head !== undefined || resume;
  const begun =
    known?.stage === 'running'
      ? await reenter(tx, known, executor)
      : await begin(tx, before, executor ?? call.caller.name ?? 'agent', adopting);
  const attempt = handover ? { ...begun, team: {} } : begun;
  if (handover?.from)
    tx.decide({ action: 'taken over', phase: before.id, by: attempt.executor, note: `from ${handover.from}` });
  tx.state = withAttempt(tx.state, attempt);
  const hadWork = known !== undefined || adopting;
  return { reply: describeStart(tx, attempt, hadWork), attempt, before, hadWork };
}

async function start(args: Input, project: Project, call: Call): Promise<Started> {
  let opened: Opened | undefined;
  const openHere = (phase_id: string | undefined, handover?: Handover): Promise<Started> =>
    transact(project, call, async (tx) => {
      opened = await open(tx, { ...args, phase_id }, handover);
      return opened.reply;
    });
  const remote = await Remote.of(project, await readProject(project, call));
  // Re-entering what runs here needs no network.
  const here = args.phase_id === undefined ? undefined : attemptOf(project.state.read(), args.phase_id);
  requireClaimHeld(here);
  const wish = {
    phase_id: args.phase_id,
    executor: args.executor_name?.trim() || call.caller.name || 'agent',
    resume: args.resume ?? false,
  };
  const reply = await (remote && here?.stage !== 'running'
    ? claimPhase(remote, call, wish, openHere)
    : openHere(args.phase_id));
  if (!opened || opened.attempt.prepared) return reply;
  const { attempt, before, hadWork } = opened;
  return patiently<Started>(project, call, {
    key: `setup ${attempt.id}`,
    meanwhile: () => ({
      ...reply,
      setup: 'running',
      next: 'setup is still running. Call start_phase with this phase_id and resume: true to wait for it.',
    }),
    run: (own) =>
      project.holdPhase(own, before.id, async () => {
        const view = await readProject(project, own);
        try {
          if (attemptOf(view.state, before.id)?.prepared === false)
            await prepareWorktree(project, own, attempt, view.rules);
          return reply;
        } catch (error) {
          await takeBack(project, own, attempt, before, hadWork);
          await shareOutcome(project, own);
          throw error;
        }
      }),
  });
}

export const startPhase = defineOperation({
  name: 'start_phase',
  description:
    'Begin a phase on its own branch. Returns its brief, the errors of earlier attempts, and the workspace directory to work in.',
  input,
  rest: 'The whole brief is in PLAN.md, and the earlier errors are in AGENTS.md.',
  run: (args, project, call) => askingPerson(project, call, () => start(args, project, call)),
});
