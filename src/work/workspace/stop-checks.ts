// Lets one call stop another's checks or `setup`, in whichever process they run.
import { writeFileSync } from 'node:fs';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { Lock } from '../../platform/disk/lock.js';

/** Held while a phase's checks run. */
export function checksLock(project: Project, id: string): Lock {
  return new Lock('checks', project.phaseFile('locks', id, '.checks'));
}

/** Making this file stops them. */
export function stopFile(project: Project, id: string, what: 'checks' | 'setup'): string {
  return project.phaseFile('locks', id, what === 'checks' ? '.stop' : '.stop-setup');
}

/** Ends a phase's running checks, and waits until they are gone. */
export async function stopChecks(project: Project, call: Call, id: string): Promise<void> {
  const lock = checksLock(project, id);
  if (!lock.holder()) return;
  writeFileSync(stopFile(project, id, 'checks'), '');
  await lock.hold(call.locks, async () => {});
}
