import { z } from 'zod';
import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { type Report, report, saidIn } from '../landing/report.js';
import { Refusal } from '../plan/refusal.js';
import { commandFor } from '../plan/shell-words.js';
import { type Attempt, attemptOf } from '../store/state.js';
import { StoredFile } from '../store/stored-file.js';
import { removeDeadDrafts } from '../store/sweep.js';
import { Lock } from '../system/lock.js';
import type { Crew } from './crew.js';

const request = z.object({ title: z.string(), text: z.string(), doing: z.string() });

const offer = report.omit({ phase_id: true, executor_name: true }).strip();

/** What may be part of the work, but lies outside the workspace or its branch. */
const stray = z.object({
  kind: z.enum(['file', 'copy', 'head', 'branch', 'stash']),
  name: z.string(),
  /** Finding it again after the agent was asked shows that it is the agent's. */
  recurs: z.boolean().optional(),
  stage: z.enum(['asked', 'repeated', 'disowned']).optional(),
});

/** A workspace before its command is run again. `files` has the content of the root's files that it is asked about. */
const firstRun = z.object({
  head: z.string(),
  tree: z.string(),
  files: z.record(z.string(), z.string()),
  /** The root's HEAD and stash. */
  root: z.string(),
});

const progress = z
  .object({
    /** Set once the agent has finished. */
    summary: z.string(),
    /** What it has been called back for since, and has yet to do. */
    request,
    /** The cause of each repair so far. */
    repaired: z.array(z.string()),
    conflicts: z.number(),
    question: z.string(),
    strays: z.array(stray),
    first_run: firstRun,
    /** An agent is at work, and what it does outside its workspace is still to be looked at. */
    in_turn: z.boolean(),
    /** Why the work must not land, whatever the agent says. */
    spoiled: z.string(),
    /** What else the agent gave when it tried to complete the phase by itself. */
    extras: offer.omit({ summary: true }),
    /** A run parked it, and not a person who wants something else. */
    parked: z.boolean(),
  })
  .partial();

const markSchema = progress.extend({
  attempt: z.string(),
  executor: z.string(),
  has_reviewer: z.boolean().optional(),
  /** What the agent tried to complete the phase with, in its present turn. */
  offer: offer.optional(),
});

export type Offer = z.output<typeof offer>;
export type FirstRun = z.output<typeof firstRun>;
export type Stray = z.output<typeof stray>;
export type Request = z.output<typeof request>;
/** How far a run has got with an attempt. */
export type Progress = z.output<typeof progress>;

/** Marks an attempt as a run's, so that a later run can pick it up after a review, an obstacle or `kill -9`. */
export type RunMark = z.output<typeof markSchema>;

/** Held by a run for as long as it works on the phase. */
export function runLock(project: Project, id: string): Lock {
  return new Lock('run', project.phaseFile('locks', id, '.run'), () => removeDeadDrafts(project.layout));
}

export function markFile(project: Project, id: string): StoredFile<RunMark> {
  const loss = `If a run left phase "${id}" running, park it for the next: ${commandFor('update --status pending', id)}`;
  return new StoredFile(project.phaseFile('runs', id, '.json'), markSchema, loss);
}

export function writeMark({ project, roster }: Crew, { id, phase, executor }: Attempt, progress: Progress): void {
  markFile(project, phase.id).write({ ...progress, attempt: id, executor, has_reviewer: Boolean(roster.reviewer) });
}

/** Undefined when no run began this attempt, or someone has taken it over since. */
export function markOn(project: Project, attempt: Attempt): RunMark | undefined {
  const mark = markFile(project, attempt.phase.id).read();
  return mark?.attempt === attempt.id && mark.executor === attempt.executor ? mark : undefined;
}

/** Whether a run began the attempt, also one that died before it could mark it. */
export function isOfRun(project: Project, attempt: Attempt): boolean {
  return attempt.by_run === true || markOn(project, attempt) !== undefined;
}

/** An agent that completes a run's phase by itself would get round the inspection and the reviewer, so the run takes its report instead. */
export function leaveToRun(project: Project, call: Call, given: Report): void {
  const { phase_id: id } = given;
  const mark = call.isPerson || call.caller.isRun ? undefined : markFile(project, id).read();
  // Not `markOn`: the agent may have resumed the phase under another name.
  const isOurs = (mark?.in_turn || mark?.has_reviewer) && mark.attempt === attemptOf(project.state.read(), id)?.id;
  if (!isOurs || !runLock(project, id).holder()) return;
  markFile(project, id).write({ ...mark, offer: offer.parse({ ...given, ...saidIn(given) }) });
  const message = `Phase "${id}" belongs to a run, which looks at the work before it lands.`;
  throw new Refusal('ALREADY_RUNNING', message, 'End now. The run has your report, and does the rest.');
}

/** Whether only the landing is left. */
export function isHandedIn({ summary, request }: Progress): boolean {
  return summary !== undefined && !request;
}
