// Strays: changes that may be part of the work but lie outside its workspace or branch. The agent is asked about them.
import { join } from 'node:path';
import { requireTip } from '../../../core/base-branch.js';
import { gitPathOf, type Project } from '../../../core/project.js';
import type { Attempt } from '../../../core/store/state.js';
import { some } from '../../../model/names.js';
import type { Phase } from '../../../model/phase.js';
import { inScope } from '../../../model/scope/scope.js';
import { shellWord } from '../../../model/shell-words.js';
import { readIfThere, sameBytes } from '../../../platform/disk/disk.js';
import { statOf } from '../../../platform/disk/paths.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { fileAt, mergeBase } from '../../../platform/git/commits.js';
import { readReflog, STASH } from '../../../platform/git/refs.js';
import type { Stray } from '../../../work/landing/job-progress.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import type { Job } from '../job.js';
import { agentLog, LogLines } from '../logs/log-file.js';
import { afterStrays } from '../turn/follow-ups.js';
import { hasOwnCommits } from './branches.js';
import { type Snapshot, uncommittedInRoot } from './snapshot.js';

/** The files among `paths` that the agent's output names by their place in the root. */
function namedInLog(project: Project, attempt: Attempt, paths: readonly string[]): Set<string> {
  const { top } = project.checkout;
  const named = new Set<string>();
  if (paths.length === 0) return named;
  for (const line of new LogLines(agentLog(project, attempt.phase.id, attempt.number)).fresh(true))
    if (line.includes(top)) for (const path of paths) if (line.includes(join(top, path))) named.add(path);
  return named;
}

/**
 * The files in the root that changed in a turn, and may be the agent's. Nothing on disk says who wrote a file, so a
 * stray only `recurs` where a person is unlikely: it was written again with the same content.
 */
export async function straysInRoot(
  project: Project,
  phase: Phase,
  attempt: Attempt,
  { root: before }: Snapshot,
): Promise<Stray[]> {
  const changed = Object.entries(await uncommittedInRoot(project)).filter(
    ([path, { written }]) => before[path]?.written !== written,
  );
  const isScoped = (path: string): boolean => inScope(phase.file_scope, project.layout.fromTop(path));
  const outside = phase.file_scope.length === 0 ? [] : changed.map(([path]) => path).filter((path) => !isScoped(path));
  const named = namedInLog(project, attempt, outside);
  return changed
    .filter(([path]) => !outside.includes(path) || named.has(path))
    .map(([name, { content }]) => ({
      kind: 'file',
      name,
      recurs: before[name]?.content === content,
    }));
}

/** The worktree's copies of SPEC.md and AGENTS.md that were written in a turn. A status typed into its PLAN.md is no work. */
export function straysInCopies(project: Project, checkout: Checkout, { at }: Snapshot): Stray[] {
  return [gitPathOf(project, 'spec'), gitPathOf(project, 'log')]
    .filter((path) => (statOf(join(checkout.top, path))?.mtimeMs ?? 0) > at)
    .map((name) => ({ kind: 'copy', name }));
}

async function differsFromBase(
  project: Project,
  { base }: Attempt,
  checkout: Checkout,
  path: string,
): Promise<boolean> {
  const fork = await mergeBase(checkout, await requireTip(project, base), 'HEAD');
  return !sameBytes(await fileAt(checkout, fork, path), readIfThere(join(checkout.top, path)));
}

/** Adds a turn's findings. What the agent was `asked` about in that turn, and then left alone, is not its work. */
export function withStrays(known: readonly Stray[], found: readonly Stray[]): Stray[] {
  const sameAs = (stray: Stray) => (other: Stray) => other.kind === stray.kind && other.name === stray.name;
  const wasAskedOfRoot = known.some(({ kind, stage }) => kind === 'file' && stage === 'asked');
  const fresh = found.filter((stray) => !known.some(sameAs(stray)));
  return [
    ...known.map((stray): Stray => {
      if (stray.stage !== 'asked') return stray;
      return { ...stray, stage: found.find(sameAs(stray))?.recurs ? 'repeated' : 'disowned' };
    }),
    // A person who keeps working must not keep the agent answering.
    ...fresh.map((stray): Stray => (wasAskedOfRoot && stray.kind === 'file' ? { ...stray, stage: 'disowned' } : stray)),
  ];
}

/** The strays that nobody has disowned, and that are still there. */
async function standing(project: Project, attempt: Attempt, strays: readonly Stray[]): Promise<Stray[]> {
  const open = strays.filter(({ stage }) => stage !== 'disowned');
  if (open.length === 0) return [];
  const [root, stashes] = await Promise.all([uncommittedInRoot(project), readReflog(project.checkout, STASH)]);
  const checkout = await workspaceFor(project, attempt).checkout();
  const stands = async ({ kind, name }: Stray): Promise<boolean> => {
    if (kind === 'file') return Object.hasOwn(root, name);
    if (kind === 'stash') return stashes.some(({ commit }) => commit === name);
    if (kind === 'head') return (await checkout?.branch()) !== attempt.branch;
    if (kind === 'copy') return checkout !== undefined && differsFromBase(project, attempt, checkout, name);
    const tip = await project.checkout.tipOf(name);
    return tip !== undefined && hasOwnCommits(project, attempt, tip);
  };
  const answers = await Promise.all(open.map(stands));
  return open.filter((_, at) => answers[at]);
}

/** Where the strays are, and with `advice` what the agent is to do about each kind. */
function straysText(project: Project, attempt: Attempt, strays: readonly Stray[], advice: boolean): string {
  const names = (kind: Stray['kind']): string[] => strays.flatMap((stray) => (stray.kind === kind ? stray.name : []));
  const files = names('file').map((path) => join(project.checkout.top, path));
  const parts = [
    files.length > 0 && [
      `These files changed outside the workspace while the agent worked: ${some(files, 30)}.`,
      'If you wrote them, make that change in the current directory and take it out there. If you did not, they are ' +
        "a person's: do not touch or copy them.",
    ],
    names('copy').length > 0 && [
      `Changes to ${some(names('copy'))} do not land from this workspace: only a person changes them.`,
      'If the brief needs those changes, end with a question that says what they are. If not, undo them.',
    ],
    names('head').length > 0 && [
      `The workspace is not on its branch, ${attempt.branch}.`,
      `Go back with git switch ${shellWord(attempt.branch)}, and bring your changes along.`,
    ],
    names('branch').length > 0 && [
      `These branches have commits that the phase lacks: ${some(names('branch'))}.`,
      'If they belong to the work, bring their changes into the current directory.',
    ],
    names('stash').length > 0 && [
      `Changes of this phase were left in the stash: ${some(names('stash'))}.`,
      'If they belong to the work, take each with git stash apply and its hash. Do not pop: others share the stash.',
    ],
  ];
  return parts.flatMap((part) => (part ? part.slice(0, advice ? 2 : 1).join(' ') : [])).join('\n\n');
}

/** Before work lands, the agent is asked about its strays, which spends no repair. One that it repeats is for a person. */
export async function askAboutStrays(
  job: Job,
  attempt: Attempt,
): Promise<{ of: 'agent' } | { of: 'person'; question: string } | undefined> {
  const { project } = job;
  const all = job.progress.strays ?? [];
  const strays = await standing(project, attempt, all);
  if (strays.length === 0) return undefined;
  const repeated = strays.filter(({ stage }) => stage === 'repeated');
  const at = (stage: Stray['stage'], those: readonly Stray[]): Stray[] =>
    all.map((stray) => (those.includes(stray) ? { ...stray, stage } : stray));
  if (repeated.length === 0) {
    job.note({ strays: at('asked', strays), request: afterStrays(straysText(project, attempt, strays, true)) });
    return { of: 'agent' };
  }
  job.note({ strays: at('disowned', repeated) });
  const where = straysText(project, attempt, repeated, false);
  return { of: 'person', question: `Part of the work may be missing. ${where} How should it go on?` };
}
