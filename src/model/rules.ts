/** The table of SPEC.md's keys. `Rules`, the defaults, the reader, the JSON schema and the reference follow from it. */

import { FORGE_NAMES, FORGES } from './forges.js';
import {
  ANY_CHANGE,
  COMMAND_REMOVED,
  choice,
  count,
  defaultsOf,
  FLAG,
  ITEM_ADDED,
  type KeyType,
  key,
  type Loosens,
  narrowed,
  PATHS,
  RAISED,
  TEXT,
  TEXTS,
  TURNED_OFF,
  TURNED_ON,
  towardsLast,
  type ValuesOf,
} from './keys.js';
import { quoted } from './wording.js';

export const FORMAT_VERSION = 1;
export const LONGEST_TIMEOUT = 2_000_000;

/** A type whose values must pass a test, which gives what to do about one that does not. */
function limited<Value>(type: KeyType<Value>, fixFor: (value: Value) => string | false): KeyType<Value> {
  const faultOf = (value: Value, name: string): string | undefined => {
    const fix = fixFor(value);
    return fix ? `${name} is ${quoted(String(value))}. ${fix}.` : undefined;
  };
  return { ...type, faultOf };
}

/** Git's rules for a ref's name; a leading dash would read as an option. */
const fixForRef = (name: string): string | false =>
  (name === '@' || /^[-/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(?:\/|$)|[/.]$/u.test(name)) &&
  'Git does not allow that name. Leave out spaces, a leading "-", a final "." or "/", ".." and any of ~^:?*[\\';

const REF_NAME = limited(TEXT, fixForRef);
const REF_PREFIX = limited(TEXT, (prefix) => fixForRef(`${prefix}x`));
const FOLDER = limited<string>({ is: 'non-empty text' }, (path) => !path && 'Name a directory');
const FLAG_OR_FOLDER = limited<boolean | string>(
  { is: 'boolean or text' },
  (value) => value === '' && 'Use true, false or a directory',
);
const VERSION = limited<number>(
  { is: 'version' },
  (version) => version > FORMAT_VERSION && 'This file is for a newer phaseline. Upgrade phaseline to read it',
);
const SECONDS = limited<number>({ is: 'seconds' }, (seconds) => {
  if (seconds > LONGEST_TIMEOUT) return `Use at most ${LONGEST_TIMEOUT} seconds`;
  return !(seconds > 0) && 'Use a number of seconds above 0';
});
const KILOBYTES: KeyType<number> = { is: 'kilobytes' };
const PATHS_OR_NONE: KeyType<readonly string[]> = { is: 'paths or []' };
/** `readSpec` turns `squash` into `merge_style: squash`. */
const LAND: KeyType<'merge' | 'push'> = { is: 'choice', names: ['merge', 'push', 'squash'] };

const OFF_OR_MOVED: Loosens<boolean | string> = {
  when: 'it is turned off or moved',
  notes: (name, before, now) => (before === false && now === true ? [] : ANY_CHANGE.notes(name, before, now)),
};
const NO_LONGER_PUSH = towardsLast(['push', 'merge'], 'land is no longer push, so work needs no pull request');

const safety = true;
const lenient = true;

export const SPEC_KEYS = {
  name: key(TEXT, "The project's name.", { loosens: 'never' }),
  format: key(VERSION, 'The version of the file format.', { default: FORMAT_VERSION, loosens: 'never' }),
  base_branch: key(
    REF_NAME,
    'The branch that phases land on; HEAD means the one that the root is on when a phase starts. Default: main, master, origin/HEAD, else the current branch.',
    { loosens: ANY_CHANGE, safety },
  ),
  branch_prefix: key(REF_PREFIX, "What a phase's branch name starts with.", { default: 'feature/', loosens: 'never' }),
  max_attempts: key(count(1), 'Failures after which a phase is locked.', { default: 3, loosens: RAISED, safety }),
  verify: key(TEXTS, 'Commands that must pass before any phase lands.', {
    default: [],
    loosens: COMMAND_REMOVED,
    safety,
  }),
  verify_timeout: key(SECONDS, 'Seconds that a verify command may take.', { default: 1800, loosens: RAISED }),
  verify_retries: key(count(0, 10), 'How often a failed verify command is run again.', {
    default: 0,
    loosens: RAISED,
    safety,
    lenient,
  }),
  checks: key(
    choice(['workspace', 'clean']),
    "Where verify runs: in a clean checkout of what will land, or in the phase's workspace, which marks each entry.",
    { default: 'clean', loosens: towardsLast(['clean', 'workspace'], 'checks are no longer clean'), safety, lenient },
  ),
  protect: key(
    PATHS_OR_NONE,
    "Globs of files whose change needs a person's review, besides the checks' own scripts, settings and tests. An empty list protects nothing.",
    { loosens: narrowed((globs) => globs?.length !== 0), safety, lenient },
  ),
  prove: key(PATHS, "Globs of test files. A phase's tests must fail on the base's code.", {
    default: [],
    loosens: narrowed((globs) => Boolean(globs?.length)),
    safety,
    lenient,
  }),
  setup: key(
    TEXTS,
    "Commands that make a worktree or the clean checkout fit to work in. Default: none in a worktree, and the toolchains' own install in the clean checkout.",
    { loosens: ANY_CHANGE, safety },
  ),
  // Not paths, since a project in a subfolder may be installed from the folders above it.
  setup_inputs: key(
    TEXTS,
    "Globs of all the files that setup reads. Without it, setup runs for every change, unless it is a toolchain's pure install.",
    { loosens: ANY_CHANGE, safety, lenient },
  ),
  teardown: key(TEXTS, 'Commands to run before a worktree is removed.', { default: [], loosens: ANY_CHANGE }),
  notify: key(
    TEXTS,
    'Commands to run with an event as JSON on stdin: review wanted, question, landed, failed, locked.',
    { default: [], loosens: ANY_CHANGE },
  ),
  copy: key(PATHS, 'Ignored files to copy into each new worktree.', { default: [], loosens: ANY_CHANGE }),
  scope: key(choice(['warn', 'enforce']), "What a change outside a phase's file_scope does.", {
    default: 'warn',
    loosens: towardsLast(['enforce', 'warn'], 'scope is no longer enforced'),
    safety,
  }),
  shared_files: key(PATHS, 'Files that never count as a conflict or as out of scope.', {
    default: [],
    loosens: { ...ITEM_ADDED, when: 'an item is added, under `scope: enforce`' },
  }),
  workspace: key(
    choice(['auto', 'worktree', 'root']),
    'Where a sequential phase is worked on. auto: in a worktree under run, and else in the root.',
    { default: 'auto', loosens: towardsLast(['worktree', 'auto', 'root']) },
  ),
  sandbox: key(
    choice(['auto', 'strict', 'off']),
    'How run confines agents: auto where the machine can, strict or not at all.',
    { default: 'auto', loosens: towardsLast(['strict', 'auto', 'off']), safety },
  ),
  sandbox_domains: key(TEXTS, 'Domains that agents and checks may reach under sandbox: strict.', {
    default: [],
    loosens: ITEM_ADDED,
  }),
  pass_env: key(TEXTS, 'Names of forge tokens that agents and checks are given all the same.', {
    default: [],
    loosens: ITEM_ADDED,
  }),
  worktree_dir: key(FOLDER, 'Where worktrees go.', { default: '.phaseline/worktrees', loosens: ANY_CHANGE }),
  reuse_worktrees: key(FLAG, 'A finished worktree keeps what setup made, and serves the next phase.', {
    default: false,
    loosens: TURNED_ON,
    lenient,
  }),
  require_approval: key(FLAG, 'A person approves each phase before it starts.', {
    default: false,
    synonyms: ['requiresapproval'],
    loosens: TURNED_OFF,
    safety,
  }),
  require_review: key(FLAG, 'A person approves the exact commit before it lands.', {
    default: false,
    synonyms: ['requiresreview'],
    loosens: TURNED_OFF,
    safety,
  }),
  history: key(FLAG_OR_FOLDER, 'Whether to keep the history of operations, or the directory to keep it in.', {
    default: true,
    loosens: OFF_OR_MOVED,
  }),
  remote: key(REF_NAME, 'The Git remote through which a team shares the plan. Off when absent.', {
    loosens: ANY_CHANGE,
    safety,
  }),
  land: key(
    LAND,
    'merge lands on the base; push publishes the verified branch for a pull request; squash is read as merge_style: squash.',
    { default: 'merge', loosens: NO_LONGER_PUSH, safety },
  ),
  forge: key(
    choice(FORGE_NAMES),
    `Where to open and follow pull requests: ${FORGE_NAMES.map((name) => FORGES[name].summary).join(', ')}.`,
    { loosens: ANY_CHANGE, lenient },
  ),
  merge_style: key(
    choice(['merge', 'squash']),
    'merge lands a phase by a --no-ff merge, squash as one ordinary commit.',
    { default: 'merge', loosens: 'never', lenient },
  ),
  commit_style: key(
    choice(['plain', 'conventional']),
    "conventional words phaseline's own commits as Conventional Commits.",
    { default: 'plain', loosens: 'never', lenient },
  ),
  audit_size: key(KILOBYTES, 'How many KB of the audit log stay in AGENTS.md.', { loosens: 'never', lenient }),
};

/** The front matter of SPEC.md, with defaults filled in. */
export type Rules = ValuesOf<typeof SPEC_KEYS>;
export type RuleName = keyof typeof SPEC_KEYS;

export const RULE_NAMES = Object.keys(SPEC_KEYS) as RuleName[];
export const DEFAULT_RULES = defaultsOf<unknown>(SPEC_KEYS) as Rules;

/** Each way in which one key lets more through than it did. */
export function looserRule(name: RuleName, before: Partial<Rules>, now: Partial<Rules>): string[] {
  const { loosens }: { loosens: Loosens<unknown> | 'never' } = SPEC_KEYS[name];
  // Without an enforced scope, no file is kept from landing anyway.
  if (loosens === 'never' || (name === 'shared_files' && before.scope !== 'enforce')) return [];
  return loosens.notes(name, before[name], now[name]);
}
