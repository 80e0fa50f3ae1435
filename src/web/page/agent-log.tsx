import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { spent } from '../../plan/usage.js';
import type { LogItem } from '../../runner/log-items.js';
import { useLive } from './live.js';
import { Output } from './output.js';
import { count } from './parts.js';

function textOf(item: LogItem): string {
  if (item.is === 'heading') return `${new Date(item.date).toLocaleTimeString()} ${item.text}`;
  return item.is === 'used' ? spent(item.usage) : `${item.is === 'did' ? '→ ' : ''}${item.text.trimEnd()}`;
}

/** What run's agent says and does. It is open while a run has the phase, unless the person has said otherwise. */
export function AgentLog({ id }: { id: string }): JSX.Element | null {
  const { data } = useLive('log', { phase_id: id });
  const [wanted, setWanted] = useState<boolean>();
  const open = wanted ?? data?.live === true;
  if (!data?.items.length) return null;
  return (
    <section aria-label="Agent log">
      <details
        class="log"
        open={open}
        onToggle={({ currentTarget }) => currentTarget.open === open || setWanted(!open)}
      >
        <summary>
          Agent log <small>attempt {data.attempt}</small>
        </summary>
        {open && (
          <Output>
            {data.earlier > 0 && (
              <div class="stray">phaseline logs has the {count(data.earlier, 'line')} before these.</div>
            )}
            {data.items.map((item, at) => (
              <div key={data.earlier + at} class={item.is} title={item.is === 'stray' ? item.text : undefined}>
                {textOf(item) || ' '}
              </div>
            ))}
          </Output>
        )}
      </details>
    </section>
  );
}
