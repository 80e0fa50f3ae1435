import type { Command } from 'commander';
import { decideItem, itemsToDecide } from '../../operations/obo/walk.js';
import { Refusal } from '../../plan/refusal.js';
import { printWarnings, wantsJson } from '../run-operation.js';
import { colour, oneLine, printJson } from '../terminal.js';
import { CHOICES, openAnswers } from './answers.js';
import { chosenSession, quietly } from './input.js';
import { renderItem } from './render.js';

const KEYS = '[a]pprove now  for [l]ater  [d]eny  [s]kip  [b]lock  [n]ext  [p] back  [q]uit';

function unknownAnswer(word: string): Refusal {
  const hint = `Start each line with one of: ${Object.values(CHOICES).join(', ')}. Earlier answers are recorded.`;
  return new Refusal('INVALID_ARGUMENT', `"${word.slice(0, 40)}" is not an answer.`, hint);
}

/** Walks through the items that wait for a decision. The plan is read afresh for each, and each answer is written at once. */
export async function review(command: Command): Promise<void> {
  const session_file = await chosenSession(command);
  const output = wantsJson(command) ? process.stderr : process.stdout;
  const say = (text: string): boolean => output.write(`${text}\n`);
  const look = (show?: string) => quietly(command, itemsToDecide, { session_file, show });
  const decisions = new Map<string, string>();
  const visited: string[] = [];
  let state = await look();
  printWarnings(state.warnings);
  say(colour.bold(oneLine(state.title)));
  const answers = openAnswers(output);
  try {
    for (let at = 0; ; state = await look()) {
      const ahead = state.waiting.filter((id) => !visited.includes(id));
      if (at === visited.length && ahead[0] !== undefined) visited.push(ahead.shift() as string);
      if (at === visited.length) break;
      const { shown } = await look(visited[at]);
      if (!shown) {
        visited.splice(at, 1);
        continue;
      }
      say(`\n${colour.cyan(`${at + 1} of ${visited.length + ahead.length}`)}`);
      say(renderItem(shown.item));
      say(colour.cyan(KEYS));
      const { choice, note } = (await answers.next()).value ?? { choice: 'quit' };
      // From a pipe, carrying on after a slip would give each later answer to the wrong item.
      if (choice === undefined) throw unknownAnswer(note);
      if (choice === 'quit') break;
      if (choice === 'back' || choice === 'next') {
        at = Math.max(0, at + (choice === 'back' ? -1 : 1));
        continue;
      }
      try {
        const decision = { session_file, item_id: shown.item.phase_id, decision: choice, note, seen: shown.seen };
        const { outcome, warnings } = await quietly(command, decideItem, decision);
        printWarnings(warnings);
        decisions.set(shown.item.phase_id, outcome);
        say(colour.green(oneLine(`#${shown.item.id} ${outcome}`)));
        at++;
      } catch (error) {
        if (!(error instanceof Refusal) || !process.stdin.isTTY) throw error;
        say(colour.red(oneLine(error.message)));
      }
    }
  } finally {
    await answers.return(undefined);
  }
  const { waiting, open, held } = state;
  const later = held > 0 ? `\nNot shown, because they are blocked or wait for another: ${held}.` : '';
  if (wantsJson(command)) printJson({ session_file, decisions: Object.fromEntries(decisions), waiting, open });
  else say(`\nDecided: ${decisions.size}. Waiting for a decision: ${waiting.length}. Open items: ${open}.${later}`);
}
