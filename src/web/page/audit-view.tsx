import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AttemptEntry, Decision } from '../../plan/audit-record.js';
import { CheckBadges } from './checks.js';
import { useLive } from './live.js';
import { Ago, Badge, count, Empty, PhaseLink, ProblemNotice } from './parts.js';
import { searchFor } from './search.js';

function AttemptEvent({ entry }: { entry: AttemptEntry }): JSX.Element {
  const tone = entry.outcome === 'completed' ? 'done' : 'bad';
  return (
    <article class="event">
      <i class={`dot ${tone}`} />
      <p class="heading">
        <strong>{entry.name}</strong> <PhaseLink id={entry.phase} /> <Badge tone={tone}>{entry.outcome}</Badge>
        <Ago date={entry.date} />
      </p>
      <p class="prose">{entry.error ?? entry.summary}</p>
      {entry.problems && <p class="prose">Problems: {entry.problems}</p>}
      <p class="heading quiet">
        <span>
          {entry.executor} · attempt {entry.attempt} · {count(entry.files_total ?? entry.files.length, 'file')}
        </span>
        <code>{entry.saved_ref ?? entry.commit?.slice(0, 12)}</code>
        <CheckBadges results={entry.checks} />
        {entry.approvals.map(({ kind, by }) => (
          <Badge key={kind}>{`${kind} by ${by}`}</Badge>
        ))}
      </p>
    </article>
  );
}

function DecisionEvent({ decision: { action, phase, by, via, date, note } }: { decision: Decision }): JSX.Element {
  return (
    <article class="event">
      <i class="dot person" />
      <p class="heading">
        {phase !== undefined && <PhaseLink id={phase} />} <span>{action}</span>
        <span class="quiet">{by ? `by ${by} (${via})` : `(${via})`}</span> <Ago date={date} />
      </p>
      {note && <p class="prose quiet">{note}</p>}
    </article>
  );
}

export function AuditView({ search }: { search: string }): JSX.Element {
  const [limit, setLimit] = useState(100);
  const { data, problem } = useLive('audit', { limit: String(limit) });
  const matches = searchFor(search);
  const records = (data?.records ?? []).filter((record) => matches(...Object.values(record).flat().map(String)));
  if (data?.records.length === 0 && !problem)
    return <Empty title="The audit log is empty">Each finished attempt and each decision will be listed here.</Empty>;
  return (
    <div class="column">
      <ProblemNotice problem={problem} />
      <section class="timeline" aria-label="Audit log">
        {records
          .reverse()
          .map((record) =>
            record.type === 'attempt' ? (
              <AttemptEvent key={record.id} entry={record} />
            ) : (
              <DecisionEvent key={record.id} decision={record} />
            ),
          )}
        {data && records.length === 0 && (
          <Empty title={`No match in the latest ${count(data.records.length, 'record')}`} />
        )}
      </section>
      {data?.more && (
        <button type="button" class="more" onClick={() => setLimit(limit * 2)}>
          Show older records
        </button>
      )}
    </div>
  );
}
