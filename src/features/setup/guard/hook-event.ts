// Reads from a client's before-tool event which files it would edit, and which Git commands it would run.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { isJsonObject, type JsonObject } from '../../../model/json.js';
import { changesOf, touchedByGit } from '../../../platform/shell/file-effects.js';
import { readShellLine, type SimpleCommand } from '../../../platform/shell/parse.js';
import { CLIENTS } from '../clients/clients.js';

/** What a tool call is about to do. Paths are absolute. */
export type ToolAction =
  /** With `ifTracked`, a new file is more likely output than code, and the word may be a pattern, or no path at all. */
  { is: 'edit'; path: string; ifTracked?: boolean } | { is: 'git'; cwd: string; args: string[] };

const HOOKS = CLIENTS.flatMap(({ hook }) => hook ?? []);
const EDITORS = HOOKS.flatMap(({ editors }) => editors);
const SHELLS = HOOKS.flatMap(({ shells, shellAliases = [] }) => [...shells, ...shellAliases]);
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;

/** The usual ways to name a folder by what the shell knows. */
const NAMED_FOLDER = /^(?:~|\$\{?(HOME|PWD|CLAUDE_PROJECT_DIR)\}?|\$\((pwd|git rev-parse --show-toplevel)\))(?=\/|$)/;

function topOf(folder: string): string {
  return existsSync(join(folder, '.git')) || dirname(folder) === folder ? folder : topOf(dirname(folder));
}

function folderNamed(name: string, cwd: string | undefined): string | undefined {
  if (name === 'HOME') return homedir();
  if (name === 'CLAUDE_PROJECT_DIR') return process.env.CLAUDE_PROJECT_DIR;
  return cwd && name.startsWith('git') ? topOf(cwd) : cwd;
}

/** Undefined where only the shell can know. */
function pathFrom(cwd: string | undefined, word: string): string | undefined {
  const path = word.replace(NAMED_FOLDER, (all, name, command) => folderNamed(name ?? command ?? 'HOME', cwd) ?? all);
  return /[$`]/.test(path) || (cwd === undefined && !isAbsolute(path)) ? undefined : resolve(cwd ?? '', path);
}

function editsOf(words: readonly string[], cwd: string | undefined, ifTracked: boolean): ToolAction[] {
  const paths = words.flatMap((word) => pathFrom(cwd, word) ?? []);
  return paths.filter((path) => !/^\/dev\/(?:std|fd\/)/.test(path)).map((path) => ({ is: 'edit', path, ifTracked }));
}

function patched(patch: string): string[] {
  return [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => path);
}

function actionsOfGit(args: readonly string[], cwd: string | undefined): ToolAction[] {
  const [first = '', second = ''] = args;
  if (first === '-C') return actionsOfGit(args.slice(2), pathFrom(cwd, second));
  if (/^--(?:git-dir|work-tree)/.test(first)) return [];
  if (first.startsWith('-')) return actionsOfGit(args.slice(first === '-c' ? 2 : 1), cwd);
  return cwd === undefined ? [] : [{ is: 'git', cwd, args: [...args] }, ...editsOf(touchedByGit(args), cwd, true)];
}

function actionsOfCommand(command: SimpleCommand, cwd: string | undefined, line: string): ToolAction[] {
  const [program, args] = [basename(command.words[0] ?? '', '.exe'), command.words.slice(1)];
  const { written, touched } = changesOf(command, (word) => existsSync(`${pathFrom(cwd, word) ?? word}/.`));
  const script = /^(?:ba|da|z)?sh$/.test(program) && args.find((_, at) => /^-[a-z]*c$/.test(args[at - 1] ?? ''));
  return [
    ...editsOf([...written, ...(program === 'apply_patch' ? patched(line) : [])], cwd, false),
    ...editsOf(touched, cwd, true),
    ...(program === 'git' ? actionsOfGit(args, cwd) : []),
    ...(script ? actionsOfLine(script, cwd) : []),
  ];
}

function actionsOfLine(line: string, start: string | undefined): ToolAction[] {
  /** The folders that each shell has been in, the latest first. */
  const trails = new Map<number | undefined, (string | undefined)[]>([[undefined, [start]]]);
  return readShellLine(line).flatMap((command) => {
    const trail = trails.get(command.subshells.findLast((shell) => trails.has(shell))) ?? [];
    const [cwd, ...before] = trail;
    const [program = '', ...args] = command.words;
    if (!/^(?:cd|pushd|popd)$/.test(program)) return actionsOfCommand(command, cwd, line);
    const target = args.find((word) => !/^-./.test(word));
    const next = target === '-' ? before[0] : target && pathFrom(cwd, target);
    trails.set(command.subshells.at(-1), program === 'popd' ? before : [next, ...trail]);
    return [];
  });
}

/** The actions in a before-tool event. A shell line is judged by its text alone. */
export function actionsIn({ tool_name, tool_input }: JsonObject, cwd: string): ToolAction[] {
  const input = isJsonObject(tool_input) ? tool_input : {};
  const text = (...keys: string[]) => keys.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  const edits = (paths: string[]): ToolAction[] =>
    paths.filter(Boolean).map((path) => ({ is: 'edit', path: resolve(cwd, path) }));
  const tool = String(tool_name);
  if (tool === 'apply_patch') return edits(patched(text('command', 'input')));
  if (EDITORS.includes(tool)) return edits([text('file_path', 'notebook_path')]);
  return SHELLS.includes(tool) ? actionsOfLine(text('command', 'cmd'), resolve(cwd, text('dir_path', 'workdir'))) : [];
}
