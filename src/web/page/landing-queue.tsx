import type { JSX } from 'preact';
import { time } from '../../plan/usage.js';
import { useLive } from './live.js';
import { PhaseLink } from './parts.js';

export function LandingQueue(): JSX.Element | null {
  const queue = useLive('landing_queue').data?.queue;
  if (!queue) return null;
  const { checking, behind, waiting } = queue;
  return (
    <section class="landing" aria-label="Landing queue">
      <strong>Landing queue</strong>
      {checking && (
        <p>
          Checking {checking.phases.join(', ')} for {time(checking.seconds)}: <code>{checking.command}</code>
        </p>
      )}
      {behind && <p>{behind} has the team's turn.</p>}
      <ol>
        {waiting.map(({ phase_id, seconds }) => (
          <li key={phase_id}>
            <PhaseLink id={phase_id} /> <span class="quiet">has waited {time(seconds)}</span>
          </li>
        ))}
      </ol>
    </section>
  );
}
