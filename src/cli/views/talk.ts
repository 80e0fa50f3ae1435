import { answersText, sectionsText } from '../../attempt/briefing.js';
import type { Started } from '../../attempt/describe-start.js';
import { dependenciesText, workText } from '../../attempt/handover.js';
import type { OpenQuestion } from '../../attempt/questions.js';
import type { ReviewRound } from '../../attempt/review-rounds.js';
import type { PhaseInFull } from '../../operations/phase/get-phase.js';
import { paragraphs } from '../../plan/names.js';
import { answerCommand } from '../../plan/questions.js';
import { indent, section } from '../columns.js';
import { colour, oneLine, plain } from '../terminal.js';

export function questionLines(questions: readonly OpenQuestion[] = [], more = 0): string {
  const describe = ({ phase_id, question_id, question, options }: OpenQuestion, at: number): string => {
    const isOldest = questions.findIndex((other) => other.phase_id === phase_id) === at;
    return [
      `${colour.bold(oneLine(phase_id))} ${oneLine(question)}`,
      options && `Options: ${oneLine(options.join(' | '))}`,
      colour.dim(oneLine(answerCommand(isOldest ? phase_id : question_id))),
    ]
      .filter(Boolean)
      .join('\n  ');
  };
  const rest = more > 0 ? [`and ${more} more; phaseline report lists them`] : [];
  return section('Questions', [...questions.map(describe), ...rest].join('\n'));
}

export function talkLines(phase: Pick<PhaseInFull, 'briefs_given' | 'open_questions' | 'answers'>): string {
  const { briefs_given = [], open_questions, answers } = phase;
  return paragraphs(
    ...briefs_given.map(({ attempt, digest, text }) =>
      section(
        `Attempt ${attempt} was given`,
        plain(text ?? `Another brief (${digest}), which this clone does not have.`),
      ),
    ),
    questionLines(open_questions),
    section('Answers', plain(answersText(answers))),
  );
}

export function reviewLines(rounds: readonly ReviewRound[] = []): string {
  const describe = ({ status, commit, by, note }: ReviewRound): string =>
    oneLine(`${by} ${status} ${commit.slice(0, 12)}`) + (note ? `\n${indent(plain(note))}` : '');
  return section('Reviews', rounds.map(describe).join('\n'));
}

export function handoverLines(started: Started): string {
  return paragraphs(
    section('Covers', plain(sectionsText(started.covers))),
    section('Note with its approval', plain(started.approval_note ?? '')),
    talkLines(started),
    section('Builds on', plain(dependenciesText(started.dependencies))),
    section('Work so far', plain(workText(started))),
  );
}
