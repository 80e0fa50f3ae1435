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
