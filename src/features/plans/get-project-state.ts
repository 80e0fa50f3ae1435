import { z } from 'zod';
import { nextCursor } from '../../core/arguments.js';
import { baseOf } from '../../core/base-branch.js';
import type { HandoverNote } from '../../core/history/entry.js';
import { History } from '../../core/history/history.js';
import type { Project } from '../../core/project.js';
import { pageStart, rowsThatFit, shorten, sizeOf } from '../../core/reply-size.js';
import { runningAttempts } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import type { Question } from '../../model/audit/questions.js';
import { isLocked } from '../../model/gates.js';
import { describeHeld, digestOfHeld } from '../../model/held-changes.js';
import { LIMITS } from '../../model/limits.js';
import { commandFor } from '../../model/names.js';
import { isFinished, isSession, type Phase, type Plan, STATUSES, type Status } from '../../model/phase.js';
import { awaitsApproval, isItem, unmetDependencies } from '../../model/readiness.js';
import { advice, START_RESUMING, startHint, toolNamed, type Words } from '../../model/refusal.js';
import { lastFetch } from '../../work/attempt/claims.js';
import { describeElsewhere, describeRunning, queueOf, type RunningRow } from '../../work/attempt/describe-phase.js';
import { describeQuestion, type OpenQuestion } from '../../work/attempt/questions.js';
import { RunningPhases, whyNothingCanStart } from '../../work/attempt/running.js';
import { staleRequirements, unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation } from '../define-operation.js';
import { readWithOtherClones } from '../team/mode.js';
import { statusNamed } from './edit-phases.js';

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

export type ProjectState = Awaited<ReturnType<typeof getProjectState.run>>;

const MOST_QUESTIONS = 8;
const MOST_STALE = 10;
const MOST_HELD = 10;

const overviews = new WeakMap<Plan, ReturnType<typeof overviewOf>>();

/** Running phases first. Then the unfinished phases, sessions and items, and then the finished ones in that order. */
function rankOf(plan: Plan, phase: Phase): number {
  if (phase.status === 'in_progress' && !isSession(phase)) return 0;
  return (isFinished(phase) ? 4 : 1) + (isItem(plan, phase) ? 2 : Number(isSession(phase)));
}

/** What follows from the plan and the rules alone, and so is worked out once for each version of them. */
function overviewOf({ plan, rules }: View) {
  const none = Object.fromEntries(STATUSES.map((status) => [status, 0])) as Record<Status, number>;
  const counts = { ...none, total: plan.phases.length };
  const ranks: Phase[][] = [[], [], [], [], [], [], []];
  const progress = new Map<string, { done: number; total: number }>();
  for (const phase of plan.phases) {
    counts[phase.status]++;
    ranks[rankOf(plan, phase)]?.push(phase);
    if (!isItem(plan, phase) || phase.parent === undefined) continue;
    const { done, total } = progress.get(phase.parent) ?? { done: 0, total: 0 };
    progress.set(phase.parent, { done: done + Number(isFinished(phase)), total: total + 1 });
  }
  const covering = plan.phases.filter((phase) => phase.covers && !isFinished(phase));
  return { rules, counts, order: ranks.flat(), progress, covering, rows: new Map<Phase, PlanRow>() };
}

function rowOf({ plan, rules }: View, phase: Phase): PlanRow {
  const row: PlanRow = { id: phase.id, name: shorten(phase.name, 100), status: phase.status };
  if (isSession(phase)) {
    const { done, total } = overviews.get(plan)?.progress.get(phase.id) ?? { done: 0, total: 0 };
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

/** The first items of a list as a reply gives them, and how many more there are. Nothing of an empty list. */
function firstOf<Item, Row>(all: readonly Item[], most: number, describe: (item: Item) => Row): [Row[]?, number?] {
  return all.length > 0 ? [all.slice(0, most).map(describe), all.length > most ? all.length - most : undefined] : [];
}

function shortened(capsule: HandoverNote): HandoverNote {
  if (capsule.text.length <= 3000) return capsule;
  return { ...capsule, text: `${shorten(capsule.text, 3000)} (cut; phaseline history info has all of it)` };
}

const shortQuestion = (asked: Question): OpenQuestion => describeQuestion({ ...asked, text: shorten(asked.text, 600) });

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
  async run({ status, limit = 50, cursor }, project, call) {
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
    const known = overviews.get(view.plan);
    const overview = known?.rules === view.rules ? known : overviewOf(view);
    overviews.set(view.plan, overview);
    const { counts, order, covering, rows } = overview;
    const asking = neighbours.questions;
    for (const warning of unknownCovers(view, covering, 3)) call.warn(warning);
    const wanted = status && statusNamed(status);
    const listed = wanted ? order.filter((phase) => phase.status === wanted) : order;
    const from = pageStart(call, cursor, listed.length, order.length);
    const [questions, more_questions] = firstOf([...asking.values()].flat(), MOST_QUESTIONS, shortQuestion);
    const [changes, moreHeld] = firstOf(describeHeld(view.held), MOST_HELD, (change) => shorten(change, 200));
    const base = await baseOf(project, view);
    const parallel_groups = await neighbours.parallelGroups(startable, 4);
    const stale = await staleRequirements(project, view);
    const [stale_requirements, more_stale] = firstOf(stale, MOST_STALE, (name) => shorten(name, 100));
    const state = {
      name: view.rules.name,
      base,
      counts,
      phases: [] as PlanRow[],
      available,
      more_available: more || undefined,
      parallel_groups,
      running: [...here, ...describeElsewhere(project, view)],
      queue,
      ...(questions && { questions, more_questions }),
      // Loosenings that were made while an agent was at work, and wait for a person. `seen` names all of them.
      ...(changes && { held: { changes, more: moreHeld, seen: digestOfHeld(view.held) } }),
      ...(stale_requirements && { stale_requirements, more_stale }),
      /** In team mode: when the other clones' phases were last fetched. */
      remote_seen: view.rules.remote && (lastFetch(project).read()?.at ?? 'never; phaseline sync looks'),
      capsule: capsule && shortened(capsule),
      warnings: [...call.warnings],
      next: call.word(nextStep(project, view, here, available)),
    };
    // Rows take whatever room is left. Under pressure only three are given, which cutting the reply never drops.
    const describe = (phase: Phase): PlanRow => {
      const row = rows.get(phase) ?? rowOf(view, phase);
      rows.set(phase, row);
      return asking.has(phase.id) ? { ...row, asks: true } : row;
    };
    const page = listed.slice(from, from + limit);
    state.phases =
      limit > 50 ? page.map(describe) : rowsThatFit(page, describe, LIMITS.replyBytes - sizeOf(state) - 40);
    const end = from + state.phases.length;
    return { ...state, ...(end < listed.length && { next_cursor: String(end) }) };
  },
});
