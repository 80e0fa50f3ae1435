// What a key's row says: its type, its traits and how it loosens. A phase's table is in `phase.ts`.
import { isDeepStrictEqual } from 'node:util';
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
