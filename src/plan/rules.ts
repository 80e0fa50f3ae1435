import * as z from 'zod';
import {
  ANY_CHANGE,
  COMMAND_REMOVED,
  ITEM_ADDED,
  type Loosens,
  narrowed,
  RAISED,
  TURNED_OFF,
  TURNED_ON,
  towardsLast,
} from './loosens.js';

export const FORMAT_VERSION = 1;

/** How what a person types is turned into a key's plain spelling. */
export type Syntax =
  | { is: 'text' | 'texts' | 'paths' | 'paths or []' | 'boolean' | 'boolean or text' | 'seconds' | 'kilobytes' }
  | { is: 'whole number'; least: number; most?: number }
  | { is: 'choice'; names: readonly string[] };

/** A key's type. `schema` judges the plain spelling; `value` is never set, and only names the type that is read. */
type KeyType<Value> = { syntax: Syntax; schema: z.ZodType; value?: Value };

/** Git's rules for a ref's name; a leading dash would read as an option. */
function isRefName(name: string): boolean {
  return name !== '@' && !/^[-/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(?:\/|$)|[/.]$/u.test(name);
}

const NOT_A_REF =
  'Git does not allow that name. Leave out spaces, a leading "-", a final "." or "/", ".." and any of ~^:?*[\\';

const text = (schema = z.string()): KeyType<string> => ({ syntax: { is: 'text' }, schema });
const list = (is: 'texts' | 'paths' | 'paths or []'): KeyType<readonly string[]> => ({
  syntax: { is },
  schema: z.union([z.string(), z.array(z.string())]),
});
const amount = (is: 'seconds' | 'kilobytes', schema: z.ZodType): KeyType<number> => ({ syntax: { is }, schema });
const count = (least: number, most?: number): KeyType<number> => ({
  syntax: { is: 'whole number', least, most },
  schema: most === undefined ? z.int().min(least) : z.int().min(least).max(most),
});
/** `former` are names that are read as another key's value. */
const choice = <const Name extends string>(names: readonly Name[], former: readonly string[] = []): KeyType<Name> => ({
  syntax: { is: 'choice', names: [...names, ...former] },
  schema: z.enum([...names, ...former]),
});
const [TEXTS, PATHS, REF_NAME] = [list('texts'), list('paths'), text(z.string().refine(isRefName, NOT_A_REF))];
const FLAG: KeyType<boolean> = { syntax: { is: 'boolean' }, schema: z.boolean() };

export type RuleKey<Value> = Omit<KeyType<Value>, 'value'> & {
  default: Value;
  description: string;
  /** `never` is for a key that bears neither on what may land nor on what leaks. */
  loosens: Loosens<Value> | 'never';
  /** More would land or leak if it were not read, so a mistake in it stops every landing. */
  safety?: true;
  /** A file may have used the name for something of its own before it was ours, so it opens with a strange value. */
  later?: true;
};

type Traits<Value> = Pick<RuleKey<Value>, 'loosens' | 'safety' | 'later'>;

function key<Value>(type: KeyType<Value>, usual: NoInfer<Value>, traits: Traits<NoInfer<Value>>, description: string) {
  return { ...type, ...traits, default: usual, description } as RuleKey<Value>;
}

/** A key without a default. */
function optional<Value>(type: KeyType<Value>, traits: Traits<NoInfer<Value> | undefined>, description: string) {
  return key<Value | undefined>(type, undefined, traits, description);
}

const FREE = { loosens: 'never' } as const;
const safety = true;
const later = true;

/** The table of SPEC.md's keys. The type, the defaults, the reader, the schema and the reference all follow from it. */
export const SPEC_KEYS = {
  name: optional(text(), FREE, "The project's name."),
  format: key(
    {
      ...count(1),
      schema: z.int().min(1).max(FORMAT_VERSION, 'This file is for a newer phaseline. Upgrade phaseline to read it'),
    },
    FORMAT_VERSION,
    FREE,
    'The version of the file format.',
  ),
  base_branch: optional(
    REF_NAME,
    { loosens: ANY_CHANGE, safety },
    'The branch that phases land on; HEAD means the one that the root is on when a phase starts. Default: main, master, origin/HEAD, else the current branch.',
  ),
  branch_prefix: key(
    text(z.string().refine((prefix) => isRefName(`${prefix}x`), NOT_A_REF)),
    'feature/',
    FREE,
    "What a phase's branch name starts with.",
  ),
  max_attempts: key(count(1), 3, { loosens: RAISED, safety }, 'Failures after which a phase is locked.'),
  verify: key(TEXTS, [], { loosens: COMMAND_REMOVED, safety }, 'Commands that must pass before any phase lands.'),
  verify_timeout: key(
    amount(
      'seconds',
      z.number().positive('Use a number of seconds above 0').max(2_000_000, 'Use at most 2000000 seconds'),
    ),
    1800,
    { loosens: RAISED },
    'Seconds that a verify command may take.',
  ),
  verify_retries: key(
    count(0, 10),
    0,
    { loosens: RAISED, safety, later },
    'How often a failed verify command is run again.',
  ),
  checks: key(
    choice(['workspace', 'clean']),
    'clean',
    { loosens: towardsLast(['clean', 'workspace'], 'checks are no longer clean'), safety, later },
    "Where verify runs: in a clean checkout of what will land, or in the phase's workspace, which marks each entry.",
  ),
  protect: optional(
    list('paths or []'),
    { loosens: narrowed((globs) => globs?.length !== 0), safety, later },
    "Globs of files whose change needs a person's review, besides the checks' own scripts, settings and tests. An empty list protects nothing.",
  ),
  prove: key(
    PATHS,
    [],
    { loosens: narrowed((globs) => Boolean(globs?.length)), safety, later },
    "Globs of test files. A phase's tests must fail on the base's code.",
  ),
  setup: optional(
    TEXTS,
    { loosens: ANY_CHANGE, safety },
    "Commands that make a worktree or the clean checkout fit to work in. Default: none in a worktree, and the toolchains' own install in the clean checkout.",
  ),
  // Not paths, since a project in a subfolder may be installed from the folders above it.
  setup_inputs: optional(
    TEXTS,
    { loosens: ANY_CHANGE, safety, later },
    "Globs of all the files that setup reads. Without it, setup runs for every change, unless it is a toolchain's pure install.",
  ),
  teardown: key(TEXTS, [], { loosens: ANY_CHANGE }, 'Commands to run before a worktree is removed.'),
  notify: key(
    TEXTS,
    [],
    { loosens: ANY_CHANGE },
    'Commands to run with an event as JSON on stdin: review wanted, question, landed, failed, locked.',
  ),
  copy: key(PATHS, [], { loosens: ANY_CHANGE }, 'Ignored files to copy into each new worktree.'),
  scope: key(
    choice(['warn', 'enforce']),
    'warn',
    { loosens: towardsLast(['enforce', 'warn'], 'scope is no longer enforced'), safety },
    "What a change outside a phase's file_scope does.",
  ),
  shared_files: key(
    PATHS,
    [],
    { loosens: { ...ITEM_ADDED, when: 'an item is added, under `scope: enforce`' } },
    'Files that never count as a conflict or as out of scope.',
  ),
  workspace: key(
    choice(['auto', 'worktree', 'root']),
    'auto',
    { loosens: towardsLast(['worktree', 'auto', 'root']) },
    'Where a sequential phase is worked on. auto: in a worktree under run, and else in the root.',
  ),
  sandbox: key(
    choice(['auto', 'strict', 'off']),
    'auto',
    { loosens: towardsLast(['strict', 'auto', 'off']), safety },
    'How run confines agents: auto where the machine can, strict or not at all.',
  ),
  sandbox_domains: key(
    TEXTS,
    [],
    { loosens: ITEM_ADDED },
    'Domains that agents and checks may reach under sandbox: strict.',
  ),
  pass_env: key(
    TEXTS,
    [],
    { loosens: ITEM_ADDED },
    'Names of forge tokens that agents and checks are given all the same.',
  ),
  worktree_dir: key(
    text(z.string().min(1, 'Name a directory')),
    '.phaseline/worktrees',
    { loosens: ANY_CHANGE },
    'Where worktrees go.',
  ),
  reuse_worktrees: key(
    FLAG,
    false,
    { loosens: TURNED_ON, later },
    'A finished worktree keeps what setup made, and serves the next phase.',
  ),
  require_approval: key(FLAG, false, { loosens: TURNED_OFF, safety }, 'A person approves each phase before it starts.'),
  require_review: key(
    FLAG,
    false,
    { loosens: TURNED_OFF, safety },
    'A person approves the exact commit before it lands.',
  ),
  history: key<boolean | string>(
    {
      syntax: { is: 'boolean or text' },
      schema: z.union([z.boolean(), z.string().min(1, 'Use true, false or a directory')]),
    },
    true,
    {
      loosens: {
        when: 'it is turned off or moved',
        notes: (name, before, now) => (before === false && now === true ? [] : ANY_CHANGE.notes(name, before, now)),
      },
    },
    'Whether to keep the history of operations, or the directory to keep it in.',
  ),
  remote: optional(
    REF_NAME,
    { loosens: ANY_CHANGE, safety },
    'The Git remote through which a team shares the plan. Off when absent.',
  ),
  land: key(
    choice(['merge', 'push'], ['squash']),
    'merge',
    { loosens: towardsLast(['push', 'merge'], 'land is no longer push, so work needs no pull request'), safety },
    'merge lands on the base; push publishes the verified branch for a pull request; squash is read as merge_style: squash.',
  ),
  forge: optional(
    choice(['github', 'gitea']),
    { loosens: ANY_CHANGE, later },
    'Where to open and follow pull requests: GitHub through gh, Gitea or Forgejo with GITEA_TOKEN.',
  ),
  merge_style: key(
    choice(['merge', 'squash']),
    'merge',
    { ...FREE, later },
    'merge lands a phase by a --no-ff merge, squash as one ordinary commit.',
  ),
  commit_style: key(
    choice(['plain', 'conventional']),
    'plain',
    { ...FREE, later },
    "conventional words phaseline's own commits as Conventional Commits.",
  ),
  audit_size: optional(
    amount('kilobytes', z.number().min(0)),
    { ...FREE, later },
    'How many KB of the audit log stay in AGENTS.md.',
  ),
};

export type RuleName = keyof typeof SPEC_KEYS;
type ValueOf<Name extends RuleName> = (typeof SPEC_KEYS)[Name]['default'];
type OptionalName = { [Name in RuleName]: undefined extends ValueOf<Name> ? Name : never }[RuleName];

/** The front matter of SPEC.md, with defaults filled in. */
export type Rules = Readonly<
  { [Name in Exclude<RuleName, OptionalName>]: ValueOf<Name> } & { [Name in OptionalName]?: ValueOf<Name> }
>;

export const RULE_NAMES = Object.keys(SPEC_KEYS) as RuleName[];

export const DEFAULT_RULES = Object.fromEntries(
  RULE_NAMES.flatMap((name) => (SPEC_KEYS[name].default === undefined ? [] : [[name, SPEC_KEYS[name].default]])),
) as Rules;

/** Each way in which one key lets more through than it did. */
export function looserRule(name: RuleName, before: Partial<Rules>, now: Partial<Rules>): string[] {
  const { loosens }: RuleKey<unknown> = SPEC_KEYS[name];
  // Without an enforced scope, no file is kept from landing anyway.
  if (loosens === 'never' || (name === 'shared_files' && before.scope !== 'enforce')) return [];
  return loosens.notes(name, before[name], now[name]);
}
