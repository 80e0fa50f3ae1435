// Command lines that a person can paste, or that phaseline gives to a shell.
import { quote } from 'shlex';

/** One word for a POSIX shell, whatever it holds. */
export const shellWord = quote;

/** A command line about a phase that a person can paste into a shell, whatever the id. */
export function commandFor(verb: string, id: string): string {
  return `phaseline ${verb} ${id.startsWith('-') ? '-- ' : ''}${shellWord(id)}`;
}

/** A line of shell that runs in a folder of the project. */
export function inFolder(dir: string, line: string): string {
  return dir === '.' ? line : `cd ${shellWord(dir.startsWith('-') ? `./${dir}` : dir)} && ${line}`;
}
