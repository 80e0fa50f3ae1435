// The dashboard's board: a card for each phase, with its lane and what it asks of a person.

import { basename } from 'node:path';
import { z } from 'zod';
import { baseOf } from '../../../core/base-branch.js';
import type { Project } from '../../../core/project.js';
import { shorten } from '../../../core/reply-size.js';
import { ownedRecords } from '../../../core/store/archives.js';
import { runningAttempts } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { isLocked } from '../../../model/gates.js';
import { isFinished, isSession, type Phase, type Status } from '../../../model/phase.js';
import {
  awaitsApproval,
  isItem,
  priorityScore,
  readyPhases,
  unmetDependencies,
  whyNotReady,
} from '../../../model/readiness.js';
import { type ItemStatus, itemStatus, type SessionStatus, sessionsOf } from '../../../model/review-session.js';
import { describeElsewhere, describeRunning, queueOf, type RunningRow } from '../../../work/attempt/describe-phase.js';
import { type PullRequestReply, pullRequestOf } from '../../../work/attempt/pull-request-feedback.js';
import { describeQuestion, type OpenQuestion } from '../../../work/attempt/questions.js';
import { RunningPhases } from '../../../work/attempt/running.js';
import { defineQuery } from '../../define-operation.js';
import { readWithOtherClones } from '../../team/mode.js';
import { approvalLabel, describeItem } from '../sessions/describe-item.js';
import { waitingIn } from '../sessions/walk.js';

export type Lane = 'waiting' | 'ready' | 'running' | 'person' | 'done';

export type Card = {
  id: string;
  name: string;
  status: Status;
  /** Absent for review sessions, and for their items unless those are being worked on as code. */
  lane?: Lane;
  /** What a person is asked for. */
  asks?: 'review' | 'unlock' | 'approval' | 'answer';
  questions?: OpenQuestion[];
  score: number;
  depends_on?: readonly string[];
  waits_for?: string[];
  /** The running phase that leaves it no room to start. */
  held_by?: string;
  failures?: number;
  approval?: 'approved' | 'denied';
  category?: string;
  /** Why it is blocked or was denied, or how it was closed. */
  note?: string;
  kind?: 'session' | 'item';
  parent?: string;
  attempt?: RunningRow;
  pull_request?: Pick<PullRequestReply, 'number' | 'url' | 'state'> & { failed_checks: number; comments: number };
  /** For the phases that were finished last. The latest has rank 0. */
  finished?: Finish;
  /** `waiting` has the items that wait for a decision, best first. */
  session?: { status: SessionStatus; waiting: string[]; paused_for?: string };
  item?: { status: ItemStatus; decision?: string };
};

type Finish = { date: string; rank: number };

export type Board = { name: string; base: string; cards: Card[]; warnings: string[] };

function askOf({ plan, rules }: View, phase: Phase, attempt: RunningRow | undefined): Card['asks'] {
  if (attempt && attempt.state !== 'parked') return attempt.state === 'awaiting review' ? 'review' : undefined;
  if (isFinished(phase) || isSession(phase)) return undefined;
  if (isLocked(phase, rules)) return 'unlock';
  return phase.approval_status !== 'denied' && awaitsApproval(plan, rules, phase) ? 'approval' : undefined;
}

function laneOf({ plan, rules }: View, phase: Phase, card: Card): Lane | undefined {
  if (card.kind && !card.attempt) return undefined;
  if (isFinished(phase)) return 'done';
  // An approval is not pressing while the phase could not start anyway.
  if (card.asks === 'approval' && (card.waits_for || phase.status === 'blocked')) return 'waiting';
  if (card.asks) return 'person';
  if (phase.status === 'in_progress' || card.attempt?.machine) return 'running';
  return card.held_by !== undefined || whyNotReady(plan, rules, phase) ? 'waiting' : 'ready';
}

function noteOf(phase: Phase): string | undefined {
  const { blocker, extra } = phase;
  const reason = extra.cancel_reason ?? extra.skip_reason;
  if (phase.status === 'skipped' && typeof reason === 'string') return reason;
  if (phase.approval_status === 'denied' && phase.status !== 'completed') return phase.approval_note;
  if (isFinished(phase)) return phase.resolution;
  if (phase.status !== 'blocked' || isSession(phase)) return undefined;
  return typeof blocker === 'object' ? String(blocker.summary ?? JSON.stringify(blocker)) : blocker;
}

/** For each phase that the plan lets start but `status` does not offer, the running one that is in its way. */
async function blockersOf(neighbours: RunningPhases, view: View): Promise<Map<string, string>> {
  const available = new Set((await neighbours.available(Number.POSITIVE_INFINITY)).phases);
  const running = runningAttempts(view.state)[0];
  const blockers = new Map<string, string>();
  for (const phase of readyPhases(view.plan, view.rules)) {
    if (available.has(phase) || neighbours.isRunning(phase.id) || neighbours.isAsking(phase.id)) continue;
    const blocker = (!running?.alone && (await neighbours.fileConflict(phase))?.id) || running?.phase.id;
    if (blocker !== undefined) blockers.set(phase.id, blocker);
  }
  return blockers;
}

/** How many finished phases are ordered by date. Going further back would mean reading more archives. */
const MOST_FINISHES = 500;
const finishesByLog = new WeakMap<object, Map<string, Finish>>();

function finishesOf({ layout }: Project, view: View): Map<string, Finish> {
  const known = view.log && finishesByLog.get(view.log);
  if (known) return known;
  const finishes = new Map<string, Finish>();
  for (const { record, owner } of ownedRecords(layout, view)) {
    const end = record.type === 'attempt' ? record.outcome : record.action;
    if (owner && !owner.archive && !finishes.has(owner.id) && ['completed', 'skipped', 'reapplied'].includes(end))
      finishes.set(owner.id, { date: record.date, rank: finishes.size });
    if (finishes.size === MOST_FINISHES) break;
  }
  if (view.log) finishesByLog.set(view.log, finishes);
  return finishes;
}

function pullRequestIn(project: Project, id: string): Card['pull_request'] {
  const news = pullRequestOf(project, id, false);
  if (!news) return undefined;
  const { number, url, state, feedback } = news;
  const count = (...kinds: string[]): number => feedback.filter(({ kind }) => kinds.includes(kind)).length;
  return { number, url, state, failed_checks: count('failed check'), comments: count('comment', 'changes requested') };
}

function sessionFieldsOf(view: View, phase: Phase): Pick<Card, 'kind' | 'session' | 'item'> {
  const session = sessionsOf(view.plan).get(phase.id);
  if (session) {
    const { status, activeChild: paused_for } = session;
    return { kind: 'session', session: { status, waiting: waitingIn(view, session), paused_for } };
  }
  if (!isItem(view.plan, phase)) return {};
  const item = describeItem(view, phase);
  const decision = item.approval_status === 'unreviewed' ? undefined : approvalLabel(item);
  return { kind: 'item', item: { status: itemStatus(phase, view.rules), decision } };
}

async function cardsOf(project: Project, view: View): Promise<Card[]> {
  const queue = queueOf(project);
  const here = view.state.attempts.map((attempt) => describeRunning(project, attempt, queue));
  const attempts = new Map([...here, ...describeElsewhere(project, view)].map((row) => [row.id, row]));
  const neighbours = new RunningPhases(project, view);
  const [blockers, finishes] = [await blockersOf(neighbours, view), finishesOf(project, view)];
  return view.plan.phases.map((phase) => {
    const { id } = phase;
    const unmet = isFinished(phase) ? [] : unmetDependencies(view.plan, phase);
    const [attempt, questions] = [attempts.get(id), neighbours.questions.get(id)];
    const request = askOf(view, phase, attempt);
    const note = questions?.[0]?.text ?? noteOf(phase);
    const card: Card = {
      id,
      name: shorten(phase.name, 200),
      status: phase.status,
      asks: questions && request !== 'review' && request !== 'unlock' ? 'answer' : request,
      questions: questions?.map(describeQuestion),
      score: priorityScore(phase),
      depends_on: phase.depends_on.length > 0 ? phase.depends_on : undefined,
      waits_for: unmet.length > 0 ? unmet.map((other) => other.id) : undefined,
      held_by: blockers.get(id),
      failures: phase.attempts || undefined,
      approval: phase.approval_status === 'unreviewed' ? undefined : phase.approval_status,
      category: phase.category && shorten(phase.category, 40),
      note: note && shorten(note, 200),
      parent: phase.parent,
      attempt,
      pull_request: attempt && view.rules.remote ? pullRequestIn(project, id) : undefined,
      finished: isFinished(phase) ? finishes.get(id) : undefined,
      ...sessionFieldsOf(view, phase),
    };
    return { ...card, lane: laneOf(view, phase, card) };
  });
}

export const board = defineQuery({
  name: 'board',
  description: 'Every phase in brief, with where it stands and what it asks of a person.',
  input: z.strictObject({}),
  async run(_input, project, call): Promise<Board> {
    const view = await readWithOtherClones(project, call);
    const cards = await cardsOf(project, view);
    const name = view.rules.name ?? basename(project.root);
    return { name, base: await baseOf(project, view), cards, warnings: view.warnings };
  },
});

/** Separate from the board, whose answer would otherwise change with every second that a check runs. */
export const boardQueue = defineQuery({
  name: 'landing_queue',
  description: 'What is being checked, and who waits to land.',
  input: z.strictObject({}),
  run: async (_input, project) => ({ queue: queueOf(project) }),
});
