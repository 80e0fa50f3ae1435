// The panel of a review session or of one of its items, and a session's next step.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import { linkToPhase, useAction, useDraft, useLive } from '../state.js';
import { Button, count, Link, PhaseLink, ProblemNotice, Prose } from '../widgets/basics.js';
import { DecisionBadge, isClosed } from '../widgets/card.js';
import { type Fact, FactList } from '../widgets/lists.js';
import { ChangedNotice, Field, PanelFrame } from './frame.js';

const CHOICES = { approve: 'Approve now', later: 'For later', deny: 'Deny', skip: 'Skip', block: 'Block' };

type ItemProps = { card: Card; cards: readonly Card[] };

function ItemDecision({ card, session, seen }: { card: Card; session: Card; seen?: string }): JSX.Element {
  const [note, setNote] = useDraft(`item ${card.id}`, '');
  const [read, setRead] = useState(seen);
  const { send, problem } = useAction();
  const isStale = read !== seen;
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
      {isStale && <ChangedNotice what="item" onSeen={() => setRead(seen)} />}
      <Field label="Note" placeholder="Why, or what blocks it (optional)" value={note} set={setNote} />
      <div class="buttons">
        {Object.entries(CHOICES).map(([choice, label]) => (
          <Button
            key={choice}
            class={choice === 'approve' ? 'primary' : ''}
            disabled={isStale}
            onClick={decide(choice)}
          >
            {label}
          </Button>
        ))}
      </div>
      <p class="heading quiet">
        {at >= 0 && <span>{`${at + 1} of ${waiting.length} waiting`}</span>}
        {at > 0 && <Link href={linkToPhase(waiting[at - 1])}>Back</Link>}
        {next !== undefined && <Link href={linkToPhase(next)}>Next</Link>}
      </p>
    </section>
  );
}

/** An item with the choices of `obo review`, or a session, which is where a walk through its items ends. */
export function ItemPanel({ card, cards }: ItemProps): JSX.Element {
  const { data, problem } = useLive('item', { phase_id: card.id });
  const session = card.session ? card : (cards.find(({ id }) => id === card.parent) as Card);
  const isHeld = session.session?.status === 'paused' || session.session?.status === 'cancelled';
  const parent = card.parent !== undefined && <PhaseLink id={card.parent} />;
  const fields = (data?.fields ?? []).map(([label, text]): Fact => [label.replaceAll('_', ' '), text || ' ']);
  return (
    <PanelFrame
      noun={card.session ? 'Session' : 'Item'}
      id={card.id}
      card={card}
      badge={<DecisionBadge card={card} />}
      problem={problem}
      decision={data && card.item && !isHeld && <ItemDecision card={card} session={session} seen={data.seen} />}
    >
      <Prose text={data?.prose} />
      <FactList facts={[[card.session ? 'opened from' : 'session', parent], ...fields]} />
      {(card.session || isHeld) && <SessionStep card={session} cards={cards} />}
    </PanelFrame>
  );
}

const openPhase = (id?: string): void => void location.assign(linkToPhase(id));

function whatIsLeft(open: readonly Card[]): string {
  const approved = open.filter(({ approval, status }) => approval === 'approved' && status !== 'blocked').length;
  const agents = approved > 0 ? ` Open until an agent has done them: ${approved}.` : '';
  const others =
    open.length > approved ? ` Blocked, being worked on or waiting for another: ${open.length - approved}.` : '';
  return `No item waits for a decision.${agents}${others}`;
}

/** Where a session stands, and the step that takes it further. */
export function SessionStep({ card, cards }: ItemProps): JSX.Element {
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
        <Button class="primary" onClick={() => openPhase(waiting[0])}>
          Review one by one
        </Button>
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
      <Button class="primary" onClick={(click) => send(click, 'complete_session', { session_file: card.id })}>
        Finish the session
      </Button>
      No item is open.{holdsParent && ' Finishing it resumes the session that it came from.'}
      <ProblemNotice problem={problem} />
    </div>
  );
}
