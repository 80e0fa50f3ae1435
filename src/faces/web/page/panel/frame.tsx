// The frame of the side panel, which shows a phase, a review session or an item.

import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Card } from '../../../../features/reviews/dashboard/board.js';
import type { ApiError } from '../state/api.js';
import { linkToPhase } from '../state/route.js';
import { ProblemNotice } from '../widgets/basics.js';
import { StatusBadge } from '../widgets/card.js';
import { Questions } from '../widgets/questions.js';

interface FrameProps {
  noun: 'Phase' | 'Session' | 'Item';
  id: string;
  name?: string;
  card?: Card;
  badge?: ComponentChildren;
  problem?: ApiError;
  /** Stays in sight below the children, which scroll. */
  decision: ComponentChildren;
  children: ComponentChildren;
}

export function PanelFrame({ noun, id, name, card, badge, problem, decision, children }: FrameProps): JSX.Element {
  const body = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => body.current?.focus(), []);
  return (
    <aside class="panel" aria-label={`${noun} ${id}`}>
      <header>
        <div>
          <span class="id">{id}</span> {card && <StatusBadge card={card} />} {badge}
          <h2>{name ?? card?.name}</h2>
        </div>
        <a class="close" href={linkToPhase()} aria-label="Close" title="Close (Esc)">
          ×
        </a>
      </header>
      <div class="body" ref={body} tabIndex={-1}>
        <ProblemNotice problem={problem} />
        {card && <Questions card={card} />}
        {children}
      </div>
      {decision}
    </aside>
  );
}
