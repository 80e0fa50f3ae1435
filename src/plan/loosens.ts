import { isDeepStrictEqual } from 'node:util';
import type { Texts } from './key.js';
import { pathLeftOut } from './scope.js';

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
