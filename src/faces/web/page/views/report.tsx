import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { NamedPhase, PhaseCost } from '../../../../features/audit/report.js';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import { dollars, time, tokensOf } from '../../../../model/audit/record.js';
import { linkTo, type Read, searchFor, useLive } from '../state.js';
import { Ago, Badge, count, figure, Link, PhaseLink, ProblemNotice, type Tone, Warnings } from '../widgets/basics.js';
import { attemptFacts, PhaseCard } from '../widgets/card.js';
import { FactList, Group, Matches, More, Paged } from '../widgets/lists.js';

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
type Entry = NamedPhase & { badge?: string; date?: string; lines?: (string | undefined)[] };

function landing(each: Report['landed'][number]): Entry {
  const { summary, why, covers, marks = [], executor, attempt, files_changed, usage } = each;
  const approvals = each.approvals.map(
    ({ kind, by, via, note }) =>
      `${kind === 'review' ? 'Reviewed' : 'Approved'} by ${by} (${via})${note ? `: ${note}` : ''}`,
  );
  const reasons = [why && `Why: ${why}`, covers && `Covers: ${covers.join(', ')}`];
  return {
    ...each,
    lines: [summary, ...reasons, ...approvals, ...marks, attemptFacts(executor, attempt, files_changed, usage)],
  };
}

function listsOf({ questions, problems, landed, undone, closed, remaining, failures }: Report): [string, Entry[]][] {
  const stateOf = ({ locked, status }: Report['remaining'][number]) => (locked ? 'locked' : status.replace('_', ' '));
  return Object.entries<Entry[]>({
    'Open questions': questions.map(({ phase_id, question, asked_at }) => ({
      phase_id,
      name: question,
      date: asked_at,
    })),
    'Open problems': problems.map((each) => ({ ...each, lines: [each.problems] })),
    Landed: landed.map(landing).reverse(),
    Undone: undone.map((each) => ({ ...each, badge: each.how, lines: [each.note, each.by && `by ${each.by}`] })),
    'Closed without landing': closed.map((each) => ({ ...each, badge: each.status })),
    'Left to do': remaining.map((each) => ({ ...each, badge: stateOf(each), lines: [each.blocker] })),
    Failures: failures
      .map((each) => ({ ...each, lines: [each.error, `${each.executor} · attempt ${each.attempt}`] }))
      .reverse(),
  });
}

function EntryRow({ phase_id, name, archived, badge, date, lines = [] }: Entry): JSX.Element {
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

type RequirementProps = Requirement & { byId: ReadonlyMap<string, Card> };

function RequirementRow({ name, path, state, phases, text, byId }: RequirementProps): JSX.Element {
  const { tone, means } = STATES[state];
  const phase = (id: string): JSX.Element => {
    const card = byId.get(id);
    if (card) return <PhaseCard key={id} card={card} row />;
    return (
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

/** What nobody reported is not zero. */
const UNKNOWN = '–';

function Figures({ attempts, check_seconds, usage }: Omit<PhaseCost, 'phase_id' | 'name'>): JSX.Element {
  return (
    <>
      <td class="wide">{figure(attempts)}</td>
      <td>{usage.seconds === undefined ? UNKNOWN : time(usage.seconds)}</td>
      <td>{check_seconds > 0 ? time(check_seconds) : UNKNOWN}</td>
      <td class="wide">{tokensOf(usage) > 0 ? figure(tokensOf(usage)) : UNKNOWN}</td>
      <td>{usage.cost_usd === undefined ? UNKNOWN : dollars(usage.cost_usd)}</td>
    </>
  );
}

const dearestFirst = ({ usage: a }: PhaseCost, { usage: b }: PhaseCost): number =>
  (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || (b.seconds ?? 0) - (a.seconds ?? 0);

function Costs({ costs, totals }: { costs: readonly PhaseCost[]; totals: Report['totals'] }): JSX.Element | null {
  const [shown, setShown] = useState(20);
  if (costs.length === 0) return null;
  const dearest = costs.toSorted(dearestFirst).slice(0, shown);
  return (
    <section class="group" aria-label="Time and cost">
      <h2>Time and cost</h2>
      <p class="quiet">
        {`Failed and undone attempts count too. Agents gave figures for ${totals.reported} of ${count(totals.attempts, 'finished attempt')}.`}
      </p>
      <table class="costs">
        <thead>
          <tr>
            <th>Phase</th>
            <th class="wide">Attempts</th>
            <th>Agent</th>
            <th>Checks</th>
            <th class="wide">Tokens</th>
            <th>Cost</th>
          </tr>
        </thead>
        <tbody>
          <tr class="total">
            <td>All phases</td>
            <Figures {...totals} />
          </tr>
          {dearest.map((cost) => (
            <tr key={`${cost.phase_id} ${cost.name}`}>
              <td>
                <PhaseLink id={cost.phase_id} /> <span class="wide">{cost.name}</span>
              </td>
              <Figures {...cost} />
            </tr>
          ))}
        </tbody>
      </table>
      {costs.length > shown && <More onClick={() => setShown(shown * 2)}>Show more ({costs.length - shown} left)</More>}
    </section>
  );
}

function Overview({ landed, remaining, failures, requirements, totals: { usage } }: Report): JSX.Element {
  const done = requirements.filter(({ state }) => state === 'done').length;
  const figures = {
    Landed: figure(landed.length),
    Left: figure(remaining.length),
    Failures: figure(failures.length),
    Requirements: requirements.length > 0 && `${done} of ${requirements.length}`,
    "Agents' time": usage.seconds !== undefined && time(usage.seconds),
    Cost: usage.cost_usd !== undefined && dollars(usage.cost_usd),
  };
  return <FactList facts={Object.entries(figures)} look="figures" />;
}

export function ReportView({ search, cards }: { search: string; cards: readonly Card[] }): JSX.Element {
  const { data, problem } = useLive('report');
  if (!data) return <div class="column">{problem && <ProblemNotice problem={problem} />}</div>;
  const matches = searchFor(search);
  const byId = new Map(cards.map((card) => [card.id, card]));
  const states = Object.keys(STATES);
  const requirements = data.requirements
    .filter(({ name, path, state, phases, text }) => matches(path ?? name, state, text, ...phases))
    .sort((a, b) => states.indexOf(a.state) - states.indexOf(b.state));
  const all = listsOf(data);
  const isFound = ({ phase_id, name, badge, lines = [] }: Entry): boolean => matches(phase_id, name, badge, ...lines);
  const lists = all.map(([title, entries]) => ({ title, entries: entries.filter(isFound) }));
  const toQueue = <Link href={linkTo({ view: 'queue' })}>Answer them in the Queue</Link>;
  const found = requirements.length + lists.flatMap(({ entries }) => entries).length;
  const total = data.requirements.length + all.flatMap(([, entries]) => entries).length;
  return (
    <div class="column">
      <div class="group">
        <ProblemNotice problem={problem} />
        <Warnings of={data.warnings} />
        {search.trim() ? <Matches found={found} among={count(total, 'row')} /> : <Overview {...data} />}
      </div>
      <Group
        title="Requirements"
        about="The headings of SPEC.md. Open one for its text and its phases."
        items={requirements}
      >
        {(each) => <RequirementRow key={each.path ?? each.name} {...each} byId={byId} />}
      </Group>
      <Costs costs={data.costs.filter(({ phase_id, name }) => matches(phase_id, name))} totals={data.totals} />
      {lists.map(({ title, entries }) => (
        <Group key={title} title={title} about={title === 'Open questions' && toQueue} items={entries} step={10}>
          {(entry, at) => <EntryRow key={at} {...entry} />}
        </Group>
      ))}
    </div>
  );
}
