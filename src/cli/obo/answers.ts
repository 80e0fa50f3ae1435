import { createInterface } from 'node:readline';
import { askLine } from '../ask-line.js';

export const CHOICES = {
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
type Answer = { choice: Choice | undefined; note: string };

type Answers = AsyncGenerator<Answer, undefined>;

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
async function* fromLines(): Answers {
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

async function* fromKeys(output: NodeJS.WriteStream): Answers {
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
export function openAnswers(output: NodeJS.WriteStream): Answers {
  return process.stdin.isTTY ? fromKeys(output) : fromLines();
}
