import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Checkout } from './checkout.js';
import type { GitConfig } from './config.js';
import type { GitOptions } from './run.js';

export const HOOK_TIMEOUT = 600_000;

/** The names of the hooks that the settings attach to an event, as Git 2.54 and later allow. */
export function configuredHooks(config: GitConfig, event: string): string[] {
  return config.entries.flatMap(([key, value]) => (value === event && /^hook\.(.+)\.event$/.exec(key)?.[1]) || []);
}

export function mayHaveHooks(checkout: Checkout, config: GitConfig, events: readonly string[]): boolean {
  const isSet = (event: string): boolean =>
    existsSync(join(checkout.commonDir, 'hooks', event)) || configuredHooks(config, event).length > 0;
  return config.get('core.hookspath') !== undefined || events.some(isSet);
}

/**
 * Git looks a relative `core.hooksPath` up in each worktree, and runs nothing where it is missing, as husky's ignored
 * folder is. Such a worktree borrows the root's hooks, and the installed programs that they call.
 */
export function borrowedHooks(
  root: Checkout,
  checkout: Checkout,
  config: GitConfig,
): Pick<GitOptions, 'config' | 'env'> {
  const path = config.get('core.hookspath');
  if (!path || isAbsolute(path) || existsSync(join(checkout.top, path)) || !existsSync(join(root.top, path))) return {};
  const PATH = [process.env.PATH, join(root.top, 'node_modules', '.bin')].join(delimiter);
  return { config: [`core.hooksPath=${join(root.top, path)}`], env: { PATH } };
}
