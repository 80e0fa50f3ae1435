import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Checkout } from './checkout.js';
import { tryGit } from './run.js';

export type ConfigEntry = readonly [file: string, key: string, value: string];

export interface GitConfig {
  /** Section and key names are in lower case. */
  get(key: string): string | undefined;
  isOn(key: string): boolean;
  /** Every setting in Git's order, with each value of a key that has several. */
  entries: readonly (readonly [key: string, value: string])[];
  /** The settings that stand in a file. */
  origins: readonly ConfigEntry[];
}

interface CachedConfig {
  files: string[];
  contents: string;
  config: GitConfig;
}

const readings = new Map<string, CachedConfig>();

function contentsOf(files: readonly string[]): string {
  return files.map((file) => (existsSync(file) ? readFileSync(file, 'utf8') : '')).join('\0');
}

/** The repository's settings. Git is asked again only when one of the files behind them has changed. */
export async function readConfig(checkout: Checkout): Promise<GitConfig> {
  const known = readings.get(checkout.gitDir);
  if (known && contentsOf(known.files) === known.contents) return known.config;
  const files = new Set([
    process.env.GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig'),
    join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'git', 'config'),
    join(checkout.gitDir, 'config.worktree'),
  ]);
  const entries: [string, string][] = [];
  const origins: ConfigEntry[] = [];
  const fields = (await checkout.git(['config', '--list', '--show-origin', '-z'])).split('\0');
  for (let i = 0; i + 1 < fields.length; i += 2) {
    const [key = '', ...value] = (fields[i + 1] ?? '').split('\n');
    const text = value.length > 0 ? value.join('\n') : 'true';
    entries.push([key, text]);
    if (!fields[i]?.startsWith('file:')) continue;
    const file = resolve(checkout.top, fields[i]?.slice(5) ?? '');
    files.add(file);
    origins.push([file, key, text]);
  }
  const values = new Map(entries);
  const config: GitConfig = {
    entries,
    origins,
    get: (key) => values.get(key),
    isOn: (key) => /^(true|yes|on|1)$/i.test(values.get(key) ?? ''),
  };
  // A condition on the branch can change the answer with no file changing.
  if (![...values.keys()].some((key) => key.startsWith('includeif.onbranch'))) {
    readings.set(checkout.gitDir, { files: [...files], contents: contentsOf([...files]), config });
  }
  return config;
}

/** Gives a key exactly these values in one file. */
export async function setConfigIn(
  checkout: Checkout,
  file: string,
  key: string,
  values: readonly string[],
): Promise<void> {
  const [first, ...more] = values;
  const change = first === undefined ? ['--unset-all', '--', key] : ['--replace-all', '--', key, first];
  await checkout.git(['config', '--file', file, ...change]);
  for (const value of more) await checkout.git(['config', '--file', file, '--add', '--', key, value]);
}

/** Sets a key for this repository. */
export async function setConfig(checkout: Checkout, key: string, value: string): Promise<void> {
  await checkout.git(['config', '--local', key, value]);
}

/** A remote's address, after any `insteadOf`. */
export function remoteUrl(checkout: Checkout, remote: string): Promise<string> {
  return checkout.git(['remote', 'get-url', '--', remote]);
}

/** `Name <address>`, if Git knows both an author and a committer. */
export async function identityOf(checkout: Checkout): Promise<string | undefined> {
  const [author, committer] = await Promise.all(
    ['AUTHOR', 'COMMITTER'].map((role) => checkout.ask(['var', `GIT_${role}_IDENT`])),
  );
  return committer && author?.replace(/>[^>]*$/, '>');
}

/** Git's version, or what it says instead. */
export async function gitVersion(): Promise<{ version?: string; error: string }> {
  const { stdout, stderr } = await tryGit('.', ['version']);
  return { version: /\d+\.\d+(\.\d+)?/.exec(String(stdout))?.[0], error: stderr.trim() };
}
