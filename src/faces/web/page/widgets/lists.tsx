import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { figure, type Parent } from './basics.js';

type GroupProps<Item> = PagedProps<Item> & { title: string; about?: ComponentChildren };

/** A titled list in a view, unless it is empty. */
export function Group<Item>({ title, about, ...list }: GroupProps<Item>): JSX.Element | null {
  if (list.items.length === 0) return null;
  return (
    <section class="group" aria-label={title}>
      <h2>
        {title} <small>{figure(list.items.length)}</small>
      </h2>
      {typeof about === 'string' ? <p class="quiet">{about}</p> : about}
      <Paged {...list} />
    </section>
  );
}

export type Fact = [label: string, value: ComponentChildren];

/** Those of the facts that have a value. */
export function FactList({ facts, look = 'facts' }: { facts: readonly Fact[]; look?: string }): JSX.Element {
  const row = ([label, value]: Fact) => (
    <div key={label}>
      <dt>{label}</dt>
      <dd>{value}</dd>
    </div>
  );
  return <dl class={look}>{facts.filter(([, value]) => value).map(row)}</dl>;
}

export function Empty({ title, children }: Partial<Parent> & { title: string }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

/** How much of a list a search has left. */
export function Matches({ found, among }: { found: number; among: string }): JSX.Element {
  if (found === 0) return <Empty title="No match">{`0 of ${among} found.`}</Empty>;
  return <p class="quiet" role="status">{`${figure(found)} of ${among} found.`}</p>;
}

export function More(props: Parent & { onClick(): void }): JSX.Element {
  return <button type="button" class="more" {...props} />;
}

type PagedProps<Item> = { items: readonly Item[]; step?: number; children(item: Item, at: number): ComponentChildren };

/** Draws only the first items until more are asked for, so the page's size does not follow the plan's. */
export function Paged<Item>({ items, step = 40, children }: PagedProps<Item>): ComponentChildren {
  const [shown, setShown] = useState(step);
  const left = items.length - shown;
  const more = left > 0 && <More onClick={() => setShown(shown * 2)}>Show more ({figure(left)} left)</More>;
  return [items.slice(0, shown).map(children), more];
}
