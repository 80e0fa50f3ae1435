import { createInterface } from 'node:readline';

/** Undefined on Ctrl-C or Ctrl-D. */
export function askLine(question: string, output: NodeJS.WriteStream = process.stdout): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output });
  return new Promise((resolve) => {
    reader.on('close', () => resolve(undefined));
    reader.question(question, (line) => {
      resolve(line.trim());
      reader.close();
    });
  });
}

export async function confirm(question: string, output?: NodeJS.WriteStream): Promise<boolean> {
  return /^y(?:es)?$/i.test((await askLine(question, output)) ?? '');
}

const QUESTION = "CLAUDECODE is set, as in an agent's shell and in some editors' terminals. Are you a person? [y/N] ";

let answer: Promise<boolean> | undefined;

/** Asks once, and only at a terminal: an agent's shell has none. */
export function isPersonAtTerminal(): Promise<boolean> {
  answer ??= process.stdin.isTTY && process.stderr.isTTY ? confirm(QUESTION, process.stderr) : Promise.resolve(false);
  return answer;
}
