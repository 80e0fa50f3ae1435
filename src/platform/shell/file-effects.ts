import { basename } from 'node:path';
import type { SimpleCommand } from './parse.js';

/** The words of a command that name what it changes. Some may be no path at all. */
interface FileEffect {
  /** Files that get text which is typed in the line. */
  written: string[];
  /** Files, folders and patterns that are changed in any other way. */
  touched: string[];
}

const programOf = (words: readonly string[]): string => basename(words[0] ?? '', '.exe');
const operandsOf = (args: readonly string[]): string[] => args.filter((word) => /^[^-]/.test(word));
const isTyping = (words: readonly string[]): boolean => /^(?:echo|printf|cat)$/.test(programOf(words));

function editsInPlace(words: readonly string[]): boolean {
  const at = words.findIndex((word) => /^(?:g?sed|perl)$/.test(basename(word)));
  return at >= 0 && words.slice(at).some((word) => /^-(?:[nprEl0]*i|-in-place)/.test(word));
}

/** The folders that `find` starts from, or what another program may have been told to look in. */
function searchedBy(words: readonly string[]): string[] {
  const args = words.slice(1);
  if (programOf(words) !== 'find') return operandsOf(args);
  const end = args.findIndex((word) => /^[-(!]/.test(word));
  return end < 0 ? args : args.slice(0, end);
}

/** The sources of `cp` or `mv`, and where each ends up. */
function transferOf(args: readonly string[], isFolder: (word: string) => boolean): [from: string[], to: string[]] {
  const operands = operandsOf(args);
  const target = (args.includes('-t') ? args[args.indexOf('-t') + 1] : operands.at(-1)) ?? '.';
  const sources = operands.filter((word) => word !== target);
  return [sources, isFolder(target) ? sources.map((source) => `${target}/${basename(source)}`) : [target]];
}

function touchedBy({ words, fedBy = [] }: SimpleCommand, isFolder: (word: string) => boolean): string[] {
  const args = words.slice(1);
  const has = (option: RegExp): boolean => args.some((word) => option.test(word));
  const program = programOf(words);
  if (/^(?:rm|tee|truncate)$/.test(program)) return operandsOf(args);
  if (program === 'cp') return transferOf(args, isFolder)[1];
  if (program === 'mv') return transferOf(args, isFolder).flat();
  if (/^(?:g?sed|perl|find|xargs)$/.test(program) && editsInPlace(words))
    return searchedBy(program === 'xargs' ? fedBy : words);
  if (program !== 'patch' || has(/^(?:--dry-run|--help|--version|-[do].*|--directory.*|--output.*)$/)) return [];
  // Without a file of its own, it changes those that the patch names.
  return [args.find((word, at) => /^[^-]/.test(word) && !/^-[ip]$/.test(args[at - 1] ?? '')) ?? '.'];
}

/** What a common shell command does to files, judged from its words. */
export function changesOf(command: SimpleCommand, isFolder: (word: string) => boolean): FileEffect {
  const { words, outputs, fedBy = [] } = command;
  if (isTyping(words)) return { written: outputs, touched: [] };
  const isTyped = programOf(words) === 'tee' && isTyping(fedBy);
  if (isTyped) return { written: [...operandsOf(words.slice(1)), ...outputs], touched: [] };
  return { written: [], touched: [...outputs, ...touchedBy(command, isFolder)] };
}

/** The files that a Git command changes without a commit. `args` starts with its name. */
export function touchedByGit([command, ...args]: readonly string[]): string[] {
  if (args.some((word) => /^(?:-[hn]|--(?:help|dry-run|cached|check|stat|numstat|summary))$/.test(word))) return [];
  if (command === 'apply') return ['.'];
  if (command === 'mv') return operandsOf(args).slice(0, -1);
  return command === 'rm' ? operandsOf(args) : [];
}
