// Halts every run once an agent has changed other branches or checkouts, until a person has answered.
import { z } from 'zod';
import { openQuestions } from '../../attempt/questions.js';
import { perform } from '../../engine/perform.js';
import { askPerson } from '../../operations/phase/ask-person.js';
import { some } from '../../plan/names.js';
import { answerCommand } from '../../plan/questions.js';
import { phaseFile } from '../../store/local-store.js';
import { runLock } from '../marks.js';
import type { Run } from '../run.js';
import { openSnapshots, type Snapshot } from './snapshot.js';

/** It outlives the attempt. */
const damage = z.object({ phase: z.string(), turn: z.string(), message: z.string(), asked: z.boolean() });

function halt(run: Run, message: string, id?: string): void {
  const then = id === undefined ? 'then run again.' : `then say which: ${answerCommand(id)}`;
  const hint = `Until you undo it, what it committed counts as yours, rules included. Undo it or keep it, ${then}`;
  run.halt = { reason: 'outside', message, hint };
}

/** Nothing lands on a base that an agent may have changed, until a person has looked. */
export function haltForDamage(run: Run, { attempt, trace: turn }: Snapshot, acts: readonly string[]): void {
  const { id } = attempt.phase;
  const message = `${attempt.executor} went outside its workspace in phase "${id}": it ${some(acts, 5, '; ')}.`;
  const file = run.project.store.json(phaseFile('damage', id, '.json'), damage);
  const known = file.read();
  // The turn of a run that was killed is inspected again, after the person has answered.
  if (known?.asked && known.turn === turn && known.message === message) return;
  file.write({ phase: id, turn, message, asked: false });
  halt(run, message, id);
}

/** Puts each damage to a person as a question on its phase, and halts the run while one has no answer. */
export async function askAboutDamage(run: Run): Promise<void> {
  const { project } = run;
  for (const name of project.store.list('damage')) {
    const file = project.store.json(name, damage);
    const found = file.read();
    if (!found) continue;
    const { phase, turn, message, asked } = found;
    if (runLock(project, phase).holder()) {
      halt(run, message, phase);
      continue;
    }
    const args = { phase_id: phase, question: `${message} Is that undone, or is it to stay?` };
    const outcome = asked ? undefined : await perform(askPerson, args, () => project, run.caller());
    const isOpen = openQuestions(project, await run.read()).has(phase);
    // A phase that is finished or gone takes no question, so this run alone tells of it.
    const cannotAsk = outcome?.ok === false && ['INVALID_TRANSITION', 'PHASE_NOT_FOUND'].includes(outcome.refusal.code);
    if (isOpen || !asked) halt(run, message, cannotAsk ? undefined : phase);
    const isInspected = !openSnapshots(project).some(({ trace }) => trace === turn);
    if (cannotAsk || (asked && !isOpen && isInspected)) file.remove();
    else if (outcome?.ok) file.write({ ...found, asked: true });
  }
}
