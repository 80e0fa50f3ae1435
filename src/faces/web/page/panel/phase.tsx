import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { PhaseInFull } from '../../../../features/phases/get-phase.js';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import type { LogItem } from '../../../../features/runner/logs.js';
import type { AttemptRecord, CheckResult, Usage } from '../../../../model/audit/record.js';
import { spent } from '../../../../model/audit/record.js';
import type { PullRequestReply } from '../../../../work/attempt/pull-request-feedback.js';
import { Changes } from '../diff/changes.js';
import type { Comments, LineComment } from '../diff/patch.js';
import { type Read, useDraft, useLive } from '../state.js';
import { Ago, Badge, count, Notice, OutsideLink, PhaseLink, Prose, Section } from '../widgets/basics.js';
import { isClosed, PULL_REQUEST_TONES } from '../widgets/card.js';
import { type Fact, FactList, Paged } from '../widgets/lists.js';
import { Decision } from './decision.js';
import { PanelFrame } from './frame.js';

/** What a program printed. It keeps to the end, unless the person has scrolled up. */
function Output({ children }: { children: ComponentChildren }): JSX.Element {
  const screen = useRef<HTMLPreElement>(null);
  const following = useRef(true);
  useLayoutEffect(() => {
    if (following.current) screen.current?.scrollTo(0, screen.current.scrollHeight);
  }, [children]);
  const onScroll = ({ currentTarget }: Event): void => {
    const { scrollHeight, scrollTop, clientHeight } = currentTarget as HTMLElement;
    following.current = scrollHeight - scrollTop - clientHeight < 8;
  };
  return (
    <pre class="output" ref={screen} onScroll={onScroll}>
      {children}
    </pre>
  );
}

function textOf(item: LogItem): string {
  if (item.is === 'heading') return `${new Date(item.date).toLocaleTimeString()} ${item.text}`;
  return item.is === 'used' ? spent(item.usage) : `${item.is === 'did' ? '→ ' : ''}${item.text.trimEnd()}`;
}

/** What run's agent says and does. It is open while a run has the phase, unless the person has said otherwise. */
function AgentLog({ id }: { id: string }): JSX.Element | null {
  const { data } = useLive('log', { phase_id: id });
  const [wanted, setWanted] = useState<boolean>();
  const open = wanted ?? data?.live === true;
  if (!data?.items.length) return null;
  return (
    <section aria-label="Agent log">
      <details class="log" open={open} onToggle={(event) => event.currentTarget.open === open || setWanted(!open)}>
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

function CheckBadges({ results, isOld }: { results: readonly CheckResult[]; isOld?: boolean }): ComponentChildren {
  return results.map(({ command, passed, seconds }) => (
    <Badge key={command} tone={isOld ? 'plain' : passed ? 'done' : 'bad'}>
      {command} {passed ? 'passed in' : 'failed after'} {seconds} s
    </Badge>
  ));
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

function Checks({ id }: { id: string }): JSX.Element | null {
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
          What they printed when they last ran, <Ago date={data.left_at} />. Each attempt above has its own result.
        </p>
      )}
      {failure && <Notice tone={out_of_date ? 'plain' : 'bad'}>{failure}</Notice>}
      <Evidence proof={data.proof} marks={data.marks} />
      {output && <Output>{output}</Output>}
    </section>
  );
}

function AgentSummary({ summary, problems }: Pick<AttemptRecord, 'summary' | 'problems'>): JSX.Element {
  return (
    <>
      <Prose text={summary} />
      {problems && (
        <p class="prose">
          <Badge tone="person">problems</Badge> {problems}
        </p>
      )}
    </>
  );
}

/** A phase's finished attempts, the latest first. */
function Attempts({ data: { entries, phase } }: { data: Read<'panel'> }): JSX.Element | null {
  if (entries.length === 0) return null;
  return (
    <Section title="Finished attempts">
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
            <Prose text={error} />
            <AgentSummary summary={entry.summary} problems={entry.problems} />
            <Evidence proof={entry.proof} marks={entry.marks} />
            {saved_ref && <code>{saved_ref}</code>}
          </div>
        );
      })}
    </Section>
  );
}

/** Fields that the panel shows in its own way, or that only a program needs. The rest are listed as they are. */
const SHOWN_ELSEWHERE = `id phase_id name status description brief depends_on file_scope verify parallel attempts locked
  running review previous_attempts changed_files last_check cannot_start priority priority_score approval_status
  approval_lapsed approval_note approved_at approved_by approved_via approved_for kind require_approval require_review
  review_lapsed submitted pull_request open_questions answers briefs_given covers reviews review_note
  next_cursor`.split(/\s+/);

function decisionText(status: string, by?: string, via?: string, note?: string): string {
  return `${status}${by ? ` by ${by}` : ''}${via ? ` (${via})` : ''}${note ? `: ${note}` : ''}`;
}

function approvalOf(phase: PhaseInFull): string | undefined {
  if (phase.approval_status === 'unreviewed') return undefined;
  const decision = decisionText(phase.approval_status, phase.approved_by, phase.approved_via, phase.approval_note);
  return phase.approval_lapsed ? `lapsed, as the phase has changed; was ${decision}` : decision;
}

function reviewOf({ review, review_lapsed }: PhaseInFull): string | undefined {
  if (!review) return undefined;
  const [commit, decision] = [review.commit.slice(0, 7), decisionText(review.status, review.by, review.via)];
  return review_lapsed ? `lapsed; commit ${commit} was ${decision}` : `commit ${commit} ${decision}`;
}

/** `usage` is of all its attempts. */
function Facts({ phase, usage }: { phase: PhaseInFull; usage: Usage }): JSX.Element {
  const { running } = phase;
  const list = (items: readonly string[] | undefined, show: (text: string) => JSX.Element): ComponentChildren =>
    items?.length && <Paged items={items}>{show}</Paged>;
  const code = (text: string): JSX.Element => <code key={text}>{text}</code>;
  const agent = running && (
    <span>
      {running.executor}, attempt {running.attempt}, started <Ago date={running.started_at} />
    </span>
  );
  const facts: Fact[] = [
    ['Agent', agent],
    ['Time and cost', [spent(usage), usage.model].filter(Boolean).join(' · ')],
    ['Branch', running && code(running.branch)],
    ['Depends on', list(phase.depends_on, (id) => <PhaseLink key={id} id={id} />)],
    ['Scope', list(phase.file_scope, code)],
    ['Covers', phase.covers && [phase.covers].flat().join(', ')],
    ['Own checks', list(phase.verify, code)],
    ['Runs', !phase.kind && !running && (phase.parallel ? 'in parallel' : 'alone')],
    ['Priority', !running && `score ${phase.priority_score}`],
    ['Approval', approvalOf(phase)],
    ['Review', reviewOf(phase)],
    ...Object.entries(phase)
      .filter(([key]) => !SHOWN_ELSEWHERE.includes(key))
      .map(([key, value]): Fact => [key, typeof value === 'string' ? value : JSON.stringify(value)]),
  ];
  return <FactList facts={facts} />;
}

/** Without `feedback`, the value is a `pull_request` key that a person wrote in PLAN.md. */
function PullRequest({ news }: { news?: PullRequestReply }): JSX.Element | null {
  if (!Array.isArray(news?.feedback)) return null;
  const { url, number, state, seen, feedback } = news;
  return (
    <section aria-label="Pull request">
      <h3>
        <OutsideLink url={url}>Pull request #{number}</OutsideLink>
        {state && <Badge tone={PULL_REQUEST_TONES[state]}>{state}</Badge>}
        <small>
          {seen ? 'as of ' : 'phaseline sync asks how it stands'}
          {seen && <Ago date={seen} />}
        </small>
      </h3>
      {feedback.map(({ kind, from, at, url, quote }, index) => (
        <div key={index} class="attempt">
          <p class="quiet">
            <Badge tone={kind === 'comment' ? 'plain' : 'bad'}>{kind}</Badge> {from} {at && <code>{at}</code>}{' '}
            {url && <OutsideLink url={url}>open</OutsideLink>}
          </p>
          {quote && <p class="prose">{quote.replace(/^> /gm, '')}</p>}
        </div>
      ))}
    </section>
  );
}

function Reviews({ rounds }: { rounds: Read<'panel'>['phase']['reviews'] }): JSX.Element | null {
  if (!rounds) return null;
  return (
    <Section title="Reviews">
      {rounds.map(({ status, commit, by, note }, at) => (
        <details key={at} open={at === rounds.length - 1}>
          <summary>
            {by} {status === 'approved' ? 'approved' : 'asked for changes to'} <code>{commit.slice(0, 7)}</code>
          </summary>
          <p class={note ? 'prose' : 'quiet'}>{note ?? 'No note.'}</p>
        </details>
      ))}
    </Section>
  );
}

function Details({ data, card, comments }: { data: Read<'panel'>; card?: Card; comments?: Comments }): JSX.Element {
  const { phase, review_reason, changes } = data;
  const { id, running, submitted, cannot_start } = phase;
  return (
    <>
      {card?.asks === 'review' && (
        <Notice>
          This needs your review: {review_reason ?? 'it was asked for'}.
          {changes.controls.length > 0 &&
            ` Changes to ${changes.controls.map(({ path }) => path).join(', ')} will land too.`}
        </Notice>
      )}
      {cannot_start && !card?.kind && card?.status !== 'skipped' && !phase.open_questions && (
        <Notice tone={card?.asks ? 'person' : 'plain'}>{cannot_start.message}</Notice>
      )}
      {/* With nothing running, how the attempts ended is the news. */}
      {!running && <Attempts data={data} />}
      <PullRequest news={phase.pull_request} />
      <Prose text={phase.brief} />
      {submitted && (
        <Section title="The agent's summary">
          <AgentSummary {...submitted} />
        </Section>
      )}
      <Reviews rounds={phase.reviews} />
      <Facts phase={phase} usage={data.usage} />
      <AgentLog id={id} />
      <Checks id={id} />
      <Changes data={data} comments={comments} />
      {running && <Attempts data={data} />}
    </>
  );
}

/** Work on another clone is reviewed there, where its commits are. */
const takesDecision = (card: Card): boolean => card.kind !== 'session' && !isClosed(card) && !card.attempt?.machine;

export function PhasePanel({ id, card }: { id: string; card?: Card }): JSX.Element {
  const { data, problem } = useLive('panel', { phase_id: id });
  const [all, set] = useDraft<readonly LineComment[]>(`comments ${id}`, []);
  const comments = data?.phase.running?.workspace ? { all, set } : undefined;
  const decision = data && card && takesDecision(card) && <Decision card={card} data={data} comments={comments} />;
  return (
    <PanelFrame noun="Phase" id={id} name={data?.phase.name} card={card} problem={problem} decision={decision}>
      {data && <Details data={data} card={card} comments={comments} />}
    </PanelFrame>
  );
}
