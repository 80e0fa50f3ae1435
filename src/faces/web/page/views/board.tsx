// The Board view: a lane for each stage, and the merge queue.

import type { JSX } from 'preact';
import type { Card, Lane } from '../../../../features/reviews/dashboard/board.js';
import { time } from '../../../../model/audit/usage.js';
import { useLive } from '../state/api.js';
import { figure, Paged, PhaseLink } from '../widgets/basics.js';
import { byPriority, PhaseCard } from '../widgets/card.js';

function LandingQueue(): JSX.Element | null {
  const queue = useLive('landing_queue').data?.queue;
  if (!queue) return null;
  const { checking, behind, waiting } = queue;
  return (
    <section class="landing" aria-label="Landing queue">
      <strong>Landing queue</strong>
      {checking && (
        <p>
          Checking {checking.phases.join(', ')} for {time(checking.seconds)}: <code>{checking.command}</code>
        </p>
      )}
      {behind && <p>{behind} has the team's turn.</p>}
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
