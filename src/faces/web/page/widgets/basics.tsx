import { type ComponentChildren, type ComponentProps, createContext, type JSX } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { type ApiError, linkToPhase } from '../state.js';

export type Tone = 'plain' | 'ready' | 'running' | 'person' | 'done' | 'bad';
export type Parent = { children: ComponentChildren };

export const figure = (number: number): string => number.toLocaleString('en');

export const count = (number: number, noun: string): string => `${figure(number)} ${noun}${number === 1 ? '' : 's'}`;

export function listed(ids: readonly string[], most = 5): string {
  return ids.slice(0, most).join(', ') + (ids.length > most ? ` and ${ids.length - most} more` : '');
}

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

export function Button(props: ComponentProps<'button'>): JSX.Element {
  return <button type="button" {...props} />;
}

export function ProblemNotice({ problem }: { problem?: ApiError }): JSX.Element | null {
  if (!problem) return null;
  return (
    <Notice tone="bad">
      <strong>{problem.message}</strong>
      <span>{problem.hint}</span>
    </Notice>
  );
}

type SectionProps = Parent & { title: string; label?: string; note?: ComponentChildren };

/** A titled part of the panel. `note` follows the title. */
export function Section({ title, label = title, note, children }: SectionProps): JSX.Element {
  return (
    <section aria-label={label}>
      <h3>
        {title} {note}
      </h3>
      {children}
    </section>
  );
}

export function Warnings({ of: warnings = [] }: { of?: readonly string[] }): ComponentChildren {
  return warnings.slice(0, 20).map((warning) => <Notice key={warning}>{warning}</Notice>);
}

export function Link(props: Parent & { href: string; target?: string; rel?: string }): JSX.Element {
  return <a class="link" {...props} />;
}

/** The address comes from a forge or a teammate, so only one of the web becomes a link. */
export function OutsideLink({ url, children = url }: Partial<Parent> & { url: string }): JSX.Element {
  if (!/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <Link href={url} target="_blank" rel="noreferrer">
      {children}
    </Link>
  );
}

/** The ids in the plan, once that has been read. */
export const PlanIds = createContext<ReadonlySet<string> | undefined>(undefined);

/** Records outlast the phases that were archived, renamed or removed, and those have nothing to open. */
export function PhaseLink({ id }: { id: string }): JSX.Element {
  const isGone = useContext(PlanIds)?.has(id) === false;
  if (isGone)
    return (
      <span class="id" title="No longer in the plan">
        {id}
      </span>
    );
  return (
    <a class="id" href={linkToPhase(id)} data-phase={id}>
      {id}
    </a>
  );
}

export function Prose({ text }: { text?: string }): ComponentChildren {
  return text && <p class="prose">{text}</p>;
}

export function Progress({ done, total }: { done: number; total: number }): JSX.Element {
  return (
    <span class="progress">
      <progress value={done} max={total || 1} aria-label="Finished" />
      {figure(done)} of {figure(total)}
    </span>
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
