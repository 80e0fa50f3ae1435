// What follows when a landing is refused: a repair by the agent, a failed attempt, or a wait for someone else.
import type { Refusal } from '../plan/refusal.js';
import { NEW_BRIEF, repairOf } from './follow-ups.js';
import type { Job, JobOutcome } from './job.js';

/** Conflicts and changes of the brief are no fault of the agent, so each is counted apart from repairs. */
const MOST_FREE_TURNS = 3;

export const FAILING_BASE_HINT =
  'No attempt was spent. Mend the base or the machine, with the help of phaseline doctor --checks, then run again. If a later phase is the cure, have the others depend on it.';

export function afterRefusal(job: Job, refusal: Refusal): JobOutcome | undefined {
  const { run } = job;
  const { code, message, details } = refusal;
  const { conflicts = 0, repaired = [] } = job.progress;
  if (code === 'CLAIM_LOST') return { kind: 'faulty', error: message };
  if (code === 'REVIEW_REQUIRED' && !details.denied) return { kind: 'awaiting review' };
  if (run.isInterrupted) return job.parked();
  // The agent may be changing the brief itself, so this has a limit too.
  if (code === 'BRIEF_CHANGED')
    return ++job.briefChanges > MOST_FREE_TURNS ? { kind: 'stuck', refusal } : job.note({ request: NEW_BRIEF });
  const request = repairOf(refusal);
  // A denial that the agent has yet to hear always gets a turn, and spends no repair.
  if (details.unheard) return job.note({ request });
  if (details.base_fails) {
    // One phase may be the cure of a base that fails its checks. A second would only pay to meet the same failure.
    if (run.metFailingBase.add(job.phase.id).size > 1 || details.missing_program)
      run.halt ??= { reason: 'checks', message: message.split('\n')[0] ?? '', hint: FAILING_BASE_HINT };
    if (run.halt) return { kind: 'base fails', error: message };
    // An earlier run parked it. With no repairs to give, its agent would never be asked again.
    if (!job.hadTurn && run.repairs === 0) return job.note({ request });
  }
  // Work that a person has sent back is theirs to give up.
  if (!request || (details.denied && repaired.length >= run.repairs)) return { kind: 'stuck', refusal };
  if (code === 'MERGE_CONFLICT' && conflicts < MOST_FREE_TURNS) return job.note({ request, conflicts: conflicts + 1 });
  return job.repair(request, code, `${code}: ${message}`);
}
