import type { JSX } from 'preact';
import type { PullRequestNews } from '../../attempt/feedback.js';
import { Ago, Badge, OutsideLink } from './parts.js';

export const PULL_REQUEST_TONES = { open: 'ready', merged: 'done', closed: 'bad' } as const;

/** A key of that name in PLAN.md is the person's own, and has no feedback. */
export function PullRequest({ news }: { news?: PullRequestNews }): JSX.Element | null {
  if (!Array.isArray(news?.feedback)) return null;
  const { url, number, state, seen, feedback } = news;
  return (
    <section aria-label="Pull request">
      <h3>
        <OutsideLink url={url}>Pull request #{number}</OutsideLink>
        {state && <Badge tone={PULL_REQUEST_TONES[state]}>{state}</Badge>}
        <small>
          {seen ? (
            <>
              as of <Ago date={seen} />
            </>
          ) : (
            'phaseline sync asks how it stands'
          )}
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
