import type { ComponentChildren, JSX } from 'preact';
import type { JsonObject } from '../../plan/json.js';
import type { Read } from './live.js';
import { Ago, Paged, PhaseLink } from './parts.js';

/** Fields that the panel shows in its own way, or that only a program needs. The rest are listed as they are. */
const SHOWN_ELSEWHERE = new Set(
  `id phase_id name status description brief depends_on file_scope verify parallel attempts locked running review
  previous_attempts changed_files last_check cannot_start priority priority_score approval_status approval_lapsed
  approval_note approved_at approved_by approved_via approved_for kind require_approval require_review`.split(/\s+/),
);

const textsOf = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);

function verdictOf(status: unknown, by: unknown, via: unknown, note: unknown): string {
  return `${status}${by ? ` by ${by}` : ''}${via ? ` (${via})` : ''}${note ? `: ${note}` : ''}`;
}

function approvalOf(phase: JsonObject): string | undefined {
  if (phase.approval_status === 'unreviewed') return undefined;
  const verdict = verdictOf(phase.approval_status, phase.approved_by, phase.approved_via, phase.approval_note);
  return phase.approval_lapsed ? `lapsed, as the phase has changed; was ${verdict}` : verdict;
}

export function Facts({ phase }: Pick<Read<'phase'>, 'phase'>): JSX.Element {
  const fields: JsonObject = phase;
  const { running } = phase;
  const review = fields.review as JsonObject | undefined;
  const list = (key: string, show: (text: string) => JSX.Element): ComponentChildren =>
    textsOf(fields[key]).length > 0 && <Paged items={textsOf(fields[key])}>{show}</Paged>;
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
    ['Branch', running && code(running.branch)],
    ['Depends on', list('depends_on', (id) => <PhaseLink key={id} id={id} />)],
    ['Scope', list('file_scope', code)],
    ['Own checks', list('verify', code)],
    ['Runs', !fields.kind && !running && (fields.parallel ? 'in parallel' : 'alone')],
    ['Priority', !running && `score ${fields.priority_score}`],
    ['Approval', approvalOf(fields)],
    [
      'Review',
      review &&
        `commit ${String(review.commit).slice(0, 7)} ${verdictOf(review.status, review.by, review.via, review.note)}`,
    ],
    ...Object.entries(fields)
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
