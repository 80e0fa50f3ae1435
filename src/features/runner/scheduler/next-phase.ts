// The scheduler's choice of what starts next, as a pure function.
import type { StartReason } from '../run.js';

/** A worker's back-off. It may be not free although `until` has passed, while another phase probes its service. */
type Availability = { agent: string; isFree: boolean; until: number };

/** A phase that has no job, and that the plan lets work. */
interface OpenPhase {
  parallel: boolean;
  reason: StartReason;
  /** The workers that may do it, the preferred one first. */
  workers: readonly Availability[];
  /** The agent that has a session on it. */
  session?: string;
  /** How often an agent has failed at it without changing anything. */
  misses: number;
}

interface Workload<Phase extends OpenPhase> {
  /** In the plan's order of priority. */
  open: readonly Phase[];
  /** This run's jobs. */
  jobs: readonly { parallel: boolean }[];
  /** The attempts that run in this clone, whoever has them. One that `isActive` will end by itself. */
  running: readonly { alone: boolean; isActive: boolean }[];
  reviewer?: Availability;
}

interface NextPhases<Phase extends OpenPhase> {
  /** The first of these starts whose files and lock are free. */
  starts: { phase: Phase; worker: Phase['workers'][number] }[];
  /** When the first of the phases that wait for a back-off can start. */
  backOffEnds?: number;
}

export function chooseNext<Phase extends OpenPhase>(workload: Workload<Phase>): NextPhases<Phase> {
  const { open, jobs, running, reviewer } = workload;
  const next: NextPhases<Phase> = { starts: [] };
  if (jobs.some(({ parallel }) => !parallel)) return next;
  const leftRunning = open.filter(({ reason }) => reason === 'left running');
  const others = running.some(({ alone }) => alone) ? [] : open.filter(({ reason }) => reason !== 'left running');
  // Trying the others first tells a phase that the agent cannot do from an agent that can do nothing.
  for (const phase of [...leftRunning, ...others.toSorted((a, b) => a.misses - b.misses)]) {
    const free = reviewer?.isFree === false ? [] : phase.workers.filter(({ isFree }) => isFree);
    const worker = free.find(({ agent }) => agent === phase.session) ?? free[0];
    if (!worker) {
      const until = Math.max(Math.min(...phase.workers.map((each) => each.until)), reviewer?.until ?? 0);
      next.backOffEnds = Math.min(next.backOffEnds ?? until, until);
    } else if (phase.reason === 'left running' || phase.parallel || running.length + jobs.length === 0)
      next.starts.push({ phase, worker });
    // Nothing of lower priority starts while a sequential phase waits to be alone, unless it would wait for ever.
    else if (running.every(({ isActive }) => isActive)) break;
  }
  return next;
}
