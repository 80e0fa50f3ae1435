import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Card } from '../../workflow/board.js';
import { isClosed, Standing } from './card.js';
import { Checks } from './checks.js';
import { Decision } from './decision.js';
import { Diff } from './diff.js';
import { Facts } from './facts.js';
import { type Read, useLive } from './live.js';
import { Ago, Badge, Notice, ProblemNotice } from './parts.js';
import { linkToPhase } from './route.js';

function Attempts({ phase }: Pick<Read<'phase'>, 'phase'>): JSX.Element | null {
  if (phase.previous_attempts.length === 0) return null;
  return (
    <section aria-label="Finished attempts">
      <h3>Finished attempts</h3>
      {phase.previous_attempts.toReversed().map(({ attempt, outcome, executor, date, error, summary, saved_ref }) => (
        <div key={String(attempt)} class="attempt">
          <p class="quiet">
            <Badge tone={outcome === 'completed' ? 'done' : 'bad'}>{`${attempt}: ${outcome}`}</Badge> {String(executor)}
            {' · '}
            <Ago date={String(date)} />
          </p>
          <p class="prose">{String(error ?? summary ?? '')}</p>
          {saved_ref && <code>{String(saved_ref)}</code>}
        </div>
      ))}
    </section>
  );
}

function Details({ data, card }: { data: Read<'phase'>; card?: Card }): JSX.Element {
  const { phase, commit, committed, uncommitted, review_reason, cut } = data;
  return (
    <>
      {card?.asks === 'review' && <Notice>This needs your review: {review_reason ?? 'it was asked for'}.</Notice>}
      {phase.cannot_start && !card?.kind && card?.status !== 'skipped' && (
        <Notice tone={card?.asks ? 'person' : 'plain'}>{String(phase.cannot_start.message)}</Notice>
      )}
      {phase.brief && <p class="prose">{phase.brief}</p>}
      <Facts phase={phase} />
      <Checks id={phase.id} />
      {cut && <Notice>Only the start of the diff is here. phaseline diff shows all of it.</Notice>}
      {commit && (
        <section aria-label="Changes">
          <h3>
            Changes <code>{commit.slice(0, 12)}</code>
          </h3>
          {committed ? <Diff patch={committed} /> : <p class="quiet">Nothing is committed.</p>}
        </section>
      )}
      {uncommitted && (
        <section aria-label="Uncommitted changes">
          <h3>
            Not committed yet <small>A review does not cover these.</small>
          </h3>
          <Diff patch={uncommitted} />
        </section>
      )}
      <Attempts phase={phase} />
    </>
  );
}

/** Work on another clone is reviewed there, where its commits are. */
const takesDecision = (card: Card): boolean => card.kind !== 'session' && !isClosed(card) && !card.attempt?.machine;

/** One phase in full, with the decision on it. */
export function Panel({ id, card }: { id: string; card?: Card }): JSX.Element {
  const { data, problem } = useLive('phase', { phase_id: id });
  const body = useRef<HTMLDivElement>(null);
  useEffect(() => body.current?.focus(), []);
  return (
    <aside class="panel" aria-label={`Phase ${id}`}>
      <header>
        <div>
          <span class="id">{id}</span> {card && <Standing card={card} />}
          <h2>{data?.phase.name ?? card?.name}</h2>
        </div>
        <a class="close" href={linkToPhase()} aria-label="Close" title="Close (Esc)">
          ×
        </a>
      </header>
      <div class="body" ref={body} tabIndex={-1}>
        <ProblemNotice problem={problem} />
        {data && <Details data={data} card={card} />}
      </div>
      {data && card && takesDecision(card) && <Decision card={card} seen={data.seen} />}
    </aside>
  );
}
