import type { JSX } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import { type Comments, noteWith, placeOf, written } from '../diff/patch.js';
import { type ActionName, type Read, useAction, useDraft } from '../state.js';
import { Button, count, listed, Notice, ProblemNotice } from '../widgets/basics.js';
import { ChangedNotice, Field } from './frame.js';

/** The decision that holds now, in a word, and what comes of it. */
type Outcome = { status: 'approved' | 'denied'; word: string; next: string };

function whereApprovedNotesGo({ next: { dependents } }: Read<'panel'>): string {
  return dependents.length > 0
    ? `to the audit log, and to the agents of ${listed(dependents)}`
    : 'only to the audit log, since no phase builds on this one';
}

function afterReview({ phase: { running }, changes, next: { by_run, frees } }: Read<'panel'>): string {
  if (changes.uncommitted.length > 0)
    return 'The review does not cover the uncommitted changes, and lapses once they are committed.';
  const who = by_run
    ? 'Next, phaseline run lands it. If the run has ended, start it again.'
    : `Next, it lands when ${running?.executor} completes the phase, or when you run phaseline complete.`;
  return frees.length > 0 ? `${who} That frees ${listed(frees)}.` : who;
}

function outcomeOf(data: Read<'panel'>, isReview: boolean): Outcome | undefined {
  const { review, review_lapsed, approval_status, approval_lapsed, approved_via, cannot_start } = data.phase;
  if (isReview) {
    if (!review || review_lapsed) return undefined;
    const noted = review.note ? ` Your note goes ${whereApprovedNotesGo(data)}.` : '';
    if (review.status === 'approved') return { status: 'approved', word: 'Approved.', next: afterReview(data) + noted };
    const next = data.next.by_run
      ? 'Next, phaseline run gives the note to its agent. If the run has ended, start it again.'
      : 'The agent gets the note when it next commits, completes or resumes the phase.';
    return { status: 'denied', word: 'Changes requested.', next };
  }
  if (approval_status === 'denied')
    return { status: 'denied', word: 'Denied.', next: 'It cannot start until it is approved.' };
  if (approval_status !== 'approved' || approval_lapsed || approved_via === 'agent') return undefined;
  const next = cannot_start?.message ?? 'Next, an agent or phaseline run can start it.';
  return { status: 'approved', word: 'Approved.', next };
}

/** All of them, since a line may have left the diff, or be in a file that is closed. */
function Drafted({ comments }: { comments: Comments }): JSX.Element | null {
  const drafted = written(comments);
  if (drafted.length === 0) return null;
  return (
    <details class="drafted">
      <summary>Deny sends {count(drafted.length, 'line comment')} to the agent.</summary>
      {drafted.map((comment) => (
        <p key={placeOf(comment) + comment.quote}>
          <span>
            <code>{placeOf(comment)}</code> {comment.text}
          </span>
          <Button onClick={() => comments.set(comments.all.filter((other) => other !== comment))}>Remove</Button>
        </p>
      ))}
    </details>
  );
}

/** `comments` are given while the decision is a review of the phase's work. */
type DecisionProps = { card: Card; data: Read<'panel'>; comments?: Comments };

export function Decision({ card, data, comments }: DecisionProps): JSX.Element {
  const { seen, commit, phase } = data;
  const [note, setNote] = useDraft(`note ${card.id}`, '');
  const action = useAction();
  const section = useRef<HTMLElement>(null);
  // The panel is live, so the work can change between reading and clicking. That takes a second click.
  const [read, setRead] = useState(seen);
  const [sent, setSent] = useState<{ name: string; on: object }>();
  const [isReopened, reopen] = useState(false);
  useEffect(() => setSent(undefined), [seen, phase.running?.attempt]);
  const outcome = phase.locked ? undefined : outcomeOf(data, comments !== undefined);
  const isUnlocked = sent?.name === 'unlock' && !phase.locked;
  const whole = noteWith(note, comments ? written(comments) : []);
  // Once it is decided the buttons go, so that a second click or key press finds none.
  const isDecided = (outcome || isUnlocked || sent?.on === data) && !isReopened && whole === '';

  const send = (name: ActionName, args: object) => async (click: MouseEvent) => {
    if (!(await action.send(click, name, { phase_id: card.id, note: whole || undefined, ...args }))) return;
    setSent({ name, on: data });
    section.current?.focus();
    setNote('');
    comments?.set([]);
    reopen(false);
  };
  const write = (text: string): void => {
    setNote(text);
    reopen(true);
  };
  const placeholder = `A note for the ${phase.locked ? 'audit log' : 'agent'} (optional)`;
  const asked = outcome?.status === 'denied' && phase.running?.review_note;
  const approve = send('set_approval', { approval_status: 'approved', seen: read });
  const deny = send('set_approval', { approval_status: 'denied', seen: read });

  return (
    <section class="decision" aria-label="Decision" ref={section} tabIndex={-1}>
      <ProblemNotice problem={action.problem} />
      {outcome && (
        <Notice tone={outcome.status === 'approved' ? 'done' : 'plain'}>
          <span>
            <strong>{outcome.word}</strong> {outcome.next}
          </span>
        </Notice>
      )}
      {isUnlocked && <Notice tone="done">Unlocked. It has a new set of attempts.</Notice>}
      {comments && phase.review?.status === 'approved' && phase.review_lapsed && (
        <Notice>The review has lapsed: {phase.review_lapsed}.</Notice>
      )}
      {isDecided ? (
        <Button onClick={({ detail }) => detail > 1 || reopen(true)}>
          {outcome ? 'Change the decision' : 'Decide on it'}
        </Button>
      ) : (
        <>
          {read !== seen && !phase.locked && <ChangedNotice what="phase" onSeen={() => setRead(seen)} />}
          {comments && <Drafted comments={comments} />}
          <Field label="Note" placeholder={placeholder} value={note} set={write} />
          {comments && whole !== '' && (
            <p class="quiet">Approve asks for no changes. With it, what you wrote goes {whereApprovedNotesGo(data)}.</p>
          )}
          {phase.locked ? (
            <Button class="primary" onClick={send('unlock', {})}>
              Unlock
            </Button>
          ) : (
            <div class="buttons">
              <Button class="primary" disabled={read !== seen} onClick={approve}>
                {comments ? `Approve ${commit?.slice(0, 7)}` : 'Approve'}
              </Button>
              <Button disabled={read !== seen} onClick={deny}>
                {comments ? `Deny: ask for ${asked ? 'more' : 'changes'}` : 'Deny'}
              </Button>
            </div>
          )}
        </>
      )}
    </section>
  );
}
