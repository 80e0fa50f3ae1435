import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Card } from '../../workflow/board.js';
import { act, type Live } from './live.js';
import { Notice, ProblemNotice } from './parts.js';

interface DecisionProps {
  card: Card;
  /** Names the commit, or the wording of the phase, that is on the screen. */
  seen: string;
}

export function Decision({ card, seen }: DecisionProps): JSX.Element {
  const [note, setNote] = useState('');
  const [busy, setBusy] = useState(false);
  const [outcome, setOutcome] = useState<Live<{ warnings: string[] }> & { done?: string }>({});
  // The panel is live, so the work can change between reading and clicking. That takes a second click.
  const [read, setRead] = useState(seen);
  const isReview = card.attempt !== undefined && card.attempt.state !== 'parked';

  const send = async (name: Parameters<typeof act>[0], args: object, done: string): Promise<void> => {
    if (busy) return;
    setBusy(true);
    const result = await act(name, { phase_id: card.id, note: note.trim() || undefined, ...args });
    setOutcome(result.data ? { ...result, done } : result);
    if (result.data) setNote('');
    setBusy(false);
  };
  const decide = (approval_status: string, done: string) => () =>
    send('set_approval', { approval_status, seen: read }, done);

  return (
    <section class="decision" aria-label="Decision">
      <ProblemNotice problem={outcome.problem} />
      {outcome.done && read === seen && <Notice tone="done">{outcome.done}</Notice>}
      {outcome.data?.warnings.map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      {read !== seen && (
        <Notice>
          This phase changed while it was open. Look at it again before you decide.
          <button
            type="button"
            onClick={() => {
              setRead(seen);
              setOutcome({});
            }}
          >
            I have seen the change
          </button>
        </Notice>
      )}
      <textarea
        rows={2}
        aria-label="Note"
        placeholder={card.asks === 'unlock' ? 'A note for the audit log (optional)' : 'A note for the agent (optional)'}
        value={note}
        onInput={({ currentTarget }) => setNote(currentTarget.value)}
      />
      {card.asks === 'unlock' ? (
        <button type="button" class="primary" onClick={() => send('unlock', {}, 'Unlocked.')}>
          Unlock
        </button>
      ) : (
        <div class="buttons">
          <button type="button" class="primary" disabled={read !== seen} onClick={decide('approved', 'Approved.')}>
            {isReview ? `Approve ${seen.slice(0, 7)}` : 'Approve'}
          </button>
          <button
            type="button"
            disabled={read !== seen}
            onClick={decide('denied', isReview ? 'Changes requested.' : 'Denied.')}
          >
            {isReview ? 'Deny: ask for changes' : 'Deny'}
          </button>
        </div>
      )}
    </section>
  );
}
