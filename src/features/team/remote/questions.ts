/**
 * Questions, answers and denials cannot wait for the log to reach the base, which may be protected: another clone could
 * take the phase meanwhile. So their lines also go on a ref of the remote, as the message of its commit, and each clone
 * copies those that it lacks into its own log.
 */
import { z } from 'zod';
import type { Project } from '../../../core/project.js';
import { type Attempt, attemptOf, withAttempt } from '../../../core/store/state.js';
import type { Transaction } from '../../../core/transaction.js';
import type { View } from '../../../core/view.js';
import { isRedactionOf } from '../../../files/audit-log/redaction.js';
import {
  ASKED,
  ASKED_AND_BLOCKED,
  INHERITED,
  inheritedNote,
  isBlockedBy,
  QUESTION_ACTIONS,
  type Question,
  questionNote,
} from '../../../model/audit/questions.js';
import type { LogLine } from '../../../model/audit/record.js';
import { isReviewAction, REVIEW_ACTIONS } from '../../../model/audit/record.js';
import { digest } from '../../../model/names.js';
import { CHANNELS, isFinished, type Phase } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { commitMessageOnly } from '../../../platform/git/commit-tree.js';
import { refsUnder } from '../../../platform/git/remote.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { allQuestions, isSealedLine } from '../../../work/attempt/questions.js';
import { loggedRounds, withLoggedDenials } from '../../../work/attempt/review/rounds.js';
import { decisionTag, heirsIn, namesOf, searchLog, searchReviews } from '../../../work/records/log-search.js';
import { FETCHED_QUESTIONS, QUESTIONS, type Remote } from './connection.js';

const sharedSchema = z.lazy(() =>
  z.object({
    lines: z.array(
      z.object({
        type: z.literal('decision'),
        id: z.string().regex(/^[0-9a-f]{12}$/),
        date: z.iso.datetime(),
        action: z.enum([...QUESTION_ACTIONS, ...Object.values(REVIEW_ACTIONS)]),
        phase: z.string().optional(),
        by: z.string().optional(),
        via: z.enum(CHANNELS),
        note: z.string().optional(),
        seal: z.string().optional(),
      }),
    ),
    /** Questions that blocked their phase, until someone unblocked it without answering. */
    lapsed: z.array(z.string()),
    /** Pairs of a line's phase and an earlier id of it, for clones that do not know of a rename or a split. */
    formerly: z.array(z.tuple([z.string(), z.string()])).optional(),
  }),
);

type SharedLines = { lines: readonly LogLine[]; lapsed: readonly string[]; formerly?: readonly [string, string][] };

const MOST_RACES = 20;

const formerIds = ({ formerly = [] }: SharedLines, id: string): string[] =>
  formerly.flatMap(([now, before]) => (now === id ? before : []));

/** Gives the phases of this clone's plan that an id stands for, whichever clone has renamed or split them. */
function phasesFor({ layout }: Project, view: View, shared: SharedLines): (id?: string) => Phase[] {
  const heirsOf = heirsIn(layout, view);
  const here = (id: string): Phase[] => heirsOf(id).flatMap((heir) => view.plan.byId.get(heir) ?? []);
  return (id = '') => [id, ...formerIds(shared, id)].map(here).find((phases) => phases.length > 0) ?? [];
}

const hasOpen = (phases: readonly Phase[]): boolean => !phases.every(isFinished);

/** This clone's questions and answers, and the reviews of unfinished phases that have been denied. */
function linesToShare(project: Project, view: View, shared: SharedLines): { line: LogLine; isOpen: boolean }[] {
  const { layout } = project;
  const reviewed = new Set(shared.lines.flatMap(({ action, phase }) => (isReviewAction(action) && phase) || []));
  const open = view.plan.phases.flatMap((phase) => (isFinished(phase) ? [] : phase.id));
  for (const [id, { since }] of loggedRounds(project, view, open))
    if (since.some(({ status }) => status === 'denied')) reviewed.add(id);
  const phasesOf = phasesFor(project, view, shared);
  const found = [
    ...searchLog(layout, view, QUESTION_ACTIONS.map(decisionTag)),
    ...searchReviews(layout, view, [...reviewed]),
  ];
  return found.flatMap(({ record, owner }) =>
    record.type === 'decision' && (QUESTION_ACTIONS.includes(record.action) || isReviewAction(record.action))
      ? { line: record, isOpen: owner !== undefined && !owner.archive && hasOpen(phasesOf(owner.id)) }
      : [],
  );
}

/** The lines that this clone's log lacks, of its unfinished phases. */
function newLines(project: Project, view: View, shared: SharedLines): LogLine[] {
  if (shared.lines.length === 0) return [];
  const known = new Set(linesToShare(project, view, shared).map(({ line }) => line.id));
  const phasesOf = phasesFor(project, view, shared);
  return shared.lines.filter((line) => !known.has(line.id) && hasOpen(phasesOf(line.phase)) && isSealedLine(line));
}

/** The attempts that a denial in the log changes, with that change. */
function newlyDenied(project: Project, view: View): Attempt[] {
  const { attempts } = view.state;
  return attempts.map((each) => withLoggedDenials(project, view, each)).filter((each) => !attempts.includes(each));
}

/** The questions that block a phase here, although they have been answered or have lapsed in another clone. */
function resolvedBlockers(project: Project, view: View, { lapsed }: SharedLines): Question[] {
  const all = allQuestions(project, view);
  return all.filter((question) => {
    const phase = view.plan.byId.get(question.owner.id) as Phase;
    if (!isBlockedBy(phase, question)) return false;
    const latest = all.findLast((other) => other.owner.id === phase.id && isBlockedBy(phase, other));
    return question === latest && (question.answer !== undefined || lapsed.includes(question.id));
  });
}

/** Another clone's question does not change such a status, and the status does not make a question lapse. */
const isSetAside = ({ status }: Phase): boolean => status === 'blocked' || status === 'deferred';

/** A question that was asked under an id that this clone does not know yet is handed to the phase as it is known here. */
function adoptQuestions(tx: Transaction, shared: SharedLines, lines: readonly LogLine[]): void {
  const [phasesOf, held] = [phasesFor(tx.project, tx, shared), allQuestions(tx.project, tx)];
  for (const { id, action, phase } of lines)
    if ([ASKED, ASKED_AND_BLOCKED].includes(action) && !held.some((question) => question.id === id))
      tx.logLines(
        ...phasesOf(phase).map((heir) => ({ action: INHERITED, phase: heir.id, note: inheritedNote({ id }) })),
      );
}

function copyIntoLog(tx: Transaction, shared: SharedLines): void {
  const lines = newLines(tx.project, tx, shared);
  if (lines.length > 0) tx.append(lines);
  adoptQuestions(tx, shared, lines);
  for (const attempt of newlyDenied(tx.project, tx)) tx.state = withAttempt(tx.state, attempt);
  for (const { owner } of resolvedBlockers(tx.project, tx, shared))
    tx.setStatus(tx.phase(owner.id), 'pending', { blocker: null });
  for (const { id, owner, blocks, answer, text, options } of allQuestions(tx.project, tx)) {
    const phase = tx.phase(owner.id);
    const isNew = blocks && !answer && !shared.lapsed.includes(id) && lines.some((line) => line.id === id);
    if (isNew && !isFinished(phase) && !isSetAside(phase) && attemptOf(tx.state, phase.id)?.stage !== 'running')
      tx.setStatus(phase, 'blocked', { blocker: questionNote(text, options) });
  }
}

/** The questions that once blocked a phase which may now go on, although nobody has answered. */
function lapsedHere(project: Project, view: View): string[] {
  return allQuestions(project, view).flatMap(({ id, owner, blocks, answer }) => {
    const phase = view.plan.byId.get(owner.id) as Phase;
    const isTakenOver = attemptOf(view.state, phase.id)?.team?.lost !== undefined;
    return blocks && !answer && !isFinished(phase) && !isSetAside(phase) && !isTakenOver ? id : [];
  });
}

/** What the ref should hold, if this clone has something to add or has redacted a line. Lines of finished phases are dropped. */
function withOwnLines(project: Project, view: View, shared: SharedLines): SharedLines | undefined {
  const own = linesToShare(project, view, shared);
  const over = new Set(own.flatMap(({ line, isOpen }) => (isOpen ? [] : line.id)));
  const there = new Set(shared.lines.map(({ id }) => id));
  const added = own.flatMap(({ line }) =>
    !over.has(line.id) && !there.has(line.id) && isSealedLine(line) ? line : [],
  );
  const lapsed = lapsedHere(project, view).filter((id) => !shared.lapsed.includes(id));
  const ours = new Map(own.map(({ line }) => [line.id, line]));
  const lines = shared.lines.map((line) => {
    const copy = ours.get(line.id);
    return copy && copy.seal !== line.seal && isSealedLine(copy) && isRedactionOf(line, copy) ? copy : line;
  });
  if (added.length + lapsed.length === 0 && lines.every((line) => shared.lines.includes(line))) return undefined;
  const next = [...lines.filter(({ id }) => !over.has(id)), ...added];
  const formerly = [...new Set(next.flatMap(({ phase }) => phase ?? []))].flatMap((id) => {
    const names = new Set([...namesOf(project.layout, view, [id]).slice(1), ...formerIds(shared, id)]);
    return [...names].map((before): [string, string] => [id, before]);
  });
  return { lines: next, formerly, lapsed: [...shared.lapsed.filter((id) => !over.has(id)), ...lapsed] };
}

const refNameOf = ({ layout }: Project): string => digest(layout.prefix);

async function fetchedLines(project: Project): Promise<{ commit: string; shared: SharedLines }> {
  const [{ checkout }, ref] = [project, FETCHED_QUESTIONS + refNameOf(project)];
  const [listed] = (await checkout.resolve(ref)) ? await refsUnder(checkout.top, ref) : [];
  const shared = listed && sharedSchema.safeParse(ifPossible(() => JSON.parse(listed.body))).data;
  return { commit: listed?.commit ?? '', shared: shared ?? { lines: [], lapsed: [] } };
}

async function applyShared(remote: Remote, shared: SharedLines): Promise<View> {
  const [{ project }, view] = [remote, await remote.view()];
  const news = [newLines(project, view, shared), resolvedBlockers(project, view, shared), newlyDenied(project, view)];
  if (news.flat().length === 0) return view;
  await remote.follow(async (tx) => void copyIntoLog(tx, shared));
  return remote.view();
}

/** Runs before the remote's base is merged: the phase may have landed there, which would clash with its blocker here. */
export async function unblockAnswered(remote: Remote): Promise<void> {
  const { shared } = await fetchedLines(remote.project);
  if (shared.lines.length === 0) return;
  const view = await remote.view();
  const phasesOf = phasesFor(remote.project, view, shared);
  const isBlocked = (id?: string): boolean => phasesOf(id).some(({ status }) => status === 'blocked');
  if (shared.lines.some(({ phase }) => isBlocked(phase))) await applyShared(remote, shared);
}

/** Runs just before work is published, since a denial may have come during its checks. */
export async function fetchDenials(remote: Remote): Promise<void> {
  await remote.fetchAside(`+${QUESTIONS}*:${FETCHED_QUESTIONS}*`);
  await applyShared(remote, (await fetchedLines(remote.project)).shared);
}

/** Applies the questions and answers that were last fetched, and pushes ours. The caller holds the remote's lock. */
export async function exchangeQuestions(remote: Remote): Promise<void> {
  const { project, checkout, call, name } = remote;
  for (let round = 0; round < MOST_RACES; round++) {
    const { commit: expect, shared } = await fetchedLines(project);
    const next = withOwnLines(project, await applyShared(remote, shared), shared);
    if (!next) return;
    const to = await commitMessageOnly(checkout, `phaseline questions\n\n${JSON.stringify(next)}`);
    const result = await remote.push([{ ref: QUESTIONS + refNameOf(project), to, expect }]);
    if (result.outcome === 'pushed') return;
    if (result.outcome === 'declined')
      return call.warn(
        `"${name}" declines pushes under ${QUESTIONS}, so other clones do not wait for this one's questions until the log reaches them: ${result.output}`,
      );
    await remote.fetch();
  }
  throw new Refusal('REPO_BUSY', `Other clones keep asking and answering on "${name}".`, 'Run phaseline sync again.');
}
