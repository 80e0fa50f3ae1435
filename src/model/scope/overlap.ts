/** Finds a path that two scopes both cover, whether or not the file exists. */

import { addTo } from '../collections.js';
import { acceptsAnyRest, afterCharacter, END, type MatchState, settle } from './automaton.js';
import { contains, type Inclusion, type Scope } from './compiled.js';
import { type Glob, wantOtherNames } from './glob.js';
import { type CharSet, codeOf, DOT, has, SLASH } from './tokens.js';

/** Steps left for one question. Below zero, a search that found nothing has proved nothing. */
type SearchBudget = { left: number };

/** The paths of any `inclusions` automaton that no `exclusions` automaton accepts. */
type Exemption = { inclusions: readonly MatchState[]; exclusions: readonly MatchState[] };

/** How much of the current name has been spelled: a name may not be empty, `.` or `..`. */
type Name = '' | '.' | '..' | 'legal';

type Step = { a: MatchState[]; b: MatchState[]; avoid: MatchState[][]; name: Name; path: string };

const FILLER = 'x';
/** Testing a character against one end of a range costs this much of a step. */
const RANGE_TEST = 0.02;
const PREFERRED = [...`${FILLER}a0A_-./`].map(codeOf);

/**
 * The shortest legal path that `a` and `b` accept and no exemption covers. It walks the automata together, breadth
 * first, and tries one character from each run of characters that they all treat alike.
 */
function commonPath(
  a: MatchState,
  b: MatchState,
  exemptions: readonly Exemption[],
  budget: SearchBudget,
): string | undefined {
  const avoid = exemptions.flatMap(({ inclusions, exclusions }) => [settle(inclusions), settle(exclusions)]);
  const queue: Step[] = [{ a: settle([a]), b: settle([b]), avoid, name: '', path: '' }];
  const visited = new Set<string>();
  for (const step of queue) {
    if (isAnswer(step)) return step.path;
    if (isExemptForGood(step)) continue;
    const avoided = step.avoid.flat();
    const width = step.a.length + step.b.length + avoided.length + step.avoid.length;
    for (const code of candidates(step, avoided, budget)) {
      budget.left -= width;
      if (budget.left < 0) return undefined;
      const next = follow(step, code);
      const key = next && `${next.name} ${[next.a, next.b, ...next.avoid].map(keyOf).join(' ')}`;
      if (!key || visited.has(key)) continue;
      visited.add(key);
      queue.push(next);
    }
  }
  return undefined;
}

function isAnswer({ a, b, avoid, name }: Step): boolean {
  if (name !== 'legal' || !a.includes(END) || !b.includes(END)) return false;
  return !avoid.some(
    (inclusions, index) => index % 2 === 0 && inclusions.includes(END) && !avoid[index + 1]?.includes(END),
  );
}

/** Under `docs/**` there is no need to look further. */
function isExemptForGood({ avoid }: Step): boolean {
  return avoid.some(
    (inclusions, index) => index % 2 === 0 && avoid[index + 1]?.length === 0 && inclusions.some(acceptsAnyRest),
  );
}

function follow(step: Step, code: number): Step | undefined {
  if (code === SLASH && step.name !== 'legal') return undefined;
  const a = afterCharacter(step.a, code);
  const b = a.length > 0 ? afterCharacter(step.b, code) : [];
  if (b.length === 0) return undefined;
  const dots = step.name === '' ? '.' : step.name === '.' ? '..' : 'legal';
  const name = code === SLASH ? '' : code === DOT ? dots : 'legal';
  const avoid = step.avoid.map((states) => afterCharacter(states, code));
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

/** The quick answer for most pairs of scopes: they are in different directories. */
export function startApart(a: Scope, b: Scope): boolean {
  for (let i = 0, j = 0; ; ) {
    const x = a.prefixes[i];
    const y = b.prefixes[j];
    if (x === undefined || y === undefined) return true;
    if (x < y ? y.startsWith(x) : x.startsWith(y)) return false;
    if (x < y) i++;
    else j++;
  }
}

function mayMeet(a: Glob, b: Glob): boolean {
  return a.prefix.length < b.prefix.length ? b.prefix.startsWith(a.prefix) : a.prefix.startsWith(b.prefix);
}

export function overlapOf(a: Scope, b: Scope, shared: Scope, ignoreCase: boolean): string | undefined {
  const budget: SearchBudget = { left: STEPS };
  const overlaps = (path: string) =>
    contains(a, path, ignoreCase) && contains(b, path, ignoreCase) && !contains(shared, path, ignoreCase);
  const sharedRuns = runsOf(shared);
  for (const [claimA, claimB] of pairsOf(a, b)) {
    const [x, y] = [facing(claimA.glob, claimB.glob), facing(claimB.glob, claimA.glob)];
    budget.left -= COMPARISON;
    if (budget.left < 0) return guess(x, y);
    if (!x.suffix.endsWith(y.suffix) && !y.suffix.endsWith(x.suffix)) continue;
    if (wantOtherNames(x.names, y.names)) continue;
    const nested = nesting(x, y);
    if (nested && overlaps(nested)) return nested;
    const starts = (globs: readonly Glob[], from = 0) => {
      budget.left -= (globs.length - from) * COMPARISON;
      const near = budget.left < 0 ? [] : globs.slice(from).filter((glob) => mayMeet(glob, x) && mayMeet(glob, y));
      return near.map((glob) => glob.start);
    };
    const excluded = {
      inclusions: [...starts(a.exclusions, claimA.spared), ...starts(b.exclusions, claimB.spared)],
      exclusions: [],
    };
    const exemptions: Exemption[] = [
      excluded,
      ...sharedRuns.map(([spared, globs]) => ({
        inclusions: starts(globs),
        exclusions: starts(shared.exclusions, spared),
      })),
    ].filter(({ inclusions }) => inclusions.length > 0);
    let path = commonPath(x.start, y.start, [excluded], budget);
    // Shared files multiply the search, and seldom change its answer.
    if (path !== undefined && contains(shared, path, ignoreCase))
      path = commonPath(x.start, y.start, exemptions, budget);
    if (path !== undefined) {
      const [typedX, typedY] = [x.asTyped, y.asTyped];
      const better = typedX === x && typedY === y ? path : commonPath(typedX.start, typedY.start, exemptions, budget);
      return natural(better ?? path, [typedX, typedY], overlaps);
    }
    if (budget.left < 0) return guess(x, y);
  }
  return undefined;
}

/** The pairs in which one prefix starts with the other, without trying all: sorted, a prefix precedes its extensions. */
function* pairsOf(a: Scope, b: Scope): Generator<[Inclusion, Inclusion]> {
  const sorted = [a, b]
    .flatMap(({ inclusions }, side) =>
      inclusions.map((inclusion) => ({ inclusion, side, prefix: inclusion.glob.prefix })),
    )
    .sort((x, y) => (x.prefix < y.prefix ? -1 : Number(x.prefix > y.prefix)));
  const open: [Inclusion[], Inclusion[]] = [[], []];
  for (const { inclusion, side, prefix } of sorted) {
    for (const stack of open) while (!prefix.startsWith(stack.at(-1)?.glob.prefix ?? '')) stack.pop();
    for (const other of open[1 - side] ?? []) yield side === 0 ? [inclusion, other] : [other, inclusion];
    open[side]?.push(inclusion);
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
function facing(glob: Glob, other: Glob): Glob {
  return glob.file && !goesThrough(other, glob.file.name) ? glob.file.glob : glob;
}

function goesThrough({ outline, directory }: Glob, name: string): boolean {
  return outline.includes(`${name}/`) || (directory && outline.endsWith(`${name}*`));
}

/** The scope's globs, grouped by the exclusions that apply to them. */
function runsOf({ inclusions }: Scope): [spared: number, Glob[]][] {
  const runs = new Map<number, Glob[]>();
  for (const { glob, spared } of inclusions) addTo(runs, spared, glob);
  return [...runs];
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
  const { start } = a.prefix.length < b.prefix.length ? b : a;
  return commonPath(start, start, [], { left: STEPS / 10 }) ?? EXAMPLE;
}
