import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { TurnRow } from '../../workflow/history/get-history.js';
import { useLive } from './live.js';
import { Ago, Badge, count, Empty, Notice, ProblemNotice } from './parts.js';
import { searchFor } from './search.js';
import { type TrackRow, tracksOf } from './tracks.js';

const HEIGHT = 34;
const xOf = (track: number): number => 8 + track * 16;

function Rails({ row, width }: { row: TrackRow<TurnRow>; width: number }): JSX.Element {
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

export function HistoryView({ search }: { search: string }): JSX.Element | null {
  const [limit, setLimit] = useState(100);
  const { data, problem } = useLive('history', { limit: String(limit) });
  if (problem && !data) return <Empty title={problem.message}>{problem.hint}</Empty>;
  if (!data) return null;
  if (data.turns.length === 0)
    return <Empty title="No history yet">Each operation becomes a turn here, which you can rewind to.</Empty>;
  const rows = tracksOf(data.turns.toReversed(), data.head);
  const width = xOf(rows.reduce((most, { track }) => Math.max(most, track), 0)) + 8;
  const matches = searchFor(search);
  return (
    <div class="column">
      <section class="group" aria-label="History">
        <h2>
          Session <code>{data.session}</code> <small>{count(data.total, 'turn')}</small>
        </h2>
        <p class="quiet">
          Hollow turns were undone. <code>phaseline rewind TURN</code> takes the plan and the code to any of them.
        </p>
        <ProblemNotice problem={problem} />
        {data.warnings?.map((warning) => (
          <Notice key={warning}>{warning}</Notice>
        ))}
        <div>
          {rows.map((row) => {
            const { id, label, checkpoint, capsule, landed, timestamp } = row.turn;
            return (
              <div key={id} class={`turn${row.current ? ' current' : ''}${matches(id, label) ? '' : ' faded'}`}>
                <Rails row={row} width={width} />
                <code>{id}</code>
                <span title={label}>{label}</span>
                {id === data.head && <Badge tone="running">head</Badge>}
                {checkpoint && <Badge tone="ready">{capsule ? 'checkpoint with capsule' : 'checkpoint'}</Badge>}
                {landed && <Badge tone="done">{landed.slice(0, 7)}</Badge>}
                <Ago date={timestamp} />
              </div>
            );
          })}
        </div>
        {data.total > data.turns.length && (
          <button type="button" class="more" onClick={() => setLimit(limit * 2)}>
            Show earlier turns
          </button>
        )}
      </section>
    </div>
  );
}
