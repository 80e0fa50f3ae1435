// The Queue view: all that waits for a person.

import type { JSX } from 'preact';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import { count, Empty, Group, Matches, Paged, PhaseLink } from '../widgets/basics.js';
import { byPriority, PhaseCard } from '../widgets/card.js';
import { Questions } from '../widgets/questions.js';

const GROUPS = [
  { asks: 'answer', title: 'Questions', about: 'The agent gets your answer with its next prompt or call.' },
  { asks: 'review', title: 'Reviews', about: 'Finished work that lands once you approve its commit.' },
  { asks: 'unlock', title: 'Locked', about: 'These failed too often. No agent can try again until you unlock them.' },
  { asks: 'approval', title: 'Approvals', about: 'These start only once you approve them.' },
] as const;

const pressingFirst = (a: Card, b: Card): number =>
  Number(b.lane === 'person') - Number(a.lane === 'person') || byPriority(a, b);

const belongs = (card: Card, asks: Card['asks']): boolean =>
  asks === 'answer' ? card.questions !== undefined : card.asks === asks;

function Asking({ card }: { card: Card }): JSX.Element {
  return (
    <div class="asking">
      <p class="heading">
        <strong>{card.name}</strong> <PhaseLink id={card.id} />
      </p>
      <Questions card={card} />
    </div>
  );
}

export function QueueView({ cards, found }: { cards: readonly Card[]; found: readonly Card[] }): JSX.Element {
  const all = cards.filter(({ asks }) => asks).length;
  const groups = GROUPS.map((group) => ({ ...group, own: found.filter((card) => belongs(card, group.asks)) }));
  if (all === 0 && found === cards) {
    return (
      <Empty title="Nothing waits for you">
        Questions and locked phases come here, and so do phases under <code>require_approval</code> or{' '}
        <code>require_review</code>.
      </Empty>
    );
  }
  return (
    <div class="column">
      {found !== cards && (
        <Matches found={found.filter(({ asks }) => asks).length} among={count(all, 'waiting phase')} />
      )}
      {groups
        .filter(({ own }) => own.length > 0)
        .map(({ asks, title, about, own }) => (
          <Group key={asks} title={title} size={own.length}>
            <p class="quiet">{about}</p>
            <Paged items={own.sort(pressingFirst)}>
              {(card) =>
                asks === 'answer' ? <Asking key={card.id} card={card} /> : <PhaseCard key={card.id} card={card} row />
              }
            </Paged>
          </Group>
        ))}
    </div>
  );
}
