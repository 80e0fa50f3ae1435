import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Card } from '../../operations/review/board.js';
import { useAction } from './action.js';
import { DecisionBadge } from './card.js';
import { useDraft } from './draft.js';
import { useLive } from './live.js';
import { PanelFrame } from './panel-frame.js';
import { ChangedNotice, PhaseLink, ProblemNotice } from './parts.js';
import { linkToPhase } from './route.js';
import { openPhase, WayOn } from './way-on.js';

const CHOICES = { approve: 'Approve now', later: 'For later', deny: 'Deny', skip: 'Skip', block: 'Block' };

interface ItemProps {
  card: Card;
  cards: readonly Card[];
}

function ItemDecision({ card, session, seen }: { card: Card; session: Card; seen?: string }): JSX.Element {
  const [note, setNote] = useDraft(`item ${card.id}`, '');
  const [read, setRead] = useState(seen);
  const { send, problem } = useAction();
  const waiting = session.session?.waiting ?? [];
  const at = waiting.indexOf(card.id);
  const next = waiting[at + 1] ?? waiting.find((id) => id !== card.id);
  const decide = (decision: string) => async (click: MouseEvent) => {
    const args = { session_file: session.id, item_id: card.id, decision, note: note.trim(), seen: read };
    if (!(await send(click, 'decide_item', args))) return;
    setNote('');
    openPhase(next ?? session.id);
  };
  return (
    <section class="decision" aria-label="Decision">
      <ProblemNotice problem={problem} />
      {read !== seen && <ChangedNotice what="item" onSeen={() => setRead(seen)} />}
      <textarea
        rows={2}
        aria-label="Note"
        placeholder="Why, or what blocks it (optional)"
        value={note}
        onInput={({ currentTarget }) => setNote(currentTarget.value)}
      />
      <div class="buttons">
        {Object.entries(CHOICES).map(([decision, label]) => (
          <button
            key={decision}
            type="button"
            class={decision === 'approve' ? 'primary' : undefined}
            disabled={read !== seen}
            onClick={decide(decision)}
          >
            {label}
          </button>
        ))}
      </div>
      <p class="heading quiet">
        {at >= 0 && <span>{`${at + 1} of ${waiting.length} waiting`}</span>}
        {at > 0 && (
          <a class="link" href={linkToPhase(waiting[at - 1])}>
            Back
          </a>
        )}
        {next !== undefined && (
          <a class="link" href={linkToPhase(next)}>
            Next
          </a>
        )}
      </p>
    </section>
  );
}

/** An item with the choices of `obo review`, or a session, which is where a walk through its items ends. */
export function ItemPanel({ card, cards }: ItemProps): JSX.Element {
  const { data, problem } = useLive('item', { phase_id: card.id });
  const session = card.session ? card : (cards.find(({ id }) => id === card.parent) as Card);
  const isHeld = session.session?.status === 'paused' || session.session?.status === 'cancelled';
  return (
    <PanelFrame
      noun={card.session ? 'Session' : 'Item'}
      id={card.id}
      card={card}
      badge={<DecisionBadge card={card} />}
      problem={problem}
      decision={data && card.item && !isHeld && <ItemDecision card={card} session={session} seen={data.seen} />}
    >
      {data?.prose && <p class="prose">{data.prose}</p>}
      <dl class="facts">
        {card.parent !== undefined && (
          <div>
            <dt>{card.session ? 'opened from' : 'session'}</dt>
            <dd>
              <PhaseLink id={card.parent} />
            </dd>
          </div>
        )}
        {data?.fields.map(([label, text]) => (
          <div key={label}>
            <dt>{label.replaceAll('_', ' ')}</dt>
            <dd>{text}</dd>
          </div>
        ))}
      </dl>
      {(card.session || isHeld) && <WayOn card={session} cards={cards} />}
    </PanelFrame>
  );
}
