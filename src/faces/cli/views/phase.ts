import type { PhaseInFull } from '../../../features/phases/get-phase.js';
import { checkOutcome } from '../../../files/audit-log/record-text.js';
import { answerCommand } from '../../../model/audit/questions.js';
import { isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { paragraphs } from '../../../model/names.js';
import type { Status } from '../../../model/phase.js';
import { answersText } from '../../../work/attempt/briefing.js';
import type { PhaseDetails, RunningRow } from '../../../work/attempt/describe-phase.js';
import { feedbackText, type PullRequestReply } from '../../../work/attempt/pull-request-feedback.js';
import type { OpenQuestion } from '../../../work/attempt/questions.js';
import type { ReviewRound } from '../../../work/attempt/review/rounds.js';
import type { PastAttempt } from '../../../work/ledger/ledger.js';
import {
  bold,
  colour,
  indent,
  lines,
  oneLine,
  type Painted,
  plain,
  section,
  since,
  table,
} from '../terminal/output.js';

/** Each has a mark of its own, so that nothing depends on colour. */
const LOOKS: Record<Status | 'locked', [mark: string, paint: Painted['paint']]> = {
  pending: ['○', String],
  in_progress: ['●', colour.cyan],
  completed: ['✓', colour.green],
  failed: ['✗', colour.red],
  locked: ['■', colour.red],
  deferred: ['»', colour.magenta],
  blocked: ['!', colour.yellow],
  skipped: ['-', colour.dim],
};

export function statusCell(status: Status, locked = false): Painted {
  const name = locked ? 'locked' : status;
  const [mark, paint] = LOOKS[name];
  return { text: `${mark} ${name}`, paint };
}

/** Shown elsewhere on the page, or of no use to a reader. */
const NOT_FIELDS = new Set(
  `id phase_id name status locked description brief running previous_attempts changed_files last_check cannot_start
  approved_for submitted briefs_given open_questions answers pull_request reviews review_note next_cursor`.split(/\s+/),
);

function valueText(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(valueText).join(', ');
  if (!isJsonObject(value)) return oneLine(value ?? '');
  const given = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return given.map(([key, inner]) => `${oneLine(key)} ${valueText(inner)}`).join(', ');
}

/** A phase's fields, without those that are at their defaults. */
export function fieldLines(phase: JsonObject): string {
  const rows = Object.entries(phase)
    .filter(([key, value]) => !NOT_FIELDS.has(key) && value && valueText(value) !== '' && value !== 'unreviewed')
    .map(([key, value]) => [{ text: oneLine(key), paint: colour.dim }, valueText(value)]);
  return indent(table(rows).join('\n'));
}

export function attemptLines(attempts: readonly PastAttempt[]): string {
  const describe = ({ attempt, outcome, date, executor, error, summary, saved_ref, undone }: PastAttempt): string => {
    const paint = outcome === 'failed' ? colour.red : colour.green;
    const how = undone ? colour.yellow(`undone (${undone})`) : paint(oneLine(outcome));
    const words = lines(error ?? summary, saved_ref && `Its work is in ${saved_ref}`);
    return `#${attempt} ${how} ${colour.dim(oneLine(`${date}, ${executor}`))}\n${indent(plain(words))}`;
  };
  return attempts.map(describe).join('\n');
}

/** Without `feedback`, the value is a `pull_request` key that a person wrote in PLAN.md. */
export function pullRequestSection(news: PullRequestReply | undefined): string {
  if (!news?.feedback) return section('Pull request', valueText(news));
  const standing = news.seen ? `${news.state}, as of ${news.seen}` : 'phaseline sync asks how it stands';
  return section('Pull request', plain(paragraphs(`${news.url} (${standing})`, feedbackText(news))));
}

export function phaseHeading(phase: PhaseDetails): string {
  const { text, paint } = statusCell(phase.status, phase.locked);
  return `${bold(phase.id)}  ${oneLine(phase.name)}  ${paint(text)}\n${fieldLines(phase)}`;
}

export function questionLines(questions: readonly OpenQuestion[] = [], more = 0): string {
  const describe = ({ phase_id, question_id, question, options }: OpenQuestion, at: number): string => {
    const isOldest = questions.findIndex((other) => other.phase_id === phase_id) === at;
    const how = colour.dim(oneLine(answerCommand(isOldest ? phase_id : question_id)));
    const details = lines(options && `Options: ${oneLine(options.join(' | '))}`, how);
    return `${bold(phase_id)} ${oneLine(question)}\n${indent(details)}`;
  };
  const rest = more && `and ${more} more; phaseline report lists them`;
  return section('Questions', questions.map(describe), rest);
}

/** What passed between a phase's agents and the person: earlier briefs, questions and answers. */
export function talkLines(phase: Pick<PhaseInFull, 'briefs_given' | 'open_questions' | 'answers'>): string {
  const { briefs_given = [], open_questions, answers } = phase;
  const briefs = briefs_given.map(({ attempt, digest, text }) =>
    section(
      `Attempt ${attempt} was given`,
      plain(text ?? `Another brief (${digest}), which this clone does not have.`),
    ),
  );
  return paragraphs(...briefs, questionLines(open_questions), section('Answers', plain(answersText(answers))));
}

export function reviewLines(rounds: readonly ReviewRound[] = []): string {
  const describe = ({ status, commit, by, note }: ReviewRound): string =>
    oneLine(`${by} ${status} ${commit.slice(0, 12)}`) + (note ? `\n${indent(plain(note))}` : '');
  return section('Reviews', rounds.map(describe));
}

function runningLines({ executor, attempt, branch, workspace, last_activity, state }: RunningRow): string {
  const who = `${executor}, attempt ${attempt}, idle ${since(last_activity)}${state ? `, ${state}` : ''}`;
  return [who, `on ${branch}${workspace ? ` in ${workspace}` : ''}`].map(oneLine).join('\n');
}

export function renderPhase(phase: PhaseInFull): string {
  const { running, cannot_start, submitted } = phase;
  return paragraphs(
    phaseHeading({ ...phase, review: phase.review && { ...phase.review, note: undefined } }),
    section('Brief', plain(phase.brief)),
    talkLines(phase),
    reviewLines(phase.reviews),
    section(running?.state === 'parked' ? 'Parked' : 'Running', running && runningLines(running)),
    pullRequestSection(phase.pull_request),
    section('Changed files', phase.changed_files.map(oneLine)),
    section("The agent's summary", submitted && plain(submitted.summary)),
    section('Problems', plain(submitted?.problems ?? '')),
    section(
      'Checks',
      submitted?.checks.map((check) => `${oneLine(check.command)}: ${checkOutcome(check)}`),
    ),
    section('Last check', plain(phase.last_check ?? '')),
    section('Attempts', attemptLines(phase.previous_attempts)),
    section('Cannot start', cannot_start && plain(`${cannot_start.message}\n${cannot_start.hint}`)),
  );
}
