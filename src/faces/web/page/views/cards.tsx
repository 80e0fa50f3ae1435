// The views that list cards: the board, all that waits for a person, and the review sessions.

import type { JSX } from 'preact';
import type { Card, Lane } from '../../../../features/reviews/dashboard/board.js';
import { time } from '../../../../model/audit/record.js';
import { Questions } from '../panel/frame.js';
import { SessionStep } from '../panel/item.js';
import { useLive } from '../state.js';
import { count, figure, PhaseLink, Progress } from '../widgets/basics.js';
import { byPriority, isClosed, PhaseCard, StatusBadge } from '../widgets/card.js';
import { Empty, Group, Matches, Paged } from '../widgets/lists.js';

function MergeQueue(): JSX.Element | null {
  const queue = useLive('landing_queue').data?.queue;
  if (!queue) return null;
  const { checking, behind, waiting } = queue;
  return (
    <section class="landing" aria-label="Merge queue">
      <strong>Merge queue</strong>
      {checking && (
        <p>
          Checking {checking.phases.join(', ')} for {time(checking.seconds)}: <code>{checking.command}</code>
        </p>
      )}
      {behind && <p>{behind} holds the lease on the base.</p>}
      <ol>
        {waiting.map(({ phase_id, seconds }) => (
          <li key={phase_id}>
            <PhaseLink id={phase_id} /> <span class="quiet">has waited {time(seconds)}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}

const LANES: readonly { lane: Lane; title: string; empty: string }[] = [
  { lane: 'waiting', title: 'Waiting', empty: 'Nothing is held up.' },
  { lane: 'ready', title: 'Ready', empty: 'Nothing is ready to start.' },
  { lane: 'running', title: 'Running', empty: 'No agent is at work.' },
  { lane: 'person', title: 'Needs you', empty: 'Nothing waits for you.' },
  { lane: 'done', title: 'Done', empty: 'Nothing has landed yet.' },
];

const isLanding = ({ attempt }: Card): boolean => attempt?.state === 'verifying' || attempt?.state === 'queued';
const rankOf = ({ finished }: Card): number => finished?.rank ?? Number.MAX_SAFE_INTEGER;

function inLane(cards: readonly Card[], lane: Lane): Card[] {
  const own = cards.filter((card) => card.lane === lane);
  if (lane === 'done') return own.reverse().sort((a, b) => rankOf(a) - rankOf(b));
  if (lane === 'person') return own.sort((a, b) => Number(b.asks === 'review') - Number(a.asks === 'review'));
  return lane === 'ready' ? own.sort(byPriority) : own;
}

export function BoardView({ cards, searching }: { cards: readonly Card[]; searching: boolean }): JSX.Element {
  return (
    <div class="lanes">
      {LANES.map(({ lane, title, empty }) => {
        const own = inLane(cards, lane);
        return (
          <section key={lane} class={`lane ${lane}`} aria-label={title}>
            <h2>
              <i class="dot" />
              {title} <small>{figure(own.length)}</small>
            </h2>
            {lane === 'running' && cards.some(isLanding) && <MergeQueue />}
            <Paged items={own} step={25}>
              {(card) => <PhaseCard key={card.id} card={card} />}
            </Paged>
            {own.length === 0 && <p class="quiet">{searching ? 'No match.' : empty}</p>}
          </section>
        );
      })}
    </div>
  );
}

const GROUPS = [
  { asks: 'answer', title: 'Questions', about: 'The agent gets your answer with its next prompt or call.' },
  { asks: 'review', title: 'Reviews', about: 'Finished work that lands once you approve its commit.' },
  { asks: 'unlock', title: 'Locked', about: 'These failed too often. No agent can try again until you unlock them.' },
  { asks: 'approval', title: 'Approvals', about: 'These start only once you approve them.' },
] as const;

const pressingFirst = (a: Card, b: Card): number =>
  Number(b.lane === 'person') - Number(a.lane === 'person') || byPriority(a, b);

const waitingFor = (cards: readonly Card[], asks: Card['asks']): Card[] =>
  cards.filter((card) => (asks === 'answer' ? card.questions : card.asks === asks)).sort(pressingFirst);

function Waiting({ card, asks }: { card: Card; asks: Card['asks'] }): JSX.Element {
  if (asks !== 'answer') return <PhaseCard card={card} row />;
  return (
    <div class="asking">
      <p class="heading">
        <strong>{card.name}</strong> <PhaseLink id={card.id} />
      </p>
      <Questions card={card} />
    </div>
  );
}

export const countAsking = (cards: readonly Card[]): number => cards.filter(({ asks }) => asks).length;

export function QueueView({ cards, found }: { cards: readonly Card[]; found: readonly Card[] }): JSX.Element {
  const all = countAsking(cards);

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
      {found !== cards && <Matches found={countAsking(found)} among={count(all, 'waiting phase')} />}
      {GROUPS.map(({ asks, title, about }) => (
        <Group key={asks} title={title} about={about} items={waitingFor(found, asks)}>
          {(card) => <Waiting key={card.id} card={card} asks={asks} />}
        </Group>
      ))}
    </div>
  );
}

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
  const all = cards.filter(({ item }) => item).length;
  return (
    <div class="column">
      {found !== cards && <Matches found={sessions.flatMap(({ shown }) => shown).length} among={count(all, 'item')} />}
      <Paged items={sessions} step={10}>
        {({ session, items, shown }) => (
          <section key={session.id} class="group" aria-label={session.name}>
            <h2>
              {session.name} <StatusBadge card={session} />
              <Progress done={items.filter(isClosed).length} total={items.length} />
            </h2>
            <p class="quiet">
              <PhaseLink id={session.id} />
              {session.parent && ' · opened from '}
              {session.parent && <PhaseLink id={session.parent} />}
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
