import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import type { Checkout } from '../git/checkout.js';
import type { Rules } from '../plan/rules.js';
import type { Attempt } from '../store/state.js';
import { workspaceFor } from './select.js';

export function renewSetup(
  project: Project,
  call: Call,
  place: { attempt: Attempt; worktree: Checkout; rules: Rules; commit: string },
  watch: { signal: AbortSignal; announce(log: string): void },
): Promise<Attempt | undefined> {
  return workspaceFor(project, place.attempt).renewSetup(call, { ...place, ...watch });
}
