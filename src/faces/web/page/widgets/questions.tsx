import type { JSX } from 'preact';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import type { OpenQuestion } from '../../../../work/attempt/questions.js';
import { useAction } from '../state/api.js';
import { useDraft } from '../state/draft.js';
import { Ago, ProblemNotice } from './basics.js';

function Question({ question_id, question, options = [], asked_by, asked_at }: OpenQuestion): JSX.Element {
  const [answer, setAnswer] = useDraft(`answer ${question_id}`, '');
  const { send, problem } = useAction();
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
            <button key={option} type="button" onClick={() => setAnswer(option)}>
              {option}
            </button>
          ))}
        </div>
      )}
      <textarea
        rows={2}
        aria-label="Answer"
        placeholder={options.length > 0 ? 'Choose above, or write your own answer' : 'Your answer'}
        value={answer}
        onInput={({ currentTarget }) => setAnswer(currentTarget.value)}
      />
      <ProblemNotice problem={problem} />
      <div class="buttons">
        <button type="button" class="primary" disabled={answer.trim() === ''} onClick={give}>
          Send answer
        </button>
      </div>
    </div>
  );
}

/** A phase's open questions, each with its own answer. */
export function Questions({ card: { questions = [] } }: { card: Card }): JSX.Element {
  return (
    <>
      {questions.map((question) => (
        <Question key={question.question_id} {...question} />
      ))}
    </>
  );
}
