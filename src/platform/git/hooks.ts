import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { Checkout } from './checkout.js';
import { type GitConfig, readConfig } from './config.js';
import { type GitOptions, type GitResult, outputOf } from './run.js';
import { scratchPath } from './scratch.js';

export const HOOK_TIMEOUT = 600_000;

/** The names of the hooks that the settings attach to an event, as Git 2.54 and later allow. */
function configuredHooks(config: GitConfig, event: string): string[] {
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

/** A hook that Git would have run after a command, kept for when the project's lock is free. */
export interface LateHook {
  event: 'post-checkout' | 'post-merge';
  top: string;
  args: string[];
}

const due = new WeakMap<Checkout, LateHook[]>();

/** The hooks that were put off since this was last asked. The caller holds the lock. */
export function takeLateHooks(root: Checkout): LateHook[] {
  return due.get(root)?.splice(0) ?? [];
}

function hooksFolder(root: Checkout, checkout: Checkout, config: GitConfig): string {
  const path = config.get('core.hookspath')?.replace(/^~(?=\/)/, () => homedir());
  if (path === undefined) return join(root.commonDir, 'hooks');
  return resolve(existsSync(resolve(checkout.top, path)) ? checkout.top : root.top, path);
}

/** What else a switch or a fast-forward runs. These are part of the command, and the first may refuse it. */
const PROMPT_HOOKS = ['reference-transaction', 'post-index-change', 'pre-auto-gc'];

const OPTIONS = { hooks: true, config: ['core.quotePath=false'] };

/** Git has no switch for a single hook, so it is shown a folder that leads only to the others. */
async function tryWithout(
  checkout: Checkout,
  args: readonly string[],
  { folder, names }: { folder: string; names: readonly string[] },
): Promise<GitResult> {
  const others = scratchPath(checkout, 'other-hooks');
  try {
    mkdirSync(others);
    for (const hook of PROMPT_HOOKS.filter((name) => existsSync(join(folder, name)))) {
      const script = `#!/bin/sh\n[ ! -x "$PHASELINE_HOOKS/${hook}" ] || exec "$PHASELINE_HOOKS/${hook}" "$@"\n`;
      writeFileSync(join(others, hook), script, { mode: 0o755 });
    }
    const config = [
      ...OPTIONS.config,
      `core.hooksPath=${others}`,
      ...names.map((name) => `hook.${name}.enabled=false`),
    ];
    return await checkout.try(args, { ...OPTIONS, config, env: { PHASELINE_HOOKS: folder } });
  } finally {
    rmSync(others, { recursive: true, force: true });
  }
}

/**
 * Runs a command that checks files out, in the root or `inside` another checkout, and puts off the hook that follows
 * it. `fills` is the new worktree that the command gives its first files.
 */
export async function tryCheckout(
  root: Checkout,
  args: readonly string[],
  { inside = root, fills }: { inside?: Checkout; fills?: string } = {},
): Promise<GitResult> {
  const event = args[0] === 'merge' ? 'post-merge' : 'post-checkout';
  const config = await readConfig(root);
  const [folder, names] = [hooksFolder(root, inside, config), configuredHooks(config, event)];
  if (names.length === 0 && !existsSync(join(folder, event))) return inside.try(args, OPTIONS);
  const before = fills ? undefined : await inside.resolve('HEAD');
  const result = await tryWithout(inside, args, { folder, names });
  const top = fills ?? inside.top;
  const after = result.code === 0 && (await Checkout.at(top)?.resolve('HEAD'));
  if (!after) return result;
  const hookArgs = event === 'post-merge' ? ['0'] : [before ?? '0'.repeat(after.length), after, '1'];
  due.set(root, [...takeLateHooks(root), { event, top, args: hookArgs }]);
  return result;
}

/** Gives what the hook printed, if it failed. A worktree that has been removed since has no use for it. */
export async function runLateHook(root: Checkout, { event, top, args }: LateHook): Promise<string | undefined> {
  const checkout = Checkout.at(top);
  if (!checkout) return undefined;
  const borrowed = borrowedHooks(root, checkout, await readConfig(root));
  const options: GitOptions = { ...borrowed, hooks: true, timeout: HOOK_TIMEOUT };
  const result = await checkout.try(['hook', 'run', '--ignore-missing', event, '--', ...args], options);
  return result.code === 0 ? undefined : outputOf(result).slice(-1000) || '(it printed nothing)';
}
