import type { JSX } from 'preact';
import type { Card } from '../../workflow/board.js';
import { Ago, Badge, count, type Tone } from './parts.js';
import { currentRoute, linkToPhase } from './route.js';
import { searchFor } from './search.js';

const REQUESTS = { review: 'review wanted', approval: 'approval wanted', unlock: 'locked' };

/** Where a phase stands, in a word or two. */
export function standingOf({ asks, status, attempt, approval, lane, kind }: Card): [string, Tone] {
  if (asks) return [REQUESTS[asks], asks === 'unlock' ? 'bad' : 'person'];
  if (status === 'completed') return [status, 'done'];
  if (status === 'skipped') return [status, 'plain'];
  if (attempt?.state === 'parked') return ['parked', 'plain'];
  if (attempt) return [attempt.state ?? 'running', attempt.state === 'checks failed' ? 'bad' : 'running'];
  if (approval === 'denied') return [approval, 'bad'];
  if (status === 'in_progress') return ['in progress', 'running'];
  if (status === 'failed' || status === 'blocked') return [status, 'bad'];
  if (status === 'deferred') return [status, 'plain'];
  if (kind) return approval ? [approval, 'ready'] : ['open', 'plain'];
  return lane === 'ready' ? ['ready', 'ready'] : ['waiting', 'plain'];
}

export function Standing({ card }: { card: Card }): JSX.Element {
  const [label, tone] = standingOf(card);
  return <Badge tone={tone}>{label}</Badge>;
}

export function phaseLinkProps({ id }: Card): { href: string; 'data-phase': string; 'aria-current': boolean } {
  return { href: linkToPhase(id), 'data-phase': id, 'aria-current': currentRoute().phase === id };
}

export function matching(cards: readonly Card[], search: string): readonly Card[] {
  if (search.trim() === '') return cards;
  const matches = searchFor(search);
  return cards.filter((card) =>
    matches(card.id, card.name, card.category, card.attempt?.executor, standingOf(card)[0]),
  );
}

export const isClosed = ({ status }: Card): boolean => status === 'completed' || status === 'skipped';
export const byPriority = (a: Card, b: Card): number => b.score - a.score;

function Remark({ card: { attempt, waits_for, note } }: { card: Card }): JSX.Element | null {
  if (attempt) {
    return (
      <span class="remark">
        {attempt.executor}
        {attempt.machine && ` on ${attempt.machine}`} · <Ago date={attempt.last_activity} />
      </span>
    );
  }
  if (note) return <span class="remark">{note}</span>;
  if (!waits_for) return null;
  const more = waits_for.length > 3 ? ` and ${waits_for.length - 3} more` : '';
  return <span class="remark">{`after ${waits_for.slice(0, 3).join(', ')}${more}`}</span>;
}

/** On the board, the lane says these already. */
const SAID_BY_LANE = ['waiting', 'ready', 'running', 'completed'];

/** A phase as a tile of the board, or as a `row` of a list. */
export function PhaseCard({ card, row = false }: { card: Card; row?: boolean }): JSX.Element {
  const [label, tone] = standingOf(card);
  const failures = isClosed(card) ? undefined : card.failures;
  const isSaid = (!row && SAID_BY_LANE.includes(label)) || (label === 'failed' && failures);
  return (
    <a class={row ? 'card row' : 'card'} {...phaseLinkProps(card)}>
      <span class="id">{card.id}</span>
      <strong>{card.name}</strong>
      <Remark card={card} />
      <span class="badges">
        {!isSaid && <Badge tone={tone}>{label}</Badge>}
        {failures && <Badge tone="bad">{count(failures, 'failure')}</Badge>}
        {card.category && <Badge>{card.category}</Badge>}
      </span>
    </a>
  );
}
