// What the commands of a shell line start in their turn: script files, package.json scripts and Makefile goals.
import { posix } from 'node:path';
import { readShellLine } from '../../platform/shell/parse.js';
import { JUSTFILES, MAKEFILES } from '../languages/make.js';

/** What one simple command of a shell line does, as far as that leads to more of the project's scripts. */
export type ScriptCall =
  | { is: 'file'; path: string; shell?: boolean }
  /** Scripts of a package.json; a name may end in `*`. `packages` picks among the workspaces, and is empty for all. */
  | { is: 'scripts'; folder: string; names: string[]; packages?: string[] }
  /** Goals of the first of `files` that is there. */
  | { is: 'recipes'; folder: string; files: string[]; goals: string[]; isJust: boolean };

/** One simple command. `words` lack wrappers such as `npx`, and `program` is what the shell has to find. */
export type Command = { words: string[]; program: string; cwd: string; starts: ScriptCall[] };

/** A script's way of saying "beside me". */
const OWN_FOLDER = /\$\(dirname +"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)/g;

const HOME = '\0';

const SHELLS = /^(?:(?:ba|da|k|z)?sh|source|\.)$/;
const INTERPRETERS = /^(?:node|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh)$/;
const PRELOADS = /^(?:-r|--require|--import|--loader)$/;

/** The values of the options that match, and the words that are no options. */
function readOptions(args: readonly string[], option: RegExp): { values: string[]; rest: string[] } {
  const [values, rest]: [string[], string[]] = [[], []];
  for (let at = 0; at < args.length && args[at] !== '--'; at++) {
    const [name = '', value] = (args[at] ?? '').split('=');
    if (option.test(name)) values.push(value ?? args[++at] ?? '');
    else rest.push(args[at] ?? '');
  }
  return { values, rest };
}

const operands = (args: readonly string[]): string[] => args.filter((word) => !word.startsWith('-'));

function packageManager(tool: string, args: readonly string[], cwd: string): ScriptCall[] {
  const folders = readOptions(args, /^(?:--prefix|--dir|--cwd|-C)$/);
  const picked = readOptions(folders.rest, tool === 'npm' ? /^(?:-w|--workspace)$/ : /^(?:-F|--filter|workspace)$/);
  const words = operands(picked.rest).filter((word) => !/^(?:workspaces|foreach|run|run-script)$/.test(word));
  const [name = ''] = words;
  const inAll = picked.rest.some((word) => /^(?:--workspaces|-ws|-r|--recursive|workspaces)$/.test(word));
  const folder = posix.join(cwd, folders.values.at(-1) ?? '');
  const packages = inAll || picked.values.length > 0 ? picked.values : undefined;
  const scripts: ScriptCall = { is: 'scripts', folder, names: [name === 't' ? 'test' : name], packages };
  return tool === 'bun' ? [scripts, { is: 'file', path: posix.join(folder, name) }] : [scripts];
}

function recipes(isJust: boolean, args: readonly string[], cwd: string): ScriptCall {
  const folders = readOptions(args, /^(?:-C|--directory)$/);
  const named = readOptions(folders.rest, /^(?:-f|--file|--justfile)$/);
  const folder = posix.join(cwd, folders.values.at(-1) ?? '').replace(/\/$/, '');
  const files = named.values.length > 0 ? named.values : isJust ? JUSTFILES : MAKEFILES;
  const goals = operands(named.rest).filter((word) => !/=|^\d+$/.test(word));
  return { is: 'recipes', folder, files: files.map((name) => posix.join(folder, name)), goals, isJust };
}

function invocationsOf([program = '', ...args]: readonly string[], cwd: string): ScriptCall[] {
  const tool = posix.basename(program);
  const files = (paths: readonly string[], shell?: boolean): ScriptCall[] =>
    paths.map((path) => ({ is: 'file', path: posix.join(cwd, path), shell }));
  const scripts = (names: string[], packages?: string[]): ScriptCall[] => [
    { is: 'scripts', folder: cwd, names, packages },
  ];
  if (/^(?:npm|pnpm|yarn|bun)$/.test(tool)) return packageManager(tool, args, cwd);
  if (/^(?:npm-run-all|run-[sp])$/.test(tool)) return scripts(operands(args));
  if (/^(?:turbo|lerna)$/.test(tool)) return scripts(operands(args), []);
  if (tool === 'concurrently')
    return operands(args).flatMap((line) => invocationsIn(line.replace(/^npm:/, 'npm run '), cwd));
  if (SHELLS.test(tool)) {
    const { values, rest } = readOptions(readOptions(args, /^-[a-z]*o$/).rest, /^-[a-z]*c$/);
    return values[0] === undefined ? files(operands(rest).slice(0, 1), true) : invocationsIn(values[0], cwd);
  }
  if (INTERPRETERS.test(tool)) {
    const [first, second = ''] = args;
    if (first === '--run') return scripts([second]);
    if (first === '-m') return files([`${second.replaceAll('.', '/')}.py`]);
    const { values, rest } = readOptions(args, PRELOADS);
    return files([...values, ...operands(rest).slice(0, 1)]);
  }
  if (/^(?:g?make|just)$/.test(tool)) return [recipes(tool === 'just', args, cwd)];
  if (tool === 'rake') return files(['Rakefile']);
  return /^[^/].*[/.]/.test(program) ? files([program]) : [];
}

/** The commands of a shell line or script, judged from its text. Folders are relative to the project; `home` is a script's own. */
export function commandsIn(text: string, start: string, home = start): Command[] {
  const folders = new Map<number | undefined, string>();
  return readShellLine(text.replace(OWN_FOLDER, HOME)).flatMap(({ words: typed, launcher, inputs, subshells }) => {
    const cwd = folders.get(subshells.findLast((shell) => folders.has(shell))) ?? start;
    const words = typed.map((word) =>
      word.startsWith(HOME) ? `./${posix.join(posix.relative(`/${cwd}`, `/${home}`), `.${word.slice(1)}`)}` : word,
    );
    const [first, second = ''] = words;
    // Any program may hand a here-document to a shell, as docker and ssh do.
    const fed = inputs.flatMap((input) => commandsIn(input, cwd, home));
    if (first === undefined) return fed;
    if (first !== 'cd') return [{ words, program: launcher ?? first, cwd, starts: invocationsOf(words, cwd) }, ...fed];
    // A folder that is worked out at run time is most often the project's own.
    folders.set(subshells.at(-1), second.includes('$') ? '.' : posix.join(cwd, second).replace(/\/$/, ''));
    return [];
  });
}

const invocationsIn = (text: string, cwd: string): ScriptCall[] => commandsIn(text, cwd).flatMap((one) => one.starts);
