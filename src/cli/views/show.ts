import type { PhaseDetails, RunningRow } from '../../attempt/describe-phase.js';
import { feedbackText, type PullRequestNews } from '../../attempt/feedback.js';
import type { PastAttempt } from '../../attempt/past.js';
import { checkOutcome } from '../../files/audit/render.js';
import type { PhaseInFull } from '../../operations/phase/get-phase.js';
import { isJsonObject, type Json, type JsonObject } from '../../plan/json.js';
import { paragraphs } from '../../plan/names.js';
import { indent, section, table } from '../columns.js';
import { colour, oneLine, plain } from '../terminal.js';
import { since } from '../time.js';
import { statusCell } from './statuses.js';
import { reviewLines, talkLines } from './talk.js';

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
    const how = undone
      ? colour.yellow(`undone (${undone})`)
      : (outcome === 'failed' ? colour.red : colour.green)(oneLine(outcome));
    const words = [error ?? summary, saved_ref && `Its work is in ${saved_ref}`].filter(Boolean).join('\n');
    return `#${attempt} ${how} ${colour.dim(oneLine(`${date}, ${executor}`))}\n${indent(plain(words))}`;
  };
  return attempts.map(describe).join('\n');
}

function runningLines({ executor, attempt, branch, workspace, last_activity, state }: RunningRow): string {
  const who = `${executor}, attempt ${attempt}, idle ${since(last_activity)}${state ? `, ${state}` : ''}`;
  return [who, `on ${branch}${workspace ? ` in ${workspace}` : ''}`].map(oneLine).join('\n');
}

/** A key of that name in PLAN.md is the person's own, and has no feedback. */
export function pullRequestSection(news: PullRequestNews | undefined): string {
  if (!news?.feedback) return section('Pull request', valueText(news));
  const standing = news.seen ? `${news.state}, as of ${news.seen}` : 'phaseline sync asks how it stands';
  return section('Pull request', plain(paragraphs(`${news.url} (${standing})`, feedbackText(news))));
}

export function phaseHeading(phase: PhaseDetails): string {
  const { text, paint } = statusCell(phase.status, phase.locked);
  return `${colour.bold(oneLine(phase.id))}  ${oneLine(phase.name)}  ${paint(text)}\n${fieldLines(phase)}`;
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
    section('Changed files', phase.changed_files.map(oneLine).join('\n')),
    section("The agent's summary", submitted && plain(submitted.summary)),
    section('Problems', plain(submitted?.problems ?? '')),
    section('Checks', submitted?.checks.map((check) => `${oneLine(check.command)}: ${checkOutcome(check)}`).join('\n')),
    section('Last check', plain(phase.last_check ?? '')),
    section('Attempts', attemptLines(phase.previous_attempts)),
    section('Cannot start', cannot_start && plain(`${cannot_start.message}\n${cannot_start.hint}`)),
  );
}
