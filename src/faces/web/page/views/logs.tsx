// The views of the two logs: the audit log, newest first, and a history session as a tree.

import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { EntryInFull } from '../../../../features/history/get-history.js';
import type { AttemptRecord, AuditRecord, LogLine } from '../../../../model/audit/record.js';
import { searchFor, useLive } from '../state.js';
import { Ago, Badge, count, PhaseLink, ProblemNotice, Prose, type Tone, Warnings } from '../widgets/basics.js';
import { attemptFacts } from '../widgets/card.js';
import { Empty, Matches, More, Paged } from '../widgets/lists.js';
import { type TrackRow, tracksOf } from './history-layout.js';

/** The newest rows of a log, and twice as many at each `readMore`. A search reads it all, and draws it by pages. */
function useLog<Name extends 'audit' | 'turns'>(name: Name, search: string, args: Record<string, string>) {
  const [limit, setLimit] = useState(100);
  const searching = search.trim() !== '';
  const rows = <Row,>(items: Row[], show: (row: Row) => JSX.Element) => (
    <Paged key={searching} items={items} step={searching ? 100 : Infinity}>
      {show}
    </Paged>
  );
  const live = useLive(name, searching ? args : { ...args, limit: String(limit) });
  return { ...live, searching, rows, readMore: () => setLimit(limit * 2) };
}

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
    facts: attemptFacts(executor, attempt, files_total, usage),
    code: entry.saved_ref ?? entry.commit?.slice(0, 12),
    badges: [
      ...entry.checks.map(({ command, passed }): [string, Tone] =>
        passed ? [`passed: ${command}`, 'done'] : [`failed: ${command}`, 'bad'],
      ),
      ...entry.approvals.map(({ kind, by }): [string, Tone] => [`${kind} by ${by}`, 'plain']),
    ],
  };
}

function showDecision(decision: LogLine): Shown {
  const { action, by, via, note } = decision;
  const facts = by ? `by ${by} (${via})` : `(${via})`;
  return { record: decision, tone: 'person', title: action, prose: [note], facts, badges: [] };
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
      {prose.map((text) => (
        <Prose key={text} text={text} />
      ))}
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

const NO_MATCH = <Empty title="No match">No record passes the filters.</Empty>;
const NO_RECORDS = (
  <Empty title="The audit log is empty">Each finished attempt and each decision will be listed here.</Empty>
);

export function AuditView({ search }: { search: string }): JSX.Element {
  const [filters, setFilters] = useState<Record<string, string>>({});
  const given = Object.entries(filters).filter(([, value]) => value !== '');
  const { data, problem, searching, rows, readMore } = useLog('audit', search, Object.fromEntries(given));
  const undone = new Map(data?.undone);
  const matches = searchFor(search, true);
  const all = (data?.records ?? []).map((record) =>
    record.type === 'attempt' ? showAttempt(record, undone.get(record.id)) : showDecision(record),
  );
  const isFound = ({ record, title, outcome, prose, facts, code, badges }: Shown): boolean =>
    matches(record.phase, title, outcome, ...prose, facts, code, ...badges.map(([text]) => text));
  const shown = (searching ? all.filter(isFound) : all).toReversed();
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
      {data && !searching && all.length === 0 && !problem && (given.length > 0 ? NO_MATCH : NO_RECORDS)}
      <section class="timeline" aria-label="Audit log">
        {rows(shown, event)}
      </section>
      {data?.more && !searching && <More onClick={readMore}>Show older records</More>}
    </div>
  );
}

const HEIGHT = 34;
const xOf = (track: number): number => 8 + track * 16;

function Rails({ row, width }: { row: TrackRow<EntryInFull>; width: number }): JSX.Element {
  const [x, middle] = [xOf(row.track), HEIGHT / 2];
  const strokes = [
    ...row.passing.map((track) => `M${xOf(track)},0V${HEIGHT}`),
    ...row.joining.map((track) => `M${xOf(track)},0Q${xOf(track)},${middle} ${x},${middle}`),
    row.turn.parent === null ? '' : `M${x},${middle}V${HEIGHT}`,
  ];
  return (
    <svg width={width} height={HEIGHT} aria-hidden="true">
      <path d={strokes.join('')} />
      <circle cx={x} cy={middle} r={4} />
    </svg>
  );
}

function Turn({ row, width, isHead }: { row: TrackRow<EntryInFull>; width: number; isHead: boolean }): JSX.Element {
  const { id, parent, label, checkpoint, capsules, landed, timestamp } = row.turn;
  const onward = [...row.passing, ...(parent === null ? [] : [row.track])];
  return (
    <>
      <div class={row.current ? 'turn current' : 'turn'}>
        <Rails row={row} width={width} />
        <code>{id}</code>
        <span title={label}>{label}</span>
        {isHead && <Badge tone="running">head</Badge>}
        {checkpoint && <Badge tone="ready">checkpoint</Badge>}
        {landed && <Badge tone="done">{landed.slice(0, 7)}</Badge>}
        <Ago date={timestamp} />
      </div>
      {capsules.map((text) => (
        <div key={text} class="capsule">
          <svg width={width} viewBox={`0 0 ${width} 1`} preserveAspectRatio="none" aria-hidden="true">
            <path d={onward.map((track) => `M${xOf(track)},0V1`).join('')} />
          </svg>
          <p class="prose">{text}</p>
        </div>
      ))}
    </>
  );
}

export function HistoryView({ search }: { search: string }): JSX.Element | null {
  const [session, setSession] = useState<string>();
  const { data, problem, searching, rows, readMore } = useLog('turns', search, session ? { session } : {});
  if (problem && !data) return <Empty title={problem.message}>{problem.hint}</Empty>;
  if (!data) return null;
  if (data.turns.length === 0 && data.sessions.length < 2)
    return <Empty title="No history yet">Each operation becomes a turn here, which you can rewind to.</Empty>;
  const matches = searchFor(search);
  const all = tracksOf(data.turns.toReversed(), data.head);
  // Rails between rows that are not neighbours would join the wrong turns.
  const found = (searching ? all : [])
    .filter(({ turn }) => matches(turn.id, turn.label, turn.landed, turn.checkpoint && 'checkpoint', ...turn.capsules))
    .map((row) => ({ ...row, turn: { ...row.turn, parent: null }, track: 0, joining: [], passing: [] }));
  const shown = searching ? found : all;
  const width = xOf(shown.reduce((most, { track }) => Math.max(most, track), 0)) + 8;
  const turn = (row: TrackRow<EntryInFull>): JSX.Element => (
    <Turn key={row.turn.id} row={row} width={width} isHead={row.turn.id === data.head} />
  );
  const isCurrent = data.sessions.some(({ id, current }) => current && id === data.session);
  return (
    <div class="column">
      <section class="group" aria-label="History">
        <h2>
          Session <code>{data.session}</code> <small>{count(data.total, 'turn')}</small>
        </h2>
        {data.sessions.length > 1 && (
          <div class="filters">
            <select
              aria-label="Session"
              value={session ?? data.session ?? ''}
              onChange={({ currentTarget }) => setSession(currentTarget.value)}
            >
              {data.sessions.map(({ id, created, turns, current }) => (
                <option key={id} value={id}>
                  {`${id} · ${new Date(created).toLocaleString()} · ${count(turns, 'turn')}${current ? ' · current' : ''}`}
                </option>
              ))}
            </select>
          </div>
        )}
        <p class="quiet">
          Hollow turns were undone.{' '}
          {!isCurrent && (
            <>
              After <code>phaseline history continue {data.session}</code>,{' '}
            </>
          )}
          <code>phaseline rewind TURN</code> takes the plan and the code to any turn, if the checks pass there.
        </p>
        <ProblemNotice problem={problem} />
        <Warnings of={data.warnings} />
        {searching && <Matches found={found.length} among={count(all.length, 'turn')} />}
        <div>{rows(shown, turn)}</div>
        {!searching && data.total > data.turns.length && <More onClick={readMore}>Show earlier turns</More>}
      </section>
    </div>
  );
}
