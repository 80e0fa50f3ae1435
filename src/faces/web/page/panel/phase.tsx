// The panel of a phase.

import type { ComponentChildren, JSX } from 'preact';
import type { PhaseInFull } from '../../../../features/phases/get-phase.js';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import type { Usage } from '../../../../model/audit/record.js';
import { spent } from '../../../../model/audit/usage.js';
import type { PullRequestReply } from '../../../../work/attempt/pull-request-feedback.js';
import { Changes } from '../diff/changes.js';
import type { Comments, LineComment } from '../diff/patch.js';
import { type Read, useLive } from '../state/api.js';
import { useDraft } from '../state/draft.js';
import { Ago, Badge, type Fact, FactList, Notice, OutsideLink, Paged, PhaseLink } from '../widgets/basics.js';
import { isClosed, PULL_REQUEST_TONES } from '../widgets/card.js';
import { AgentLog, AgentSummary, Attempts, Checks } from './attempts.js';
import { Decision } from './decision.js';
import { PanelFrame } from './frame.js';

/** Fields that the panel shows in its own way, or that only a program needs. The rest are listed as they are. */
const SHOWN_ELSEWHERE = new Set(
  `id phase_id name status description brief depends_on file_scope verify parallel attempts locked running review
  previous_attempts changed_files last_check cannot_start priority priority_score approval_status approval_lapsed
  approval_note approved_at approved_by approved_via approved_for kind require_approval require_review
  review_lapsed submitted pull_request open_questions answers briefs_given covers reviews review_note next_cursor`.split(
    /\s+/,
  ),
);

function decisionText({ status, by, via, note }: { status: string; by?: string; via?: string; note?: string }): string {
  return `${status}${by ? ` by ${by}` : ''}${via ? ` (${via})` : ''}${note ? `: ${note}` : ''}`;
}

function approvalOf(phase: PhaseInFull): string | undefined {
  if (phase.approval_status === 'unreviewed') return undefined;
  const { approval_status: status, approved_by: by, approved_via: via, approval_note: note } = phase;
  const decision = decisionText({ status, by, via, note });
  return phase.approval_lapsed ? `lapsed, as the phase has changed; was ${decision}` : decision;
}

/** `usage` is of all its attempts. */
function Facts({ phase, usage }: { phase: PhaseInFull; usage: Usage }): JSX.Element {
  const { running, review } = phase;
  const list = (items: readonly string[] | undefined, show: (text: string) => JSX.Element): ComponentChildren =>
    items?.length && <Paged items={items}>{show}</Paged>;
  const code = (text: string): JSX.Element => <code key={text}>{text}</code>;
  const facts: Fact[] = [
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
        `${phase.review_lapsed ? 'lapsed; ' : ''}commit ${review.commit.slice(0, 7)} ${phase.review_lapsed ? 'was ' : ''}${decisionText({ ...review, note: undefined })}`,
    ],
    ...Object.entries(phase)
      .filter(([key]) => !SHOWN_ELSEWHERE.has(key))
      .map(([key, value]): Fact => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  ];
  return <FactList facts={facts} />;
}

/** Without `feedback`, the value is a `pull_request` key that a person wrote in PLAN.md. */
function PullRequest({ news }: { news?: PullRequestReply }): JSX.Element | null {
  if (!Array.isArray(news?.feedback)) return null;
  const { url, number, state, seen, feedback } = news;
  return (
    <section aria-label="Pull request">
      <h3>
        <OutsideLink url={url}>Pull request #{number}</OutsideLink>
        {state && <Badge tone={PULL_REQUEST_TONES[state]}>{state}</Badge>}
        <small>
          {seen ? (
            <>
              as of <Ago date={seen} />
            </>
          ) : (
            'phaseline sync asks how it stands'
          )}
        </small>
      </h3>
      {feedback.map(({ kind, from, at, url, quote }, index) => (
        <div key={index} class="attempt">
          <p class="quiet">
            <Badge tone={kind === 'comment' ? 'plain' : 'bad'}>{kind}</Badge> {from} {at && <code>{at}</code>}{' '}
            {url && <OutsideLink url={url}>open</OutsideLink>}
          </p>
          {quote && <p class="prose">{quote.replace(/^> /gm, '')}</p>}
        </div>
      ))}
    </section>
  );
}

function Reviews({ rounds }: { rounds: Read<'panel'>['phase']['reviews'] }): JSX.Element | null {
  if (!rounds) return null;
  return (
    <section aria-label="Reviews">
      <h3>Reviews</h3>
      {rounds.map(({ status, commit, by, note }, at) => (
        <details key={at} open={at === rounds.length - 1}>
          <summary>
            {by} {status === 'approved' ? 'approved' : 'asked for changes to'} <code>{commit.slice(0, 7)}</code>
          </summary>
          <p class={note ? 'prose' : 'quiet'}>{note ?? 'No note.'}</p>
        </details>
      ))}
    </section>
  );
}

function Details({ data, card, comments }: { data: Read<'panel'>; card?: Card; comments?: Comments }): JSX.Element {
  const { phase, review_reason, changes } = data;
  const { id, running, submitted, cannot_start } = phase;
  return (
    <>
      {card?.asks === 'review' && (
        <Notice>
          This needs your review: {review_reason ?? 'it was asked for'}.
          {changes.controls.length > 0 &&
            ` Changes to ${changes.controls.map(({ path }) => path).join(', ')} will land too.`}
        </Notice>
      )}
      {cannot_start && !card?.kind && card?.status !== 'skipped' && !phase.open_questions && (
        <Notice tone={card?.asks ? 'person' : 'plain'}>{cannot_start.message}</Notice>
      )}
      {/* With nothing running, how the attempts ended is the news. */}
      {!running && <Attempts data={data} />}
      <PullRequest news={phase.pull_request} />
      {phase.brief && <p class="prose">{phase.brief}</p>}
      {submitted && (
        <section aria-label="The agent's summary">
          <h3>The agent's summary</h3>
          <AgentSummary summary={submitted.summary} problems={submitted.problems} />
        </section>
      )}
      <Reviews rounds={phase.reviews} />
      <Facts phase={phase} usage={data.usage} />
      <AgentLog id={id} />
      <Checks id={id} />
      <Changes data={data} comments={comments} />
      {running && <Attempts data={data} />}
    </>
  );
}

/** Work on another clone is reviewed there, where its commits are. */
const takesDecision = (card: Card): boolean => card.kind !== 'session' && !isClosed(card) && !card.attempt?.machine;

/** One phase in full, with the decision on it. */
export function PhasePanel({ id, card }: { id: string; card?: Card }): JSX.Element {
  const { data, problem } = useLive('panel', { phase_id: id });
  const [all, set] = useDraft<readonly LineComment[]>(`comments ${id}`, []);
  const comments = data?.phase.running?.workspace ? { all, set } : undefined;
  const decision = data && card && takesDecision(card) && <Decision card={card} data={data} comments={comments} />;
  return (
    <PanelFrame noun="Phase" id={id} name={data?.phase.name} card={card} problem={problem} decision={decision}>
      {data && <Details data={data} card={card} comments={comments} />}
    </PanelFrame>
  );
}
