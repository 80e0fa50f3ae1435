import { type JSX, render } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Board, Card } from '../../workflow/board.js';
import { AuditView } from './audit-view.js';
import { BoardView } from './board-view.js';
import { isClosed, matching } from './card.js';
import { GraphView } from './graph-view.js';
import { HistoryView } from './history-view.js';
import { focusPhase, onKey } from './keyboard.js';
import { addressOf, useLive } from './live.js';
import { Panel } from './panel.js';
import { Empty, Notice, ProblemNotice, Progress } from './parts.js';
import { QueueView } from './queue-view.js';
import { linkTo, type Route, useRoute, VIEWS } from './route.js';
import { SessionsView } from './sessions-view.js';

const NO_CARDS: Card[] = [];

function CurrentView({ route, cards, search }: { route: Route; cards: Card[]; search: string }): JSX.Element {
  const found = useMemo(() => matching(cards, search), [cards, search]);
  const searching = found !== cards;
  const onBoard = ({ lane }: Card): boolean => lane !== undefined;
  if (route.view === 'audit') return <AuditView search={search} />;
  if (route.view === 'history') return <HistoryView search={search} />;
  if (searching && found.length === 0) return <Empty title="No phase matches the search" />;
  if (route.view === 'queue') return <QueueView cards={found} />;
  if (route.view === 'sessions') return <SessionsView cards={cards} found={found} />;
  if (!cards.some(onBoard))
    return <Empty title="No phases yet">Add them to PLAN.md, or ask an agent to plan SPEC.md.</Empty>;
  if (route.view === 'board') return <BoardView cards={found} searching={searching} />;
  return (
    <GraphView
      cards={cards.filter(onBoard)}
      found={searching ? found.filter(onBoard) : undefined}
      selected={route.phase}
    />
  );
}

function Title({ board, offline }: { board?: Board; offline: boolean }): JSX.Element {
  const phases = board?.cards.filter(({ lane }) => lane) ?? [];
  return (
    <div class="title">
      <img src={addressOf('/icon.svg')} alt="" width="26" height="26" />
      <h1>{board?.name ?? 'phaseline'}</h1>
      {board && <code title="The base branch">{board.base}</code>}
      {board && <Progress done={phases.filter(isClosed).length} total={phases.length} />}
      <span class={offline ? 'pulse bad' : 'pulse done'}>
        <i class="dot" /> {offline ? 'offline' : 'live'}
      </span>
    </div>
  );
}

function App(): JSX.Element {
  const { data: board, problem } = useLive('board');
  const route = useRoute();
  const [search, setSearch] = useState('');
  const cards = board?.cards ?? NO_CARDS;
  const asking = cards.filter(({ asks }) => asks).length;
  useEffect(() => {
    document.title = `${asking > 0 ? `(${asking}) ` : ''}${board ? `${board.name} · ` : ''}phaseline`;
  }, [asking, board?.name]);
  // Closing the panel returns the keyboard to the phase that it showed.
  const [lastOpen, setLastOpen] = useState<Route>();
  useEffect(() => {
    if (!route.phase && lastOpen?.phase && lastOpen.view === route.view) focusPhase(lastOpen.phase);
    setLastOpen(route);
  }, [route.view, route.phase]);

  return (
    <>
      <header class="top">
        <Title board={board} offline={problem?.code === 'OFFLINE'} />
        <nav aria-label="Views">
          {VIEWS.map((view, index) => (
            <a key={view} href={linkTo({ view })} aria-current={view === route.view} title={`Key: ${index + 1}`}>
              {view}
              {view === 'queue' && asking > 0 && <b>{asking.toLocaleString('en')}</b>}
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
        {!problem && board?.warnings.slice(0, 20).map((warning) => <Notice key={warning}>{warning}</Notice>)}
      </div>
      <div class="stage">
        <main class={problem && 'stale'}>{board && <CurrentView route={route} cards={cards} search={search} />}</main>
        {route.phase && <Panel key={route.phase} id={route.phase} card={cards.find(({ id }) => id === route.phase)} />}
      </div>
    </>
  );
}

addEventListener('keydown', onKey);
render(<App />, document.body.appendChild(Object.assign(document.createElement('div'), { id: 'app' })));
