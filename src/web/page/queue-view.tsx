import type { JSX } from 'preact';
import type { Card } from '../../workflow/board.js';
import { byPriority, PhaseCard } from './card.js';
import { Empty, Paged } from './parts.js';

const GROUPS = [
  { asks: 'review', title: 'Reviews', about: 'Finished work that lands once you approve its commit.' },
  { asks: 'unlock', title: 'Locked', about: 'These failed too often. No agent can try again until you unlock them.' },
  { asks: 'approval', title: 'Approvals', about: 'These start only once you approve them.' },
] as const;

const pressingFirst = (a: Card, b: Card): number =>
  Number(b.lane === 'person') - Number(a.lane === 'person') || byPriority(a, b);

export function QueueView({ cards }: { cards: readonly Card[] }): JSX.Element {
  const groups = GROUPS.map((group) => ({ ...group, own: cards.filter(({ asks }) => asks === group.asks) })).filter(
    ({ own }) => own.length > 0,
  );
  if (groups.length === 0) {
    return (
      <Empty title="Nothing waits for you">
        Phases come here when <code>require_approval</code> or <code>require_review</code> is on in SPEC.md.
      </Empty>
    );
  }
  return (
    <div class="column">
      {groups.map(({ asks, title, about, own }) => (
        <section key={asks} class="group" aria-label={title}>
          <h2>
            {title} <small>{own.length.toLocaleString('en')}</small>
          </h2>
          <p class="quiet">{about}</p>
          <Paged items={own.sort(pressingFirst)}>{(card) => <PhaseCard key={card.id} card={card} row />}</Paged>
        </section>
      ))}
    </div>
  );
}
