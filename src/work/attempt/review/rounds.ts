/** The rounds of review that a phase has had, what they asked for, and how much of that its agent has been told. */
import type { Project } from '../../../core/project.js';
import { sizeOf } from '../../../core/reply-size.js';
import type { StoredRound } from '../../../core/store/attempt-fields.js';
import { type Attempt, attemptOf } from '../../../core/store/state.js';
import type { View } from '../../../core/view.js';
import { Splits } from '../../../model/audit/lineage.js';
import type { AuditRecord } from '../../../model/audit/record.js';
import { REVIEW_ACTIONS, readReviewNote } from '../../../model/audit/record.js';
import { Cache } from '../../../model/collections.js';
import { LIMITS } from '../../../model/limits.js';
import { digest, paragraphs } from '../../../model/names.js';
import { mergeBase } from '../../../platform/git/commits.js';
import { patchOfUncommitted, stablePatch } from '../../../platform/git/patches.js';
import { resolveCommit } from '../../../platform/git/refs.js';
import { searchReviews } from '../../records/log-search.js';
import { baselineOf } from '../../workspace/changed-files.js';
import { workspaceFor } from '../../workspace/select.js';
import { uncommittedWork } from '../../workspace/workspace.js';
import { isSealedLine } from '../questions.js';

/**
 * Oldest first: the rounds that led to each landing, by its audit record's id, and those since the last. `withdrawn` has the
 * ids of those that a person took back.
 */
type LoggedRounds = { landed: Map<string, StoredRound[]>; since: StoredRound[]; withdrawn: string[] };

function addRecord(rounds: LoggedRounds, record: AuditRecord): void {
  if (record.type === 'attempt') rounds.landed.set(record.id, rounds.since.splice(0));
  else if (isSealedLine(record)) {
    const { id, action, by = 'a person', via } = record;
    const status = (['approved', 'denied'] as const).find((each) => REVIEW_ACTIONS[each] === action);
    if (status) rounds.since.push({ id, status, by, via, ...readReviewNote(record) });
    else if (action === REVIEW_ACTIONS.unreviewed) rounds.withdrawn.push(...rounds.since.splice(0).map(idOf));
  }
}

const sinceLastApproval = (rounds: readonly StoredRound[]): StoredRound[] =>
  rounds.slice(rounds.findLastIndex(({ status }) => status === 'approved') + 1);

/** The parts of a split phase have the denials that were open on the whole. */
export function loggedRounds({ layout }: Project, view: View, ids: readonly string[]): Map<string, LoggedRounds> {
  const byPhase = new Map<string, LoggedRounds>();
  const of = (id: string): LoggedRounds => {
    const rounds = byPhase.get(id) ?? { landed: new Map(), since: [], withdrawn: [] };
    byPhase.set(id, rounds);
    return rounds;
  };
  const splits = new Splits(view.plan);
  for (const { record, owner } of searchReviews(layout, view, ids)) {
    const split = splits.pass({ record, owner });
    if (split) of(split.part).since.push(...sinceLastApproval(of(split.whole).since));
    else if (owner && !owner.archive) for (const id of splits.heirsOf(owner.id)) addRecord(of(id), record);
  }
  return new Map(ids.map((id) => [id, of(id)]));
}

/** Oldest first, with those of earlier attempts. */
export function roundsOf({ earlier_reviews = [], review }: Attempt): readonly StoredRound[] {
  return review ? [...earlier_reviews, review] : earlier_reviews;
}

/** A review that repeats the last one is logged, but is no new round. */
export function isRepeatOf(last: StoredRound | undefined, round: Omit<StoredRound, 'by' | 'via'>): boolean {
  const { status, commit, work, note } = round;
  return last?.status === status && last.commit === commit && last.work === work && (!note || note === last.note);
}

/**
 * The attempt with the denials that only the log has, since they were given in another clone, and without those that
 * were withdrawn there. An approval counts only in the clone that showed the work.
 */
export function withLoggedDenials(project: Project, view: View, attempt: Attempt): Attempt {
  const { id } = attempt.phase;
  const { since = [], withdrawn = [] } = loggedRounds(project, view, [id]).get(id) ?? {};
  const known = roundsOf(attempt);
  const kept = known.filter((round) => !withdrawn.includes(idOf(round)));
  const isKnown = (round: StoredRound): boolean => known.some((each) => each.id === round.id);
  // An earlier release kept only the latest round, and not its id.
  const old = since.findLastIndex(({ status, commit }) =>
    known.some((each) => !each.id && each.status === status && commit && each.commit.startsWith(commit)),
  );
  const news = since.filter(
    (round, at) => at > old && round.status === 'denied' && !isKnown(round) && !isRepeatOf(since[at - 1], round),
  );
  const latest = news.pop();
  const earlier_reviews = [...kept, ...news];
  if (latest) return { ...attempt, earlier_reviews, review: { ...latest, gates: '' }, review_wanted: undefined };
  if (kept.length === known.length) return attempt;
  const review = kept.at(-1) === attempt.review ? attempt.review : undefined;
  return { ...attempt, review, earlier_reviews: kept.filter((round) => round !== review) };
}

/** A new attempt, or one whose local state was lost, takes the rounds so far from the log. */
export function withLoggedRounds(project: Project, view: View, attempt: Attempt): Attempt {
  if (roundsOf(attempt).length > 0) return withLoggedDenials(project, view, attempt);
  const { id } = attempt.phase;
  const logged = loggedRounds(project, view, [id]).get(id)?.since ?? [];
  return logged.length > 0 ? { ...attempt, earlier_reviews: logged } : attempt;
}

/** The rounds of the work that is under way, or else of the landing whose audit record has this id. */
export function roundsOfPhase(project: Project, view: View, id: string, landing?: string): readonly StoredRound[] {
  const attempt = attemptOf(view.state, id);
  if (attempt) return roundsOf(attempt);
  const logged = loggedRounds(project, view, [id]).get(id);
  return (landing ? logged?.landed.get(landing) : logged?.since) ?? [];
}

/** The commit that was reviewed, if this clone has it. The log has only the start of its hash. */
export function commitOfRound({ checkout }: Project, { commit }: StoredRound): Promise<string | undefined> {
  return resolveCommit(checkout, `${commit}`);
}

export type ReviewRound = Pick<StoredRound, 'status' | 'commit' | 'by' | 'via' | 'note'>;

export function describeRound({ status, commit, by, via, note }: StoredRound): ReviewRound {
  return { status, commit, by, via, note };
}

/** The denials that no approval has followed. */
export function openDenials(attempt: Attempt): readonly StoredRound[] {
  return sinceLastApproval(roundsOf(attempt));
}

/** Each note once, oldest first. A later round only adds to the end of the text. */
export function notesText(rounds: readonly StoredRound[]): string {
  const noted = rounds.filter(({ note }, at) => note && rounds.findIndex((other) => other.note === note) === at);
  return paragraphs(
    ...noted.map(({ status, commit, by, note }, at) => {
      const before = noted[at - 1];
      if (!before || (before.status === status && before.commit.slice(0, 12) === commit.slice(0, 12))) return note;
      return `Later, ${by} ${status} commit ${commit.slice(0, 12)}:\n${note}`;
    }),
  );
}

/** What people have asked of the attempt's work. Undefined when no denial is open. */
export function changesAsked(attempt: Attempt): string | undefined {
  const denials = openDenials(attempt);
  return denials[0] && (notesText(denials) || `${denials[0].by} asked for changes, and gave no note.`);
}

/** Pieces that each fit a reply, and that end between two comments where they can. Joined, they are the text. */
export function pagesOf(text: string): string[] {
  const pages: string[] = [];
  for (let rest = text; rest !== ''; ) {
    let page = rest.slice(0, LIMITS.reviewPageBytes);
    while (sizeOf(page) > LIMITS.reviewPageBytes) page = page.slice(0, Math.floor(page.length * 0.95));
    if (page !== rest) {
      const ends = ['\n\n', '\n', ' '].map((gap) => page.lastIndexOf(gap) + gap.length);
      const end = ends.find((each) => each > page.length / 2);
      page = page.slice(0, end).replace(/[\ud800-\udbff]$/, '');
    }
    pages.push(page);
    rest = rest.slice(page.length);
  }
  return pages;
}

const idOf = (round: StoredRound | undefined): string => round?.id ?? round?.commit ?? '';

/** The part of `changesAsked` that the agent has yet to get. */
export function unsentReviewNotes(attempt: Attempt): string {
  const [denials, text, { heard }] = [openDenials(attempt), changesAsked(attempt) ?? '', attempt];
  if (!heard || heard.digest !== digest([idOf(denials[0]), text.slice(0, heard.length)])) return text;
  // A new denial that adds no words asks for the same again.
  return text.slice(heard.length) || (heard.denial === idOf(denials.at(-1)) ? '' : text);
}

export type ReviewNews = { review_note?: string; review_pages_left?: number };

/** Gives the notes that the agent has yet to get, whole or one page of them, and the attempt's `heard` after that. */
export async function nextReviewNotes(
  project: Project,
  attempt: Attempt,
  { whole, fromStart = false }: { whole: boolean; fromStart?: boolean },
): Promise<{ news: ReviewNews; heard: Attempt['heard'] }> {
  const [denials, text] = [openDenials(attempt), changesAsked(attempt) ?? ''];
  const unheard = fromStart ? text : unsentReviewNotes(attempt);
  if (!unheard) return { news: {}, heard: attempt.heard };
  const [page = '', ...left] = whole ? [unheard] : pagesOf(unheard);
  const length = text.length - unheard.length + page.length;
  const denial = idOf(denials.at(-1));
  const work = attempt.heard?.denial === denial ? attempt.heard.work : await digestOfWork(project, attempt);
  return {
    news: { review_note: page.trim(), review_pages_left: left.length || undefined },
    heard: { denial, work, length, digest: digest([idOf(denials[0]), text.slice(0, length)]) },
  };
}

/** Line numbers and blob ids follow the base. Of a binary file, the new blob's id is all that a patch has. */
function digestOfPatch(patch: string): string {
  return digest(patch.replace(/^index \w+\.\.(\w+).*\nBinary files .*/gm, '$1').replace(/^(?:@@|index ).*\n/gm, ''));
}

const knownDigests = new Cache<string>(64);

/**
 * A digest of what a phase changes, much like a patch id. Committing, parking or merging the base leaves it as it is,
 * and another attempt that makes the same changes has the same one.
 */
export function digestOfCommit(project: Project, baseTip: string, commit: string): Promise<string> {
  return knownDigests.getOr(`${baseTip} ${commit} ${project.root}`, async () =>
    digestOfPatch(
      await stablePatch(project.checkout, `${baseTip}...${commit}`, project.layout.controlAndArchivePaths()),
    ),
  );
}

/** With what is not committed yet. Undefined while the attempt has no branch. */
export async function digestOfWork(project: Project, attempt: Attempt): Promise<string | undefined> {
  const [tip, baseTip] = [await project.checkout.tipOf(attempt.branch), await project.checkout.tipOf(attempt.base)];
  if (!tip || !baseTip) return undefined;
  const baseline = await baselineOf(project, attempt, baseTip, tip);
  const workspace = attempt.stage === 'running' ? await workspaceFor(project, attempt).checkout() : undefined;
  const entries = (await uncommittedWork(project, attempt, workspace)).filter(({ nested }) => !nested);
  if (!workspace || entries.length === 0) return digestOfCommit(project, baseline, tip);
  const start = await mergeBase(workspace, baseline, tip);
  return digestOfPatch(await patchOfUncommitted(workspace, entries, project.layout.controlAndArchivePaths(), start));
}
