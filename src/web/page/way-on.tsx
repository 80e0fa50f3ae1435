import type { JSX } from 'preact';
import type { Card } from '../../operations/review/board.js';
import { useAction } from './action.js';
import { isClosed } from './card.js';
import { count, PhaseLink, ProblemNotice } from './parts.js';
import { linkToPhase } from './route.js';

export const openPhase = (id?: string): void => void location.assign(linkToPhase(id));

function whatIsLeft(open: readonly Card[]): string {
  const approved = open.filter(({ approval, status }) => approval === 'approved' && status !== 'blocked').length;
  return [
    'No item waits for a decision.',
    approved > 0 && `Open until an agent has done them: ${approved}.`,
    open.length > approved && `Blocked, being worked on or waiting for another: ${open.length - approved}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Where a session stands, and the step that takes it further. */
export function WayOn({ card, cards }: { card: Card; cards: readonly Card[] }): JSX.Element | null {
  const { send, problem } = useAction();
  const { status, waiting = [], paused_for } = card.session ?? {};
  if (status === 'cancelled') return <p>{card.note ? `Cancelled: ${card.note}` : 'Cancelled.'}</p>;
  if (paused_for !== undefined) {
    return (
      <p>
        Paused until <PhaseLink id={paused_for} /> is finished.
      </p>
    );
  }
  if (waiting.length > 0) {
    return (
      <p class="way-on">
        <button type="button" class="primary" onClick={() => openPhase(waiting[0])}>
          Review one by one
        </button>
        Waiting for a decision: {count(waiting.length, 'item')}.
      </p>
    );
  }
  const open = cards.filter((each) => each.item && each.parent === card.id && !isClosed(each));
  if (open.length > 0) return <p>{whatIsLeft(open)}</p>;
  const holdsParent = cards.some(({ session }) => session?.paused_for === card.id);
  if (!holdsParent && card.status === 'completed') return <p>Every item is closed.</p>;
  return (
    <div class="way-on">
      <button
        type="button"
        class="primary"
        onClick={(click) => send(click, 'complete_session', { session_file: card.id })}
      >
        Finish the session
      </button>
      No item is open.{holdsParent && ' Finishing it resumes the session that it came from.'}
      <ProblemNotice problem={problem} />
    </div>
  );
}
