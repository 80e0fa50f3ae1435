import { askLine } from './ask-line.js';

const QUESTION = "CLAUDECODE is set, as in an agent's shell and in some editors' terminals. Are you a person? [y/N] ";

let answer: Promise<boolean> | undefined;

/** Asks once, and only at a terminal: an agent's shell has none. */
export function isPersonAtTerminal(): Promise<boolean> {
  answer ??=
    process.stdin.isTTY && process.stderr.isTTY
      ? askLine(QUESTION, process.stderr).then((line) => /^y(?:es)?$/i.test(line ?? ''))
      : Promise.resolve(false);
  return answer;
}
