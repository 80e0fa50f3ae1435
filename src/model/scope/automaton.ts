import { ANY, type CharSet, codeOf, type GlobToken, has, inBothCases } from './tokens.js';

/**
 * A state of a nondeterministic automaton. Following all states at once never backtracks, so no pattern can make
 * matching exponential, as it can with a regular expression.
 */
export type MatchState = {
  readonly id: number;
  /** What it consumes on the way to `next`. Without one it is a fork, or the end if nothing is next. */
  readonly set?: CharSet;
  next: MatchState[];
  /** The pass of `settle` that last saw it. */
  seen: number;
};

let states = 0;
let passes = 0;

function state(next: MatchState[], set?: CharSet): MatchState {
  return { id: states++, set, next, seen: 0 };
}

export const END = state([]);

export function automatonOf(tokens: readonly GlobToken[], ignoreCase: boolean, then: MatchState = END): MatchState {
  return tokens.reduceRight<MatchState>((next, token) => {
    if (typeof token === 'string') {
      const set: CharSet = [[codeOf(token), codeOf(token)]];
      return state([next], ignoreCase ? inBothCases(set) : set);
    }
    if ('set' in token && !token.repeat) return state([next], token.set);
    const fork = state([]);
    if ('set' in token) {
      fork.next = [next, state([fork], token.set)];
    } else {
      const after = token.repeat ? state([next, fork]) : next;
      fork.next = token.options.map((option) => automatonOf(option, ignoreCase, after));
    }
    return fork;
  }, then);
}

/** The consuming states, and `END`, that are reached from `from` through forks alone. */
export function settle(from: readonly MatchState[]): MatchState[] {
  const pass = ++passes;
  const settled: MatchState[] = [];
  const waiting = from.toReversed();
  for (let current = waiting.pop(); current; current = waiting.pop()) {
    if (current.seen === pass) continue;
    current.seen = pass;
    if (current.set || current === END) settled.push(current);
    else for (let index = current.next.length - 1; index >= 0; index--) waiting.push(current.next[index] ?? END);
  }
  return settled;
}

export function afterCharacter(from: readonly MatchState[], code: number): MatchState[] {
  const reached: MatchState[] = [];
  for (const { set, next } of from) if (set && has(set, code)) reached.push(...next);
  return settle(reached);
}

/** Whether the state is a `**` that ends its pattern. */
export function acceptsAnyRest({ set, next }: MatchState): boolean {
  return set === ANY && next[0]?.next[0] === END;
}

export function accepts(start: MatchState, path: string): boolean {
  let current = settle([start]);
  for (const char of path) {
    current = afterCharacter(current, codeOf(char));
    if (current.length === 0) return false;
  }
  return current.includes(END);
}
