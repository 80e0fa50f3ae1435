import type { JSX } from 'preact';
import type { AttemptEntry, CheckResult } from '../../plan/audit-record.js';
import { useLive } from './live.js';
import { Output } from './output.js';
import { Ago, Badge, Notice } from './parts.js';

export function CheckBadges({ results, isOld }: { results: readonly CheckResult[]; isOld?: boolean }): JSX.Element {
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
export function Evidence({ proof, marks }: Pick<AttemptEntry, 'proof' | 'marks'>): JSX.Element {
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
