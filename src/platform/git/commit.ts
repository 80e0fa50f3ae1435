import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AGAIN, advice, Refusal } from '../../model/refusal.js';
import { withheldTokens } from '../process/environment.js';
import { maskSecrets } from '../secrets/mask.js';
import type { Checkout } from './checkout.js';
import { SIGNING_TIMEOUT } from './commit-tree.js';
import { noteParent } from './commits.js';
import { readConfig } from './config.js';
import { borrowedHooks, HOOK_TIMEOUT, mayHaveHooks } from './hooks.js';
import { guardHooks, guardMerge } from './interrupted.js';
import { literal } from './pathspec.js';
import { type GitOptions, type GitResult, gitFailure, outputOf } from './run.js';
import { MOST_ARGUMENTS, stage } from './staging.js';
import type { StatusEntry } from './status.js';

/** How to run a command that commits as the user would. `root` is asked for the settings, which worktrees share. */
async function asUser(root: Checkout, checkout: Checkout): Promise<GitOptions & { hasHooks: boolean }> {
  const config = await readConfig(root);
  const hasHooks = mayHaveHooks(root, config, ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit']);
  const signingOnly = config.isOn('commit.gpgsign') && !hasHooks;
  return {
    ...borrowedHooks(root, checkout, config),
    hooks: true,
    hasHooks,
    timeout: signingOnly ? SIGNING_TIMEOUT : HOOK_TIMEOUT,
  };
}

/** A commit's hooks often run the tests, which an agent wrote, so they have no more forge tokens than a check has. */
function withoutTokens<T extends GitOptions>(options: T, passEnv: readonly string[]): T {
  const blanks = Object.fromEntries(withheldTokens(passEnv).map((name) => [name, '']));
  return { ...options, env: { ...options.env, ...blanks } };
}

/** Stages the entries and commits the index, with the user's hooks, identity and signing. Undefined when there was nothing to commit. */
export async function commitIndex(
  root: Checkout,
  checkout: Checkout,
  message: string,
  entries: readonly StatusEntry[] = [],
  spared: readonly string[] = [],
  passEnv: readonly string[] = [],
): Promise<{ commit: string; hooked: boolean } | undefined> {
  const options = withoutTokens(await asUser(root, checkout), passEnv);
  const before = await checkout.resolve('HEAD');
  // Edits of tracked files can be staged by the commit itself, which saves a process.
  const isEdit = ({ unstaged, submodule }: StatusEntry): boolean => unstaged === 'M' && !submodule;
  const along =
    !options.hasHooks &&
    entries.length > 0 &&
    entries.length <= MOST_ARGUMENTS &&
    entries.every(isEdit) &&
    !(await checkout.unfinished());
  if (!along) await stage(checkout, entries);
  const included = along ? ['--include', '--', ...entries.map(({ path }) => literal(path))] : [];
  const args = ['commit', '-q', '--cleanup=whitespace', '-F', '-', ...included];
  // Asking whether to repack is a process of its own, and one commit in sixteen is often enough.
  const config = [...(options.config ?? []), ...(before?.endsWith('0') ? [] : ['maintenance.auto=false'])];
  const run = (more: readonly string[] = []): Promise<GitResult> =>
    checkout.try(args, { ...options, config: [...config, ...more], input: `${message}\n` });
  const result = await (options.hasHooks ? guardHooks(checkout, spared, run) : run());
  const commit = await checkout.resolve('HEAD');
  if (commit && commit !== before) {
    if (before && !options.hasHooks) noteParent(commit, before);
    return { commit, hooked: options.hasHooks };
  }
  if (result.code !== 1) throw gitFailure(args, result);
  // The files were what HEAD has after all, and a commit that is not made leaves the index as it was.
  if (along) await stage(checkout, entries);
  if (
    !(await checkout.unfinished()) &&
    (await checkout.try(['diff-index', '--cached', '--quiet', 'HEAD', '--'])).code === 0
  ) {
    return undefined;
  }
  if (!options.hasHooks) throw gitFailure(args, result);
  throw new Refusal(
    'HOOK_FAILED',
    `A Git hook rejected the commit:\n${maskSecrets(outputOf(result)).slice(-3000) || '(it printed nothing)'}`,
    advice`Fix what the hook reports and ${AGAIN}. Your changes, and any that the hook made, are still in the workspace.`,
  );
}

/** What the commit-msg hook has against a message, if anything. */
export async function objectionTo(
  root: Checkout,
  checkout: Checkout,
  message: string,
  passEnv: readonly string[],
): Promise<string | undefined> {
  const file = join(checkout.gitDir, 'COMMIT_EDITMSG');
  writeFileSync(file, `${message}\n`);
  const result = await checkout.try(
    ['hook', 'run', '--ignore-missing', 'commit-msg', '--', file],
    withoutTokens(await asUser(root, checkout), passEnv),
  );
  return result.code === 0 ? undefined : maskSecrets(outputOf(result)).slice(-3000) || '(it printed nothing)';
}

/** Merges a commit into the checkout. With conflicts, the merge is left there, and they are returned. */
export async function mergeInto(
  root: Checkout,
  checkout: Checkout,
  commit: string,
  message: string,
): Promise<string[]> {
  const plain = [
    '--ff',
    '--commit',
    '--no-squash',
    '--no-edit',
    '--no-log',
    '--no-autostash',
    '--no-verify-signatures',
  ];
  const args = ['merge', '-q', ...plain, '--no-verify', '--no-overwrite-ignore', '-m', message, commit];
  const options = await asUser(root, checkout);
  const result = await guardMerge(checkout, { commit, mayHaveEdits: checkout.top === root.top }, () =>
    checkout.try(args, options),
  );
  if (result.code === 0) return [];
  const conflicts = await checkout.list(['diff', '--name-only', '--diff-filter=U', '-z']);
  if (conflicts.length > 0) return conflicts;
  // A recorded resolution (rerere) can leave a merge that only needs concluding.
  if (result.code === 1 && (await checkout.unfinished()) === 'merge' && (await commitIndex(root, checkout, message)))
    return [];
  throw gitFailure(args, result);
}
