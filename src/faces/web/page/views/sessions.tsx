// The Sessions view: review sessions and their items.

import type { JSX } from 'preact';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import { SessionStep } from '../panel/item.js';
import { count, Empty, Matches, Paged, PhaseLink, Progress } from '../widgets/basics.js';
import { byPriority, isClosed, PhaseCard, StatusBadge } from '../widgets/card.js';

const openFirst = (a: Card, b: Card): number => Number(isClosed(a)) - Number(isClosed(b));
const isActive = ({ session }: Card): number => Number(session?.status === 'active');

/** Those that wait for a decision come first, in the order of the walk. */
function inReviewOrder(items: readonly Card[], { session }: Card): Card[] {
  const places = new Map(session?.waiting.map((id, at) => [id, at]));
  const placeOf = ({ id }: Card): number => places.get(id) ?? places.size;
  return items.toSorted((a, b) => placeOf(a) - placeOf(b) || openFirst(a, b) || byPriority(a, b));
}

export function SessionsView({ cards, found }: { cards: readonly Card[]; found: readonly Card[] }): JSX.Element {
  const wanted = new Set(found);
  const itemsOf = new Map<string | undefined, Card[]>();
  for (const { id, kind } of cards) if (kind === 'session') itemsOf.set(id, []);
  for (const card of cards) if (card.kind === 'item') itemsOf.get(card.parent)?.push(card);
  if (itemsOf.size === 0) {
    return (
      <Empty title="No review sessions">
        Ask an agent to go through its findings with you one by one. They appear here, most important first.
      </Empty>
    );
  }
  const sessions = cards
    .filter(({ kind }) => kind === 'session')
    .map((session) => {
      const items = itemsOf.get(session.id) ?? [];
      return { session, items, shown: wanted.has(session) ? items : items.filter((item) => wanted.has(item)) };
    })
    .filter(({ session, shown }) => wanted.has(session) || shown.length > 0)
    .sort((a, b) => isActive(b.session) - isActive(a.session) || openFirst(a.session, b.session));
  return (
    <div class="column">
      {found !== cards && (
        <Matches
          found={sessions.flatMap(({ shown }) => shown).length}
          among={count(cards.filter(({ item }) => item).length, 'item')}
        />
      )}
      <Paged items={sessions} step={10}>
        {({ session, items, shown }) => (
          <section key={session.id} class="group" aria-label={session.name}>
            <h2>
              {session.name} <StatusBadge card={session} />
              <Progress done={items.filter(isClosed).length} total={items.length} />
            </h2>
            <p class="quiet">
              <PhaseLink id={session.id} />
              {session.parent && (
                <>
                  {' · opened from '}
                  <PhaseLink id={session.parent} />
                </>
              )}
            </p>
            <SessionStep card={session} cards={cards} />
            <Paged items={inReviewOrder(shown, session)} step={20}>
              {(item) => <PhaseCard key={item.id} card={item} next={item.id === session.session?.waiting[0]} row />}
            </Paged>
          </section>
        )}
      </Paged>
    </div>
  );
}
