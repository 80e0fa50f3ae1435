// The Audit view: attempts and decisions, newest first.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { AttemptRecord, AuditRecord, Decision } from '../../../../model/audit/record.js';
import { spent } from '../../../../model/audit/usage.js';
import { useLive } from '../state/api.js';
import { searchFor } from '../state/search.js';
import {
  Ago,
  Badge,
  count,
  Empty,
  Matches,
  More,
  Paged,
  PhaseLink,
  ProblemNotice,
  type Tone,
  Warnings,
} from '../widgets/basics.js';

/** A record as it is shown, which is also all that a search looks at. */
interface Shown {
  record: AuditRecord;
  tone: Tone;
  title: string;
  outcome?: string;
  prose: (string | undefined)[];
  facts: string;
  code?: string;
  badges: [string, Tone][];
}

/** The filters of `phaseline audit`, each with an example. */
const FILTERS = { phase: 'an id', executor: 'a name', path: 'src/', since: '7d', until: '2030-01-31' };

function showAttempt(entry: AttemptRecord, undone: string | undefined): Shown {
  const { executor, attempt, files, files_total = files.length, usage, problems } = entry;
  return {
    record: entry,
    tone: undone ? 'plain' : entry.outcome === 'completed' ? 'done' : 'bad',
    title: entry.name,
    outcome: undone ? `undone: ${undone}` : entry.outcome,
    prose: [entry.error ?? entry.summary, problems && `Problems: ${problems}`],
    facts: [executor, `attempt ${attempt}`, count(files_total, 'file'), spent(usage)].filter(Boolean).join(' · '),
    code: entry.saved_ref ?? entry.commit?.slice(0, 12),
    badges: [
      ...entry.checks.map(({ command, passed }): [string, Tone] =>
        passed ? [`passed: ${command}`, 'done'] : [`failed: ${command}`, 'bad'],
      ),
      ...entry.approvals.map(({ kind, by }): [string, Tone] => [`${kind} by ${by}`, 'plain']),
    ],
  };
}

function showDecision(decision: Decision): Shown {
  const { action, by, via, note } = decision;
  const facts = by ? `by ${by} (${via})` : `(${via})`;
  return { record: decision, tone: 'person', title: action, prose: [note], facts, badges: [] };
}

function wordsOf({ record, title, outcome, prose, facts, code, badges }: Shown): (string | undefined)[] {
  return [record.phase, title, outcome, ...prose, facts, code, ...badges.map(([text]) => text)];
}

function Event({ record: { phase, date }, tone, title, outcome, prose, facts, code, badges }: Shown): JSX.Element {
  return (
    <article class="event">
      <i class={`dot ${tone}`} />
      <p class="heading">
        <strong>{title}</strong> {phase !== undefined && <PhaseLink id={phase} />}
        {outcome ? <Badge tone={tone}>{outcome}</Badge> : <span class="quiet">{facts}</span>}
        <Ago date={date} />
      </p>
      {prose.map(
        (text) =>
          text && (
            <p key={text} class="prose">
              {text}
            </p>
          ),
      )}
      {outcome && (
        <p class="heading quiet">
          <span>{facts}</span>
          <code>{code}</code>
          {badges.map(([text, colour]) => (
            <Badge key={text} tone={colour}>
              {text}
            </Badge>
          ))}
        </p>
      )}
    </article>
  );
}

export function AuditView({ search }: { search: string }): JSX.Element {
  const [limit, setLimit] = useState(100);
  const [filters, setFilters] = useState<Record<string, string>>({});
  const given = Object.entries(filters).filter(([, value]) => value !== '');
  const searching = search.trim() !== '';
  const { data, problem } = useLive('audit', {
    ...Object.fromEntries(given),
    ...(!searching && { limit: String(limit) }),
  });
  const undone = new Map(data?.undone);
  const matches = searchFor(search, true);
  const all = (data?.records ?? []).map((record) =>
    record.type === 'attempt' ? showAttempt(record, undone.get(record.id)) : showDecision(record),
  );
  const shown = all.filter((each) => !searching || matches(...wordsOf(each))).reverse();
  const event = (each: Shown): JSX.Element => <Event key={each.record.id} {...each} />;
  return (
    <div class="column">
      <div class="group">
        <fieldset class="filters" aria-label="Filters">
          {Object.entries(FILTERS).map(([name, example]) => (
            <label key={name}>
              {name}
              <input
                placeholder={example}
                onChange={({ currentTarget }) => setFilters({ ...filters, [name]: currentTarget.value.trim() })}
              />
            </label>
          ))}
        </fieldset>
        <ProblemNotice problem={problem} />
        <Warnings of={data?.warnings} />
        {data && searching && !data.more && <Matches found={shown.length} among={count(all.length, 'record')} />}
      </div>
      {data &&
        !searching &&
        all.length === 0 &&
        !problem &&
        (given.length > 0 ? (
          <Empty title="No match">No record passes the filters.</Empty>
        ) : (
          <Empty title="The audit log is empty">Each finished attempt and each decision will be listed here.</Empty>
        ))}
      <section class="timeline" aria-label="Audit log">
        {searching ? (
          <Paged items={shown} step={100}>
            {event}
          </Paged>
        ) : (
          shown.map(event)
        )}
      </section>
      {data?.more && !searching && <More onClick={() => setLimit(limit * 2)}>Show older records</More>}
    </div>
  );
}
