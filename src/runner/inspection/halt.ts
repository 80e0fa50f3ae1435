import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { openQuestions } from '../../attempt/questions.js';
import { perform } from '../../engine/perform.js';
import type { Project } from '../../engine/project.js';
import { readProject } from '../../engine/view.js';
import { slugOf, some } from '../../plan/names.js';
import { answerCommand } from '../../plan/questions.js';
import { StoredFile } from '../../store/stored-file.js';
import { ifPossible } from '../../system/if-possible.js';
import { type Crew, callerFor, callFor } from '../crew.js';
import { runLock } from '../marks.js';
import { openSnapshots, type Snapshot } from './snapshot.js';

/** What an agent did to other branches or checkouts. It outlives the attempt, and halts each run until a person has answered. */
const damage = z.object({ phase: z.string(), turn: z.string(), message: z.string(), asked: z.boolean() });
type Damage = z.output<typeof damage>;

const folderOf = (project: Project): string => join(project.layout.stateDir, 'damage');
const fileAt = (path: string): StoredFile<Damage> => new StoredFile(path, damage, 'It no longer stops a run.');

function halt(crew: Crew, message: string, id?: string): void {
  const then = id === undefined ? 'then run again.' : `then say which: ${answerCommand(id)}`;
  const hint = `Until you undo it, what it committed counts as yours, rules included. Undo it or keep it, ${then}`;
  crew.halt = { reason: 'outside', message, hint };
}

/** Nothing lands on a base that an agent may have changed, until a person has looked. */
export function haltForDamage(crew: Crew, { attempt, trace: turn }: Snapshot, acts: readonly string[]): void {
  const { id } = attempt.phase;
  const message = `${attempt.executor} went outside its workspace in phase "${id}": it ${some(acts, 5, '; ')}.`;
  const file = fileAt(join(folderOf(crew.project), `${slugOf(id)}.json`));
  const known = file.read();
  // The turn of a run that was killed is inspected again, after the person has answered.
  if (known?.asked && known.turn === turn && known.message === message) return;
  file.write({ phase: id, turn, message, asked: false });
  halt(crew, message, id);
}

/** Puts each damage to a person as a question on its phase, and halts the run while one has no answer. */
export async function askAboutDamage(crew: Crew): Promise<void> {
  const { project } = crew;
  for (const name of ifPossible(() => readdirSync(folderOf(project))) ?? []) {
    const file = fileAt(join(folderOf(project), name));
    const found = file.read();
    if (!found) continue;
    const { phase, turn, message, asked } = found;
    if (runLock(project, phase).holder()) {
      halt(crew, message, phase);
      continue;
    }
    const args = { phase_id: phase, question: `${message} Is that undone, or is it to stay?` };
    const outcome = asked ? undefined : await perform(crew.operations.ask, args, () => project, callerFor(crew));
    const isOpen = openQuestions(project, await readProject(project, callFor(crew))).has(phase);
    // A phase that is finished or gone takes no question, so this run alone tells of it.
    const cannotAsk = outcome?.ok === false && ['INVALID_TRANSITION', 'PHASE_NOT_FOUND'].includes(outcome.refusal.code);
    if (isOpen || !asked) halt(crew, message, cannotAsk ? undefined : phase);
    const isInspected = !openSnapshots(project).some(({ trace }) => trace === turn);
    if (cannotAsk || (asked && !isOpen && isInspected)) file.remove();
    else if (outcome?.ok) file.write({ ...found, asked: true });
  }
}
