// The one reader of shell text. It runs nothing, so a word keeps its variables and substitutions as they were typed.
import { type CommandArgument, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';

export interface SimpleCommand {
  /** The program and its arguments, unquoted, and without wrappers such as `env` or `npx`. */
  words: string[];
  /** The wrapper that finds the program, such as `npx` or `uv`. */
  launcher?: string;
  /** The files that its output is sent to. */
  outputs: string[];
  /** The words of the command whose output is piped into it. A here-document counts as `cat`. */
  fedBy?: string[];
  /** The text of its here-documents and here-strings. */
  inputs: string[];
  /** An id for each subshell or substitution that it is in, outermost first. */
  subshells: number[];
}

/** What stands between the `&&`, `;` and line ends of a script. */
interface Statement {
  text: string;
  /** The words of a single command, unquoted. */
  words: string[];
  /** It is one command in the foreground, with no redirection or substitution. */
  isPlain: boolean;
}

/** Programs that run the command after them, with their options and variables. */
const WRAPPER =
  /^(?:\w+=.*|-.*|\d+[smh]?|exec|env|time|timeout|nice|nohup|sudo|doas|cross-env|npx|bunx|c8|nyc|xvfb-run)$/s;
const WRAPPER_OPTION_WITH_VALUE = /^(?:-[A-Z]*u|--user|--unset|--(?:only-)?group|--extra|--with|--python)$/;
const LAUNCHER = /^(?:(?:uv|poetry|pdm|pipenv|hatch|deno) run|(?:bundle|npm|pnpm|yarn) exec)$/;

const SUBSHELL = /^(?:Subshell|(?:Arithmetic)?CommandExpansion|ProcessSubstitution)$/;
const REDIRECTION = /^(?:Redirect|HereDoc|HereString)$/;

const SYNTAX_ERROR = /^unexpected token '(.+)'|^unterminated/s;

/**
 * Calls `visit` with each top-level statement. The parser may stop at a syntax error, but the text may be one line of a
 * recipe, or be meant for another shell. So reading goes on just after the token at fault.
 */
function eachStatement(script: string, visit: (node: SyntaxNode, source: string) => void): void {
  for (let source = script.replaceAll('\r\n', '\n'); source !== ''; ) {
    const { commands, errors = [] } = parse(source);
    const error = errors.find(({ message }) => SYNTAX_ERROR.test(message));
    for (const statement of commands) if (!error || statement.pos < error.pos) visit(statement, source);
    source = error ? source.slice(error.pos + (SYNTAX_ERROR.exec(error.message)?.[1]?.length ?? 1)) : '';
  }
}

function unquoted(word: CommandArgument): string {
  if (word.type === 'Word') return word.value;
  return word.value.type === 'Word' ? `${word.name}${word.append ? '+' : ''}=${word.value.value}` : word.text;
}

function wordsOf(node: SyntaxNode | undefined): string[] {
  return node?.type === 'Command' && node.name ? [node.name, ...node.args].map(unquoted) : [];
}

function unwrapped(words: readonly string[]): Pick<SimpleCommand, 'words' | 'launcher'> {
  let at = 0;
  let launcher: string | undefined;
  while (at < words.length) {
    const word = words[at] ?? '';
    const pair = `${word} ${words[at + 1]}`;
    if (LAUNCHER.test(pair) || /^(?:np|bun)x$/.test(word)) launcher ??= word;
    if (LAUNCHER.test(pair) || WRAPPER_OPTION_WITH_VALUE.test(word)) at += 2;
    else if (WRAPPER.test(word) || /^command (?!-[vV])/.test(pair)) at++;
    else break;
  }
  return { words: words.slice(at), launcher };
}

function outputsOf(redirects: readonly Redirection[]): string[] {
  return redirects.flatMap((each) =>
    each.type === 'Redirect' && /^&?>[>|]?$/.test(each.operator) ? (each.target?.value ?? []) : [],
  );
}

function inputsOf(redirects: readonly Redirection[]): string[] {
  return redirects.flatMap((each) => {
    if (each.type === 'Redirect') return [];
    return (each.type === 'HereDoc' ? each.body?.text : each.target?.value) ?? '';
  });
}

/** Every command of a line or script, in the order in which they are written. */
export function readShellLine(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let subshellCount = 0;
  function visit(node: SyntaxNode, subshells: number[], piped?: string[]): void {
    if (node.type === 'Command' || node.type === 'Redirected') {
      const [inputs, outputs] = [inputsOf(node.redirects), outputsOf(node.redirects)];
      const fedBy = inputs.length > 0 ? ['cat'] : piped;
      commands.push({ ...unwrapped(wordsOf(node)), inputs, outputs, fedBy, subshells });
    }
    const inside = SUBSHELL.test(node.type) ? [...subshells, subshellCount++] : subshells;
    let previous: SyntaxNode | undefined;
    forEachChild(node, (child) => {
      visit(child, inside, node.type === 'Pipeline' ? unwrapped(wordsOf(previous)).words : undefined);
      previous = child;
    });
  }
  eachStatement(line, (statement) => visit(statement, []));
  return commands.filter(({ words, inputs, outputs }) => words.length + inputs.length + outputs.length > 0);
}

function redirectsOrNests(node: SyntaxNode): boolean {
  let found = SUBSHELL.test(node.type) || REDIRECTION.test(node.type);
  forEachChild(node, (child) => {
    found ||= redirectsOrNests(child);
  });
  return found;
}

/** `time` and `!` make a pipeline of one command. */
const isSingle = (node: SyntaxNode): boolean =>
  node.type === 'Command' || (node.type === 'Pipeline' && node.operators.length === 0);

/** The statements of a script, those inside an `if` or a loop too. A pipeline is one, and so is `a || b`. */
export function statementsIn(script: string): Statement[] {
  const statements: Statement[] = [];
  function visit(node: SyntaxNode, source: string, inBackground = false): void {
    const add = (first: SyntaxNode, last: SyntaxNode): void => {
      const isPlain = first === last && isSingle(first) && !inBackground && !redirectsOrNests(first);
      const words = first === last ? wordsOf(first) : [];
      statements.push({ text: source.slice(first.pos, last.end), words, isPlain });
    };
    if (node.type === 'Statement') visit(node.command, source, node.background);
    else if (node.type === 'AndOr') {
      let first = 0;
      for (const [at, command] of node.commands.entries()) {
        if (node.operators[at] === '||') continue;
        add(node.commands[first] ?? command, command);
        first = at + 1;
      }
    } else if (/^(?:Command|Pipeline|Subshell|Redirected)$/.test(node.type)) add(node, node);
    else forEachChild(node, (child) => visit(child, source));
  }
  eachStatement(script, visit);
  return statements;
}

/** Whether a line is valid, and has no redirection, subshell or substitution. */
export function isFlat(line: string): boolean {
  const script = parse(line);
  return !script.errors?.length && !redirectsOrNests(script);
}
