import type { ComponentChildren, JSX } from 'preact';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import type { Usage } from '../../../../model/audit/record.js';
import { spent } from '../../../../model/audit/record.js';
import { currentRoute, linkToPhase, searchFor } from '../state.js';
import { Ago, Badge, count, listed, OutsideLink, type Tone } from './basics.js';

export const PULL_REQUEST_TONES = { open: 'ready', merged: 'done', closed: 'bad' } as const;
const REQUESTS = { review: 'review wanted', approval: 'approval wanted', unlock: 'locked', answer: 'answer wanted' };
const SESSION_TONES = { active: 'running', paused: 'person', completed: 'done', cancelled: 'plain' } as const;

/** Where a phase stands, in a word or two. */
export function statusLabel({ asks, status, attempt, approval, lane, session, item }: Card): [string, Tone] {
  if (session) return [session.status, SESSION_TONES[session.status]];
  if (asks) return [REQUESTS[asks], asks === 'unlock' ? 'bad' : 'person'];
  if (status === 'completed') return [status, 'done'];
  if (status === 'skipped') return [status, 'plain'];
  if (attempt?.state === 'parked') return ['parked', 'plain'];
  if (attempt) return [attempt.state ?? 'running', attempt.state === 'checks failed' ? 'bad' : 'running'];
  if (item?.status === 'pending') return ['pending', 'plain'];
  if (approval === 'denied' && !item) return [approval, 'bad'];
  if (status === 'in_progress') return ['in progress', 'running'];
  if (status === 'failed' || status === 'blocked') return [status, 'bad'];
  if (status === 'deferred') return [status, 'plain'];
  return lane === 'ready' ? ['ready', 'ready'] : ['waiting', 'plain'];
}

export function StatusBadge({ card }: { card: Card }): JSX.Element {
  const [label, tone] = statusLabel(card);
  return <Badge tone={tone}>{label}</Badge>;
}

export function DecisionBadge({ card: { item, approval } }: { card: Card }): JSX.Element | null {
  if (!item?.decision) return null;
  const tone = item.decision === 'lapsed' ? 'person' : 'ready';
  return <Badge tone={approval === 'denied' ? 'bad' : tone}>{item.decision}</Badge>;
}

export function phaseLinkProps({ id }: Card): { href: string; 'data-phase': string; 'aria-current': boolean } {
  return { href: linkToPhase(id), 'data-phase': id, 'aria-current': currentRoute().phase === id };
}

export function matching(cards: readonly Card[], search: string): readonly Card[] {
  if (search.trim() === '') return cards;
  const matches = searchFor(search);
  return cards.filter((card) => {
    const { id, name, category, attempt, item, note, questions = [] } = card;
    const asked = questions.map(({ question }) => question);
    return matches(id, name, category, attempt?.executor, statusLabel(card)[0], item?.decision, note, ...asked);
  });
}

/** Searching for "p1" finds p10 too, but means p1. */
export function bestMatchFirst(cards: readonly Card[], search: string): Card[] {
  const typed = search.trim().toLowerCase();
  const isExact = ({ id, name }: Card): number => Number(id.toLowerCase() === typed || name.toLowerCase() === typed);
  return cards.toSorted((a, b) => isExact(b) - isExact(a));
}

export function attemptFacts(executor: string, attempt: number, files: number, usage?: Usage): string {
  return [executor, `attempt ${attempt}`, count(files, 'file'), spent(usage)].filter(Boolean).join(' · ');
}

export const isClosed = ({ status }: Card): boolean => status === 'completed' || status === 'skipped';
export const byPriority = (a: Card, b: Card): number => b.score - a.score;

function remarkOn({ asks, attempt, waits_for, held_by, note, finished }: Card): ComponentChildren {
  if (attempt && asks !== 'answer')
    return [
      attempt.executor,
      attempt.machine && ` on ${attempt.machine}`,
      ' · ',
      <Ago key="ago" date={attempt.last_activity} />,
    ];
  if (note) return note;
  if (finished) return <Ago date={finished.date} />;
  if (held_by !== undefined) return `no room while ${held_by} runs`;
  return waits_for && `after ${listed(waits_for, 3)}`;
}

/** On the board, the lane says these already. */
const SAID_BY_LANE = ['waiting', 'ready', 'running', 'completed'];

type CardProps = { card: Card; row?: boolean; next?: boolean };

/** A phase as a tile of the board, or as a `row` of a list. `next` marks the item that a session offers next. */
export function PhaseCard({ card, row = false, next = false }: CardProps): JSX.Element {
  const [label, tone] = statusLabel(card);
  const failures = isClosed(card) ? undefined : card.failures;
  const isSaid = (!row && SAID_BY_LANE.includes(label)) || (label === 'failed' && failures);
  const remark = remarkOn(card);
  const link = (
    <a class={row ? 'card row' : 'card'} {...phaseLinkProps(card)}>
      <span class="id">{card.id}</span>
      <strong>{card.name}</strong>
      {remark && <span class="remark">{remark}</span>}
      <span class="badges">
        {next && <Badge tone="person">next</Badge>}
        <DecisionBadge card={card} />
        {!isSaid && <Badge tone={tone}>{label}</Badge>}
        {failures && <Badge tone="bad">{count(failures, 'failure')}</Badge>}
        {card.category && <Badge>{card.category}</Badge>}
      </span>
    </a>
  );
  if (!card.pull_request) return link;
  const { number, url, state, failed_checks, comments } = card.pull_request;
  return (
    <div class="with-link">
      {link}
      <p class="badges pull-request">
        <OutsideLink url={url}>{`Pull request #${number}`}</OutsideLink>
        {state && <Badge tone={PULL_REQUEST_TONES[state]}>{state}</Badge>}
        {failed_checks > 0 && <Badge tone="bad">{count(failed_checks, 'failed check')}</Badge>}
        {comments > 0 && <Badge tone="person">{count(comments, 'comment')}</Badge>}
      </p>
    </div>
  );
}
