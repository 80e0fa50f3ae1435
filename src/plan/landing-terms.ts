import type { HeldChange } from './held.js';
import type { Texts } from './key.js';
import type { Phase } from './phase.js';
import type { Rules } from './rules.js';
import { isExclusion } from './scope/compiled.js';

/** What a landing is judged by. */
export interface LandingTerms {
  rules: Rules;
  phase: Phase;
  /** The scope as it is typed, while a change to it waits for a person. The work must fit this too. */
  typedScope?: Pick<Phase, 'file_scope'> & Pick<Rules, 'shared_files'>;
}

/** An exclusion would take away from what the earlier globs cover. */
const withGlobs = (kept: Texts, typed: Texts = []): string[] => [
  ...kept,
  ...typed.filter((glob) => !isExclusion(glob) && !kept.includes(glob)),
];

const withCommands = (kept: Texts, typed: Texts = []): string[] => [...new Set([...kept, ...typed])];

/**
 * A list that was replaced is looser in what it lost and stricter in what it gained. While that waits for a person, a
 * landing is held to both the earlier list and the typed one.
 */
export function landingTerms(inForce: { rules: Rules; held: readonly HeldChange[] }, own: Phase): LandingTerms {
  const typed = (phase: string | undefined, key: string): Texts | undefined => {
    const change = inForce.held.find((each) => each.phase === phase && each.key === key);
    return change && ((change.typed[key] ?? []) as Texts);
  };
  let [{ rules }, phase] = [inForce, own];
  if (inForce.held.length === 0) return { rules, phase, typedScope: undefined };
  rules = {
    ...rules,
    verify: withCommands(rules.verify, typed(undefined, 'verify')),
    prove: withGlobs(rules.prove, typed(undefined, 'prove')),
    protect: rules.protect && withGlobs(rules.protect, typed(undefined, 'protect')),
  };
  const prove = typed(phase.id, 'prove');
  phase = {
    ...phase,
    verify: withCommands(phase.verify, typed(phase.id, 'verify')),
    ...(prove && { prove: withGlobs(phase.prove ?? rules.prove, prove) }),
  };
  const [scope, shared] = [typed(phase.id, 'file_scope'), typed(undefined, 'shared_files')];
  const typedScope = (scope ?? shared) && {
    file_scope: scope ?? phase.file_scope,
    shared_files: shared ?? rules.shared_files,
  };
  return { rules, phase, typedScope };
}
