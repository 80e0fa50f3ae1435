import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { maskSecrets } from '../files/secrets.js';
import { Refusal } from '../plan/refusal.js';
import type { Checkout } from './checkout.js';
import { readConfig } from './config.js';
import { type GitResult, gitFailure, outputOf } from './run.js';

/** Milliseconds of silence. A transfer that reports progress may take as long as it needs. */
const FETCH_SILENCE = 8000;
const PUSH_SILENCE = 30_000;
const HOOK_SILENCE = 600_000;

export interface Link {
  checkout: Checkout;
  remote: string;
  /** Inherited by whatever Git starts, so that it can be found and ended. */
  env: Record<string, string>;
}

function withoutProgress(text: string): string {
  const lines = text
    .split(/[\r\n]+/)
    .filter((line) => !/(objects|deltas|connectivity): +\d|^(remote: )?(Total|Delta) /.test(line));
  return maskSecrets(lines.join('\n')).trim().slice(-1500);
}

function unreachable({ remote }: Link, result: GitResult): Refusal {
  const cause = result.timedOut ? 'did not answer in time' : `could not be reached: ${withoutProgress(result.stderr)}`;
  const hint = `Your work is kept here. Check the network and your credentials (phaseline never prompts) with: git fetch ${remote}. Then call again.`;
  return new Refusal('REMOTE_UNREACHABLE', `The remote "${remote}" ${cause}`, hint);
}

/** Makes local refs mirror the remote's. With `aside`, the user's remote-tracking branches are left as they are. */
export async function fetchRefs(link: Link, refspecs: readonly string[], { aside = false } = {}): Promise<void> {
  const quiet = ['--no-tags', '--no-write-fetch-head', '--no-auto-maintenance', '--no-recurse-submodules'];
  const args = ['fetch', '--prune', '--progress', ...quiet, ...(aside ? ['--refmap='] : []), link.remote, ...refspecs];
  const options = { hooks: true, timeout: FETCH_SILENCE, env: link.env, config: ['fetch.pruneTags=false'] };
  let result = await link.checkout.try(args, options);
  // A worktree that is being added or removed just now can trip a fetch.
  if (result.code !== 0 && /worktrees|bad object|cannot lock ref/.test(result.stderr))
    result = await link.checkout.try(args, options);
  if (result.code === 0) return;
  throw /No space left|File exists/.test(result.stderr) ? gitFailure(args, result) : unreachable(link, result);
}

export interface RefPush {
  ref: string;
  /** Absent to delete the ref. */
  to?: string;
  /** Compare and swap: what the ref must be now, '' for absent. Without it, only a fast-forward is accepted. */
  expect?: string;
}

/** `raced`: a ref was not where we thought. `declined`: the remote's rules forbid it. */
export type PushResult = { outcome: 'pushed' } | { outcome: 'raced' | 'declined'; refs: string[]; output: string };

/** Pushes all of the refs or none. The user's pre-push hook runs when a branch is among them. */
export async function pushRefs(link: Link, pushes: readonly RefPush[]): Promise<PushResult> {
  const { checkout, remote, env } = link;
  const code = pushes.some(({ ref, to }) => to && ref.startsWith('refs/heads/'));
  const hooked =
    code &&
    ((await readConfig(checkout)).get('core.hookspath') !== undefined ||
      existsSync(join(checkout.commonDir, 'hooks', 'pre-push')));
  const leases = pushes.flatMap(({ ref, expect }) =>
    expect === undefined ? [] : [`--force-with-lease=${ref}:${expect}`],
  );
  const flags = [
    '--porcelain',
    '--progress',
    '--no-follow-tags',
    ...(pushes.length > 1 ? ['--atomic'] : []),
    ...(code ? [] : ['--no-verify', '--no-recurse-submodules']),
  ];
  const args = ['push', ...flags, ...leases, remote, ...pushes.map(({ ref, to = '' }) => `${to}:${ref}`)];
  const result = await checkout.try(args, { hooks: true, timeout: hooked ? HOOK_SILENCE : PUSH_SILENCE, env });
  if (result.code === 0) return { outcome: 'pushed' };
  const rejected = [...String(result.stdout).matchAll(/^!\t[^\t]*:([^\t]+)\t(.*)$/gm)].map(
    ([, ref = '', why = '']) => ({ ref, why }),
  );
  if (rejected.length === 0) {
    if (!hooked || !/failed to push some refs/.test(result.stderr)) throw unreachable(link, result);
    throw new Refusal(
      'HOOK_FAILED',
      `The pre-push hook refused:\n${withoutProgress(outputOf(result))}`,
      'Fix what it reports and call again.',
    );
  }
  const causes = rejected.filter(({ why }) => !/atomic (push|transaction) fail/.test(why));
  const contention =
    /stale info|fetch first|non-fast-forward|failed to (update|delete|lock)|cannot lock|incorrect old value|already exists|does not exist/;
  const raced = causes.length === 0 || causes.some(({ why }) => contention.test(why));
  const output = withoutProgress(
    [...causes.map(({ why }) => why), ...(result.stderr.match(/^remote: .*/gm) ?? [])].join('\n'),
  );
  return { outcome: raced ? 'raced' : 'declined', refs: causes.map(({ ref }) => ref), output };
}

/** The refs under a prefix, with their commits' messages. */
export async function refsUnder(
  checkout: Checkout,
  prefixes: readonly string[],
): Promise<{ ref: string; commit: string; body: string }[]> {
  const fields = (
    await checkout.git(['for-each-ref', '--format=%(refname)%00%(objectname)%00%(contents:body)%00', ...prefixes])
  ).split('\0');
  const refs: { ref: string; commit: string; body: string }[] = [];
  for (let i = 0; i + 2 < fields.length; i += 3)
    refs.push({ ref: fields[i]?.trim() ?? '', commit: fields[i + 1] ?? '', body: fields[i + 2] ?? '' });
  return refs;
}
