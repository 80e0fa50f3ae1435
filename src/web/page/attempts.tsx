import type { JSX } from 'preact';
import type { AttemptEntry } from '../../plan/audit-record.js';
import { CheckBadges, Evidence } from './checks.js';
import type { Read } from './live.js';
import { Ago, Badge } from './parts.js';

export function Said({ summary, problems }: Pick<AttemptEntry, 'summary' | 'problems'>): JSX.Element {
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
            <Said summary={entry.summary} problems={entry.problems} />
            <Evidence proof={entry.proof} marks={entry.marks} />
            {saved_ref && <code>{saved_ref}</code>}
          </div>
        );
      })}
    </section>
  );
}
