import { posix } from 'node:path';

/** What one simple command of a shell line does, as far as that leads to more of the project's scripts. */
export type Invocation =
  | { is: 'file'; path: string; shell?: boolean }
  /** Scripts of a package.json; a name may end in `*`. `packages` picks among the workspaces, and is empty for all. */
  | { is: 'scripts'; folder: string; names: string[]; packages?: string[] };

const TOKEN = /#[^\n]*|[;&|()\n]|(?:[^\s;&|()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
const QUOTED = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
/** A script's way of saying "beside me". */
const OWN_FOLDER = /\$\(dirname +"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)/g;

const HOME = '\0';

/** Words that stand before the command that they run. */
const LEADS =
  /^(?:\w+=.*|-.*|\d+[smh]?|[!{]|if|then|elif|else|do|while|until|exec|env|time|timeout|nice|nohup|sudo|doas|cross-env|npx|bunx|c8|nyc|xvfb-run)$/s;
const LEADS_WITH_VALUE = /^(?:-[A-Z]*u|--user|--unset)$/;
const RUNNERS = /^(?:(?:uv|poetry|pdm|pipenv|hatch|deno) run|(?:bundle|npm|pnpm|yarn) exec)$/;
const SHELLS = /^(?:(?:ba|da|k|z)?sh|source|\.)$/;
const INTERPRETERS = /^(?:node|tsx|ts-node|python[\d.]*|ruby|perl|php|pwsh)$/;
const PRELOADS = /^(?:-r|--require|--import|--loader)$/;
const RECIPES = new Map([
  ['make', ['GNUmakefile', 'Makefile', 'makefile']],
  ['just', ['justfile', 'Justfile']],
  ['rake', ['Rakefile']],
]);

export function unquoted(word: string): string {
  return word.replace(QUOTED, '$1$2$3');
}

function simpleCommands(line: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of line.replace(/\\\r?\n/g, ' ').matchAll(TOKEN)) {
    if (/^[;&|()\n]$/.test(token)) commands.push([]);
    else if (token[0] !== '#') commands.at(-1)?.push(unquoted(token));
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
  const recipes = RECIPES.get(tool);
  if (!recipes) return /^[^/].*[/.]/.test(program) ? files([program]) : [];
  const [folder = ''] = readOptions(args, /^-C$/).values;
  const named = readOptions(args, /^(?:-f|--file)$/).values;
  return files((named.length > 0 ? named : recipes).map((name) => posix.join(folder, name)));
}

/** What a shell line or script starts, judged from its text. Folders are relative to the project; `home` is a script's own. */
export function invocationsIn(text: string, start: string, home = start): Invocation[] {
  let cwd = start;
  const placed = (word: string): string =>
    word.startsWith(HOME) ? `./${posix.join(posix.relative(`/${cwd}`, `/${home}`), `.${word.slice(1)}`)}` : word;
  return simpleCommands(text.replace(OWN_FOLDER, HOME)).flatMap((typed) => {
    const words = withoutLeads(typed).map(placed);
    if (words[0] !== 'cd') return invocationsOf(words, cwd);
    // A folder that is worked out at run time is most often the project's own.
    cwd = words[1]?.includes('$') ? '.' : posix.join(cwd, words[1] ?? '');
    return [];
  });
}
