// obo review: a person decides on each item of a review session in turn, by a key or by a line.

import { createInterface } from 'node:readline';
import type { ItemDetails } from '../../../features/reviews/sessions/describe-item.js';
import { approvalLabel, otherFields } from '../../../features/reviews/sessions/describe-item.js';
import { decideItem, itemsToDecide } from '../../../features/reviews/sessions/walk.js';
import { Refusal } from '../../../model/refusal.js';
import type { CliContext } from '../context.js';
import { askLine } from '../terminal/input.js';
import { bold, colour, indent, oneLine, plain, printJson, printWarnings } from '../terminal/output.js';

const CHOICES = {
  a: 'approve',
  l: 'later',
  d: 'deny',
  s: 'skip',
  b: 'block',
  n: 'next',
  p: 'back',
  q: 'quit',
} as const;
type Choice = (typeof CHOICES)[keyof typeof CHOICES];
/** Without a choice, `note` is what was typed instead. */
type Input = { choice: Choice | undefined; note: string };

type Inputs = AsyncGenerator<Input, undefined>;

const QUESTIONS: Partial<Record<Choice, string>> = {
  deny: 'Why not? (optional) ',
  skip: 'Why skip it? (optional) ',
  block: 'What blocks it? ',
};
const SPECIAL_KEYS: Record<string, Choice> = { '\x03': 'quit', '\x04': 'quit', '\x1b[D': 'back', '\x1b[C': 'next' };

function choiceOf(word: string): Choice | undefined {
  return Object.entries(CHOICES).find((names) => names.includes(word.toLowerCase() as Choice))?.[1];
}

/** One answer a line: a key or its word, then any note. */
async function* fromLines(): Inputs {
  const reader = createInterface({ input: process.stdin });
  try {
    for await (const line of reader) {
      const [, word, note = ''] = /^\s*(\S+)\s*(.*?)\s*$/.exec(line) ?? [];
      if (word === undefined) continue;
      const choice = choiceOf(word);
      yield { choice, note: choice ? note : word };
    }
  } finally {
    reader.close();
  }
}

/** Raw mode lasts for one read. A paste arrives as one piece and matches no key, so it decides nothing. */
function readKey(): Promise<string> {
  const { stdin } = process;
  return new Promise((resolve) => {
    const done = (data: Buffer | undefined): void => {
      stdin.off('data', done).off('end', done).pause().setRawMode(false);
      resolve(String(data ?? '\x04'));
    };
    stdin.setRawMode(true).on('data', done).on('end', done).resume();
  });
}

async function* fromKeys(output: NodeJS.WriteStream): Inputs {
  for (;;) {
    const key = await readKey();
    const choice = SPECIAL_KEYS[key] ?? (key.length === 1 ? choiceOf(key) : undefined);
    if (!choice) continue;
    const question = QUESTIONS[choice];
    const note = question ? await askLine(question, output) : '';
    if (note === undefined) return;
    yield { choice, note };
  }
}

/** Single keys at a terminal, lines from a pipe. They end with the input. */
function readInputs(output: NodeJS.WriteStream): Inputs {
  return process.stdin.isTTY ? fromKeys(output) : fromLines();
}

export function renderItem(item: ItemDetails): string {
  const { id, title, status, category, priority_score, urgency, importance, effort, dependencies } = item;
  const by = item.approved_via ? ` (${[item.approved_by, item.approved_via].filter(Boolean).join(', ')})` : '';
  const scores = `urgency ${urgency}, importance ${importance}, effort ${effort}, dependencies ${dependencies}`;
  const prose = [item.description, item.brief].filter(Boolean).map(plain).join('\n\n');
  return [
    bold(`#${id} ${title}`),
    oneLine(`${status} · ${approvalLabel(item)}${by} · ${category ?? 'General'}`),
    colour.dim(`score ${priority_score}: ${scores}`),
    ...(prose ? ['', indent(prose), ''] : []),
    ...otherFields(item).map(([label, text]) => `${colour.dim(`${oneLine(label)}:`)} ${oneLine(text)}`),
  ].join('\n');
}

const KEYS = '[a]pprove now  for [l]ater  [d]eny  [s]kip  [b]lock  [n]ext  [p] back  [q]uit';

function unknownAnswer(word: string): Refusal {
  const hint = `Start each line with one of: ${Object.values(CHOICES).join(', ')}. Earlier answers are recorded.`;
  return new Refusal('INVALID_ARGUMENT', `"${word.slice(0, 40)}" is not an answer.`, hint);
}

/** Walks through the items that wait for a decision. The plan is read afresh for each, and each answer is written at once. */
export async function reviewItems(cli: CliContext, session_file: string): Promise<void> {
  const output = cli.wantsJson ? process.stderr : process.stdout;
  const say = (text: string): boolean => output.write(`${text}\n`);
  const look = (show?: string) => cli.quietly(itemsToDecide, { session_file, show });
  const decisions = new Map<string, string>();
  const visited: string[] = [];
  let state = await look();
  printWarnings(state.warnings);
  say(bold(state.title));
  const answers = readInputs(output);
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
        const { outcome, warnings } = await cli.quietly(decideItem, decision);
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
  if (cli.wantsJson) printJson({ session_file, decisions: Object.fromEntries(decisions), waiting, open });
  else say(`\nDecided: ${decisions.size}. Waiting for a decision: ${waiting.length}. Open items: ${open}.${later}`);
}
