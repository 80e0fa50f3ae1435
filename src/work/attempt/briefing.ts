// Tracks what a phase's agent has been told: its brief, the sections of SPEC.md that it covers, answers and denials.
// What has changed since is news, which the next reply for the phase delivers.
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { shorten, sizeOf } from '../../core/reply-size.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { readDespiteMistakes, type View } from '../../core/view.js';
import { squeeze } from '../../files/audit-log/quoting.js';
import { outlineOf, type SpecSection } from '../../files/spec/spec-file.js';
import type { Question } from '../../model/audit/questions.js';
import type { JsonObject } from '../../model/json.js';
import { commandFor, counted, digest, paragraphs } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { AGAIN, advice, calling, orRefusal, Refusal, type Words } from '../../model/refusal.js';
import { briefOf } from './describe-phase.js';
import { type AnsweredQuestion, describeAnswers, questionsOf } from './questions.js';
import { changesAsked, nextReviewNotes, type ReviewNews } from './review/rounds.js';

type Given = NonNullable<Attempt['given']>;

type CoveredSection = { name: string; text: string };

export type News = ReviewNews & {
  brief_changed?: true;
  brief?: string;
  covers?: CoveredSection[];
  answers?: AnsweredQuestion[];
};

/** How much of an earlier brief an audit record quotes. */
const LONGEST_KEPT = 3000;
/** Beyond this many covered sections, only those that the phase names get a digest, and not their subsections. */
const MOST_DIGESTS = 40;

export const briefDigest = (brief: string): string => digest(squeeze(brief), 10);

function sectionsOf({ spec }: View, { covers }: Phase): SpecSection[] {
  return [...new Set(covers?.flatMap((name) => outlineOf(spec).named(name)))];
}

export function coveredSections(view: View, phase: Phase): CoveredSection[] {
  return sectionsOf(view, phase).map(({ key, text }) => ({ name: key, text }));
}

function coverDigests(view: View, phase: Phase): Given['covers'] {
  const named = sectionsOf(view, phase);
  const all = named.length > 0 ? outlineOf(view.spec).within(named) : [];
  return (all.length > MOST_DIGESTS ? named : all).map(({ key, digest }) => ({ name: key, digest }));
}

/** The record of an attempt that has just been told everything. Of its briefs, the first and the last few are kept. */
export function givenNow(view: View, phase: Phase, questions: readonly Question[], before?: Given): Given {
  const text = briefOf(view, phase);
  const brief = { digest: briefDigest(text), text: shorten(text, LONGEST_KEPT) };
  const known = before?.briefs ?? [];
  return {
    briefs: known.at(-1)?.digest === brief.digest ? known : [...known.slice(0, 1), ...known.slice(1).slice(-2), brief],
    covers: coverDigests(view, phase),
    answers: questions.flatMap(({ answer }) => answer?.id ?? []),
  };
}

function hasNewCovers(view: View, phase: Phase, { covers }: Given): boolean {
  const texts = (list: Given['covers']): string => `${list.map((each) => each.digest).sort()}`;
  return texts(covers) !== texts(coverDigests(view, phase));
}

/** Whether the brief, or a section that the phase covers, is no longer as the attempt was last given it. */
export function hasNewBrief(view: View, phase: Phase, { given }: Attempt): boolean {
  if (!given) return false;
  return given.briefs.at(-1)?.digest !== briefDigest(briefOf(view, phase)) || hasNewCovers(view, phase, given);
}

export function requireCurrentBrief(view: View, phase: Phase, attempt: Attempt): void {
  if (!hasNewBrief(view, phase, attempt)) return;
  const message = `The brief of phase "${phase.id}" has changed since it was given, so the work has not landed.`;
  throw new Refusal('BRIEF_CHANGED', message, advice`Read the new text, make the work fit it, and ${AGAIN}.`);
}

export function undeliveredAnswers(questions: readonly Question[], attempt: Attempt | undefined): Question[] {
  return questions.filter(({ answer }) => answer && !attempt?.given?.answers.includes(answer.id));
}

/** A prompt and a terminal have room for all of a reviewer's comments; a reply has one page. */
export const takesWholeNotes = ({ caller }: Call): boolean => caller.isRun === true || caller.wording !== undefined;

/** Which news is only shown this time, and so is still to be delivered. */
type OnlyShown = { brief?: boolean; denial?: boolean };

/** What the attempt has not been told, which counts as told from now on. A run gets every open denial each time. */
export async function takeNews(project: Project, call: Call, known: Attempt, onlyShown: OnlyShown = {}): Promise<News> {
  const view = await readDespiteMistakes(project, call);
  const phase = view.plan.byId.get(known.phase.id);
  if (!phase) return {};
  const live = attemptOf(view.state, phase.id);
  const attempt = live?.id === known.id ? live : known;
  const questions = questionsOf(project, view, phase.id);
  const answers = describeAnswers(undeliveredAnswers(questions, attempt));
  const isChanged = hasNewBrief(view, phase, attempt);
  const told = await nextReviewNotes(project, attempt, { whole: takesWholeNotes(call) });
  const news: News = {
    ...(call.caller.isRun ? { review_note: changesAsked(attempt) } : told.news),
    ...(isChanged && { brief_changed: true, brief: briefOf(view, phase) }),
    ...(attempt.given && hasNewCovers(view, phase, attempt.given) && { covers: coveredSections(view, phase) }),
    ...(answers.length > 0 && { answers }),
  };
  if (attempt === live && !onlyShown.brief && (isChanged || answers.length > 0 || !attempt.given))
    await project.updateAttempt(call, attempt, { given: givenNow(view, phase, questions, attempt.given) });
  if (attempt === live && !onlyShown.denial && told.heard !== attempt.heard)
    await project.updateAttempt(call, attempt, { heard: told.heard });
  return news;
}

export function answersText(answers: readonly AnsweredQuestion[] = []): string {
  const answerer = ({ by, via }: AnsweredQuestion): string =>
    via === 'agent' ? `A program${by ? ` (${by})` : ''}, not a person,` : (by ?? 'A person');
  return paragraphs(...answers.map((each) => `${each.question}\n${answerer(each)} answered: ${each.answer}`));
}

export function sectionsText(sections: readonly CoveredSection[] = []): string {
  return paragraphs(...sections.map(({ name, text }) => `### ${name}\n\n${text}`));
}

export function morePages({ review_pages_left: left }: ReviewNews): Words | undefined {
  if (!left) return undefined;
  return advice`The reviewer's comments go on for ${counted(left, 'more page')}. ${calling('complete_phase')} for each; nothing lands before you have had them all.`;
}

/** A terminal shows no field that it does not know, so there the warning has the text too. */
function announce(call: Call, id: string, news: News, refusal: Refusal | undefined): void {
  const { brief_changed, brief, covers, answers, review_note } = news;
  const isTerminal = call.caller.wording !== undefined;
  if (brief_changed) {
    const text = isTerminal ? `It now reads:\n\n${paragraphs(brief, sectionsText(covers))}` : 'This reply has it.';
    call.warn(`The brief of phase "${id}"${covers ? ', with what it covers of SPEC.md,' : ''} has changed. ${text}`);
  }
  if (answers && isTerminal) call.warn(`There is an answer for phase "${id}".\n${answersText(answers)}`);
  if (!isTerminal && sizeOf(news) > LONGEST_KEPT)
    call.warn(`This news comes once. If it was cut, read it in SPEC.md and with: ${commandFor('show', id)}`);
  if (!review_note) return;
  const fits = takesWholeNotes(call) || sizeOf(review_note) <= 300;
  if (!refusal?.message.includes(review_note))
    call.warn(`A person asked for changes to phase "${id}"${fits ? `: ${review_note}` : '. review_note has them.'}`);
  const more = morePages(news);
  if (more) call.warn(more);
}

/**
 * Adds the news to the reply, or to the refusal, which it throws. `attempt` is as it was
 * before the work. `run` calls for an agent that reads no reply, and passes news on itself.
 */
export async function addNews<T extends JsonObject>(
  project: Project,
  call: Call,
  attempt: Attempt | undefined,
  result: T | Refusal,
  isPreview = false,
): Promise<T & News> {
  const refusal = result instanceof Refusal ? result : undefined;
  if (attempt?.stage !== 'running' || call.caller.isRun) {
    if (result instanceof Refusal) throw result;
    return result;
  }
  // A landing that goes on in the background must still stop for a new brief.
  const goesOn = !(result instanceof Refusal) && result.status === 'verifying';
  // News shown to a person is still due to the phase's agent, unless that person was refused for the new brief.
  const isVisitor = call.isPerson && call.caller.name !== attempt.executor;
  const onlyShown = {
    brief: isPreview || goesOn || (isVisitor && refusal?.code !== 'BRIEF_CHANGED'),
    denial: isPreview || goesOn || isVisitor,
  };
  const taken = await orRefusal(takeNews(project, call, attempt, onlyShown));
  // News that cannot be read now waits for the next reply.
  const news = taken instanceof Refusal ? {} : taken;
  // The agent has just asked, so an answer needs the room more than its question.
  if (news.answers) news.answers = news.answers.map((each) => ({ ...each, question: shorten(each.question, 600) }));
  announce(call, attempt.phase.id, news, refusal);
  if (!(result instanceof Refusal)) return { ...result, ...news };
  throw new Refusal(result.code, result.words.message, result.words.hint, { ...result.details, ...news });
}

export async function withNews<T extends JsonObject>(
  project: Project,
  call: Call,
  id: string,
  work: () => Promise<T>,
  isPreview = false,
): Promise<T & News> {
  const attempt = attemptOf(project.state.read(), id);
  return addNews(project, call, attempt, await orRefusal(work()), isPreview);
}

/** For a tool that a planner calls on another agent's phase too: its reply shows the news, which stays due. */
export function showingNews<Input extends { phase_id?: string }, T extends JsonObject>(
  run: (input: Input, project: Project, call: Call) => Promise<T>,
): (input: Input, project: Project, call: Call) => Promise<T & News> {
  return (input, project, call) => {
    const work = (): Promise<T> => run(input, project, call);
    return call.isPerson || input.phase_id === undefined ? work() : withNews(project, call, input.phase_id, work, true);
  };
}
