import { createInterface } from 'node:readline';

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
export type Choice = (typeof CHOICES)[keyof typeof CHOICES];
/** Without a choice, `note` is what was typed instead. */
export type Answer = { choice: Choice | undefined; note: string };

export interface Answers {
  next(): Promise<Answer>;
  close(): void;
}

const QUIT: Answer = { choice: 'quit', note: '' };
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
function fromLines(): Answers {
  const reader = createInterface({ input: process.stdin });
  const lines = reader[Symbol.asyncIterator]();
  return {
    async next() {
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        const [, word, note = ''] = /^\s*(\S+)\s*(.*?)\s*$/.exec(line.value) ?? [];
        if (word === undefined) continue;
        const choice = choiceOf(word);
        return { choice, note: choice ? note : word };
      }
      return QUIT;
    },
    close: () => reader.close(),
  };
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

/** Undefined on Ctrl-C or Ctrl-D. */
function readLine(question: string, output: NodeJS.WriteStream): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output });
  return new Promise((resolve) => {
    reader.on('close', () => resolve(undefined));
    reader.question(question, (line) => {
      resolve(line.trim());
      reader.close();
    });
  });
}

function fromKeys(output: NodeJS.WriteStream): Answers {
  return {
    async next() {
      let choice: Choice | undefined;
      while (!choice) {
        const key = await readKey();
        choice = SPECIAL_KEYS[key] ?? (key.length === 1 ? choiceOf(key) : undefined);
      }
      const question = QUESTIONS[choice];
      const note = question ? await readLine(question, output) : '';
      return note === undefined ? QUIT : { choice, note };
    },
    close() {},
  };
}

/** Single keys at a terminal, lines from a pipe. */
export function openAnswers(output: NodeJS.WriteStream): Answers {
  return process.stdin.isTTY ? fromKeys(output) : fromLines();
}
