import { extname } from 'node:path';
import { without } from '../../model/collections.js';

/** `when` has the conditionals that it stands in. */
type Line = { text: string; when: string };
type Rule = { needs: string[]; recipe: Line[] };

/** Whether a word of a Makefile names a file that the work has added, or deleted. */
type NamedFiles = Record<'isAdded' | 'isDeleted', (word: string) => boolean>;

const ASSIGNMENT = /^(?:(?:override|export|set)\s+)*([\w.-]+)\s*(?:[:+?!]|::)?=\s*(.*)$/;
const RULE = /^@?((?:[^:=$]|\$\([^)]*\)|\$\{[^}]*\})+)::?(?!=)([^;]*)(?:;(.*))?$/;
const REFERENCE = /\$[({]([\w.-]+)(?::([^=)}]*)=([^)}]*))?[)}]|\{\{\s*([\w-]+)\s*\}\}/g;
/** Make reads these without being told to. */
const BUILT_IN = ['SHELL', '.SHELLFLAGS', 'MAKEFLAGS', 'CC', 'CXX', 'CFLAGS', 'CXXFLAGS', 'CPPFLAGS', 'shell'];
const SPECIAL_TARGETS = ['.IGNORE', '.ONESHELL', '.DEFAULT'];
/** What a new dependency adds to a compiler's options. */
const LIBRARY_OPTION = /^-(?:[lLI]\S+|pthread)$/;

/** What `just` works out at run time. A shell would stumble over its brackets. */
const JUST_EXPRESSION = /\{\{.*?\}\}/g;
const PKG_CONFIG = /\$\(shell pkg-config [^()]*\)|`pkg-config [^`]*`/g;

const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** The word may be the last of a function, as in `$(wildcard *.c)`. */
const endingOf = (word: string): string => extname(word.replace(/[)}]+$/, ''));

/** A shell would take Make's functions for commands. Those that work out the Makefile's folder stand for that. */
function withoutFunctions(line: string): string {
  const plain = line.replace(/(?<!\$)\$\(([^()]*)\)/g, (_, inner: string) =>
    /MAKEFILE_LIST|CURDIR|PWD|\bpwd\b|^(?:subst|dir|realpath|abspath|firstword|lastword) .*\.\/$/.test(inner)
      ? './'
      : '$_',
  );
  return plain === line ? line : withoutFunctions(plain);
}

export function includesOf(text: string): string[] {
  const lines = [...text.matchAll(/^-?(?:include|import) +(.*)$/gm)];
  return lines.flatMap(([, names = '']) => wordsOf(names.replace(/["']/g, '')));
}

/** A Makefile or a justfile, as far as its text tells what a goal runs. Functions are not evaluated. */
export class Makefile {
  private readonly rules = new Map<string, Rule>();
  private readonly variables = new Map<string, Line[]>([['MAKE', [{ text: 'make', when: '' }]]]);
  private readonly exported: string[] = [];
  /** Each place that may give a target its recipe, or a variable its value. Of several, Make takes only one. */
  private readonly definitions: { name: string; lines: Line[] }[] = [];

  /** In a justfile any indented line is a recipe's, and the words after a recipe's name are its parameters. */
  constructor(text: string, isJust = false) {
    const conditions: string[] = [];
    let recipes: Line[][] = [];
    let definition: Line[] | undefined;
    for (const raw of text.replace(/\\\r?\n\s*/g, ' ').split(/\r?\n/)) {
      const [line, when] = [raw.replace(/(?:^|\s)#.*/, '').trim(), conditions.join(' ')];
      const [, name, value = ''] = ASSIGNMENT.exec(line) ?? /^define\s+([\w.-]+)()/.exec(line) ?? [];
      if (line === '') continue;
      if (line === 'endef') definition = undefined;
      else if (definition) definition.push({ text: `${line}\n`, when });
      else if ((isJust ? /^\s/ : /^\t/).test(raw) && recipes.length > 0)
        for (const recipe of recipes) recipe.push({ text: line, when });
      else if (/^ifn?(?:eq|def)\b/.test(line)) conditions.push(line);
      else if (/^else\b/.test(line)) conditions.push(`${conditions.pop()} ${line}`);
      else if (line === 'endif') conditions.pop();
      else if (name) {
        const lines = [...(this.variables.get(name) ?? []), { text: value, when }];
        this.variables.set(name, lines);
        if (lines.length === 1 || !/^[^=]*\+=/.test(line)) this.definitions.push({ name, lines });
        if (line.startsWith('export')) this.exported.push(name);
        [definition, recipes] = [line.startsWith('define') ? lines : undefined, []];
      } else recipes = this.addRule(line, when, isJust);
    }
  }

  private addRule(line: string, when: string, isJust: boolean): Line[][] {
    const [, head = '', needs = '', inline] = RULE.exec(isJust ? line.replace(/=\S+?(?=[ :])/g, '') : line) ?? [];
    return wordsOf(this.expand(head))
      .slice(0, isJust ? 1 : undefined)
      .flatMap((target) => {
        const rule = this.rules.get(target) ?? { needs: [], recipe: [] };
        this.rules.set(target, rule);
        // A variable of the target's own bears on its recipe as a line of it would.
        if (ASSIGNMENT.test(needs.trim())) rule.recipe.push({ text: needs.trim(), when });
        else rule.needs.push(...wordsOf(needs));
        const lines = inline?.trim() ? [{ text: inline.trim(), when }] : [];
        rule.recipe.push(...lines);
        if (!line.includes('::')) this.definitions.push({ name: target, lines });
        return [rule.recipe, lines];
      });
  }

  private expand(text: string, depth = 0): string {
    return text.replace(REFERENCE, (whole, name?: string, from?: string, to?: string, ofJust?: string) => {
      const lines = depth < 8 ? this.variables.get(name ?? ofJust ?? '') : undefined;
      if (!lines) return whole;
      const value = this.expand(lines.map((line) => line.text).join(' '), depth + 1);
      if (from === undefined || from.includes('%')) return value;
      return wordsOf(value)
        .map((word) => (word.endsWith(from) ? word.slice(0, word.length - from.length) + to : word))
        .join(' ');
    });
  }

  /** The targets that the goals need. Any pattern rule may be among them. */
  private reached(goals: readonly string[]): Set<string> {
    const names = [...this.rules.keys()];
    const first = names.find((name) => !/^\.|%/.test(name)) ?? '';
    const reached = new Set([...(goals.length > 0 ? goals : [first]), ...SPECIAL_TARGETS]);
    const isFile = (target: string): boolean => !this.rules.has(target) && !SPECIAL_TARGETS.includes(target);
    for (const target of reached) {
      for (const need of wordsOf(this.expand(this.rules.get(target)?.needs.join(' ') ?? ''))) reached.add(need);
      if (isFile(target)) for (const name of names) if (/%|^\.\w+\.\w+$/.test(name)) reached.add(name);
    }
    return reached;
  }

  private variablesFor(targets: Iterable<string>): Set<string> {
    const namesIn = (lines: readonly Line[]): string[] =>
      lines.flatMap(({ text, when }) =>
        [...`${when} ${text}`.matchAll(/(?:\$[({](?:call )?|\{\{\s*|ifn?def )([\w.-]+)/g)].map(([, name = '']) => name),
      );
    const rules = [...targets].flatMap((target) => this.rules.get(target) ?? []);
    const lines = rules.flatMap(({ needs, recipe }) => [{ text: needs.join(' '), when: '' }, ...recipe]);
    const names = new Set([...BUILT_IN, ...this.exported, ...namesIn(lines)]);
    for (const name of names) for (const further of namesIn(this.variables.get(name) ?? [])) names.add(further);
    return names;
  }

  /** The targets and variables that are defined again, once for each time. */
  private overrides(): string[] {
    const names = this.definitions.flatMap(({ name, lines }) => (lines.length > 0 ? name : []));
    return without(names, [...new Set(names)]);
  }

  /** The lines of shell that the goals run. */
  shellFor(goals: readonly string[]): string[] {
    const lines = [...this.reached(goals)].flatMap((target) => this.rules.get(target)?.recipe ?? []);
    const plain = lines.map(({ text }) => withoutFunctions(this.expand(text)));
    return plain.map((line) =>
      line
        .replace(/^[@+-]+/, '')
        .replaceAll('$$', '$')
        .replace(JUST_EXPRESSION, '$$EXPRESSION'),
    );
  }

  /** The targets and variables that the goals use and `now` has changed, other than by adding sources, tests or libraries. */
  changesIn(now: Makefile, goals: readonly string[], { isAdded, isDeleted }: NamedFiles): string[] {
    const texts = (lines: readonly Line[] = []): string[] => lines.map(({ when, text }) => `${when} ${text}`.trim());
    const onlyGrew = (before: string, after: string, isVariable = false): boolean => {
      const [was = [], is = []] = [before, after].map((text) => wordsOf(text.replace(PKG_CONFIG, '')));
      // A file's name adds to a list of its like. Anywhere else it may narrow a command to that file.
      const endings = was.filter((word) => !word.startsWith('-')).map(endingOf);
      const joinsList = (word: string): boolean =>
        isAdded(word) && endings.includes(endingOf(word)) && (endingOf(word) !== '' || isVariable);
      const mayCome = (word: string): boolean => joinsList(word) || LIBRARY_OPTION.test(word);
      return without(was, is).every(isDeleted) && without(is, was).every(mayCome);
    };
    // A target's own variable takes the place of the Makefile's.
    const runsAdded = (line: string): boolean => wordsOf(line).some(isAdded) && !/(?<!\+)=\s/.test(line);
    const isKept = (target: string): boolean => {
      const [before, after] = [this.rules.get(target), now.rules.get(target)];
      if (!before) return !after || !(SPECIAL_TARGETS.includes(target) || goals.includes(target));
      if (!after) return isDeleted(target);
      const [was, is] = [texts(before.recipe), texts(after.recipe)];
      const [gone, come] = [without(was, is), without(is, was)];
      return (
        without(before.needs, after.needs).every(isDeleted) &&
        gone.every((line) => come.some((other) => onlyGrew(line, other))) &&
        come.every((line) => gone.some((other) => onlyGrew(other, line)) || runsAdded(line))
      );
    };
    const targets = this.reached(goals);
    const valueIn = ({ variables }: Makefile, name: string): string => texts(variables.get(name)).join(' ');
    const variables = new Set([...this.variablesFor(targets), ...now.exported]);
    const overridden = without(now.overrides(), this.overrides());
    const isSame = (name: string): boolean => onlyGrew(valueIn(this, name), valueIn(now, name), true);
    const changed = (names: Set<string>, stays: (name: string) => boolean): string[] =>
      [...names].filter((name) => overridden.includes(name) || !stays(name));
    return [...changed(targets, isKept), ...changed(variables, isSame)];
  }
}
