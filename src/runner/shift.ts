import { takeNews, unheardAnswers } from '../attempt/briefing.js';
import type { Started } from '../attempt/describe-start.js';
import { questionsOf } from '../attempt/questions.js';
import { readProject } from '../engine/view.js';
import { paragraphs } from '../plan/names.js';
import { type Question, questionNote, stillOpen } from '../plan/questions.js';
import { phaseOf } from '../plan/readiness.js';
import type { Refusal } from '../plan/refusal.js';
import { repairsNote } from '../plan/repairs.js';
import type { Attempt } from '../store/state.js';
import { coordinatorOf } from '../team/mode.js';
import { attachPruned } from '../workspace/pruned.js';
import { troubleIn } from './agents/trouble.js';
import { allowedFor } from './allowed.js';
import { callFor, isWindingDown } from './crew.js';
import { type Closing, type Desk, parkedFor } from './desk.js';
import { inspectedTurn, inspectOpenTurns } from './inspection/inspect.js';
import { saveFirstRun, takeBackSecondRun } from './inspection/rerun.js';
import { askAboutStrays } from './inspection/strays.js';
import { isHandedIn, type Offer, type Request } from './marks.js';
import { promptFor } from './prompt.js';
import { afterBreak, afterNews, changesAsked, NEW_BRIEF, repairOf, VERDICT_WANTED } from './requests.js';
import { secondOpinion } from './reviewer.js';
import { rootAway } from './root-watch.js';
import { afterTrouble, meetFailingBase } from './setback.js';
import type { TurnEnd } from './turn.js';
import { OF_WORK, quotable, summaryIn, triesVerdict, verdictIn } from './verdict.js';
import { lookAtWork } from './work-stamp.js';

/** Conflicts are no fault of the agent, so they are counted apart from repairs. */
const MOST_CONFLICTS = 3;
const LONGEST_SUBJECT = 100;
const LONGEST_QUESTION = 1000;
const NOTHING_CHANGED =
  '(It said that it was done, but changed nothing. If that is right, set allow_empty: true on the phase.)';

/** Undefined: go on with the next step. */
type Step = Promise<Closing | undefined>;

/** The back and forth on a running attempt: the agent works, the work is handed in, and what is wrong goes back. */
export class Shift {
  /** The session that has had the brief from us. */
  private briefed: string | undefined;
  private lastWords = '';
  private rebriefed = 0;
  private saidDone = false;
  private hadTurn = false;
  private editedControls = false;

  constructor(
    private readonly desk: Desk,
    private started: Started,
  ) {}

  async run(): Promise<Closing> {
    const { desk } = this;
    for (;;) {
      const { attempt, progress } = desk;
      if (!attempt) return { kind: 'gone' };
      if (progress.question !== undefined) return { kind: 'question', question: progress.question };
      if (desk.crew.project.stopping.signal.aborted) return parkedFor(desk.crew);
      const away = await rootAway(desk.crew.project, attempt.base);
      if (away) return { kind: 'stuck', refusal: away };
      await attachPruned(desk.crew.project, callFor(desk.crew));
      if (progress.spoiled) return { kind: 'faulty', error: progress.spoiled };
      const closing = await (isHandedIn(progress) ? this.handIn(attempt) : this.work(attempt));
      if (closing) return closing;
    }
  }

  /** The agent reads no reply, so what has changed goes into its next prompt, which is then a whole one. */
  private async passOnNews(attempt: Attempt): Promise<boolean> {
    const { desk, started } = this;
    const news = await takeNews(desk.crew.project, callFor(desk.crew), attempt);
    if (!news.answers && !news.brief_changed && news.review_note === started.review_note) return false;
    const earlier = started.answers?.filter(
      ({ question }) => !news.answers?.some((each) => each.question === question),
    );
    this.started = { ...started, ...news, answers: [...(earlier ?? []), ...(news.answers ?? [])] };
    this.briefed = undefined;
    desk.note({ request: afterNews(desk.progress.request, news) });
    return true;
  }

  private async work(attempt: Attempt): Step {
    const { desk } = this;
    const { crew, worker } = desk;
    if (isWindingDown(crew)) return parkedFor(crew);
    const hasNews = await this.passOnNews(attempt);
    const { started } = this;
    const { request } = desk.progress;
    const { isPlain, name } = worker.agent;
    const isOwn = !isPlain && attempt.session?.agent === name && attempt.session.cwd === started.workspace;
    const session = isOwn ? attempt.session : undefined;
    const { commands, checks } = isPlain
      ? { commands: [], checks: started.verify ?? [] }
      : allowedFor(crew.project, started);
    const prompt = promptFor({
      started,
      checks,
      request,
      resolution: desk.phase.resolution,
      isBriefed: session !== undefined && session.id === this.briefed,
    });
    const title = request?.doing ?? `works on attempt ${attempt.number}`;
    const before = await lookAtWork(crew.project, attempt);
    const order = { worker, role: 'work', title, prompt, commands, session } as const;
    if (!hasNews) await saveFirstRun(desk, attempt);
    const { end, offer, hasDamage } = await inspectedTurn(desk, attempt, order);
    const after = desk.attempt;
    this.hadTurn = true;
    this.briefed = isPlain ? undefined : after?.session?.id;
    if (!after || (await takeBackSecondRun(desk, after))) return undefined;
    if (hasDamage || desk.progress.spoiled || end.is === 'cut short') return undefined;
    if (end.is === 'troubled') return afterTrouble(crew, worker, end.trouble);
    const now = await lookAtWork(crew.project, after);
    const hasChanged = now.stamp !== before.stamp;
    this.editedControls ||= now.controls !== before.controls;
    if (end.is === 'answered')
      return this.hear(end.words, offer, isPlain && (crew.verdict === 'exit' || !end.hasStdout));
    // A script may pass on the exit code of the call that we refused.
    if (offer && end.why === 'crash') return this.hear(end.words, offer);
    if (session && end.why === 'crash' && !end.hasBegun) {
      // The session is lost, or belongs to another folder.
      await crew.project.annotate(callFor(crew), after, { session: undefined });
      return undefined;
    }
    return this.afterBreak(end, hasChanged);
  }

  private async afterBreak({ why, error, words }: Extract<TurnEnd, { is: 'broke' }>, hasChanged: boolean): Step {
    const { crew, worker } = this.desk;
    const { isPlain } = worker.agent;
    if (why === 'timeout') return { kind: 'faulty', error };
    // A command may give its verdict with any exit code, but for "done".
    if (isPlain && (verdictIn(words, OF_WORK, true)?.is ?? 'done') !== 'done') return this.hear(words);
    // A command that is out of quota may still have written a log of its own.
    if (!hasChanged || (isPlain && troubleIn(words.trim().split('\n').at(-1) ?? ''))) {
      // It may be waiting out a limit in silence, and another could work meanwhile.
      if (crew.roster.workers.length > 1) crew.rests.begin(worker, { is: 'limit', message: error });
      return { kind: 'fruitless', error };
    }
    return isPlain && why === 'crash' ? { kind: 'faulty', error } : this.sendBack(afterBreak(error), why, error);
  }

  /** `isDoneByExit`: the exit code is verdict enough. Words that are no verdict are never judged. */
  private async hear(words: string, offer?: Offer, isDoneByExit = false): Step {
    const { desk } = this;
    const { isPlain, name } = desk.worker.agent;
    const { summary: offered, ...extras } = offer ?? {};
    if (offer) desk.note({ extras });
    const verdict = verdictIn(words, OF_WORK, isPlain) ?? (offered ? { is: 'done', text: offered } : undefined);
    if (verdict?.is === 'gave up')
      return { kind: 'faulty', error: `${name} gave up: ${verdict.text || 'it gave no reason.'}` };
    const { open, isAnswered } = await this.ownQuestions();
    if (open) return { kind: 'question', question: questionNote(open.text, open.options) };
    if (isAnswered) return void desk.note({ request: undefined, summary: undefined });
    if (verdict?.is === 'question') return this.ask(verdict.text);
    if (!verdict && (!isDoneByExit || triesVerdict(words))) return this.withoutVerdict(words);
    this.lastWords = verdict?.text || words;
    this.saidDone = verdict !== undefined;
    // Without a verdict, what follows a repair is about the repair alone.
    const summary = verdict?.text || desk.progress.summary || (verdict ? '' : summaryIn(words));
    const subject = summary.split('\n')[0] ?? '';
    const fits = subject !== '' && subject.length <= LONGEST_SUBJECT;
    desk.note({ request: undefined, summary: fits ? summary : paragraphs(this.started.name, summary) });
    return undefined;
  }

  /** A program with sessions is asked once more. A command would only do it all again. */
  private withoutVerdict(words: string): Closing | undefined {
    const { desk } = this;
    const { isPlain, name } = desk.worker.agent;
    const wasAsked = desk.progress.request?.title === VERDICT_WANTED.title;
    if (!isPlain && !wasAsked) {
      this.lastWords = words;
      return void desk.note({ request: VERDICT_WANTED });
    }
    const said = quotable((wasAsked && this.lastWords) || words, LONGEST_QUESTION - 200);
    const how = isPlain ? ' If its exit code is its verdict, use run --verdict exit.' : '';
    return { kind: 'question', question: paragraphs(said, `(${name} gave no verdict, so nothing landed.${how})`) };
  }

  /** What was asked with `ask` while the agent worked. Its work does not land before it has heard the answer. */
  private async ownQuestions(): Promise<{ open?: Question; isAnswered: boolean }> {
    const { crew, phase, attempt } = this.desk;
    await (await coordinatorOf(crew.project, callFor(crew))).shareQuestions();
    const view = await readProject(crew.project, callFor(crew));
    const all = questionsOf(crew.project, view, phase.id);
    return { open: stillOpen(phase, all)[0], isAnswered: unheardAnswers(all, attempt).length > 0 };
  }

  private ask(words: string): Closing {
    const question =
      quotable(words, LONGEST_QUESTION) || `${this.desk.worker.agent.name} changed nothing, and did not say why.`;
    return { kind: 'question', question };
  }

  private async hasWork(): Promise<boolean> {
    const { attempt, crew } = this.desk;
    return attempt !== undefined && (await lookAtWork(crew.project, attempt)).files.length > 0;
  }

  private async handIn(attempt: Attempt): Step {
    const { desk, started } = this;
    const { crew } = desk;
    const { summary = '', repaired = [], extras } = desk.progress;
    const strays = await askAboutStrays(desk, attempt);
    if (strays) return strays.of === 'person' ? this.ask(strays.question) : undefined;
    if (!(await this.hasWork())) {
      const phase = phaseOf((await readProject(crew.project, callFor(crew))).plan, started.phase_id);
      // A person may have edited the control files meanwhile, so only with the agent's word do they count as its work.
      const isAllowed = phase.settings?.allow_empty || (this.saidDone && this.editedControls);
      if (!isAllowed) return this.ask(paragraphs(this.lastWords, this.saidDone && NOTHING_CHANGED));
    } else if (crew.roster.reviewer) {
      const opinion = await secondOpinion(desk, crew.roster.reviewer, attempt, started);
      if (opinion.is === 'closing') return opinion.closing;
      if (opinion.is === 'refused') return this.afterRefusal(opinion.refusal);
      if (opinion.is === 'changes')
        return this.sendBack(changesAsked(opinion.note), 'review', `${opinion.by} asked for changes: ${opinion.note}`);
    }
    await inspectOpenTurns(crew);
    if (crew.halt?.reason === 'outside') return parkedFor(crew);
    desk.doing('Landing');
    const problems = paragraphs(extras?.problems, repairsNote(repaired)) || undefined;
    const outcome = await desk.call(crew.operations.complete, { ...extras, summary, problems });
    if (!outcome.ok) return this.afterRefusal(outcome.refusal);
    const { status, merge_commit } = outcome.reply;
    return status === 'waiting' ? { kind: 'published' } : { kind: 'completed', merge_commit };
  }

  private async afterRefusal(refusal: Refusal): Step {
    const { desk } = this;
    const { code, message, details } = refusal;
    const { conflicts = 0, repaired = [] } = desk.progress;
    if (code === 'CLAIM_LOST') return { kind: 'faulty', error: message };
    if (code === 'REVIEW_REQUIRED' && !details.denied) return { kind: 'awaiting review' };
    if (desk.crew.project.stopping.signal.aborted) return parkedFor(desk.crew);
    // Not the agent's fault, so no repair is spent. But it may be changing the brief itself.
    if (code === 'BRIEF_CHANGED')
      return ++this.rebriefed > MOST_CONFLICTS ? { kind: 'stuck', refusal } : void desk.note({ request: NEW_BRIEF });
    const request = repairOf(refusal);
    // A denial that the agent has yet to hear always gets a turn, and spends no repair.
    if (details.unheard) return void desk.note({ request });
    if (details.base_fails) {
      meetFailingBase(desk.crew, desk.phase.id, refusal);
      if (desk.crew.halt) return { kind: 'base fails', error: message };
      // An earlier run parked it. With no repairs to give, its agent would never be asked again.
      if (!this.hadTurn && desk.crew.repairs === 0) return void desk.note({ request });
    }
    // Work that a person has sent back is theirs to give up.
    if (!request || (details.denied && repaired.length >= desk.crew.repairs)) return { kind: 'stuck', refusal };
    if (code !== 'MERGE_CONFLICT' || conflicts >= MOST_CONFLICTS)
      return this.sendBack(request, code, `${code}: ${message}`);
    desk.note({ request, conflicts: conflicts + 1 });
    return undefined;
  }

  /** Spends a repair, or else the attempt. */
  private sendBack(request: Request, cause: string, error: string): Closing | undefined {
    const { repaired = [] } = this.desk.progress;
    if (repaired.length >= this.desk.crew.repairs) return { kind: 'faulty', error };
    this.desk.note({ request, repaired: [...repaired, cause] });
    return undefined;
  }
}
