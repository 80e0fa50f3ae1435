// The History view: a history session's entries, drawn as a tree.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EntryInFull } from '../../../../features/history/get-history.js';
import { useLive } from '../state/api.js';
import { searchFor } from '../state/search.js';
import { Ago, Badge, count, Empty, Matches, More, Paged, ProblemNotice, Warnings } from '../widgets/basics.js';
import { type TrackRow, tracksOf } from './history-layout.js';

const HEIGHT = 34;
const xOf = (track: number): number => 8 + track * 16;

function Rails({ row, width }: { row: TrackRow<EntryInFull>; width: number }): JSX.Element {
  const [x, middle] = [xOf(row.track), HEIGHT / 2];
  const strokes = [
    ...row.passing.map((track) => `M${xOf(track)},0V${HEIGHT}`),
    ...row.joining.map((track) => `M${xOf(track)},0Q${xOf(track)},${middle} ${x},${middle}`),
    row.turn.parent === null ? '' : `M${x},${middle}V${HEIGHT}`,
  ];
  return (
    <svg width={width} height={HEIGHT} aria-hidden="true">
      <path d={strokes.join('')} />
      <circle cx={x} cy={middle} r={4} />
    </svg>
  );
}

function Turn({ row, width, isHead }: { row: TrackRow<EntryInFull>; width: number; isHead: boolean }): JSX.Element {
  const { id, parent, label, checkpoint, capsules, landed, timestamp } = row.turn;
  const onward = [...row.passing, ...(parent === null ? [] : [row.track])];
  return (
    <>
      <div class={row.current ? 'turn current' : 'turn'}>
        <Rails row={row} width={width} />
        <code>{id}</code>
        <span title={label}>{label}</span>
        {isHead && <Badge tone="running">head</Badge>}
        {checkpoint && <Badge tone="ready">checkpoint</Badge>}
        {landed && <Badge tone="done">{landed.slice(0, 7)}</Badge>}
        <Ago date={timestamp} />
      </div>
      {capsules.map((text) => (
        <div key={text} class="capsule">
          <svg width={width} viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
            <path d={onward.map((track) => `M${xOf(track)},0V1`).join('')} />
          </svg>
          <p class="prose">{text}</p>
        </div>
      ))}
    </>
  );
}

export function HistoryView({ search }: { search: string }): JSX.Element | null {
  const [limit, setLimit] = useState(100);
  const [session, setSession] = useState<string>();
  const searching = search.trim() !== '';
  const { data, problem } = useLive('turns', {
    ...(session && { session }),
    ...(!searching && { limit: String(limit) }),
  });
  if (problem && !data) return <Empty title={problem.message}>{problem.hint}</Empty>;
  if (!data) return null;
  if (data.turns.length === 0 && data.sessions.length < 2)
    return <Empty title="No history yet">Each operation becomes a turn here, which you can rewind to.</Empty>;
  const matches = searchFor(search);
  const all = tracksOf(data.turns.toReversed(), data.head);
  // Rails between rows that are not neighbours would join the wrong turns.
  const found = (searching ? all : [])
    .filter(({ turn }) => matches(turn.id, turn.label, turn.landed, turn.checkpoint && 'checkpoint', ...turn.capsules))
    .map((row) => ({ ...row, turn: { ...row.turn, parent: null }, track: 0, joining: [], passing: [] }));
  const width = xOf((searching ? found : all).reduce((most, { track }) => Math.max(most, track), 0)) + 8;
  const turn = (row: TrackRow<EntryInFull>): JSX.Element => (
    <Turn key={row.turn.id} row={row} width={width} isHead={row.turn.id === data.head} />
  );
  const isCurrent = data.sessions.some(({ id, current }) => current && id === data.session);
  return (
    <div class="column">
      <section class="group" aria-label="History">
        <h2>
          Session <code>{data.session}</code> <small>{count(data.total, 'turn')}</small>
        </h2>
        {data.sessions.length > 1 && (
          <div class="filters">
            <select
              aria-label="Session"
              value={session ?? data.session ?? ''}
              onChange={({ currentTarget }) => setSession(currentTarget.value)}
            >
              {data.sessions.map(({ id, created, turns, current }) => (
                <option key={id} value={id}>
                  {`${id} · ${new Date(created).toLocaleString()} · ${count(turns, 'turn')}${current ? ' · current' : ''}`}
                </option>
              ))}
            </select>
          </div>
        )}
        <p class="quiet">
          Hollow turns were undone.{' '}
          {!isCurrent && (
            <>
              After <code>phaseline history continue {data.session}</code>,{' '}
            </>
          )}
          <code>phaseline rewind TURN</code> takes the plan and the code to any turn, if the checks pass there.
        </p>
        <ProblemNotice problem={problem} />
        <Warnings of={data.warnings} />
        {searching && <Matches found={found.length} among={count(all.length, 'turn')} />}
        <div>
          {searching ? (
            <Paged items={found} step={100}>
              {turn}
            </Paged>
          ) : (
            all.map(turn)
          )}
        </div>
        {!searching && data.total > data.turns.length && (
          <More onClick={() => setLimit(limit * 2)}>Show earlier turns</More>
        )}
      </section>
    </div>
  );
}
