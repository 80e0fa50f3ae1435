import type { JSX } from 'preact';
import type { Named } from '../../operations/audit/report.js';
import type { Card } from '../../operations/review/board.js';
import { dollars, spent, time } from '../../plan/usage.js';
import { PhaseCard } from './card.js';
import { Costs } from './costs.js';
import { type Read, useLive } from './live.js';
import { Ago, Badge, count, Matches, Paged, PhaseLink, ProblemNotice, type Tone, Warnings } from './parts.js';
import { linkTo } from './route.js';
import { searchFor } from './search.js';

type Report = Read<'report'>;
type Requirement = Report['requirements'][number];

/** From the one that most needs attention. */
const STATES: Record<Requirement['state'], { tone: Tone; means?: string }> = {
  stale: { tone: 'bad', means: 'Its text has changed since the work for it landed. Plan a phase that covers it anew.' },
  uncovered: { tone: 'person', means: 'No phase covers all of it. Name it under covers in a phase of PLAN.md.' },
  planned: { tone: 'ready' },
  done: { tone: 'done' },
};

/** One phase in one list of the report. */
type Entry = Named & { badge?: string; date?: string; lines: (string | false | undefined)[] };

function listsOf({ questions, problems, landed, undone, closed, remaining, failures }: Report): [string, Entry[]][] {
  const landing = (each: Report['landed'][number]): Entry => ({
    ...each,
    lines: [
      each.summary,
      each.why && `Why: ${each.why}`,
      each.covers && `Covers: ${each.covers.join(', ')}`,
      ...each.approvals.map(
        ({ kind, by, via, note }) =>
          `${kind === 'review' ? 'Reviewed' : 'Approved'} by ${by} (${via})${note ? `: ${note}` : ''}`,
      ),
      ...(each.marks ?? []),
      [each.executor, `attempt ${each.attempt}`, count(each.files_changed, 'file'), spent(each.usage)]
        .filter(Boolean)
        .join(' · '),
    ],
  });
  return [
    [
      'Open questions',
      questions.map(({ phase_id, question, asked_at }) => ({ phase_id, name: question, date: asked_at, lines: [] })),
    ],
    ['Open problems', problems.map((each) => ({ ...each, lines: [each.problems] }))],
    ['Landed', landed.map(landing).reverse()],
    ['Undone', undone.map((each) => ({ ...each, badge: each.how, lines: [each.note, each.by && `by ${each.by}`] }))],
    ['Closed without landing', closed.map((each) => ({ ...each, badge: each.status, lines: [] }))],
    [
      'Left to do',
      remaining.map((each) => ({
        ...each,
        badge: each.locked ? 'locked' : each.status.replace('_', ' '),
        lines: [each.blocker],
      })),
    ],
    [
      'Failures',
      failures
        .map((each) => ({ ...each, lines: [each.error, `${each.executor} · attempt ${each.attempt}`] }))
        .reverse(),
    ],
  ];
}

function EntryRow({ phase_id, name, archived, badge, date, lines }: Entry): JSX.Element {
  return (
    <article class="entry">
      <p class="heading">
        <strong>{name}</strong> {archived ? <span class="id">{phase_id} (archived)</span> : <PhaseLink id={phase_id} />}
        {badge && <Badge>{badge}</Badge>}
        {date && <Ago date={date} />}
      </p>
      {lines.filter(Boolean).map((line, at) => (
        <p key={line} class={at === 0 ? 'prose' : 'prose remark'}>
          {line}
        </p>
      ))}
    </article>
  );
}

function RequirementRow({
  name,
  path,
  state,
  phases,
  text,
  byId,
}: Requirement & { byId: ReadonlyMap<string, Card> }): JSX.Element {
  const { tone, means } = STATES[state];
  const phase = (id: string): JSX.Element => {
    const card = byId.get(id);
    return card ? (
      <PhaseCard key={id} card={card} row />
    ) : (
      <span key={id} class="id">
        {id} (archived)
      </span>
    );
  };
  return (
    <details class="entry">
      <summary>
        <Badge tone={tone}>{state}</Badge>
        <strong>{path ?? name}</strong> {phases.length > 0 && <small>{count(phases.length, 'phase')}</small>}
      </summary>
      <div>
        {means && <p class="quiet">{means}</p>}
        <blockquote class="prose">{text || 'SPEC.md has no text under this heading.'}</blockquote>
        <Paged items={phases} step={5}>
          {phase}
        </Paged>
      </div>
    </details>
  );
}

function Overview({ landed, remaining, failures, requirements, totals: { usage } }: Report): JSX.Element {
  const done = requirements.filter(({ state }) => state === 'done').length;
  const figures = {
    Landed: landed.length.toLocaleString('en'),
    Left: remaining.length.toLocaleString('en'),
    Failures: failures.length.toLocaleString('en'),
    Requirements: requirements.length > 0 && `${done} of ${requirements.length}`,
    "Agents' time": usage.seconds !== undefined && time(usage.seconds),
    Cost: usage.cost_usd !== undefined && dollars(usage.cost_usd),
  };
  return (
    <dl class="figures">
      {Object.entries(figures).map(
        ([label, figure]) =>
          figure && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{figure}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function ReportView({ search, cards }: { search: string; cards: readonly Card[] }): JSX.Element {
  const { data, problem } = useLive('report');
  if (!data)
    return (
      <div class="column">
        <ProblemNotice problem={problem} />
      </div>
    );
  const matches = searchFor(search);
  const byId = new Map(cards.map((card) => [card.id, card]));
  const states = Object.keys(STATES);
  const requirements = data.requirements
    .filter(({ name, path, state, phases, text }) => matches(path ?? name, state, text, ...phases))
    .sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state));
  const all = listsOf(data);
  const lists = all.map(([title, entries]) => ({
    title,
    entries: entries.filter(({ phase_id, name, badge, lines }) =>
      matches(phase_id, name, badge, ...lines.map((line) => line || '')),
    ),
  }));
  const found = requirements.length + lists.flatMap(({ entries }) => entries).length;
  const total = data.requirements.length + all.flatMap(([, entries]) => entries).length;
  return (
    <div class="column">
      <div class="group">
        <ProblemNotice problem={problem} />
        <Warnings of={data.warnings} />
        {search.trim() ? <Matches found={found} among={count(total, 'row')} /> : <Overview {...data} />}
      </div>
      {requirements.length > 0 && (
        <section class="group" aria-label="Requirements">
          <h2>
            Requirements <small>{requirements.length}</small>
          </h2>
          <p class="quiet">The headings of SPEC.md. Open one for its text and its phases.</p>
          <Paged items={requirements}>
            {(each) => <RequirementRow key={each.path ?? each.name} {...each} byId={byId} />}
          </Paged>
        </section>
      )}
      <Costs costs={data.costs.filter(({ phase_id, name }) => matches(phase_id, name))} totals={data.totals} />
      {lists.map(
        ({ title, entries }) =>
          entries.length > 0 && (
            <section key={title} class="group" aria-label={title}>
              <h2>
                {title} <small>{entries.length.toLocaleString('en')}</small>
              </h2>
              {title === 'Open questions' && (
                <a class="link" href={linkTo({ view: 'queue' })}>
                  Answer them in the Queue
                </a>
              )}
              <Paged items={entries} step={10}>
                {(entry, at) => <EntryRow key={at} {...entry} />}
              </Paged>
            </section>
          ),
      )}
    </div>
  );
}
