import { readProject, type View } from '../engine/view.js';
import { looserGates, looserRules } from '../plan/loosening.js';
import { some } from '../plan/names.js';
import { refusalOf } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';
import type { Crew } from './crew.js';
import { callFor } from './crew.js';

function loosenings(before: View, now: View): string[] {
  const ofPhases = now.plan.phases.flatMap((phase) => {
    const old = before.plan.byId.get(phase.id);
    return old === phase ? [] : looserGates(now.rules, old, phase).map((note) => `for phase "${phase.id}", ${note}`);
  });
  return [...looserRules(before.rules, now.rules), ...ofPhases];
}

/**
 * An agent in the root edits the live SPEC.md and PLAN.md, and that outlasts its attempt. Its own phase is held to the
 * old rules, but later ones would not be, and overnight nobody reads a warning: so the run halts.
 */
export async function watchingRules<T>(
  crew: Crew,
  { worktree, executor, phase }: Attempt,
  turn: () => Promise<T>,
): Promise<T> {
  if (worktree) return turn();
  const look = (): Promise<View> => readProject(crew.project, callFor(crew));
  const before = await look();
  const result = await turn();
  // Files that it left invalid stop the run anyway.
  await refusalOf(
    look().then((now) => {
      const notes = loosenings(before, now);
      if (notes.length === 0) return;
      const message = `The rules were loosened while ${executor} worked on phase "${phase.id}": ${some(notes, 5, '; ')}.`;
      crew.halt ??= { reason: 'rules', message, hint: 'Keep or undo that in SPEC.md and PLAN.md, then run again.' };
    }),
  );
  return result;
}
