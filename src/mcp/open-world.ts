import type { Operation } from '../engine/operation.js';
import type { Project } from '../engine/project.js';

/** Tools that stay in the repository even in a team. Any other may fetch or push. */
const LOCAL = ['add_phases', 'set_approval', 'get_history', 'checkpoint'];

export function mayUseRemote({ name, readOnly }: Operation): boolean {
  return !LOCAL.includes(name) && !(readOnly && name.startsWith('obo'));
}

/** Outside a repository there is none. An unreadable SPEC.md may name one. */
export async function hasRemote(open: () => Promise<Project>): Promise<boolean> {
  const project = await open().catch(() => undefined);
  const rules = project?.rulesOnDisk();
  return project !== undefined && (!rules || Boolean(rules.remote));
}
