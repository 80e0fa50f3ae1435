import { z } from 'zod';
import { nextCursor, phaseId } from '../../core/arguments.js';
import { baseOf } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { onlyFilled, pageStart, sizeOf } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { readPlan } from '../../files/plan/plan-file.js';
import { stillOpen } from '../../model/audit/questions.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import type { JsonObject } from '../../model/json.js';
import type { Phase } from '../../model/phase.js';
import { phaseOf } from '../../model/readiness.js';
import { type RefusalText, unlessUnreadable } from '../../model/refusal.js';
import { fileAt } from '../../platform/git/commits.js';
import { commitAdding } from '../../platform/git/log.js';
import { briefDigest, hasNewBrief } from '../../work/attempt/briefing.js';
import { briefOf, describePhase } from '../../work/attempt/describe-phase.js';
import { describeAnswers, describeQuestion, questionsOf } from '../../work/attempt/questions.js';
import { whyReviewLapsed } from '../../work/attempt/review/gate.js';
import { describeRound, notesText, pagesOf, roundsOfPhase } from '../../work/attempt/review/rounds.js';
import { RunningPhases } from '../../work/attempt/running.js';
import { describeAttempt, Ledger, pastAttempts } from '../../work/ledger/ledger.js';
import { changedFiles } from '../../work/workspace/changed-files.js';
import { defineOperation } from '../define-operation.js';
import { readWithOtherClones } from '../team/mode.js';

const input = z.strictObject({ phase_id: phaseId, cursor: nextCursor.optional() });

/** Without `text` where the history lacks it, as after a squash or in a shallow clone. */
type BriefGiven = { attempt: number; digest?: string; text?: string };

/** The brief as it stood in the commit that added the audit record, if it has the digest that the record names. */
async function committedBrief(project: Project, view: View, entry: AttemptRecord): Promise<string | undefined> {
  const { checkout, layout } = project;
  const tip = await checkout.tipOf(await baseOf(project, view));
  const paths = layout.controlAndArchivePaths();
  const commit = tip && (await commitAdding(checkout, { revisions: [tip], paths }, entry.id));
  if (!commit) return undefined;
  // The first is PLAN.md, and the second the file that it may be a link to.
  for (const path of layout.controlPaths().slice(0, 2)) {
    const bytes = await fileAt(checkout, commit, path);
    const plan = bytes && unlessUnreadable(() => readPlan(bytes));
    const phase = plan?.byId.get(entry.phase);
    const text = plan && phase && briefOf({ ...view, plan }, phase);
    if (text !== undefined && briefDigest(text) === entry.brief) return text;
  }
  return undefined;
}

/** What the phase's attempts were given, in order, where that is not its brief of today. */
async function briefsGiven(project: Project, view: View, phase: Phase, past: readonly AttemptRecord[]) {
  const today = briefDigest(briefOf(view, phase));
  const given: BriefGiven[] = [];
  for (const entry of past) {
    const { attempt, brief: digest, earlier_briefs = [] } = entry;
    given.push(...earlier_briefs.map((text) => ({ attempt, text })));
    if (!digest || digest === today || earlier_briefs.some((text) => briefDigest(text) === digest)) continue;
    given.push({ attempt, digest, text: await committedBrief(project, view, entry) });
  }
  const live = attemptOf(view.state, phase.id);
  const briefs = live?.given?.briefs.filter(({ digest }) => digest !== today) ?? [];
  for (const brief of briefs) given.push({ attempt: live?.number ?? 0, ...brief, text: brief.text || '(empty)' });
  return given;
}

export type PhaseInFull = Awaited<ReturnType<typeof phaseInFull>>;

function pageOfNotes(call: Call, notes: string, cursor?: string): { review_note?: string; next_cursor?: string } {
  const pages = pagesOf(notes);
  const at = pageStart(call, cursor, pages.length, pages.length);
  // A reply may have the latest note three times, so even one page of them is given apart.
  if (sizeOf(notes) <= 1000) return {};
  return { review_note: pages[at]?.trim(), next_cursor: at + 1 < pages.length ? String(at + 1) : undefined };
}

async function phaseInFull({ phase_id, cursor }: z.output<typeof input>, project: Project, call: Call) {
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
  const isUnderWay = attempt?.stage === 'running' || phase.status === 'completed';
  const refusal = isUnderWay ? undefined : await new RunningPhases(project, view).refusalToStart(phase);
  return {
    ...describePhase(project, view, phase, !call.isPerson),
    brief: briefOf(view, phase),
    /** Its agent has yet to be told. Looking does not count as that, since anybody may look. */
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
    /** What the agent said when it last asked to land, and how the checks went. */
    submitted: attempt?.said && { ...attempt.said, checks: attempt.check?.results ?? [] },
    cannot_start:
      refusal && ({ ...refusal.worded(call.caller.wording), ...refusal.details } as RefusalText & JsonObject),
  };
}

export const getPhase = defineOperation({
  name: 'get_phase',
  description: 'One phase in full: its fields, brief, attempts, changed files, and why it cannot start.',
  readOnly: true,
  input,
  rest: 'The resource phaseline://phase/<id>, or phaseline show <id>, has all of it.',
  run: phaseInFull,
});
