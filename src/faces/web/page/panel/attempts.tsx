// What a phase's attempts left to read: the agent's log and summary, the checks, and how each attempt ended.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LogItem } from '../../../../features/runner/logs/show-log.js';
import type { AttemptRecord, CheckResult } from '../../../../model/audit/record.js';
import { spent } from '../../../../model/audit/usage.js';
import { type Read, useLive } from '../state/api.js';
import { Ago, Badge, count, Notice } from '../widgets/basics.js';

/** What a program printed. It keeps to the end, unless the person has scrolled up. */
function Output({ children }: { children: ComponentChildren }): JSX.Element {
  const screen = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) screen.current?.scrollTo(0, screen.current.scrollHeight);
  }, [children]);
  return (
    <pre
      class="output"
      ref={screen}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        following.current = scrollHeight - scrollTop - clientHeight < 8;
      }}
    >
      {children}
    </pre>
  );
}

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

function CheckBadges({ results, isOld }: { results: readonly CheckResult[]; isOld?: boolean }): JSX.Element {
  return (
    <>
      {results.map(({ command, passed, seconds }) => (
        <Badge key={command} tone={isOld ? 'plain' : passed ? 'done' : 'bad'}>
          {command} {passed ? 'passed in' : 'failed after'} {seconds} s
        </Badge>
      ))}
    </>
  );
}

/** What shows that the checks mean something, and what casts doubt on them. */
function Evidence({ proof, marks }: Pick<AttemptRecord, 'proof' | 'marks'>): JSX.Element {
  return (
    <>
      {proof && (
        <p>
          <Badge tone="done">proof</Badge> <code>{proof.command}</code> fails on the base with only{' '}
          <code>{proof.tests.join(', ')}</code>
        </p>
      )}
      {marks?.map((mark) => (
        <p key={mark}>
          <Badge tone="person">mark</Badge> {mark}
        </p>
      ))}
    </>
  );
}

/** A phase's latest checks. */
export function Checks({ id }: { id: string }): JSX.Element | null {
  const { data } = useLive('checks', { phase_id: id });
  if (!data) return null;
  const { running, commit, results, output, failure, out_of_date } = data;
  if (!(running || output || failure || out_of_date || results.length > 0)) return null;
  return (
    <section aria-label="Checks">
      <h3>
        Checks {commit && <code>{commit.slice(0, 12)}</code>}
        {running && <Badge tone="running">running</Badge>}
        {out_of_date && <Badge tone="person">out of date</Badge>}
        <CheckBadges results={results} isOld={out_of_date !== undefined} />
      </h3>
      {out_of_date && <p class="quiet">{out_of_date}</p>}
      {data.left_at && (
        <p class="quiet">
          What they printed when they last ran, <Ago date={data.left_at} />. Each attempt above has its own verdict.
        </p>
      )}
      {failure && <Notice tone={out_of_date ? 'plain' : 'bad'}>{failure}</Notice>}
      <Evidence proof={data.proof} marks={data.marks} />
      {output && <Output>{output}</Output>}
    </section>
  );
}

export function AgentSummary({ summary, problems }: Pick<AttemptRecord, 'summary' | 'problems'>): JSX.Element {
  return (
    <>
      {summary && <p class="prose">{summary}</p>}
      {problems && (
        <p class="prose">
          <Badge tone="person">problems</Badge> {problems}
        </p>
      )}
    </>
  );
}

/** A phase's finished attempts, the latest first. */
export function Attempts({ data: { entries, phase } }: { data: Read<'panel'> }): JSX.Element | null {
  if (entries.length === 0) return null;
  return (
    <section aria-label="Finished attempts">
      <h3>Finished attempts</h3>
      {entries.toReversed().map((entry) => {
        const { id, attempt, outcome, executor, date, error, saved_ref } = entry;
        const undone = phase.previous_attempts.find((past) => past.attempt === attempt)?.undone;
        const tone = undone ? 'plain' : outcome === 'completed' ? 'done' : 'bad';
        return (
          <div key={id} class="attempt">
            <p class="quiet">
              <Badge tone={tone}>{`${attempt}: ${undone ? `undone (${undone})` : outcome}`}</Badge> {executor} ·{' '}
              <Ago date={date} /> <CheckBadges results={entry.checks} isOld={undone !== undefined} />
            </p>
            {error && <p class="prose">{error}</p>}
            <AgentSummary summary={entry.summary} problems={entry.problems} />
            <Evidence proof={entry.proof} marks={entry.marks} />
            {saved_ref && <code>{saved_ref}</code>}
          </div>
        );
      })}
    </section>
  );
}
