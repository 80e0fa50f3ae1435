import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Report } from '../../operations/audit/report.js';
import type { Cost } from '../../operations/dashboard/report.js';
import { dollars, time, tokensOf } from '../../plan/usage.js';
import { count, More, PhaseLink } from './parts.js';

/** What nobody reported is not zero. */
const UNKNOWN = '–';

function Figures({ attempts, check_seconds, usage }: Omit<Cost, 'phase_id' | 'name'>): JSX.Element {
  return (
    <>
      <td class="wide">{attempts.toLocaleString('en')}</td>
      <td>{usage.seconds === undefined ? UNKNOWN : time(usage.seconds)}</td>
      <td>{check_seconds > 0 ? time(check_seconds) : UNKNOWN}</td>
      <td class="wide">{tokensOf(usage) > 0 ? tokensOf(usage).toLocaleString('en') : UNKNOWN}</td>
      <td>{usage.cost_usd === undefined ? UNKNOWN : dollars(usage.cost_usd)}</td>
    </>
  );
}

const dearestFirst = ({ usage: a }: Cost, { usage: b }: Cost): number =>
  (b.cost_usd ?? 0) - (a.cost_usd ?? 0) || (b.seconds ?? 0) - (a.seconds ?? 0);

export function Costs({ costs, totals }: { costs: readonly Cost[]; totals: Report['totals'] }): JSX.Element | null {
  const [shown, setShown] = useState(20);
  if (costs.length === 0) return null;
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
          {costs
            .toSorted(dearestFirst)
            .slice(0, shown)
            .map((cost) => (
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
