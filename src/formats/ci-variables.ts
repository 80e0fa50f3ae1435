import { posix } from 'node:path';
import type { Json } from '../plan/json.js';
import { shellWord } from '../plan/shell-words.js';
import { entriesIn, valueAt } from '../toolchains/folder.js';
import { TOOLCHAINS } from '../toolchains/index.js';

/** The variables that CI gives a command. */
export interface CiVariables {
  /** Those that are set here too, as a shell line begins with them. */
  variables: string;
  /** The names of the others. */
  unset: string[];
}

/** A variable that is there without a value is one that CI has, and that is not to be set here. */
export type CiEnvironment = Record<string, string | undefined>;

/** Stands for the repository's top level in a value. */
export const TOP_LEVEL = '$GITHUB_WORKSPACE';

const TOP_LEVELS = /\$\{\{\s*github\.workspace\s*\}\}|\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\b\}?/;
const FOR_TESTS = TOOLCHAINS.flatMap(({ testVariables = [], searchPaths = [] }) => [...testVariables, ...searchPaths]);

/** A step's own variables. */
export function variablesIn(variables: Json | undefined): CiEnvironment {
  const entries = entriesIn(variables).filter(([name]) => /^\w+$/.test(name) && !name.includes('COLOR'));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(valueAt(value, 'value') ?? value ?? '')]));
}

/** Those of a whole workflow or job, a later one winning. Most of them serve CI's own machine, caches and services. */
export function sharedVariablesIn(...levels: (Json | undefined)[]): CiEnvironment {
  const isForTests = (name: string): boolean => /_ENV$|^TZ$/.test(name) || FOR_TESTS.includes(name);
  const entries = levels.flatMap((level) => Object.entries(variablesIn(level)));
  return Object.fromEntries(entries.map(([name, value]) => [name, isForTests(name) ? value : undefined]));
}

/** For a command that runs in `dir`. A path in the repository leads into whichever checkout that is in. */
export function variablesFor(env: CiEnvironment, dir: string): CiVariables {
  const found: CiVariables = { variables: '', unset: [] };
  const top = ['"$PWD"', posix.relative(`/${dir}`, '/')].filter(Boolean).join('/');
  for (const [name, value] of Object.entries(env)) {
    const parts = value?.split(TOP_LEVELS);
    if (!parts || parts.some((part) => part.includes('$')) || process.platform === 'win32') found.unset.push(name);
    else found.variables += `${name}=${parts.map((part) => part && shellWord(part)).join(top)} `;
  }
  return found;
}
