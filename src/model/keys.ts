import { isDeepStrictEqual } from 'node:util';
import { pathLeftOut } from './scope/scope.js';

/** What a row of the tables of keys says: its type, its traits and how it loosens. SPEC.md's table is in `rules.ts`, and a phase's in `phase.ts`. */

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

export type Traits<Value> = {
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

export type ValueOf<Row> = Row extends { type: KeyType<infer Value> } ? Value : never;

/** The object that a table's keys are read into. A key is always there if it is required or has a default. */
export type ValuesOf<Table> = Readonly<
  { [Name in AlwaysSet<Table>]: ValueOf<Table[Name]> } & {
    [Name in Exclude<keyof Table, AlwaysSet<Table>>]?: ValueOf<Table[Name]>;
  }
>;

type AlwaysSet<Table> = NamesWith<Table, { default: unknown } | { required: true }>;

/** The names of a table's keys that have a trait. */
export type NamesWith<Table, Trait> = { [Name in keyof Table]: Table[Name] extends Trait ? Name : never }[keyof Table];

export function defaultsOf<Value>(table: Readonly<Record<string, { type: unknown; default?: Value }>>) {
  const defaults = Object.entries(table).flatMap(([name, key]) =>
    key.default === undefined ? [] : [[name, key.default] as const],
  );
  return Object.fromEntries(defaults);
}

/** How a change of one key can let more land or leak. */
export interface Loosens<Value> {
  /** For the reference: which changes count. */
  when: string;
  /** Each way in which `now` lets more through than `before`. None means that it is the same or stricter. */
  notes(key: string, before: Value, now: Value): string[];
}

/** For a key of which no change can be shown to be stricter. The note leaves out the values, which may hold a secret. */
export const ANY_CHANGE: Loosens<unknown> = {
  when: 'it changes at all',
  notes: (key, before, now) => (isDeepStrictEqual(before, now) ? [] : [`${key} was changed`]),
};

export const RAISED: Loosens<number> = {
  when: 'it is raised',
  notes: (key, before, now) => (now > before ? [`${key} raised ${before} → ${now}`] : []),
};

export const LOWERED: Loosens<number> = {
  when: 'it is lowered',
  notes: (key, before, now) => (now < before ? [`${key} lowered ${before} → ${now}`] : []),
};

export const TURNED_OFF: Loosens<boolean> = {
  when: 'it is turned off',
  notes: (key, before, now) => (before && !now ? [`${key} was turned off`] : []),
};

export const TURNED_ON: Loosens<boolean | undefined> = {
  when: 'it is turned on',
  notes: (key, before, now) => (now && !before ? [`${key} was turned on`] : []),
};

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
  return {
    when: 'it covers less',
    notes(key, before, now) {
      if (isOn(before) && !isOn(now)) return [`${key} was turned off`];
      const path = pathLeftOut(before ?? [], now ?? []);
      return path === undefined ? [] : [`${key} no longer covers ${path}`];
    },
  };
}

/** For a choice whose values are given from the strictest to the loosest. */
export function towardsLast(values: Texts, note?: string): Loosens<string> {
  return {
    when: `it moves along ${values.map((value) => `\`${value}\``).join(' → ')}`,
    notes: (key, before, now) =>
      values.indexOf(now) > values.indexOf(before) ? [note ?? `${key} went from ${before} to ${now}`] : [],
  };
}
