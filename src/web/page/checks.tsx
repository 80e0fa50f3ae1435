import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { CheckResult } from '../../plan/audit-record.js';
import { useLive } from './live.js';
import { Badge } from './parts.js';

export function CheckBadges({ results }: { results: readonly CheckResult[] }): JSX.Element {
  return (
    <>
      {results.map(({ command, passed, seconds }) => (
        <Badge key={command} tone={passed ? 'done' : 'bad'}>
          {command} {passed ? 'passed in' : 'failed after'} {seconds} s
        </Badge>
      ))}
    </>
  );
}

/** The output of a phase's checks. It keeps to the end, unless the person has scrolled up. */
export function Checks({ id }: { id: string }): JSX.Element | null {
  const { data } = useLive('checks', { phase_id: id });
  const screen = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) screen.current?.scrollTo(0, screen.current.scrollHeight);
  }, [data?.output]);
  if (!data || !(data.running || data.output || data.results.length > 0)) return null;
  return (
    <section aria-label="Checks">
      <h3>
        Checks {data.commit && <code>{data.commit.slice(0, 12)}</code>}
        {data.running && <Badge tone="running">running</Badge>}
        <CheckBadges results={data.results} />
      </h3>
      <pre
        class="output"
        ref={screen}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          following.current = scrollHeight - scrollTop - clientHeight < 8;
        }}
      >
        {data.output || 'No output.'}
      </pre>
    </section>
  );
}
