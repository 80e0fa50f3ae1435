import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Checkout } from './checkout.js';

export interface GitConfig {
  /** Section and key names are in lower case. */
  get(key: string): string | undefined;
  isOn(key: string): boolean;
  /** Every setting in Git's order, with each value of a key that has several. */
  entries: readonly (readonly [key: string, value: string])[];
}

interface Reading {
  files: string[];
  contents: string;
  config: GitConfig;
}

const readings = new Map<string, Reading>();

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
  const fields = (await checkout.git(['config', '--list', '--show-origin', '-z'])).split('\0');
  for (let i = 0; i + 1 < fields.length; i += 2) {
    const [key = '', ...value] = (fields[i + 1] ?? '').split('\n');
    entries.push([key, value.length > 0 ? value.join('\n') : 'true']);
    if (fields[i]?.startsWith('file:')) files.add(resolve(checkout.top, fields[i]?.slice(5) ?? ''));
  }
  const values = new Map(entries);
  const config: GitConfig = {
    entries,
    get: (key) => values.get(key),
    isOn: (key) => /^(true|yes|on|1)$/i.test(values.get(key) ?? ''),
  };
  // A condition on the branch can change the answer with no file changing.
  if (![...values.keys()].some((key) => key.startsWith('includeif.onbranch'))) {
    readings.set(checkout.gitDir, { files: [...files], contents: contentsOf([...files]), config });
  }
  return config;
}
