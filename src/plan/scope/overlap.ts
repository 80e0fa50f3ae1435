import { addTo } from '../lists.js';
import { commonPath, type Exemption, FILLER, type SearchBudget } from './common-path.js';
import { contains, type Inclusion, type Scope } from './compiled.js';
import { wantOtherNames } from './fixed-names.js';
import type { Glob } from './glob.js';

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
