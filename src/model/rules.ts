// What a key's row says: its type, its traits and how it loosens. A phase's table is in `phase.ts`.
import { isDeepStrictEqual } from 'node:util';
import { FORGE_NAMES, FORGES } from './forges.js';
import { quoted } from './names.js';
import { pathLeftOut } from './scope/scope.js';

/** How a value is typed. Each kind has a reader and a JSON schema. */
export type ValueSyntax =
  | { is: 'text' | 'non-empty text' | 'texts' | 'id' | 'ids' | 'paths' | 'paths or []' }
  | { is: 'boolean' | 'boolean or text' | 'text or mapping' | 'seconds' | 'kilobytes' | 'priority' | 'version' }
  | { is: 'whole number'; least: number; most?: number }
  | { is: 'choice'; names: readonly string[]; synonyms?: Readonly<Record<string, string>> };

export type KeyType<Value> = ValueSyntax & {
  /** What is wrong with a value that was read, as a message. */
  faultOf?(value: Value, key: string): string | undefined;
  /** Never set: it only carries the type of the value. */
  value?: Value;
};

export type Texts = readonly string[];

export const TEXT: KeyType<string> = { is: 'text' };
export const TEXTS: KeyType<Texts> = { is: 'texts' };
export const PATHS: KeyType<Texts> = { is: 'paths' };
export const FLAG: KeyType<boolean> = { is: 'boolean' };

export const count = (least: number, most?: number): KeyType<number> => ({ is: 'whole number', least, most });

/** `synonyms` are in lower case, without spaces, dashes or underscores. */
export function choice<const Name extends string>(
  names: readonly Name[],
  synonyms?: Readonly<Record<string, NoInfer<Name>>>,
): KeyType<Name> {
  return { is: 'choice', names, synonyms };
}

type Traits<Value> = {
  default?: Value;
  /** Other names for the key, in lower case and without separators. */
  synonyms?: Texts;
  /** More would land or leak if the key were not read, so a mistake in it stops every landing. */
  safety?: true;
  /**
   * A value that cannot be read is a warning, not an error, since a file may use the name for something of its own.
   * Give this to every new key, or such files would stop opening.
   */
  lenient?: true;
};

export type Key<Value = unknown> = Traits<Value> & { type: KeyType<Value>; description: string };

/** `never` is for a key that bears neither on what may land nor on what leaks. The last three are a phase's alone. */
type Loosening<Value> = 'never' | Loosens<Value> | { rule: string } | { with: string } | { inPlan: true };

export function key<Value, const Own extends Traits<NoInfer<Value>> & { loosens: Loosening<NoInfer<Value>> }>(
  type: KeyType<Value>,
  description: string,
  traits: Own,
): { type: KeyType<Value>; description: string } & Own {
  return { type, description, ...traits };
}

export type ValueOf<Row> = Row extends { type: KeyType<infer Value> } ? Value : never;

/** The object that a table's keys are read into. A key is always there if it is required or has a default. */
export type ValuesOf<Table> = Readonly<
  { [Name in AlwaysSet<Table>]: ValueOf<Table[Name]> } & {
    [Name in Exclude<keyof Table, AlwaysSet<Table>>]?: ValueOf<Table[Name]>;
  }
>;

type AlwaysSet<Table> = NamesWith<Table, { default: unknown } | { required: true }>;

export type NamesWith<Table, Trait> = { [Name in keyof Table]: Table[Name] extends Trait ? Name : never }[keyof Table];

export function defaultsOf<Value>(table: Readonly<Record<string, { type: unknown; default?: Value }>>) {
  const rows = Object.entries(table).filter(([, row]) => row.default !== undefined);
  return Object.fromEntries(rows.map(([name, row]) => [name, row.default]));
}

/** How a change of one key can let more land or leak. */
export interface Loosens<Value> {
  /** For the reference: which changes count. */
  when: string;
  /** Each way in which `now` lets more through than `before`. None means that it is the same or stricter. */
  notes(key: string, before: Value, now: Value): string[];
}

/** `noteOn` gives what follows the key's name in the one note. */
function loosensIf<Value>(when: string, noteOn: (before: Value, now: Value) => string | false): Loosens<Value> {
  return { when, notes: (key, before, now) => [noteOn(before, now)].flatMap((note) => (note ? `${key} ${note}` : [])) };
}

/** For a key of which no change can be shown to be stricter. The note leaves out the values, which may hold a secret. */
export const ANY_CHANGE = loosensIf('it changes at all', (was, now) => !isDeepStrictEqual(was, now) && 'was changed');
export const RAISED = loosensIf<number>('it is raised', (was, now) => now > was && `raised ${was} → ${now}`);
export const LOWERED = loosensIf<number>('it is lowered', (was, now) => now < was && `lowered ${was} → ${now}`);
export const TURNED_OFF = loosensIf<boolean>('it is turned off', (was, now) => was && !now && 'was turned off');
export const TURNED_ON = loosensIf('it is turned on', (was, now) => Boolean(now) && !was && 'was turned on');

export const COMMAND_REMOVED: Loosens<Texts> = {
  when: 'a command is removed or reworded',
  notes: (key, before, now) =>
    before.filter((each) => !now.includes(each)).map((each) => `${key} "${each}" was removed`),
};

export const ITEM_ADDED: Loosens<Texts> = {
  when: 'an item is added',
  notes: (key, before, now) =>
    now.filter((each) => !before.includes(each)).map((each) => `"${each}" was added to ${key}`),
};

/** For globs whose files are held to more. `isOn` tells whether the key asks for anything at all. */
export function narrowed(isOn: (globs: Texts | undefined) => boolean): Loosens<Texts | undefined> {
  return loosensIf('it covers less', (before, now) => {
    if (isOn(before) && !isOn(now)) return 'was turned off';
    const path = pathLeftOut(before ?? [], now ?? []);
    return path !== undefined && `no longer covers ${path}`;
  });
}

/** For a choice whose values are given from the strictest to the loosest. */
export function towardsLast(values: Texts, note?: string): Loosens<string> {
  return {
    when: `it moves along ${values.map((value) => `\`${value}\``).join(' → ')}`,
    notes: (key, before, now) =>
      values.indexOf(now) > values.indexOf(before) ? [note ?? `${key} went from ${before} to ${now}`] : [],
  };
}

/** The table of SPEC.md's keys. `Rules`, the defaults, the reader, the JSON schema and the reference follow from it. */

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
    "Where verify runs: in a clean checkout of what will land, or in the phase's workspace, which marks each audit record.",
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
