import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Problem } from './live.js';
import { linkToPhase } from './route.js';

export type Tone = 'plain' | 'ready' | 'running' | 'person' | 'done' | 'bad';
type Parent = { children: ComponentChildren };

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;

export function Badge({ tone = 'plain', children }: Parent & { tone?: Tone }): JSX.Element {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Notice({ tone = 'person', children }: Parent & { tone?: Tone }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : 'status'}>
      {children}
    </div>
  );
}

export function ProblemNotice({ problem }: { problem?: Problem }): JSX.Element | null {
  if (!problem) return null;
  return (
    <Notice tone="bad">
      <strong>{problem.message}</strong>
      <span>{problem.hint}</span>
    </Notice>
  );
}

export function Empty({ title, children }: Partial<Parent> & { title: string }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function PhaseLink({ id }: { id: string }): JSX.Element {
  return (
    <a class="id" href={linkToPhase(id)} data-phase={id}>
      {id}
    </a>
  );
}

export function Progress({ done, total }: { done: number; total: number }): JSX.Element {
  return (
    <span class="progress">
      <progress value={done} max={total || 1} aria-label="Finished" />
      {done.toLocaleString('en')} of {total.toLocaleString('en')}
    </span>
  );
}

interface PagedProps<Item> {
  items: readonly Item[];
  step?: number;
  children(item: Item, index: number): ComponentChildren;
}

/** Draws only the first items until more are asked for, so the page's size does not follow the plan's. */
export function Paged<Item>({ items, step = 40, children }: PagedProps<Item>): JSX.Element {
  const [shown, setShown] = useState(step);
  return (
    <>
      {items.slice(0, shown).map(children)}
      {items.length > shown && (
        <button type="button" class="more" onClick={() => setShown(shown * 2)}>
          Show more ({(items.length - shown).toLocaleString('en')} left)
        </button>
      )}
    </>
  );
}

function agoText(date: Date): string {
  const minutes = Math.floor((Date.now() - date.getTime()) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60 ? `${Math.floor(minutes / 60)} h ago` : date.toLocaleDateString([], { dateStyle: 'medium' });
}

export function Ago({ date }: { date: string }): JSX.Element {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 20_000);
    return () => clearInterval(timer);
  }, []);
  const moment = new Date(date);
  if (Number.isNaN(moment.getTime())) return <span>{date}</span>;
  return (
    <time dateTime={date} title={moment.toLocaleString()}>
      {agoText(moment)}
    </time>
  );
}
