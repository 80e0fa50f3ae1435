import { type Budget, commonPath, type Exemption, FILLER } from './common-path.js';
import { contains, type Scope } from './compiled.js';
import type { Glob } from './glob.js';

const STEPS = 200_000;
/** Comparing two prefixes costs this much of a step. */
const COMPARISON = 0.05;
const EXAMPLE = 'example';

export function mayMeet(a: { prefix: string }, b: { prefix: string }): boolean {
  return a.prefix.length < b.prefix.length ? b.prefix.startsWith(a.prefix) : a.prefix.startsWith(b.prefix);
}

export function overlapOf(a: Scope, b: Scope, shared: Scope, ignoreCase: boolean): string | undefined {
  const budget: Budget = { left: STEPS };
  const overlaps = (path: string) =>
    contains(a, path, ignoreCase) && contains(b, path, ignoreCase) && !contains(shared, path, ignoreCase);
  for (const claimA of a.claims) {
    if (!mayMeet(claimA.glob, b)) continue;
    for (const claimB of b.claims) {
      budget.left -= COMPARISON;
      if (budget.left < 0) return guess(claimA.glob, claimB.glob);
      if (!mayMeet(claimA.glob, claimB.glob)) continue;
      const [x, y] = [facing(claimA.glob, claimB.glob), facing(claimB.glob, claimA.glob)];
      if (!x.suffix.endsWith(y.suffix) && !y.suffix.endsWith(x.suffix)) continue;
      const starts = (globs: readonly Glob[]) => {
        budget.left -= globs.length * COMPARISON;
        return globs.filter((glob) => mayMeet(glob, x) && mayMeet(glob, y)).map((glob) => glob.start);
      };
      const exemptions: Exemption[] = [
        {
          claims: starts([...a.exclusions.slice(claimA.spared), ...b.exclusions.slice(claimB.spared)]),
          exclusions: [],
        },
        ...runsOf(shared).map((run) => ({ claims: starts(run.globs), exclusions: starts(run.exclusions) })),
      ].filter(({ claims }) => claims.length > 0);
      const path = commonPath(x.start, y.start, exemptions, budget);
      if (path !== undefined) {
        const typed = [x.asTyped, y.asTyped] as const;
        const better =
          typed[0] === x && typed[1] === y ? path : commonPath(typed[0].start, typed[1].start, exemptions, budget);
        return natural(better ?? path, typed, overlaps);
      }
      if (budget.left < 0) return guess(x, y);
    }
  }
  return undefined;
}

/** `src/a.ts` is taken for a file, unless the other pattern goes through a directory of that name. */
function facing(glob: Glob, other: Glob): Glob {
  return glob.file && !goesThrough(other, glob.file.name) ? glob.file.glob : glob;
}

function goesThrough({ outline, directory }: Glob, name: string): boolean {
  return outline.includes(`${name}/`) || (directory && outline.endsWith(`${name}*`));
}

/** The scope's globs, grouped by the exclusions that apply to them. */
function runsOf({ claims, exclusions }: Scope): { globs: Glob[]; exclusions: Glob[] }[] {
  const runs = new Map<number, Glob[]>();
  for (const { glob, spared } of claims) {
    if (!runs.get(spared)?.push(glob)) runs.set(spared, [glob]);
  }
  return [...runs].map(([spared, globs]) => ({ globs, exclusions: exclusions.slice(spared) }));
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
