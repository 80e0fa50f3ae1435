import { cpSync, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { renamedTo } from '../git/refs.js';
import type { State } from '../store/state.js';
import type { Project } from './project.js';

/** The bases of live attempts that are gone, each with the name that it has now. */
export async function renamedBases({ checkout }: Project, state: State): Promise<Map<string, string>> {
  const renames = new Map<string, string>();
  for (const base of new Set(state.attempts.map((attempt) => attempt.base))) {
    const name = (await checkout.tipOf(base)) ? undefined : await renamedTo(checkout, base);
    if (name) renames.set(base, name);
  }
  return renames;
}

/** Makes the attempts, and the good copies that hand edits are judged by, follow a renamed base. The caller holds the lock. */
export async function followRenamedBases(project: Project): Promise<State> {
  const state = project.state.read();
  const renames = await renamedBases(project, state);
  if (renames.size === 0) return state;
  for (const names of renames) {
    const [from = '', to = ''] = names.map((key) => dirname(project.files.goodPath(key, 'plan')));
    if (existsSync(from)) cpSync(from, to, { recursive: true });
  }
  const taken = new Set(renames.values());
  const rekeyed = <T extends { key: string }>(all: readonly T[]): T[] =>
    all.filter(({ key }) => !taken.has(key)).map((each) => ({ ...each, key: renames.get(each.key) ?? each.key }));
  project.state.write({
    ...state,
    attempts: state.attempts.map((attempt) => ({ ...attempt, base: renames.get(attempt.base) ?? attempt.base })),
    copies: rekeyed(state.copies),
    held: state.held && rekeyed(state.held),
    withdrawn: state.withdrawn && rekeyed(state.withdrawn),
  });
  return project.state.read();
}
