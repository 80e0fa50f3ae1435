import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Card, Lane } from '../../workflow/board.js';
import { phaseLinkProps, standingOf } from './card.js';
import { draw, NODE, neighbourhood, type Shape } from './graph-layout.js';
import { count, Empty } from './parts.js';

const LIVELIEST_FIRST: readonly Lane[] = ['running', 'person', 'ready', 'waiting', 'done'];

interface GraphProps {
  cards: readonly Card[];
  /** What the search found, if there is one. */
  found?: readonly Card[];
  selected?: string;
}

function centresOf({ cards, found, selected }: GraphProps): string[] {
  if (cards.some(({ id }) => id === selected)) return [selected as string];
  const lively = found ?? LIVELIEST_FIRST.flatMap((lane) => cards.filter((card) => card.lane === lane));
  return lively.slice(0, 8).map(({ id }) => id);
}

export function GraphView(props: GraphProps): JSX.Element {
  const { cards, found, selected } = props;
  const [zoom, setZoom] = useState(1);
  const frame = useRef<HTMLDivElement>(null);
  const centres = centresOf(props);
  // Laid out again only when the shape changes, not for each change of status.
  const shape = JSON.stringify(neighbourhood(cards, centres));
  const { width, height, places, lines } = useMemo(() => draw(JSON.parse(shape) as Shape), [shape]);
  const sought = selected ?? found?.[0]?.id;
  useEffect(() => {
    frame.current?.querySelector('.centre')?.scrollIntoView({ block: 'center', inline: 'center' });
  }, [sought]);
  if (places.size === 0) return <Empty title="No phase to draw" />;

  const fit = (): void => {
    const { clientWidth = width, clientHeight = height } = frame.current ?? {};
    setZoom(Math.min(1, clientWidth / width, clientHeight / height));
  };
  const wanted = found && new Set(found);
  return (
    <div class="graph">
      <div class="toolbar">
        <span class="quiet">
          {places.size < cards.length
            ? `${places.size} of ${count(cards.length, 'phase')}, around ${centres.slice(0, 3).join(', ')}. Search, or open a phase, to move.`
            : `${count(cards.length, 'phase')}. Work flows from left to right.`}
        </span>
        <button type="button" aria-label="Zoom out" onClick={() => setZoom(Math.max(0.1, zoom / 1.25))}>
          −
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => setZoom(Math.min(2, zoom * 1.25))}>
          +
        </button>
        <button type="button" onClick={fit}>
          Fit
        </button>
      </div>
      <div class="frame" ref={frame}>
        <div class="drawing" style={{ width: `${width}px`, height: `${height}px`, zoom: String(zoom) }}>
          <svg width={width} height={height} aria-hidden="true">
            {lines.map(({ from, to, path }) => (
              <path key={path} d={path} class={from === selected || to === selected ? 'near' : undefined} />
            ))}
          </svg>
          {cards.map((card) => {
            const place = places.get(card.id);
            if (!place) return null;
            const [label, tone] = standingOf(card);
            const marks = `${card.id === centres[0] ? ' centre' : ''}${wanted?.has(card) === false ? ' faded' : ''}`;
            const box = { left: place.x, top: place.y, ...NODE };
            return (
              <a
                key={card.id}
                class={`card node ${tone}${marks}`}
                style={Object.fromEntries(Object.entries(box).map(([side, size]) => [side, `${size}px`]))}
                title={card.name}
                {...phaseLinkProps(card)}
              >
                <strong>{card.name}</strong>
                <span class="id">{card.id}</span>
                <em>{label}</em>
              </a>
            );
          })}
        </div>
      </div>
    </div>
  );
}
