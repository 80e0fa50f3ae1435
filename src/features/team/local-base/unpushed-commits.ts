/** What an agent's push must not take along: a person's unpushed commits, and unsafe files in any commit. */
import type { Attempt } from '../../../core/store/state.js';
import { shortList } from '../../../model/names.js';
import { AGAIN, advice, Refusal, toolNamed } from '../../../model/refusal.js';
import { commitsChanging } from '../../../platform/git/log.js';
import { unsafeCommitsRefusal } from '../../../work/attempt/commit/unsafe-files.js';
import { withdrawnCommits } from '../../../work/workspace/changed-files.js';
import type { Remote } from '../remote/connection.js';

/** What the names start with of the branches to which `sync` pushes commits that a protected base declined. */
export const COMMITS_BRANCH = 'phaseline/commits-';

/** The commits of code up to `tips` that the remote has not been sent, each as its hash and its subject. */
export async function unpushedCommits({ project, name, fetched }: Remote, ...tips: string[]): Promise<string[]> {
  if (tips.every((tip) => tip === fetched.tip)) return [];
  return commitsChanging(project.checkout, tips, {
    known: fetched.tip ? [fetched.tip] : [],
    glob: `refs/remotes/${name}/${COMMITS_BRANCH}*`,
    without: project.layout.controlAndArchivePaths(),
  });
}

function named(commits: readonly string[]): string {
  return shortList(commits.map((line) => line.replace(/^(\w{12})\w+ (.{0,80}).*/, '$1 "$2"')));
}

function unpushedRefusal({ base, name }: Remote, commits: readonly string[]): Refusal {
  return new Refusal(
    'GIT_FAILED',
    `${base} has commits here that "${name}" lacks, and this push would publish them: ${named(commits)}.`,
    advice`They are the person's to send, with phaseline sync or git push, or to take off ${base}. Then ${AGAIN}; the work is kept.`,
    { unpushed: true },
  );
}

export async function unpushedOnBase(remote: Remote): Promise<string[]> {
  const tip = await remote.project.checkout.tipOf(remote.base);
  return tip ? unpushedCommits(remote, tip) : [];
}

/** For a push of something that is built on the local base's tip. */
export async function requireBasePushed(remote: Remote): Promise<void> {
  const commits = await unpushedOnBase(remote);
  if (commits.length > 0) throw unpushedRefusal(remote, commits);
}

/** Says so at a phase's start, when the person may still be there. */
export async function warnOfUnpushed(remote: Remote): Promise<void> {
  if ((await unpushedOnBase(remote)).length === 0) return;
  const ahead = `${remote.base} has commits here that "${remote.name}" lacks.`;
  remote.call.warn(`${ahead} No phase lands until the person sends them: phaseline sync`);
}

/** Why an attempt's commits up to `head` have to stay in this clone, if they do. */
export async function refusalToPush(remote: Remote, attempt: Attempt, head: string): Promise<Refusal | undefined> {
  const { project, base } = remote;
  const baseTip = (await project.checkout.tipOf(base)) ?? attempt.controls_from;
  const range = { baseTip, head };
  const [ofBase, withdrawn] = [await unpushedCommits(remote, baseTip), await withdrawnCommits(project, attempt, range)];
  const inBranch = ofBase.length + withdrawn.length > 0 ? await unpushedCommits(remote, head) : [];
  const taken = inBranch.filter((line) => ofBase.includes(line));
  if (taken.length > 0) return unpushedRefusal(remote, taken);
  const kept = inBranch.filter((line) => withdrawn.some((commit) => line.startsWith(commit)));
  if (kept.length === 0) return unsafeCommitsRefusal(project, attempt, range);
  return new Refusal(
    'GIT_FAILED',
    `The branch holds commits that were taken off ${base}, and that "${remote.name}" lacks: ${named(kept)}.`,
    advice`Go on working: ${toolNamed('complete_phase')} leaves them out.`,
  );
}
