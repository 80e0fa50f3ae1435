import { rmSync } from 'node:fs';
import { readIfThere, writeAtomically } from '../../store/disk.js';
import { Lock } from '../../store/lock.js';
import type { Attempt } from '../../store/state.js';
import type { Project } from '../project/project.js';

/** Marks an attempt as a run's, so that a later run can pick it up after a review, an obstacle or `kill -9`. */
export type Claim = {
  attempt: string;
  executor: string;
  /** Set once the agent has finished, when only the landing is left. */
  summary?: string;
};

/** Held by a run for as long as it works on the phase. */
export function runLock(project: Project, id: string): Lock {
  return new Lock(project.phaseFile('locks', id, '.run'));
}

export function writeClaim(project: Project, { id, phase, executor }: Attempt, summary?: string): void {
  const claim: Claim = { attempt: id, executor, summary };
  writeAtomically(project.phaseFile('runs', phase.id, '.json'), JSON.stringify(claim));
}

export function dropClaim(project: Project, id: string): void {
  rmSync(project.phaseFile('runs', id, '.json'), { force: true });
}

/** Undefined when no run began this attempt, or someone has taken it over since. */
export function claimOn(project: Project, attempt: Attempt): Claim | undefined {
  try {
    const claim = JSON.parse(String(readIfThere(project.phaseFile('runs', attempt.phase.id, '.json')))) as Claim;
    return claim.attempt === attempt.id && claim.executor === attempt.executor ? claim : undefined;
  } catch {
    return undefined;
  }
}
