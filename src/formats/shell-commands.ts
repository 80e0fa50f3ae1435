import { posix } from 'node:path';
import { JUSTFILES, MAKEFILES } from '../toolchains/make.js';

/** What one simple command of a shell line does, as far as that leads to more of the project's scripts. */
export type Invocation =
  | { is: 'file'; path: string; shell?: boolean }
  /** Scripts of a package.json; a name may end in `*`. `packages` picks among the workspaces, and is empty for all. */
  | { is: 'scripts'; folder: string; names: string[]; packages?: string[] }
  /** Goals of the first of `files` that is there. */
  | { is: 'recipes'; folder: string; files: string[]; goals: string[]; isJust: boolean };

/** One simple command. `words` lack what only leads up to it, and `program` is what the shell has to find. */
export type Command = { words: string[]; program: string; cwd: string; starts: Invocation[] };

const TOKEN = /#[^\n]*|[;&|()\n]|(?:[^\s;&|()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
/** A script's way of saying "beside me". */
const OWN_FOLDER = /\$\(dirname +"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)/g;

const HOME = '\0';

/** Words that stand before the command that they run. */
const LEADS =
  /^(?:\w+=.*|-.*|\d+[smh]?|[!{]|if|then|elif|else|do|while|until|exec|env|time|timeout|nice|nohup|sudo|doas|cross-env|npx|bunx|c8|nyc|xvfb-run)$/s;
const LEADS_WITH_VALUE = /^(?:-[A-Z]*u|--user|--unset|--(?:only-)?group|--extra|--with|--python)$/;
const RUNNERS = /^(?:(?:uv|poetry|pdm|pipenv|hatch|deno) run|(?:bundle|npm|pnpm|yarn) exec)$/;
const SHELLS = /^(?:(?:ba|da|k|z)?sh|source|\.)$/;
const INTERPRETERS = /^(?:node|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh)$/;
const PRELOADS = /^(?:-r|--require|--import|--loader)$/;

export function unquoted(word: string): string {
  return word.replace(QUOTED, '$1$2$3');
}

/** Each command's words, with the brackets of subshells between them. */
function simpleCommands(line: string): (string[] | '(' | ')')[] {
  let words: string[] = [];
  const commands: (string[] | '(' | ')')[] = [words];
  for (const [token] of line.replace(/\\\r?\n/g, ' ').matchAll(TOKEN)) {
    if (token === '(' || token === ')') commands.push(token);
    if (/^[;&|()\n]$/.test(token)) {
      words = [];
      commands.push(words);
    } else if (token[0] !== '#') words.push(unquoted(token));
  }
  return commands;
}

export function withoutLeads(words: readonly string[]): string[] {
  let at = 0;
  while (at < words.length) {
    const pair = `${words[at]} ${words[at + 1]}`;
    if (RUNNERS.test(pair) || LEADS_WITH_VALUE.test(words[at] ?? '')) at += 2;
    else if (LEADS.test(words[at] ?? '') || /^command (?!-[vV])/.test(pair)) at++;
    else break;
  }
  return words.slice(at);
}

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

function packageManager(tool: string, args: readonly string[], cwd: string): Invocation[] {
  const folders = readOptions(args, /^(?:--prefix|--dir|--cwd|-C)$/);
  const picked = readOptions(folders.rest, tool === 'npm' ? /^(?:-w|--workspace)$/ : /^(?:-F|--filter|workspace)$/);
  const words = operands(picked.rest).filter((word) => !/^(?:workspaces|foreach|run|run-script)$/.test(word));
  const [name = ''] = words;
  const inAll = picked.rest.some((word) => /^(?:--workspaces|-ws|-r|--recursive|workspaces)$/.test(word));
  const folder = posix.join(cwd, folders.values.at(-1) ?? '');
  const packages = inAll || picked.values.length > 0 ? picked.values : undefined;
  const scripts: Invocation = { is: 'scripts', folder, names: [name === 't' ? 'test' : name], packages };
  return tool === 'bun' ? [scripts, { is: 'file', path: posix.join(folder, name) }] : [scripts];
}

function recipes(isJust: boolean, args: readonly string[], cwd: string): Invocation {
  const folders = readOptions(args, /^(?:-C|--directory)$/);
  const named = readOptions(folders.rest, /^(?:-f|--file|--justfile)$/);
  const folder = posix.join(cwd, folders.values.at(-1) ?? '').replace(/\/$/, '');
  const files = named.values.length > 0 ? named.values : isJust ? JUSTFILES : MAKEFILES;
  const goals = operands(named.rest).filter((word) => !/=|^\d+$/.test(word));
  return { is: 'recipes', folder, files: files.map((name) => posix.join(folder, name)), goals, isJust };
}

function invocationsOf([program = '', ...args]: readonly string[], cwd: string): Invocation[] {
  const tool = posix.basename(program);
  const files = (paths: readonly string[], shell?: boolean): Invocation[] =>
    paths.map((path) => ({ is: 'file', path: posix.join(cwd, path), shell }));
  const scripts = (names: string[], packages?: string[]): Invocation[] => [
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
  let cwd = start;
  const outer: string[] = [];
  const placed = (word: string): string =>
    word.startsWith(HOME) ? `./${posix.join(posix.relative(`/${cwd}`, `/${home}`), `.${word.slice(1)}`)}` : word;
  return simpleCommands(text.replace(OWN_FOLDER, HOME)).flatMap((typed) => {
    if (typed === '(') outer.push(cwd);
    if (typed === ')') cwd = outer.pop() ?? cwd;
    const words = typeof typed === 'string' ? [] : withoutLeads(typed).map(placed);
    const [first, second = ''] = words;
    if (first === undefined || typeof typed === 'string') return [];
    if (first === 'cd') {
      // A folder that is worked out at run time is most often the project's own.
      cwd = second.includes('$') ? '.' : posix.join(cwd, second).replace(/\/$/, '');
      return [];
    }
    const leads = typed.slice(0, -words.length);
    const program = leads.find((word, at) => /^(?:np|bun)x$/.test(word) || RUNNERS.test(`${word} ${leads[at + 1]}`));
    return { words, program: program ?? first, cwd, starts: invocationsOf(words, cwd) };
  });
}

function invocationsIn(text: string, cwd: string): Invocation[] {
  return commandsIn(text, cwd).flatMap(({ starts }) => starts);
}
