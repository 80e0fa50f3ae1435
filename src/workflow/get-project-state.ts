import { z } from 'zod';
import { History } from '../history/history.js';
import { isLocked } from '../plan/gates.js';
import type { JsonObject } from '../plan/json.js';
import { LIMITS } from '../plan/limits.js';
import { commandFor } from '../plan/names.js';
import { isFinished, isSession, type Phase, type Plan, STATUSES, type Status } from '../plan/phase.js';
import { awaitsApproval, isItem, unmetDependencies } from '../plan/readiness.js';
import { runningAttempts } from '../store/state.js';
import { whyNothing } from './attempt/choose.js';
import { Neighbours } from './attempt/neighbours.js';
import { defineOperation } from './call/operation.js';
import { shorten, sizeOf } from './call/reply-size.js';
import { describeRunning, type RunningRow } from './describe-phase.js';
import { readStatus } from './phase-input.js';
import { baseOf } from './project/base.js';
import type { Project } from './project/project.js';
import type { View } from './project/view.js';
import { claimsElsewhere, readSeen } from './team/claim.js';
import { describeClaim, readWithOtherClones } from './team/elsewhere.js';

export type PhaseRow = {
  id: string;
  name: string;
  status: Status;
  locked?: true;
  parallel?: true;
  waits_for?: string[];
  approval?: 'required' | 'denied';
  kind?: string;
  /** For a review session: its finished items over all of them. */
  progress?: string;
};

export type ProjectState = {
  name?: string;
  base: string;
  counts: Record<Status | 'total', number>;
  phases: PhaseRow[];
  next_cursor?: string;
  available: string[];
  more_available?: true;
  parallel_groups: string[][];
  running: RunningRow[];
  /** In team mode: when the other clones' phases were last fetched. */
  remote_seen?: string;
  capsule?: JsonObject;
  warnings: string[];
  next: string;
};

interface Overview {
  counts: ProjectState['counts'];
  /** Unfinished phases, open sessions, their open items, then what is finished. */
  order: Phase[];
  progress: Map<string, { done: number; total: number }>;
}

const overviews = new WeakMap<Plan, Overview>();

function overviewOf(plan: Plan): Overview {
  const known = overviews.get(plan);
  if (known) return known;
  const counts = {
    ...Object.fromEntries(STATUSES.map((status) => [status, 0])),
    total: plan.phases.length,
  } as Overview['counts'];
  const ranks: Phase[][] = [[], [], [], [], [], [], []];
  const progress: Overview['progress'] = new Map();
  for (const phase of plan.phases) {
    counts[phase.status]++;
    const item = isItem(plan, phase);
    const kind = item ? 2 : Number(isSession(phase));
    ranks[phase.status === 'in_progress' && !isSession(phase) ? 0 : (isFinished(phase) ? 4 : 1) + kind]?.push(phase);
    if (!item || phase.parent === undefined) continue;
    const { done, total } = progress.get(phase.parent) ?? { done: 0, total: 0 };
    progress.set(phase.parent, { done: done + Number(isFinished(phase)), total: total + 1 });
  }
  const overview = { counts, order: ranks.flat(), progress };
  overviews.set(plan, overview);
  return overview;
}

export function rowOf({ plan, rules }: View, phase: Phase): PhaseRow {
  const row: PhaseRow = { id: phase.id, name: shorten(phase.name, 100), status: phase.status };
  if (isSession(phase)) {
    const { done, total } = overviewOf(plan).progress.get(phase.id) ?? { done: 0, total: 0 };
    return { ...row, kind: 'session', progress: `${done}/${total}` };
  }
  if (isFinished(phase)) return row;
  if (isLocked(phase, rules)) row.locked = true;
  if (phase.parallel) row.parallel = true;
  const unmet = unmetDependencies(plan, phase);
  if (unmet.length > 0) row.waits_for = unmet.slice(0, 3).map(({ id }) => id);
  if (phase.approval_status === 'denied') row.approval = 'denied';
  else if (phase.status !== 'in_progress' && awaitsApproval(plan, rules, phase)) row.approval = 'required';
  return row;
}

function nextStep(project: Project, view: View, running: readonly RunningRow[], available: readonly string[]): string {
  const waiting = running.find((row) => row.state === 'awaiting review');
  if (waiting)
    return `"${waiting.id}" waits for a person's review: ${commandFor('diff', waiting.id)}, then ${commandFor('approve', waiting.id)}`;
  if (available[0] !== undefined) return `Call start_phase for "${available[0]}".`;
  const [first] = running;
  if (first)
    return `Finish "${first.id}" with complete_phase or fail_phase; start_phase with resume: true re-enters it.`;
  const { cause, next } = whyNothing(project, view);
  return `${cause} ${next}`;
}

export const getProjectState = defineOperation({
  name: 'get_project_state',
  description:
    'Call this first. Gives the phases, what is running and where, what can start now, the last hand-over note and the next step.',
  readOnly: true,
  input: z.strictObject({
    status: z.string().optional().describe('List only phases with this status'),
    limit: z.int().min(1).max(LIMITS.phases).optional().describe('Rows to list; default 50'),
    cursor: z
      .string()
      .regex(/^\d{1,9}$/, 'must be a next_cursor from an earlier reply')
      .meta({ pattern: undefined })
      .optional(),
  }),
  whole: ({ limit = 0 }) => limit > 50,
  rest: 'get_phase gives a phase whole.',
  async run({ status, limit = 50, cursor }, project, call): Promise<ProjectState> {
    const view = await readWithOtherClones(project, call);
    for (const warning of view.warnings) call.warn(warning);
    const neighbours = new Neighbours(project, view);
    const { phases: startable, more } = await neighbours.available(20);
    const available = startable.map(({ id }) => id);
    const here = runningAttempts(view.state).map((attempt) => describeRunning(project, attempt));
    for (const { phase, team } of view.state.attempts)
      if (team?.lost)
        call.warn(
          `Phase "${phase.id}" was taken over by ${team.lost}. fail_phase saves the work here and clears its workspace.`,
        );
    const history = project.historyDir(view.rules);
    const capsule = history ? new History(history).latestCapsule() : undefined;
    const { counts, order } = overviewOf(view.plan);
    const state: ProjectState = {
      name: view.rules.name,
      base: await baseOf(project, view),
      counts,
      phases: [],
      available,
      more_available: more || undefined,
      parallel_groups: await neighbours.parallelGroups(startable, 4),
      running: [...here, ...claimsElsewhere(project, view).map(describeClaim)],
      remote_seen: view.rules.remote && (readSeen(project)?.at ?? 'never; phaseline sync looks'),
      capsule: capsule && {
        ...capsule,
        text:
          capsule.text.length > 3000
            ? `${shorten(capsule.text, 3000)} (cut; phaseline history info has all of it)`
            : capsule.text,
      },
      warnings: [...call.warnings],
      next: nextStep(project, view, here, available),
    };
    const wanted = status && readStatus(status);
    const listed = wanted ? order.filter((phase) => phase.status === wanted) : order;
    const from = Number(cursor ?? 0);
    // Rows take whatever room is left. Under pressure only three are given, which cutting the reply never drops.
    let room = limit > 50 ? Number.POSITIVE_INFINITY : LIMITS.replyBytes - sizeOf(state) - 40;
    for (const phase of listed.slice(from, from + limit)) {
      const row = rowOf(view, phase);
      room -= sizeOf(row) + 1;
      if (room < 0 && state.phases.length >= 3) break;
      state.phases.push(row);
    }
    const end = from + state.phases.length;
    return end < listed.length ? { ...state, next_cursor: String(end) } : state;
  },
});
