import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { AGAIN, advice, Refusal } from '../../model/refusal.js';
import { maskSecrets } from '../secrets/mask.js';
import type { Checkout } from './checkout.js';
import { isAncestor } from './commits.js';
import { readConfig } from './config.js';
import { mayHaveHooks } from './hooks.js';
import { type GitResult, gitFailure, outputOf, tryGit } from './run.js';

/** Milliseconds of silence. A transfer that reports progress may take as long as it needs. */
const FETCH_SILENCE = 8000;
const PUSH_SILENCE = 30_000;
const HOOK_SILENCE = 600_000;

export interface RemoteLink {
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

function unreachable({ remote }: RemoteLink, result: GitResult): Refusal {
  const cause = result.timedOut ? 'did not answer in time' : `could not be reached: ${withoutProgress(result.stderr)}`;
  const hint = advice`Your work is kept here. Check the network and your credentials (phaseline never prompts) with: git fetch ${remote}. Then ${AGAIN}.`;
  return new Refusal('REMOTE_UNREACHABLE', `The remote "${remote}" ${cause}`, hint);
}

/** Makes local refs mirror the remote's. With `aside`, the user's remote-tracking branches are left as they are. */
export async function fetchRefs(link: RemoteLink, refspecs: readonly string[], { aside = false } = {}): Promise<void> {
  const quiet = ['--no-tags', '--no-write-fetch-head', '--no-auto-maintenance', '--no-recurse-submodules'];
  const flags = ['--prune', '--progress', ...quiet, ...(aside ? ['--refmap='] : [])];
  const args = ['fetch', ...flags, '--', link.remote, ...refspecs];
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
export async function pushRefs(link: RemoteLink, pushes: readonly RefPush[]): Promise<PushResult> {
  const { checkout, remote, env } = link;
  const code = pushes.some(({ ref, to }) => to && ref.startsWith('refs/heads/'));
  const hooked = code && mayHaveHooks(checkout, await readConfig(checkout), ['pre-push']);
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
  const args = ['push', ...flags, ...leases, '--', remote, ...pushes.map(({ ref, to = '' }) => `${to}:${ref}`)];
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
      advice`Fix what it reports and ${AGAIN}.`,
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

export type ListedRef = { ref: string; commit: string; parents: string; body: string };

/** The refs under a prefix in the repository at `folder`, with their commits' messages. */
export async function refsUnder(folder: string, prefix: string, timeout?: number): Promise<ListedRef[]> {
  const args = ['for-each-ref', '--format=%(refname)%00%(objectname)%00%(parent)%00%(contents:body)%00', prefix];
  const result = await tryGit(folder, args, { timeout });
  if (result.code !== 0) throw gitFailure(args, result);
  const rows = String(result.stdout).split('\0\n').filter(Boolean);
  return rows.map((row) => {
    const [ref = '', commit = '', parents = '', body = ''] = row.split('\0');
    return { ref, commit, parents, body };
  });
}

/** The folder of a remote that is a repository on this machine's disk. */
export async function localRemoteFolder(checkout: Checkout, remote: string): Promise<string | undefined> {
  const url = (await readConfig(checkout)).get(`remote.${remote}.url`) ?? remote;
  if (/^[\\/]{2}/.test(url)) return undefined;
  const folder = resolve(checkout.top, url.replace(/^file:\/\//, ''));
  return ['objects', '.git'].some((name) => existsSync(join(folder, name))) ? folder : undefined;
}

/** The newest commit of `commit`'s history that the remote's branch once had, if a forced push has since dropped it. */
export async function droppedFrom(
  { checkout, remote }: Pick<RemoteLink, 'checkout' | 'remote'>,
  branch: string,
  commit: string,
): Promise<string | undefined> {
  const tracking = `refs/remotes/${remote}/${branch}`;
  const fork = String((await checkout.try(['merge-base', '--fork-point', tracking, commit])).stdout).trim();
  return fork && !(await isAncestor(checkout, fork, tracking)) ? fork : undefined;
}
