import { addTo, Cache } from '../collections.js';
import { acceptsAnyRest, afterCharacter, END, type MatchState, settle } from './automaton.js';
import { contains, type Inclusion, isExclusion, type Scope, scopeOf } from './compiled.js';
import { type Glob, startAlike, wantOtherNames } from './glob.js';
import { type CharSet, codeOf, DOT, has, SLASH } from './tokens.js';

/** `ignoreCase` is for file systems on which `Readme.md` and `README.md` are one file. */
type ScopeOptions = { ignoreCase?: boolean };

const answers = new Cache<string | undefined>(20_000);

/**
 * Whether a list of globs covers a path, which is relative to the project and written with `/`. A pattern whose last
 * name has no wildcard also covers everything under that name.
 */
export function inScope(scope: readonly string[], path: string, { ignoreCase = false }: ScopeOptions = {}): boolean {
  if (scope.length === 0) return false;
  const relative = path.normalize('NFC').replace(/^(?:\.\/)+|\/$/g, '');
  if (/^(?:\/|$)|(?:^|\/)\.\.(?:\/|$)/.test(relative)) return false;
  return contains(scopeOf(scope, ignoreCase), relative, ignoreCase);
}

/**
 * A path that is in both scopes and not in `shared`, whether or not the file exists. A bare name that looks like a
 * file's (`a.ts`, `Makefile`) is taken for a directory only if the other pattern spells it as one. Patterns too
 * intricate to decide count as overlapping.
 */
export function scopeOverlap(
  a: readonly string[],
  b: readonly string[],
  shared: readonly string[] = [],
  { ignoreCase = false }: ScopeOptions = {},
): string | undefined {
  if (a.length === 0 || b.length === 0) return undefined;
  const first = scopeOf(a, ignoreCase);
  const second = scopeOf(b, ignoreCase);
  // Most scopes are in different directories, and are not worth a place in the cache.
  if (pairsOf(first, second).next().done) return undefined;
  const exempt = scopeOf(shared, ignoreCase, false);
  const question = `${first.id} ${second.id} ${exempt.id}`;
  if (!answers.has(question)) answers.set(question, overlapOf(first, second, exempt, ignoreCase));
  return answers.get(question);
}

/** A path that `before` covers and `now` does not. */
export function pathLeftOut(before: readonly string[], now: readonly string[]): string | undefined {
  // Patterns that cannot be read exactly do not even cover themselves, so what only grew is not searched.
  const grew = before.every((pattern, at) => pattern === now[at]) && !now.slice(before.length).some(isExclusion);
  return grew ? undefined : scopeOverlap(before, before, now);
}

/** A root, a home or a drive, at the start of the path or of a choice in leading braces. `\[` is an escape. */
const ABSOLUTE = /^(?:\{(?:[^{}]*,)?)?(?:\/|\\(?![[\](){}!*?])|(?:~|[a-z]:)(?:[/\\]|$))/i;
const PARENT = /(?:^|[/\\{,])\.\.(?:$|[/\\},])/;

/** Whether a path or glob can name something outside the project root, on any platform. */
export function leavesProject(path: string): boolean {
  const pattern = path.trim().replace(/^!+/, '');
  return ABSOLUTE.test(pattern) || PARENT.test(pattern);
}

/** Steps left for one question. Below zero, a search that found nothing has proved nothing. */
type SearchBudget = { left: number };

/** The paths that an automaton `within` accepts, and none of `except`. */
type Exemption = [within: MatchState[], except: MatchState[]];

/** How much of the current name has been spelled: a name may not be empty, `.` or `..`. */
type Name = '' | '.' | '..' | 'legal';

type Step = { a: MatchState[]; b: MatchState[]; avoid: Exemption[]; name: Name; path: string };

const FILLER = 'x';
/** Testing a character against one end of a range costs this much of a step. */
const RANGE_TEST = 0.02;
const PREFERRED = [...`${FILLER}a0A_-./`].map(codeOf);

/**
 * The shortest legal path that `a` and `b` accept and no exemption covers. It walks the automata together, breadth
 * first, and tries one character from each run of characters that they all treat alike.
 */
function commonPath(a: MatchState, b: MatchState, exemptions: Exemption[], budget: SearchBudget): string | undefined {
  const avoid = exemptions.map(([within, except]): Exemption => [settle(within), settle(except)]);
  const queue: Step[] = [{ a: settle([a]), b: settle([b]), avoid, name: '', path: '' }];
  const visited = new Set<string>();
  for (const step of queue) {
    const isExempt = step.avoid.some(([within, except]) => within.includes(END) && !except.includes(END));
    if (step.name === 'legal' && step.a.includes(END) && step.b.includes(END) && !isExempt) return step.path;
    // Under `docs/**` there is no need to look further.
    if (step.avoid.some(([within, except]) => except.length === 0 && within.some(acceptsAnyRest))) continue;
    const avoided = step.avoid.flat(2);
    const width = step.a.length + step.b.length + avoided.length + 2 * step.avoid.length;
    for (const code of candidates(step, avoided, budget)) {
      budget.left -= width;
      if (budget.left < 0) return undefined;
      const next = follow(step, code);
      const key = next && `${next.name} ${[next.a, next.b, ...next.avoid.flat()].map(keyOf).join(' ')}`;
      if (!key || visited.has(key)) continue;
      visited.add(key);
      queue.push(next);
    }
  }
  return undefined;
}

function follow(step: Step, code: number): Step | undefined {
  if (code === SLASH && step.name !== 'legal') return undefined;
  const a = afterCharacter(step.a, code);
  const b = a.length > 0 ? afterCharacter(step.b, code) : [];
  if (b.length === 0) return undefined;
  const dots = step.name === '' ? '.' : step.name === '.' ? '..' : 'legal';
  const name = code === SLASH ? '' : code === DOT ? dots : 'legal';
  const avoid = step.avoid.map((both) => both.map((states) => afterCharacter(states, code)) as Exemption);
  return { a, b, avoid, name, path: step.path + String.fromCodePoint(code) };
}

/** One of each kind of character that can come next, the likeliest in a real path first. */
function candidates({ a, b }: Step, avoided: readonly MatchState[], budget: SearchBudget): number[] {
  const setsOf = (states: readonly MatchState[]): CharSet[] => states.flatMap(({ set }) => (set ? [set] : []));
  const [setsA, setsB] = [setsOf(a), setsOf(b)];
  const sets = [...setsA, ...setsB, ...setsOf(avoided)];
  const spelled = [...setsA, ...setsB].flatMap(([first]) => (first && first[0] === first[1] ? [first[0]] : []));
  const edges = sets.flat().flatMap(([low, high]) => [low, high + 1]);
  const kinds = new Map<string, number>();
  for (const code of new Set([...spelled, ...PREFERRED, ...edges.filter((edge) => edge > 32), ...edges])) {
    budget.left -= edges.length * RANGE_TEST;
    if (budget.left < 0) break;
    if (!setsA.some((set) => has(set, code)) || !setsB.some((set) => has(set, code))) continue;
    let kind = code === DOT || code === SLASH ? String.fromCodePoint(code) : '';
    for (const set of sets) kind += has(set, code) ? '1' : '0';
    if (!kinds.has(kind)) kinds.set(kind, code);
  }
  return [...kinds.values()];
}

function keyOf(states: readonly MatchState[]): string {
  return states
    .map(({ id }) => id)
    .sort((x, y) => x - y)
    .join();
}

const STEPS = 300_000;
/** Comparing two prefixes costs this much of a step. */
const COMPARISON = 0.2;
const EXAMPLE = 'example';

function overlapOf(a: Scope, b: Scope, shared: Scope, ignoreCase: boolean): string | undefined {
  const budget: SearchBudget = { left: STEPS };
  const overlaps = (path: string) =>
    contains(a, path, ignoreCase) && contains(b, path, ignoreCase) && !contains(shared, path, ignoreCase);
  const bySpared = new Map<number, Glob[]>();
  for (const { glob, spared } of shared.inclusions) addTo(bySpared, spared, glob);
  for (const [claimA, claimB] of pairsOf(a, b)) {
    const [x, y] = [facing(claimA.glob, claimB.glob), facing(claimB.glob, claimA.glob)];
    budget.left -= COMPARISON;
    if (budget.left < 0) return guess(x, y);
    if (wantOtherNames(x, y)) continue;
    const nested = nesting(x, y);
    if (nested && overlaps(nested)) return nested;
    const isNear = ({ prefix }: Glob) => startAlike(prefix, x.prefix) && startAlike(prefix, y.prefix);
    const starts = (globs: readonly Glob[], from = 0) => {
      budget.left -= (globs.length - from) * COMPARISON;
      return (budget.left < 0 ? [] : globs.slice(from).filter(isNear)).map((glob) => glob.start());
    };
    const excluded: Exemption = [[...starts(a.exclusions, claimA.spared), ...starts(b.exclusions, claimB.spared)], []];
    const runs = [...bySpared].map(([spared, globs]): Exemption => [starts(globs), starts(shared.exclusions, spared)]);
    const exemptions = [excluded, ...runs].filter(([within]) => within.length > 0);
    let path = commonPath(x.start(), y.start(), [excluded], budget);
    // Shared files multiply the search, and seldom change its answer.
    if (path !== undefined && contains(shared, path, ignoreCase))
      path = commonPath(x.start(), y.start(), exemptions, budget);
    if (path !== undefined) {
      const [typedX, typedY] = [x.asTyped, y.asTyped];
      const better =
        typedX === x && typedY === y ? path : commonPath(typedX.start(), typedY.start(), exemptions, budget);
      return natural(better ?? path, [typedX, typedY], overlaps);
    }
    if (budget.left < 0) return guess(x, y);
  }
  return undefined;
}

/** The pairs in which one prefix starts with the other, without trying all: sorted, a prefix precedes its extensions. */
function* pairsOf({ byPrefix: a }: Scope, { byPrefix: b }: Scope): Generator<[Inclusion, Inclusion]> {
  const open: [Inclusion[], Inclusion[]] = [[], []];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    const [x, y] = [a[i], b[j]];
    const side = x && (!y || x.glob.prefix <= y.glob.prefix) ? 0 : 1;
    const next = (side === 0 ? a[i++] : b[j++]) as Inclusion;
    for (const stack of open) while (!next.glob.prefix.startsWith(stack.at(-1)?.glob.prefix ?? '')) stack.pop();
    for (const other of open[1 - side] ?? []) yield side === 0 ? [next, other] : [other, next];
    open[side].push(next);
  }
}

/** Two globs that match at any depth often meet where one's path lies in the other's, which spares the search. */
function nesting(x: Glob, y: Glob): string | undefined {
  const [first, second] = [x.pathAtAnyDepth(EXAMPLE), y.pathAtAnyDepth(EXAMPLE)];
  if (!first || !second || !(x.directory || y.directory)) return undefined;
  const { start } = first.start.length < second.start.length ? second : first;
  const path = start + (x.directory ? `${first.rest}/${second.rest}` : `${second.rest}/${first.rest}`);
  return /(?:^|\/)\.{0,2}(?:\/|$)/.test(path) ? undefined : path;
}

/** `src/a.ts` is taken for a file, unless the other pattern goes through a directory of that name. */
function facing(glob: Glob, { outline, directory }: Glob): Glob {
  if (!glob.file) return glob;
  const { name } = glob.file;
  return outline.includes(`${name}/`) || (directory && outline.endsWith(`${name}*`)) ? glob : glob.file.glob;
}

/** The shortest path is often an odd one, such as `src/.ts`. Each rewording is kept only if it still overlaps. */
function natural(shortest: string, globs: readonly Glob[], overlaps: (path: string) => boolean): string {
  const names = shortest.split('/');
  const isSpelled = (name: string) =>
    globs.some(({ outline }) => `/${outline}/`.includes(`/${name}/`) || `/${outline}`.endsWith(`/${name}*`));
  for (const [index, name] of names.slice(0, 16).entries()) {
    if (isSpelled(name)) continue;
    const reworded =
      name === FILLER ? [EXAMPLE] : [name.replace(/^(?=[._-])/, EXAMPLE), name.replace(/(?<=[_-])(?=\.|$)/, EXAMPLE)];
    names[index] = reworded.find((better) => better !== name && overlaps(names.with(index, better).join('/'))) ?? name;
  }
  const path = names.join('/');
  const inside = `${path}/${EXAMPLE}`;
  return globs.some((glob) => glob.directory && glob.prefix.length === path.length) && overlaps(inside) ? inside : path;
}

/** With no steps left the answer is "they overlap", and the example is only a path of the narrower pattern. */
function guess(a: Glob, b: Glob): string {
  const start = (a.prefix.length < b.prefix.length ? b : a).start();
  return commonPath(start, start, [], { left: STEPS / 10 }) ?? EXAMPLE;
}
