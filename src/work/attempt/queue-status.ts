import type { Project } from '../../core/project.js';
import { some } from '../../model/names.js';
import { readTickets } from '../workspace/tickets.js';

export type QueueStatus = {
  /** `seconds` is how long `command` has run. */
  checking?: { phases: readonly string[]; command: string; seconds: number };
  /** In a team: the clone whose lease this one waits for. */
  behind?: string;
  waiting: { phase_id: string; seconds: number }[];
};

/** A line of progress gives its time in steps of so many seconds, since each change of it is printed. */
const PROGRESS_STEP = 30;

function secondsSince(time: number): number {
  return Math.max(0, Math.floor((Date.now() - time) / 1000));
}

/** What is being checked, and who waits to land. Undefined when nothing is, and nobody does. */
export function queueOf({ layout }: Project): QueueStatus | undefined {
  const tickets = readTickets(layout);
  const now = tickets.find(({ checking }) => checking)?.checking;
  const waiting = tickets
    .filter(({ stage, phase }) => stage === 'waiting' && !now?.phases.includes(phase))
    .filter(({ phase }, at, all) => all.findIndex((other) => other.phase === phase) === at)
    .map(({ phase, since }) => ({ phase_id: phase, seconds: secondsSince(since) }));
  if (!now && waiting.length === 0) return undefined;
  const checking = now && { phases: now.phases, command: now.command, seconds: secondsSince(now.since) };
  return { checking, behind: tickets.find(({ behind }) => behind)?.behind, waiting };
}

export function waitingForLease(holder: string): string {
  return `Waiting for the lease of ${holder} to end`;
}

/** What holds a phase up, in a line. Undefined if it is not in the queue. */
export function queueProgress({ checking, behind, waiting }: QueueStatus, id: string): string | undefined {
  const seconds = checking ? checking.seconds - (checking.seconds % PROGRESS_STEP) : 0;
  const time = seconds > 0 ? `, ${seconds} s so far` : '';
  if (checking?.phases.includes(id)) {
    const others = checking.phases.filter((other) => other !== id);
    const company = others.length > 0 ? ` together with ${some(others)}` : '';
    const line = waiting.length > 0 ? `; waiting: ${some(waiting.map(({ phase_id }) => phase_id))}` : '';
    return `Running ${checking.command}${company}${time}${line}`;
  }
  if (!waiting.some(({ phase_id }) => phase_id === id)) return undefined;
  if (behind) return waitingForLease(behind);
  return `Waiting for another phase to land${checking ? `: ${checking.command} runs for ${some(checking.phases)}${time}` : ''}`;
}
