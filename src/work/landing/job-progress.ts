// A run's progress on a phase, as the local store has it, and the lock that says a run is at work on the phase.
import { z } from 'zod';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { phaseFile, type StoreFile } from '../../core/store/local-store.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { commandFor } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Lock } from '../../platform/disk/lock.js';
import { type CompletionReport, completionReport, shownToReviewer } from './landing-call.js';

/** What an agent is called back for. `doing` is shown while it works. */
const request = z.object({ title: z.string(), text: z.string(), doing: z.string() });

const offer = completionReport.omit({ phase_id: true, executor_name: true }).strip();

/** A change that may be part of the work, but lies outside the workspace or its branch. */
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

const stored = progress.extend({
  attempt: z.string(),
  executor: z.string(),
  has_reviewer: z.boolean().optional(),
  /** What the agent tried to complete the phase with, in its present turn. */
  offer: offer.optional(),
});

export type AgentReport = z.output<typeof offer>;
export type FirstRun = z.output<typeof firstRun>;
export type Stray = z.output<typeof stray>;
export type FollowUp = z.output<typeof request>;
/** How far a run has got with an attempt. */
export type JobProgress = z.output<typeof progress>;

type StoredProgress = z.output<typeof stored>;

/** Held by a run for as long as it works on the phase. */
export function runLock(project: Project, id: string): Lock {
  return project.lockAt('run', project.phaseFile('locks', id, '.run'));
}

/** From it, a later run picks the attempt up after a review, an obstacle or `kill -9`. */
export function progressFile(project: Project, id: string): StoreFile<StoredProgress> {
  return project.store.json(phaseFile('runs', id, '.json'), stored);
}

/** Gives the warning, if it was damaged. */
export function setAsideDamagedProgress(project: Project, id: string): string[] {
  const loss = `If a run left phase "${id}" running, park it for the next: ${commandFor('update --status pending', id)}`;
  return progressFile(project, id).setAsideIfDamaged(loss);
}

/** Undefined when no run began this attempt, or someone has taken it over since. */
export function storedProgress(project: Project, attempt: Attempt): StoredProgress | undefined {
  const found = progressFile(project, attempt.phase.id).read();
  return found?.attempt === attempt.id && found.executor === attempt.executor ? found : undefined;
}

/** Whether a run began the attempt, also one that died before it could store any progress. */
export function isOfRun(project: Project, attempt: Attempt): boolean {
  return attempt.by_run === true || storedProgress(project, attempt) !== undefined;
}

/** An agent that completes a run's phase by itself would get round the inspection and the reviewer, so the run takes its report instead. */
export function refuseIfOwnedByRun(project: Project, call: Call, given: CompletionReport): void {
  const { phase_id: id } = given;
  const found = call.isPerson || call.caller.isRun ? undefined : progressFile(project, id).read();
  // Not `storedProgress`: the agent may have resumed the phase under another name.
  const isOurs = (found?.in_turn || found?.has_reviewer) && found.attempt === attemptOf(project.state.read(), id)?.id;
  if (!isOurs || !runLock(project, id).holder()) return;
  progressFile(project, id).write({ ...found, offer: offer.parse({ ...given, ...shownToReviewer(given) }) });
  const message = `Phase "${id}" belongs to a run, which looks at the work before it lands.`;
  throw new Refusal('ALREADY_RUNNING', message, 'End now. The run has your report, and does the rest.');
}

/** Whether only the landing is left. */
export function isHandedIn({ summary, request }: JobProgress): boolean {
  return summary !== undefined && !request;
}
