import { z } from 'zod';
import { nextCursor } from '../../core/arguments.js';
import { baseOf } from '../../core/base-branch.js';
import type { Capsule } from '../../core/history/entry.js';
import { History } from '../../core/history/history.js';
import type { Project } from '../../core/project.js';
import { pageStart, shorten, sizeOf } from '../../core/reply-size.js';
import { runningAttempts } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { advice, START_RESUMING, startHint, toolNamed, type Words } from '../../model/advice.js';
import type { Question } from '../../model/audit/questions.js';
import { isLocked } from '../../model/gates.js';
import { describeHeld, digestOfHeld, type HeldChange } from '../../model/held-changes.js';
import { LIMITS } from '../../model/limits.js';
import { isFinished, isSession, type Phase, type Plan, STATUSES, type Status } from '../../model/phase.js';
import { awaitsApproval, isItem, unmetDependencies } from '../../model/readiness.js';
import type { Rules } from '../../model/rules.js';
import { commandFor } from '../../model/shell-words.js';
import { whyNothingCanStart } from '../../work/attempt/choose-phase.js';
import { lastFetch } from '../../work/attempt/claims.js';
import { describeElsewhere, describeRunning, type RunningRow } from '../../work/attempt/describe-phase.js';
import { describeQuestion, type OpenQuestion } from '../../work/attempt/questions.js';
import type { QueueStatus } from '../../work/attempt/queue-status.js';
import { queueOf } from '../../work/attempt/queue-status.js';
import { RunningPhases } from '../../work/attempt/running.js';
import { staleRequirements, unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation } from '../define-operation.js';
import { readWithOtherClones } from '../team/mode.js';
import { statusNamed } from './phase-arguments.js';

export type PlanRow = {
  id: string;
  name: string;
  status: Status;
  locked?: true;
  parallel?: true;
  waits_for?: string[];
  asks?: true;
  approval?: 'required' | 'denied';
  kind?: string;
  /** For a review session: its finished items over all of them. */
  progress?: string;
};

export type ProjectState = {
  name?: string;
  base: string;
  counts: Record<Status | 'total', number>;
  phases: PlanRow[];
  next_cursor?: string;
  available: string[];
  more_available?: true;
  parallel_groups: string[][];
  running: RunningRow[];
  queue?: QueueStatus;
  /** The oldest of those that wait for a person. */
  questions?: OpenQuestion[];
  more_questions?: number;
  /** Loosenings that were made while an agent was at work, and wait for a person. `seen` names all of them. */
  held?: { changes: string[]; more?: number; seen: string };
  /** Headings of SPEC.md whose text has changed since it landed. */
  stale_requirements?: string[];
  more_stale?: number;
  /** In team mode: when the other clones' phases were last fetched. */
  remote_seen?: string;
  capsule?: Capsule;
  warnings: string[];
  next: string;
};

/** What follows from the plan and the rules alone, and so is worked out once for each version of them. */
interface Overview {
  rules: Rules;
  counts: ProjectState['counts'];
  /** Running phases first. Then the unfinished phases, sessions and items, and then the finished ones in that order. */
  order: Phase[];
  progress: Map<string, { done: number; total: number }>;
  /** The unfinished phases that cover requirements. */
  covering: Phase[];
  /** The rows that have been listed, with their sizes. */
  rows: Map<Phase, { row: PlanRow; size: number }>;
}

const MOST_QUESTIONS = 8;
const MOST_STALE = 10;
const MOST_HELD = 10;

const overviews = new WeakMap<Plan, Overview>();

function rankOf(plan: Plan, phase: Phase): number {
  if (phase.status === 'in_progress' && !isSession(phase)) return 0;
  return (isFinished(phase) ? 4 : 1) + (isItem(plan, phase) ? 2 : Number(isSession(phase)));
}

function overviewOf({ plan, rules }: View): Overview {
  const known = overviews.get(plan);
  if (known?.rules === rules) return known;
  const none = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  const counts = { ...none, total: plan.phases.length };
  const ranks: Phase[][] = [[], [], [], [], [], [], []];
  const progress: Overview['progress'] = new Map();
  for (const phase of plan.phases) {
    counts[phase.status]++;
    ranks[rankOf(plan, phase)]?.push(phase);
    if (!isItem(plan, phase) || phase.parent === undefined) continue;
    const { done, total } = progress.get(phase.parent) ?? { done: 0, total: 0 };
    progress.set(phase.parent, { done: done + Number(isFinished(phase)), total: total + 1 });
  }
  const covering = plan.phases.filter((phase) => phase.covers && !isFinished(phase));
  const overview = { rules, counts, order: ranks.flat(), progress, covering, rows: new Map() };
  overviews.set(plan, overview);
  return overview;
}

function rowOf(view: View, phase: Phase): PlanRow {
  const { plan, rules } = view;
  const row: PlanRow = { id: phase.id, name: shorten(phase.name, 100), status: phase.status };
  if (isSession(phase)) {
    const { done, total } = overviewOf(view).progress.get(phase.id) ?? { done: 0, total: 0 };
    return { ...row, kind: 'session', progress: `${done}/${total}` };
  }
  if (isFinished(phase)) return row;
  if (isLocked(phase, rules)) row.locked = true;
  if (phase.parallel) row.parallel = true;
  const unmet = unmetDependencies(plan, phase);
  if (unmet.length > 0) row.waits_for = unmet.slice(0, 3).map(({ id }) => id);
  if (phase.approval_status === 'denied') row.approval = 'denied';
  else if (plan.disputed?.has(phase.id)) row.approval = 'required';
  else if (phase.status !== 'in_progress' && awaitsApproval(plan, rules, phase)) row.approval = 'required';
  return row;
}

const sized = (row: PlanRow) => ({ row, size: sizeOf(row) });

function shortened(capsule: Capsule): Capsule {
  if (capsule.text.length <= 3000) return capsule;
  return { ...capsule, text: `${shorten(capsule.text, 3000)} (cut; phaseline history info has all of it)` };
}

function firstQuestions(all: readonly Question[]): Pick<ProjectState, 'questions' | 'more_questions'> {
  const short = (question: Question): Question => ({ ...question, text: shorten(question.text, 600) });
  const questions = all.slice(0, MOST_QUESTIONS).map(short).map(describeQuestion);
  return all.length > 0 ? { questions, more_questions: all.length - questions.length || undefined } : {};
}

function firstStale(all: readonly string[]): Pick<ProjectState, 'stale_requirements' | 'more_stale'> {
  const stale_requirements = all.slice(0, MOST_STALE).map((name) => shorten(name, 100));
  return all.length > 0 ? { stale_requirements, more_stale: all.length - stale_requirements.length || undefined } : {};
}

function firstHeld(held: readonly HeldChange[]): Pick<ProjectState, 'held'> {
  const all = describeHeld(held);
  const changes = all.slice(0, MOST_HELD).map((change) => shorten(change, 200));
  return all.length > 0
    ? { held: { changes, more: all.length - changes.length || undefined, seen: digestOfHeld(held) } }
    : {};
}

function nextStep(project: Project, view: View, running: readonly RunningRow[], available: readonly string[]): Words {
  const waiting = running.find((row) => row.state === 'awaiting review');
  if (waiting)
    return `"${waiting.id}" waits for a person's review: ${commandFor('diff', waiting.id)}, then ${commandFor('approve', waiting.id)}`;
  if (available[0] !== undefined) return startHint(available[0]);
  const [first] = running;
  if (first)
    return advice`Finish "${first.id}" with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}; ${START_RESUMING} re-enters it.`;
  const { cause, next } = whyNothingCanStart(project, view);
  return advice`${cause} ${next}`;
}

export const getProjectState = defineOperation({
  name: 'get_project_state',
  description: 'Call this first: the phases, what runs, what can start, and the next step.',
  readOnly: true,
  input: z.strictObject({
    status: z.string().optional().describe('List only phases with this status'),
    limit: z.int().min(1).max(LIMITS.phases).optional().describe('Rows to list; default 50'),
    cursor: nextCursor.optional(),
  }),
  whole: ({ limit = 0 }) => limit > 50,
  rest: 'get_phase gives a phase whole.',
  async run({ status, limit = 50, cursor }, project, call): Promise<ProjectState> {
    const view = await readWithOtherClones(project, call);
    for (const warning of view.warnings) call.warn(warning);
    const neighbours = new RunningPhases(project, view);
    const { phases: startable, more } = await neighbours.available(20);
    const available = startable.map(({ id }) => id);
    const queue = queueOf(project);
    const here = runningAttempts(view.state).map((attempt) => describeRunning(project, attempt, queue));
    for (const { phase, team } of view.state.attempts)
      if (team?.lost)
        call.warn(
          advice`Phase "${phase.id}" was taken over by ${team.lost}. ${toolNamed('fail_phase')} saves the work here and clears its workspace.`,
        );
    const history = project.historyDir(view.rules);
    const capsule = history ? new History(history).latestCapsule() : undefined;
    const { counts, order, covering, rows } = overviewOf(view);
    const asking = neighbours.questions;
    for (const warning of unknownCovers(view, covering, 3)) call.warn(warning);
    const wanted = status && statusNamed(status);
    const listed = wanted ? order.filter((phase) => phase.status === wanted) : order;
    const from = pageStart(call, cursor, listed.length, order.length);
    const state: ProjectState = {
      name: view.rules.name,
      base: await baseOf(project, view),
      counts,
      phases: [],
      available,
      more_available: more || undefined,
      parallel_groups: await neighbours.parallelGroups(startable, 4),
      running: [...here, ...describeElsewhere(project, view)],
      queue,
      ...firstQuestions([...asking.values()].flat()),
      ...firstHeld(view.held),
      ...firstStale(await staleRequirements(project, view)),
      remote_seen: view.rules.remote && (lastFetch(project).read()?.at ?? 'never; phaseline sync looks'),
      capsule: capsule && shortened(capsule),
      warnings: [...call.warnings],
      next: call.word(nextStep(project, view, here, available)),
    };
    // Rows take whatever room is left. Under pressure only three are given, which cutting the reply never drops.
    let room = limit > 50 ? Number.POSITIVE_INFINITY : LIMITS.replyBytes - sizeOf(state) - 40;
    for (const phase of listed.slice(from, from + limit)) {
      const plain = rows.get(phase) ?? sized(rowOf(view, phase));
      rows.set(phase, plain);
      const { row, size } = asking.has(phase.id) ? sized({ ...plain.row, asks: true }) : plain;
      room -= size + 1;
      if (room < 0 && state.phases.length >= 3) break;
      state.phases.push(row);
    }
    const end = from + state.phases.length;
    return end < listed.length ? { ...state, next_cursor: String(end) } : state;
  },
});
