// The frame of the side panel, and the parts of its forms.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import type { OpenQuestion } from '../../../../work/attempt/questions.js';
import { type ApiError, linkToPhase, useAction, useDraft } from '../state.js';
import { Ago, Button, Notice, ProblemNotice } from '../widgets/basics.js';
import { StatusBadge } from '../widgets/card.js';

type FieldProps = { label: string; placeholder: string; value: string; set(text: string): void };

export function Field({ label, set, ...rest }: FieldProps): JSX.Element {
  return <textarea rows={2} aria-label={label} onInput={({ currentTarget }) => set(currentTarget.value)} {...rest} />;
}

export function ChangedNotice({ what, onSeen }: { what: string; onSeen(): void }): JSX.Element {
  return (
    <Notice>
      This {what} changed while it was open. Look at it again before you decide.
      <Button onClick={onSeen}>I have seen the change</Button>
    </Notice>
  );
}

function Question({ question_id, question, options = [], asked_by, asked_at }: OpenQuestion): JSX.Element {
  const [answer, setAnswer] = useDraft(`answer ${question_id}`, '');
  const { send, problem } = useAction();
  const placeholder = options.length > 0 ? 'Choose above, or write your own answer' : 'Your answer';
  const give = async (click: MouseEvent): Promise<void> => {
    if (await send(click, 'answer', { phase_id: question_id, answer })) setAnswer('');
  };
  return (
    <div class="question person">
      <p class="prose">{question}</p>
      <p class="remark">
        {asked_by ? `Asked by ${asked_by}` : 'Asked'} <Ago date={asked_at} />
      </p>
      {options.length > 0 && (
        <div class="buttons">
          {options.map((option) => (
            <Button key={option} onClick={() => setAnswer(option)}>
              {option}
            </Button>
          ))}
        </div>
      )}
      <Field label="Answer" placeholder={placeholder} value={answer} set={setAnswer} />
      <ProblemNotice problem={problem} />
      <div class="buttons">
        <Button class="primary" disabled={answer.trim() === ''} onClick={give}>
          Send answer
        </Button>
      </div>
    </div>
  );
}

export function Questions({ card }: { card?: Card }): ComponentChildren {
  return card?.questions?.map((question) => <Question key={question.question_id} {...question} />);
}

interface FrameProps {
  noun: 'Phase' | 'Session' | 'Item';
  id: string;
  name?: string;
  card?: Card;
  badge?: ComponentChildren;
  problem?: ApiError;
  /** Stays in sight below the children, which scroll. */
  decision: ComponentChildren;
  children: ComponentChildren;
}

export function PanelFrame({ noun, id, name, card, badge, problem, decision, children }: FrameProps): JSX.Element {
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => body.current?.focus(), []);
  return (
    <aside class="panel" aria-label={`${noun} ${id}`}>
      <header>
        <div>
          <span class="id">{id}</span> {card && <StatusBadge card={card} />} {badge}
          <h2>{name ?? card?.name}</h2>
        </div>
        <a class="close" href={linkToPhase()} aria-label="Close" title="Close (Esc)">
          ×
        </a>
      </header>
      <div class="body" ref={body} tabIndex={-1}>
        <ProblemNotice problem={problem} />
        <Questions card={card} />
        {children}
      </div>
      {decision}
    </aside>
  );
}
