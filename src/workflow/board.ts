import { basename } from 'node:path';
import { z } from 'zod';
import { isLocked } from '../plan/gates.js';
import { isFinished, isSession, type Phase, type Status } from '../plan/phase.js';
import { priorityScore } from '../plan/priority.js';
import { awaitsApproval, isItem, obstacleOf, unmetDependencies } from '../plan/readiness.js';
import { defineOperation } from './call/operation.js';
import { shorten } from './call/reply-size.js';
import { describeRunning, type RunningRow } from './describe-phase.js';
import { baseOf } from './project/base.js';
import { readProject, type View } from './project/view.js';
import { claimsElsewhere } from './team/claim.js';
import { describeClaim, glanceAtRemote, withOtherClones } from './team/elsewhere.js';

export type Lane = 'waiting' | 'ready' | 'running' | 'person' | 'done';

export type Card = {
  id: string;
  name: string;
  status: Status;
  /** Absent for review sessions, and for their items unless those are being worked on as code. */
  lane?: Lane;
  /** What a person is asked for. */
  asks?: 'review' | 'unlock' | 'approval';
  score: number;
  depends_on?: readonly string[];
  waits_for?: string[];
  failures?: number;
  approval?: 'approved' | 'denied';
  category?: string;
  /** Why it is blocked or was denied, or how it was closed. */
  note?: string;
  kind?: 'session' | 'item';
  parent?: string;
  attempt?: RunningRow;
};

export type Board = { name: string; base: string; cards: Card[]; warnings: string[] };

function requestOf({ plan, rules }: View, phase: Phase, attempt: RunningRow | undefined): Card['asks'] {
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
  if (phase.status === 'in_progress') return 'running';
  return phase.status === 'deferred' || obstacleOf(plan, rules, phase) ? 'waiting' : 'ready';
}

function noteOf(phase: Phase): string | undefined {
  const { blocker } = phase;
  if (isFinished(phase)) return phase.resolution;
  if (phase.approval_status === 'denied') return phase.approval_note;
  if (phase.status !== 'blocked') return undefined;
  return typeof blocker === 'object' ? String(blocker.summary ?? JSON.stringify(blocker)) : blocker;
}

function cardOf(view: View, phase: Phase, attempt: RunningRow | undefined): Card {
  const unmet = isFinished(phase) ? [] : unmetDependencies(view.plan, phase);
  const note = noteOf(phase);
  const card: Card = {
    id: phase.id,
    name: shorten(phase.name, 200),
    status: phase.status,
    asks: requestOf(view, phase, attempt),
    score: priorityScore(phase),
    depends_on: phase.depends_on.length > 0 ? phase.depends_on : undefined,
    waits_for: unmet.length > 0 ? unmet.map(({ id }) => id) : undefined,
    failures: phase.attempts || undefined,
    approval: phase.approval_status === 'unreviewed' ? undefined : phase.approval_status,
    category: phase.category && shorten(phase.category, 40),
    note: note && shorten(note, 200),
    kind: isSession(phase) ? 'session' : isItem(view.plan, phase) ? 'item' : undefined,
    parent: phase.parent,
    attempt,
  };
  card.lane = laneOf(view, phase, card);
  return card;
}

export const board = defineOperation({
  name: 'board',
  description: 'Every phase in brief, with where it stands and what it asks of a person.',
  readOnly: true,
  input: z.strictObject({}),
  whole: () => true,
  async run(_input, project, call): Promise<Board> {
    const view = withOtherClones(project, await readProject(project, call));
    glanceAtRemote(project, view);
    const here = view.state.attempts.map((attempt) => describeRunning(project, attempt));
    const attempts = new Map(
      [...here, ...claimsElsewhere(project, view).map(describeClaim)].map((row) => [row.id, row]),
    );
    return {
      name: view.rules.name ?? basename(project.root),
      base: await baseOf(project, view),
      cards: view.plan.phases.map((phase) => cardOf(view, phase, attempts.get(phase.id))),
      warnings: view.warnings,
    };
  },
});
