import { z } from 'zod';
import { allQuestions, isGenuine } from '../attempt/questions.js';
import { roundsOf } from '../attempt/review-rounds.js';
import type { Project } from '../engine/project.js';
import { transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import { readProject, type View } from '../engine/view.js';
import { commitTree } from '../git/build.js';
import { refsUnder } from '../git/remote.js';
import type { Decision } from '../plan/audit-record.js';
import { digest } from '../plan/names.js';
import { CHANNELS, isFinished, type Phase } from '../plan/phase.js';
import { isBlockedBy, type Question, questionNote, TALK } from '../plan/questions.js';
import { Refusal } from '../plan/refusal.js';
import { isReviewAction, REVIEW_ACTIONS } from '../plan/reviews.js';
import { decisionTag, searchLog, searchReviews } from '../store/log-search.js';
import { attemptOf } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import { FETCHED_QUESTIONS, QUESTIONS, type Remote } from './remote.js';

/**
 * Questions, answers and denials cannot wait for the log to reach the base, which may be protected: another clone could
 * take the phase meanwhile. So their lines also go on a ref of the remote, as the message of its commit, and each clone
 * copies those that it lacks into its own log.
 */

const sharedSchema = z.lazy(() =>
  z.object({
    lines: z.array(
      z.object({
        type: z.literal('decision'),
        id: z.string().regex(/^[0-9a-f]{12}$/),
        date: z.iso.datetime(),
        action: z.enum([...TALK, ...Object.values(REVIEW_ACTIONS)]),
        phase: z.string().optional(),
        by: z.string().optional(),
        via: z.enum(CHANNELS),
        note: z.string().optional(),
        seal: z.string().optional(),
      }),
    ),
    /** Questions that blocked their phase, until it was set going without an answer. */
    lapsed: z.array(z.string()),
  }),
);

type Shared = { lines: readonly Decision[]; lapsed: readonly string[] };

const MOST_RACES = 20;

/** This clone's lines of that kind. Reviews count for the phases that it has attempts of, from a denial on. */
function talkIn({ layout }: Project, view: View, shared: readonly Decision[]): { line: Decision; phase?: Phase }[] {
  const reviewed = new Set(shared.flatMap(({ action, phase }) => (isReviewAction(action) && phase) || []));
  for (const attempt of view.state.attempts)
    if (roundsOf(attempt).some(({ status }) => status === 'denied')) reviewed.add(attempt.phase.id);
  const found = [...searchLog(layout, view, TALK.map(decisionTag)), ...searchReviews(layout, view, [...reviewed])];
  return found.flatMap(({ record, owner }) =>
    record.type === 'decision' && (TALK.includes(record.action) || isReviewAction(record.action))
      ? { line: record, phase: owner && !owner.archive ? view.plan.byId.get(owner.id) : undefined }
      : [],
  );
}

/** The lines that this clone's log lacks, of its unfinished phases. */
function newLines(project: Project, view: View, { lines }: Shared): Decision[] {
  const known = new Set(talkIn(project, view, lines).map(({ line }) => line.id));
  const isOpen = (phase: Phase | undefined): boolean => phase !== undefined && !isFinished(phase);
  return lines.filter((line) => !known.has(line.id) && isOpen(view.plan.byId.get(line.phase ?? '')) && isGenuine(line));
}

/** The questions that block a phase here, although they have been answered or have lapsed in another clone. */
function settled(project: Project, view: View, { lapsed }: Shared): Question[] {
  const all = allQuestions(project, view);
  return all.filter((question) => {
    const phase = view.plan.byId.get(question.owner.id) as Phase;
    if (!isBlockedBy(phase, question)) return false;
    const latest = all.findLast((other) => other.owner.id === phase.id && isBlockedBy(phase, other));
    return question === latest && (question.answer !== undefined || lapsed.includes(question.id));
  });
}

/** What a person has set aside here stays as it is, and says nothing of a question. */
const isSetAside = ({ status }: Phase): boolean => status === 'blocked' || status === 'deferred';

function copyIn(tx: Transaction, shared: Shared): void {
  const lines = newLines(tx.project, tx, shared);
  if (lines.length > 0) tx.append(lines);
  for (const { owner } of settled(tx.project, tx, shared))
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

/** What the ref should hold, if this clone has something to add. The lines of finished phases go on that occasion. */
function withOurs(project: Project, view: View, shared: Shared): Shared | undefined {
  const talk = talkIn(project, view, shared.lines);
  const over = new Set(talk.flatMap(({ line, phase }) => (!phase || isFinished(phase) ? line.id : [])));
  const there = new Set(shared.lines.map(({ id }) => id));
  const added = talk.flatMap(({ line }) => (!over.has(line.id) && !there.has(line.id) && isGenuine(line) ? line : []));
  const lapsed = lapsedHere(project, view).filter((id) => !shared.lapsed.includes(id));
  if (added.length + lapsed.length === 0) return undefined;
  return {
    lines: [...shared.lines.filter(({ id }) => !over.has(id)), ...added],
    lapsed: [...shared.lapsed.filter((id) => !over.has(id)), ...lapsed],
  };
}

const nameOf = ({ layout }: Project): string => digest(layout.prefix);

async function lastFetched(project: Project): Promise<{ commit: string; shared: Shared }> {
  const [{ checkout }, ref] = [project, FETCHED_QUESTIONS + nameOf(project)];
  const [listed] = (await checkout.resolve(ref)) ? await refsUnder(checkout.top, ref) : [];
  const shared = listed && sharedSchema.safeParse(ifPossible(() => JSON.parse(listed.body))).data;
  return { commit: listed?.commit ?? '', shared: shared ?? { lines: [], lapsed: [] } };
}

async function takeIn({ project, call }: Remote, shared: Shared): Promise<View> {
  const view = await readProject(project, call);
  if (newLines(project, view, shared).length + settled(project, view, shared).length === 0) return view;
  await transact(project, call, async (tx) => void copyIn(tx, shared), { turn: false });
  return readProject(project, call);
}

/** Goes before the remote's base is taken in, where the phase may have landed, which would clash with its blocker. */
export async function freeAnswered(remote: Remote): Promise<void> {
  const { shared } = await lastFetched(remote.project);
  if (shared.lines.length === 0) return;
  const { plan } = await readProject(remote.project, remote.call);
  if (shared.lines.some(({ phase = '' }) => plan.byId.get(phase)?.status === 'blocked')) await takeIn(remote, shared);
}

/** Takes in the questions and answers that were last fetched, and pushes ours. The caller holds the remote's lock. */
export async function exchangeQuestions(remote: Remote): Promise<void> {
  const { project, call, name } = remote;
  const { checkout } = project;
  for (let round = 0; round < MOST_RACES; round++) {
    const { commit: expect, shared } = await lastFetched(project);
    const next = withOurs(project, await takeIn(remote, shared), shared);
    if (!next) return;
    const message = `phaseline questions\n\n${JSON.stringify(next)}`;
    const to = await commitTree(checkout, await checkout.git(['mktree']), [], message, { unsigned: true });
    const result = await remote.push([{ ref: QUESTIONS + nameOf(project), to, expect }]);
    if (result.outcome === 'pushed') return;
    if (result.outcome === 'declined')
      return call.warn(
        `"${name}" declines pushes under ${QUESTIONS}, so other clones do not wait for this one's questions until the log reaches them: ${result.output}`,
      );
    await remote.fetch();
  }
  throw new Refusal('REPO_BUSY', `Other clones keep asking and answering on "${name}".`, 'Run phaseline sync again.');
}
