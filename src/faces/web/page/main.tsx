import { type JSX, render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Board, Card } from '../../../features/reviews/dashboard/board.js';
import { focusPhase, onFocus, onKey } from './keyboard.js';
import { ItemPanel } from './panel/item.js';
import { PhasePanel } from './panel/phase.js';
import { addressOf, type Live, linkTo, type PageRoute, useActionWarnings, useLive, useRoute, VIEWS } from './state.js';
import { BoardView, countAsking, QueueView, SessionsView } from './views/cards.js';
import { drawable, GraphView } from './views/graph.js';
import { AuditView, HistoryView } from './views/logs.js';
import { ReportView } from './views/report.js';
import { count, figure, Notice, PlanIds, ProblemNotice, Progress, type Tone, Warnings } from './widgets/basics.js';
import { bestMatchFirst, isClosed, matching } from './widgets/card.js';
import { Empty, Matches } from './widgets/lists.js';

const NO_CARDS: Card[] = [];

function CurrentView({ route, cards, search }: { route: PageRoute; cards: Card[]; search: string }): JSX.Element {
  const found = useMemo(() => matching(cards, search), [cards, search]);
  const searching = found !== cards;
  if (route.view === 'audit') return <AuditView search={search} />;
  if (route.view === 'history') return <HistoryView search={search} />;
  if (route.view === 'report') return <ReportView search={search} cards={cards} />;
  if (route.view === 'queue') return <QueueView cards={cards} found={found} />;
  if (route.view === 'sessions') return <SessionsView cards={cards} found={found} />;
  const phases = route.view === 'board' ? cards.filter(({ lane }) => lane) : drawable(cards);
  if (phases.length === 0)
    return <Empty title="No phases yet">Add them to PLAN.md, or ask an agent to plan SPEC.md.</Empty>;
  const own = searching ? bestMatchFirst(matching(phases, search), search) : undefined;
  if (own?.length === 0) return <Matches found={0} among={count(phases.length, 'phase')} />;
  if (route.view === 'board') return <BoardView cards={found} searching={searching} />;
  return <GraphView cards={phases} found={own} selected={route.phase} />;
}

function connectionOf({ data, problem }: Live<Board>): [string, Tone] {
  if (problem) return [problem.code === 'OFFLINE' ? 'offline' : 'out of date', 'bad'];
  return data ? ['live', 'done'] : ['connecting', 'plain'];
}

function Title(live: Live<Board>): JSX.Element {
  const board = live.data;
  const phases = board?.cards.filter(({ lane }) => lane) ?? [];
  const [pulse, tone] = connectionOf(live);
  return (
    <div class="title">
      <img src={addressOf('/icon.svg')} alt="" width="26" height="26" />
      <h1>{board?.name ?? 'phaseline'}</h1>
      {board && <code title="The base branch">{board.base}</code>}
      {board && <Progress done={phases.filter(isClosed).length} total={phases.length} />}
      <span class={`pulse ${tone}`}>
        <i class="dot" /> {pulse}
      </span>
    </div>
  );
}

function OpenPhase({ id, cards }: { id: string; cards: readonly Card[] }): JSX.Element {
  const card = cards.find((each) => each.id === id);
  // An item that is worked on as code has a diff and checks, like any phase.
  const hasWork = card?.attempt || card?.failures || card?.status === 'completed';
  const isUndecided = cards.some(({ session }) => session?.waiting.includes(id));
  if (card?.kind && (card.session || isUndecided || !hasWork)) return <ItemPanel card={card} cards={cards} />;
  return <PhasePanel id={id} card={card} />;
}

function App(): JSX.Element {
  const { data: board, problem } = useLive('board');
  const route = useRoute();
  const [search, setSearch] = useState('');
  const cards = board?.cards ?? NO_CARDS;
  const ids = useMemo(() => board && new Set(cards.map(({ id }) => id)), [board]);
  const warnings = new Set([...useActionWarnings(route.view), ...(board?.warnings ?? [])]);
  const asking = countAsking(cards);
  useEffect(() => {
    document.title = `${asking > 0 ? `(${asking}) ` : ''}${board ? `${board.name} · ` : ''}phaseline`;
  }, [asking, board?.name]);
  // Closing the panel returns the keyboard to the phase that it showed.
  const [lastOpen, setLastOpen] = useState<PageRoute>();
  useEffect(() => {
    if (!route.phase && lastOpen?.phase && lastOpen.view === route.view) focusPhase(lastOpen.phase);
    setLastOpen(route);
  }, [route.view, route.phase]);

  return (
    <PlanIds.Provider value={ids}>
      <header class="top">
        <Title data={board} problem={problem} />
        <nav aria-label="Views">
          {VIEWS.map((view, index) => (
            <a key={view} href={linkTo({ view })} aria-current={view === route.view} title={`Key: ${index + 1}`}>
              {view}
              {view === 'queue' && asking > 0 && <b>{figure(asking)}</b>}
            </a>
          ))}
        </nav>
        <input
          id="search"
          type="search"
          placeholder="Search (press /)"
          aria-label="Search"
          value={search}
          onInput={({ currentTarget }) => setSearch(currentTarget.value)}
        />
      </header>
      <div class="notices">
        <ProblemNotice problem={problem} />
        {document.body.dataset.via === 'agent' && (
          <Notice>
            This page was started from an agent's shell, so decisions here open no gate. Run phaseline ui in a terminal
            of your own.
          </Notice>
        )}
        {!problem && <Warnings of={[...warnings]} />}
      </div>
      <div class="stage">
        <main class={problem && 'stale'}>{board && <CurrentView route={route} cards={cards} search={search} />}</main>
        {route.phase && (board || problem) && <OpenPhase key={route.phase} id={route.phase} cards={cards} />}
      </div>
    </PlanIds.Provider>
  );
}

addEventListener('keydown', onKey);
addEventListener('focusin', onFocus);
render(<App />, document.body.appendChild(Object.assign(document.createElement('div'), { id: 'app' })));
