/** Finds a path that two scopes both cover, whether or not the file exists. */
import { acceptsAnyRest, afterCharacter, END, type MatchState, settle } from './automaton.js';
import { type CharSet, codeOf, DOT, has, SLASH } from './char-set.js';

/** Steps left for one question. Below zero, a search that found nothing has proved nothing. */
export type SearchBudget = { left: number };

/** The paths of any `inclusions` automaton that no `exclusions` automaton accepts. */
export type Exemption = { inclusions: readonly MatchState[]; exclusions: readonly MatchState[] };

/** How much of the current name has been spelled: a name may not be empty, `.` or `..`. */
type Name = '' | '.' | '..' | 'legal';

type Step = { a: MatchState[]; b: MatchState[]; avoid: MatchState[][]; name: Name; path: string };

export const FILLER = 'x';
/** Testing a character against one end of a range costs this much of a step. */
const RANGE_TEST = 0.02;
const PREFERRED = [...`${FILLER}a0A_-./`].map(codeOf);

/**
 * The shortest legal path that `a` and `b` accept and no exemption covers. It walks the automata together, breadth
 * first, and tries one character from each run of characters that they all treat alike.
 */
export function commonPath(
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
