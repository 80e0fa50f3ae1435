import type { JSX } from 'preact';
import type { Card } from '../../operations/review/board.js';
import { AgentLog } from './agent-log.js';
import { Attempts, Said } from './attempts.js';
import { isClosed } from './card.js';
import { Changes } from './changes.js';
import { Checks } from './checks.js';
import type { Comments, LineComment } from './comments.js';
import { Decision } from './decision.js';
import { useDraft } from './draft.js';
import { Facts } from './facts.js';
import { type Read, useLive } from './live.js';
import { PanelFrame } from './panel-frame.js';
import { Notice } from './parts.js';
import { PullRequest } from './pull-request.js';

function Reviews({ rounds }: { rounds: Read<'panel'>['phase']['reviews'] }): JSX.Element | null {
  if (!rounds) return null;
  return (
    <section aria-label="Reviews">
      <h3>Reviews</h3>
      {rounds.map(({ status, commit, by, note }, at) => (
        <details key={at} open={at === rounds.length - 1}>
          <summary>
            {by} {status === 'approved' ? 'approved' : 'asked for changes to'} <code>{commit.slice(0, 7)}</code>
          </summary>
          <p class={note ? 'prose' : 'quiet'}>{note ?? 'No note.'}</p>
        </details>
      ))}
    </section>
  );
}

function Details({ data, card, comments }: { data: Read<'panel'>; card?: Card; comments?: Comments }): JSX.Element {
  const { phase, review_reason, changes } = data;
  const { id, running, submitted, cannot_start } = phase;
  return (
    <>
      {card?.asks === 'review' && (
        <Notice>
          This needs your review: {review_reason ?? 'it was asked for'}.
          {changes.controls.length > 0 &&
            ` Changes to ${changes.controls.map(({ path }) => path).join(', ')} will land too.`}
        </Notice>
      )}
      {cannot_start && !card?.kind && card?.status !== 'skipped' && !phase.open_questions && (
        <Notice tone={card?.asks ? 'person' : 'plain'}>{cannot_start.message}</Notice>
      )}
      {/* With nothing running, how the attempts ended is the news. */}
      {!running && <Attempts data={data} />}
      <PullRequest news={phase.pull_request} />
      {phase.brief && <p class="prose">{phase.brief}</p>}
      {submitted && (
        <section aria-label="The agent's summary">
          <h3>The agent's summary</h3>
          <Said summary={submitted.summary} problems={submitted.problems} />
        </section>
      )}
      <Reviews rounds={phase.reviews} />
      <Facts phase={phase} usage={data.usage} />
      <AgentLog id={id} />
      <Checks id={id} />
      <Changes data={data} comments={comments} />
      {running && <Attempts data={data} />}
    </>
  );
}

/** Work on another clone is reviewed there, where its commits are. */
const takesDecision = (card: Card): boolean => card.kind !== 'session' && !isClosed(card) && !card.attempt?.machine;

/** One phase in full, with the decision on it. */
export function Panel({ id, card }: { id: string; card?: Card }): JSX.Element {
  const { data, problem } = useLive('panel', { phase_id: id });
  const [all, set] = useDraft<readonly LineComment[]>(`comments ${id}`, []);
  const comments = data?.phase.running?.workspace ? { all, set } : undefined;
  const decision = data && card && takesDecision(card) && <Decision card={card} data={data} comments={comments} />;
  return (
    <PanelFrame noun="Phase" id={id} name={data?.phase.name} card={card} problem={problem} decision={decision}>
      {data && <Details data={data} card={card} comments={comments} />}
    </PanelFrame>
  );
}
