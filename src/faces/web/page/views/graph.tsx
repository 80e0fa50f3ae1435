import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Card, Lane } from '../../../../features/reviews/dashboard/board.js';
import { Button, count, figure } from '../widgets/basics.js';
import { phaseLinkProps, statusLabel } from '../widgets/card.js';
import { Empty } from '../widgets/lists.js';
import { draw, NODE, neighbourhood, type Shape } from './graph-layout.js';

const ACTIVE_LANES: readonly Lane[] = ['running', 'person', 'ready'];

/** `found` is what the search found, if there is one, best first. */
type GraphProps = { cards: readonly Card[]; found?: readonly Card[]; selected?: string };

/** What the drawing is about, and what to call that. */
type Focus = { centres: string[]; about: string };

/** The phases, and the sessions and items that take part in a dependency. */
export function drawable(cards: readonly Card[]): Card[] {
  const needed = new Set(cards.flatMap(({ depends_on = [] }) => depends_on));
  return cards.filter(({ id, lane, depends_on }) => lane || depends_on || needed.has(id));
}

function centresOf({ cards, found, selected }: GraphProps): Focus {
  const ids = (some: readonly Card[]): string[] => some.map(({ id }) => id);
  if (found) return { centres: ids(found), about: 'found' };
  if (cards.some(({ id }) => id === selected)) return { centres: [selected as string], about: '' };
  const active = ACTIVE_LANES.flatMap((lane) => cards.filter((card) => card.lane === lane));
  if (active.length > 0) return { centres: ids(active), about: 'that run, can run or need you' };
  const waiting = cards.find(({ lane }) => lane === 'waiting');
  return { centres: ids(waiting ? [waiting] : cards.slice(-1)), about: '' };
}

function caption(all: number, drawn: ReadonlyMap<string, unknown>, { centres, about }: Focus): string {
  if (drawn.size === all && about !== 'found') return `${count(all, 'phase')}. Work flows from left to right.`;
  const shown = centres.filter((id) => drawn.has(id)).length;
  const share = `${shown < centres.length ? `${shown} of the` : 'all'} ${figure(centres.length)}`;
  const focus = about ? `with ${share} ${about}` : `around ${centres[0]}`;
  const rest = drawn.size < all ? ' +N counts neighbours that are not drawn. Search, or open a phase, to move.' : '';
  return `${drawn.size} of ${count(all, 'phase')}, ${focus}.${rest}`;
}

const inPixels = (box: object) => Object.fromEntries(Object.entries(box).map(([side, size]) => [side, `${size}px`]));

function Cut({ side, hidden = 0 }: { side: 'before' | 'after'; hidden?: number }): JSX.Element | null {
  if (hidden === 0) return null;
  return <span class={`cut ${side}`} title={`Not drawn: ${hidden} more ${side} it`}>{`+${hidden}`}</span>;
}

export function GraphView(props: GraphProps): JSX.Element {
  const { cards, found, selected } = props;
  const [zoom, setZoom] = useState(1);
  const frame = useRef<HTMLDivElement>(null);
  const focus = centresOf(props);
  const { cuts, ...near } = neighbourhood(cards, focus.centres);
  // Laid out again only when the shape changes, not for each change of status.
  const shape = JSON.stringify(near);
  const { width, height, places, lines } = useMemo(() => draw(JSON.parse(shape) as Shape), [shape]);
  const sought = found?.[0]?.id ?? selected;
  useEffect(() => {
    frame.current?.querySelector('.centre')?.scrollIntoView({ block: 'center', inline: 'center' });
  }, [sought, found?.length]);
  // The panel takes room from the drawing, and may take that of the phase which it shows.
  useEffect(() => {
    frame.current?.querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [selected]);
  if (places.size === 0) return <Empty title="No phase to draw" />;

  const fit = (): void => {
    const { clientWidth = width, clientHeight = height } = frame.current ?? {};
    setZoom(Math.min(1, clientWidth / width, clientHeight / height));
  };
  const wanted = found && new Set(found);
  return (
    <div class="graph">
      <div class="toolbar">
        <span class="quiet">{caption(cards.length, places, focus)}</span>
        <Button aria-label="Zoom out" onClick={() => setZoom(Math.max(0.1, zoom / 1.25))}>
          −
        </Button>
        <Button aria-label="Zoom in" onClick={() => setZoom(Math.min(2, zoom * 1.25))}>
          +
        </Button>
        <Button onClick={fit}>Fit</Button>
      </div>
      <div class="frame" ref={frame}>
        <div class="drawing" style={{ ...inPixels({ width, height }), zoom: String(zoom) }}>
          <svg width={width} height={height} aria-hidden="true">
            {lines.map(({ from, to, path }) => (
              <path key={path} d={path} class={from === selected || to === selected ? 'near' : undefined} />
            ))}
          </svg>
          {cards.map((card) => {
            const place = places.get(card.id);
            if (!place) return null;
            const [label, tone] = statusLabel(card);
            const marks = `${card.id === focus.centres[0] ? ' centre' : ''}${wanted?.has(card) === false ? ' faded' : ''}`;
            const look = {
              class: `card node ${tone}${marks}`,
              style: inPixels({ left: place.x, top: place.y, ...NODE }),
            };
            return (
              <a key={card.id} title={card.name} {...look} {...phaseLinkProps(card)}>
                <strong>{card.name}</strong>
                <span class="id">{card.id}</span>
                <em>{label}</em>
                <Cut side="before" hidden={cuts.get(card.id)?.before} />
                <Cut side="after" hidden={cuts.get(card.id)?.after} />
              </a>
            );
          })}
        </div>
      </div>
    </div>
  );
}
