import { basename, join, resolve } from 'node:path';
import type { JsonObject } from '../model/json.js';
import { Refusal } from '../model/refusal.js';
import { inScope } from '../model/scope/scope.js';
import { namesIn, statOf } from '../platform/disk/disk.js';
import { ifPossible } from '../platform/if-possible.js';
import { learnEnvironment, learnOrdinary } from '../platform/secrets/known-values.js';
import { MASK, maskValuesIn } from '../platform/secrets/mask.js';
import { learnEnvFiles, learnFile, learnWorkspace } from '../platform/secrets/settings-files.js';
import { withoutSecrets } from './arguments.js';
import type { Call } from './call.js';
import type { Project } from './project.js';
import { runningAttempts } from './store/state.js';

/** A folder with more entries than this holds dependencies or data, not settings. */
const MOST_ENTRIES = 50;
const PASSED_OVER = /^(?:node_modules|\.?venv|vendor|\.git|\.phaseline)$/;

function learnCopied(path: string, depth = 0): void {
  const isFolder = statOf(path)?.isDirectory();
  if (!isFolder) learnFile(path);
  if (!isFolder || depth > 1 || PASSED_OVER.test(basename(path))) return;
  const names = namesIn(path);
  if (names.length <= MOST_ENTRIES) for (const name of names) learnCopied(join(path, name), depth + 1);
}

/** The paths that a glob matches, near the root only. What lies deeper is read when it is copied. */
function expand(folder: string, [first, ...rest]: readonly string[], depth = 0): string[] {
  if (first === undefined) return [folder];
  if (statOf(join(folder, first))) return expand(join(folder, first), rest, depth);
  if (!/[*?[{]/.test(first)) return [];
  const names = namesIn(folder).filter((name) => !PASSED_OVER.test(name));
  const below = (parts: readonly string[]) => (name: string) => expand(join(folder, name), parts, depth + 1);
  if (first !== '**') return names.filter((name) => inScope([first], name)).flatMap(below(rest));
  const deeper = depth < 2 && names.length <= MOST_ENTRIES ? names.flatMap(below([first, ...rest])) : [];
  return [...expand(folder, rest, depth), ...deeper];
}

/** Takes in the secrets of our environment, of the .env files and of what `copy` names. */
export function learnSecrets(project: Project, isOverview = false): void {
  const { root, checkout, layout, state } = project;
  learnEnvironment();
  // A password that is the project's own name must not spoil its paths.
  learnOrdinary(root.split(/[\\/]/));
  const attempts = isOverview ? [] : (ifPossible(() => runningAttempts(state.read())) ?? []);
  const worktrees = attempts.flatMap(({ worktree }) => (worktree ? [worktree, resolve(worktree, layout.prefix)] : []));
  const learn = isOverview ? learnEnvFiles : learnWorkspace;
  for (const folder of new Set([root, checkout.top, ...worktrees])) learn(folder);
  // With the .env files that Git listed as ignored at a start.
  for (const { worktree = checkout.top, ignored } of attempts) learnEnvFiles(worktree, ignored);
  for (const pattern of project.rulesOnDisk()?.copy ?? [])
    for (const path of expand(root, pattern.split(/[\\/]/))) learnCopied(path);
}

/**
 * A call's arguments without the project's secrets, for the operation and for the history. The argument `secret` is
 * the text that a person takes out of the log: the operation needs it as it is, and it is never recorded.
 */
export function maskArguments<In extends object>(project: Project, parsed: In, readOnly = false): [In, JsonObject] {
  // Such a read records nothing and shows no workspace's files, and it is the call that is made most.
  learnSecrets(project, readOnly && !('phase_id' in parsed));
  const input = maskValuesIn(withoutSecrets(parsed)) as JsonObject;
  if (!('secret' in parsed)) return [input as In, input];
  return [{ ...input, secret: parsed.secret } as In, { ...input, secret: MASK }];
}

/** `pass_env`, for a caller that has no view of the project. */
export function passEnvOf(project: Project): readonly string[] {
  return project.rulesOnDisk()?.pass_env ?? [];
}

/** Arguments that go to the log and not to the plan. */
const LOGGED =
  /^(?:reason|(?:approval_)?note|error_log|summary|problems|commit_message|question|options|answer|secret)$/;

function masksInPlanText(args: unknown): number {
  return JSON.stringify(args ?? {}, (key, value) => (LOGGED.test(key) ? undefined : value)).split('[masked').length - 1;
}

export function warnOfMaskedPlanText(call: Call, typed: unknown): void {
  const masks = masksInPlanText(call.args);
  if (masks > 0 && masks > masksInPlanText(typed))
    call.warn(`The plan is committed, so a secret in your text became ${MASK}. Name its variable instead.`);
}

/** Says so if it masks anything: the reader would take the mask for what the plan or the code says. */
export function maskReply<T>(call: Call | undefined, reply: T): T {
  const masked = maskValuesIn(reply);
  if (masked !== reply) call?.warn(`A secret is shown here as ${MASK}. The text that it comes from still holds it.`);
  return masked;
}

export function maskRefusal(call: Call | undefined, refusal: Refusal): Refusal {
  const parts = [refusal.words.message, refusal.words.hint, refusal.details] as const;
  const masked = maskReply(call, parts);
  return masked === parts ? refusal : new Refusal(refusal.code, ...masked);
}
