import { unquoted, withoutLeads } from './shell-commands.js';

/** One command of a shell line, as far as its text tells. */
export interface SimpleCommand {
  /** The program and its arguments, without what only leads up to them, such as `env` or `if`. */
  words: string[];
  /** The files that its output is sent to. */
  outputs: string[];
  /** The words of the command whose output is piped into it. A here-document counts as `cat`. */
  fedBy?: string[];
  /** The subshells that it is in, outermost first. */
  subshells: number[];
}

/** The first line of a here-document, which stays, and its text, which is no command. */
const HERE_DOCUMENT = /(?<!<)<<(?!<)-?[ \t]*\\?(['"]?)([A-Za-z_][\w.-]*)\1(.*)\r?\n(?:.*\r?\n)*?[ \t]*\2\r?$/gm;
/** A quoted substitution may have quotes of its own. */
const SUBSTITUTION = String.raw`\$\((?:[^()]|\([^()]*\))*\)`;
const WORD = String.raw`(?:${SUBSTITUTION}|[^\s;&|()<>'"\\]|\\.|'[^']*'|"(?:${SUBSTITUTION}|(?!${SUBSTITUTION})[^"\\]|\\.)*")+`;
/** It counts as one word, since an arrow in it compares. */
const CONDITION = String.raw`\[\[ [^\n]*? \]\]`;
const TOKEN = new RegExp(String.raw`#[^\n]*|((?:\d|&)?>[>|&]?|\d?<+&?)|([;&|()\n])|(${CONDITION}|${WORD})`, 'gs');

export function readShellLine(line: string): SimpleCommand[] {
  const text = line.replace(HERE_DOCUMENT, '<<$2$3').replace(/\\\r?\n/g, ' ');
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand = { words: [], outputs: [], subshells: [] };
  let redirection: string | undefined;
  for (const { 1: arrow, 2: separator, 3: word, index } of `${text}\n`.matchAll(TOKEN)) {
    if (separator) {
      commands.push({ ...command, words: withoutLeads(command.words) });
      const outer = separator === ')' ? command.subshells.slice(0, -1) : command.subshells;
      const fedBy = separator === '|' ? commands.at(-1)?.words : undefined;
      command = { words: [], outputs: [], fedBy, subshells: separator === '(' ? [...outer, index] : outer };
    } else if (word && !redirection) command.words.push(unquoted(word));
    else if (word && /^[^<]*[>|]$/.test(redirection ?? '')) command.outputs.push(unquoted(word));
    if (arrow?.startsWith('<<')) command.fedBy = ['cat'];
    redirection = arrow;
  }
  return commands.filter(({ words, outputs }) => words.length + outputs.length > 0);
}
