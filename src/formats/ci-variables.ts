import { posix } from 'node:path';
import type { Json } from '../plan/json.js';
import { shellWord } from '../plan/shell-words.js';
import { entriesIn, valueAt } from '../toolchains/folder.js';

/** The variables that CI gives a command. */
export interface CiVariables {
  /** Those that can be set here, as a shell line begins with them. */
  variables: string;
  /** The names of the others. */
  unset: string[];
}

/** Stands for the repository's top level in a value. */
export const TOP_LEVEL = '$GITHUB_WORKSPACE';

const IN_REPOSITORY = /(?:\$\{\{\s*github\.workspace\s*\}\}|\$\{?(?:GITHUB_WORKSPACE|CI_PROJECT_DIR)\}?)([^:\s]*)/g;
/** These serve CI's own machine, logs and caches. */
const OF_CI_ITSELF = /COLOR|TOKEN|CACHE|_(?:HOME|VERSION)$|^(?:GIT|DOCKER|RUSTUP|PIP|CARGO)_/i;

/** The variables under a key of each of these settings. A later one wins. */
export function variablesIn(key: string, ...settings: (Json | undefined)[]): Record<string, string> {
  const entries = settings.flatMap((each) => entriesIn(valueAt(each, key)));
  return Object.fromEntries(entries.map(([name, value]) => [name, String(valueAt(value, 'value') ?? value ?? '')]));
}

/** For a command that runs in `dir`. A path in the repository becomes relative, so that it holds in any checkout. */
export function variablesFor(env: Record<string, string>, dir: string): CiVariables {
  const found: CiVariables = { variables: '', unset: [] };
  for (const [name, given] of Object.entries(env)) {
    if (!/^\w+$/.test(name) || OF_CI_ITSELF.test(name)) continue;
    const value = given.replace(IN_REPOSITORY, (_, path: string) => posix.relative(`/${dir}`, `/${path}`) || '.');
    if (/\$|^[/~]/.test(value) || process.platform === 'win32') found.unset.push(name);
    else found.variables += `${name}=${shellWord(value)} `;
  }
  return found;
}
