import type { ComponentChildren, JSX } from 'preact';
import type { PhaseInFull } from '../../operations/phase/get-phase.js';
import type { Usage } from '../../plan/audit-record.js';
import { spent } from '../../plan/usage.js';
import { Ago, Paged, PhaseLink } from './parts.js';

/** Fields that the panel shows in its own way, or that only a program needs. The rest are listed as they are. */
const SHOWN_ELSEWHERE = new Set(
  `id phase_id name status description brief depends_on file_scope verify parallel attempts locked running review
  previous_attempts changed_files last_check cannot_start priority priority_score approval_status approval_lapsed
  approval_note approved_at approved_by approved_via approved_for kind require_approval require_review
  review_lapsed submitted pull_request open_questions answers briefs_given covers reviews review_note next_cursor`.split(
    /\s+/,
  ),
);

function verdictOf({ status, by, via, note }: { status: string; by?: string; via?: string; note?: string }): string {
  return `${status}${by ? ` by ${by}` : ''}${via ? ` (${via})` : ''}${note ? `: ${note}` : ''}`;
}

function approvalOf(phase: PhaseInFull): string | undefined {
  if (phase.approval_status === 'unreviewed') return undefined;
  const { approval_status: status, approved_by: by, approved_via: via, approval_note: note } = phase;
  const verdict = verdictOf({ status, by, via, note });
  return phase.approval_lapsed ? `lapsed, as the phase has changed; was ${verdict}` : verdict;
}

/** `usage` is of all its attempts. */
export function Facts({ phase, usage }: { phase: PhaseInFull; usage: Usage }): JSX.Element {
  const { running, review } = phase;
  const list = (items: readonly string[] | undefined, show: (text: string) => JSX.Element): ComponentChildren =>
    items?.length && <Paged items={items}>{show}</Paged>;
  const code = (text: string): JSX.Element => <code key={text}>{text}</code>;
  const facts: [string, ComponentChildren][] = [
    [
      'Agent',
      running && (
        <span>
          {running.executor}, attempt {running.attempt}, started <Ago date={running.started_at} />
        </span>
      ),
    ],
    ['Time and cost', [spent(usage), usage.model].filter(Boolean).join(' · ')],
    ['Branch', running && code(running.branch)],
    ['Depends on', list(phase.depends_on, (id) => <PhaseLink key={id} id={id} />)],
    ['Scope', list(phase.file_scope, code)],
    ['Covers', phase.covers && [phase.covers].flat().join(', ')],
    ['Own checks', list(phase.verify, code)],
    ['Runs', !phase.kind && !running && (phase.parallel ? 'in parallel' : 'alone')],
    ['Priority', !running && `score ${phase.priority_score}`],
    ['Approval', approvalOf(phase)],
    [
      'Review',
      review &&
        `${phase.review_lapsed ? 'lapsed; ' : ''}commit ${review.commit.slice(0, 7)} ${phase.review_lapsed ? 'was ' : ''}${verdictOf({ ...review, note: undefined })}`,
    ],
    ...Object.entries(phase)
      .filter(([key]) => !SHOWN_ELSEWHERE.has(key))
      .map(([key, value]): [string, string] => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  ];
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
