import type { Command } from 'commander';
import { isJsonObject } from '../../plan/json.js';
import type { PhaseDetails } from '../../workflow/describe-phase.js';
import { setApproval } from '../../workflow/set-approval.js';
import { unlock } from '../../workflow/unlock.js';
import { runOperation } from '../run-operation.js';
import { colour, oneLine } from '../terminal.js';

type Verdict = 'approved' | 'denied';

function render(phase: PhaseDetails, verdict: Verdict): string {
  const id = colour.bold(oneLine(phase.id));
  const { review, running, status } = phase;
  const reviewed = running?.workspace && isJsonObject(review) && review.status === verdict;
  if (reviewed) {
    const commit = String(review.commit).slice(0, 12);
    return verdict === 'approved'
      ? `${colour.green('Approved')} commit ${commit} of ${id}. It lands when the phase is completed.`
      : `${colour.yellow('Asked for changes')} to commit ${commit} of ${id}. The phase keeps running.`;
  }
  if (verdict === 'denied')
    return `${colour.red('Denied')} ${id}.${status === 'completed' ? '' : ' It cannot start until it is approved.'}`;
  if (phase.approved_via === 'agent') return `Recorded an agent's approval of ${id}.`;
  return `${colour.green('Approved')} ${id}${status === 'deferred' ? ' for later: it is deferred' : ''}.`;
}

export async function runVerdict(
  command: Command,
  phase_id: string,
  verdict: Verdict,
  { note, mode, seen }: { note?: string; mode?: string; seen?: string },
): Promise<void> {
  const args = { phase_id, approval_status: verdict, approval_mode: mode, note, seen };
  await runOperation(command, setApproval, args, (phase) => render(phase, verdict));
}

export async function runUnlock(command: Command, phase_id: string, note: string | undefined): Promise<void> {
  await runOperation(command, unlock, { phase_id, note }, ({ id, status }) => {
    return `${colour.green('Unlocked')} ${colour.bold(oneLine(id))}. It is ${status}, with a new set of attempts.`;
  });
}
