import { z } from 'zod';
import { hasNewBrief } from '../../attempt/briefing.js';
import { type BriefGiven, briefsGiven } from '../../attempt/briefs-given.js';
import { briefOf, describePhase, type PhaseDetails } from '../../attempt/describe-phase.js';
import { Ledger } from '../../attempt/ledger.js';
import { RunningPhases } from '../../attempt/neighbours.js';
import { describeAttempt, type PastAttempt, pastAttempts } from '../../attempt/past.js';
import {
  type AnsweredQuestion,
  describeAnswers,
  describeQuestion,
  type OpenQuestion,
  questionsOf,
} from '../../attempt/questions.js';
import { describeRound, notesText, pagesOf, type ReviewRound, roundsOfPhase } from '../../attempt/review-rounds.js';
import { whyReviewLapsed } from '../../attempt/review-standing.js';
import { nextCursor, phaseId } from '../../engine/arguments.js';
import type { Call } from '../../engine/call.js';
import { pageStart } from '../../engine/paging.js';
import type { Project } from '../../engine/project.js';
import { onlyFilled, sizeOf } from '../../engine/reply-size.js';
import type { View } from '../../engine/view.js';
import type { CheckResult } from '../../plan/audit-record.js';
import type { JsonObject } from '../../plan/json.js';
import type { Phase } from '../../plan/phase.js';
import { stillOpen } from '../../plan/questions.js';
import { phaseOf } from '../../plan/readiness.js';
import type { RefusalText } from '../../plan/refusal.js';
import type { Attempt } from '../../store/state.js';
import { attemptOf } from '../../store/state.js';
import { readWithOtherClones } from '../../team/mode.js';
import { changedFiles } from '../../workspace/changes.js';
import { defineOperation } from '../define.js';

export type PhaseInFull = PhaseDetails & {
  brief: string;
  /** Its agent has yet to be told. Looking does not count as that, since anybody may look. */
  brief_changed?: true;
  /** Other texts than today's that its attempts were given. */
  briefs_given?: BriefGiven[];
  open_questions?: OpenQuestion[];
  answers?: AnsweredQuestion[];
  previous_attempts: PastAttempt[];
  changed_files: readonly string[];
  /** Each round of review of the present work, oldest first, also in earlier attempts. */
  reviews?: ReviewRound[];
  /** Where their notes are too long for one reply: the page of them that `cursor` names. */
  review_note?: string;
  next_cursor?: string;
  /** Why `review` no longer holds. */
  review_lapsed?: string;
  last_check?: string;
  /** What the agent said when it last asked to land, and how the checks went. */
  submitted?: NonNullable<Attempt['said']> & { checks: readonly CheckResult[] };
  cannot_start?: RefusalText & JsonObject;
};

async function whyNotStart(
  project: Project,
  call: Call,
  view: View,
  phase: Phase,
): Promise<PhaseInFull['cannot_start']> {
  if (attemptOf(view.state, phase.id)?.stage === 'running' || phase.status === 'completed') return undefined;
  const refusal = await new RunningPhases(project, view).refusalToStart(phase);
  return refusal && { ...refusal.worded(call.caller.wording), ...refusal.details };
}

function pageOfNotes(call: Call, notes: string, cursor: string | undefined) {
  const pages = pagesOf(notes);
  const at = pageStart(call, cursor, pages.length, pages.length);
  // A reply may have the latest note three times, so even one page of them is given apart.
  if (sizeOf(notes) <= 1000) return {};
  return { review_note: pages[at]?.trim(), next_cursor: at + 1 < pages.length ? String(at + 1) : undefined };
}

export const getPhase = defineOperation({
  name: 'get_phase',
  description: 'One phase in full: its fields, brief, attempts, changed files, and why it cannot start.',
  readOnly: true,
  input: z.strictObject({ phase_id: phaseId, cursor: nextCursor.optional() }),
  rest: 'The resource phaseline://phase/<id>, or phaseline show <id>, has all of it.',
  async run({ phase_id, cursor }, project, call): Promise<PhaseInFull> {
    const view = await readWithOtherClones(project, call);
    for (const warning of view.warnings) call.warn(warning);
    const phase = phaseOf(view.plan, phase_id);
    const attempt = attemptOf(view.state, phase_id);
    const ledger = Ledger.of(project, view);
    const past = pastAttempts(project, view, phase, phase.status === 'completed');
    const landings = past.filter(({ outcome }) => outcome === 'completed');
    const isPlain = landings.length <= (phase.status === 'completed' ? 1 : 0);
    const undone = isPlain ? undefined : await ledger.undone();
    const landed = phase.status === 'completed' ? await ledger.inForce(landings) : undefined;
    const questions = questionsOf(project, view, phase_id);
    const rounds = roundsOfPhase(project, view, phase_id, landed?.id);
    return {
      ...describePhase(project, view, phase, !call.isPerson),
      brief: briefOf(view, phase),
      brief_changed: (attempt?.stage === 'running' && hasNewBrief(view, phase, attempt)) || undefined,
      ...onlyFilled({
        briefs_given: await briefsGiven(project, view, phase, past),
        open_questions: stillOpen(phase, questions).map(describeQuestion),
        answers: describeAnswers(questions),
        reviews: rounds.map(describeRound),
      }),
      ...pageOfNotes(call, notesText(rounds), cursor),
      previous_attempts: past.map((entry) => ({ ...describeAttempt(entry), undone: undone?.get(entry.id) })),
      changed_files: attempt ? await changedFiles(project, view, attempt) : (landed?.files ?? []),
      review_lapsed: attempt && (await whyReviewLapsed(project, view.rules, phase, attempt)),
      last_check: attempt?.check?.failure?.message,
      submitted: attempt?.said && { ...attempt.said, checks: attempt.check?.results ?? [] },
      cannot_start: await whyNotStart(project, call, view, phase),
    };
  },
});
