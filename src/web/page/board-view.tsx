import type { JSX } from 'preact';
import type { Card, Lane } from '../../operations/review/board.js';
import { byPriority, PhaseCard } from './card.js';
import { LandingQueue } from './landing-queue.js';
import { Paged } from './parts.js';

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
              {title} <small>{own.length.toLocaleString('en')}</small>
            </h2>
            {lane === 'running' && cards.some(isLanding) && <LandingQueue />}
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
