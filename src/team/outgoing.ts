/** What an agent's push must not take along: a person's unpushed commits, and unsafe files in any commit. */
import { unsafeCommitsRefusal } from '../attempt/own-commits.js';
import { AGAIN, advice } from '../plan/advice.js';
import { some } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import type { Attempt } from '../store/state.js';
import type { Remote } from './remote.js';

/** What the names start with of the branches on which `sync` offers commits that a protected base did not take. */
export const OFFERED = 'phaseline/commits-';

/** The commits of code up to `tips` that the remote has not been sent, each as its hash and its subject. */
export async function unpushedCommits({ project, name, fetched }: Remote, ...tips: string[]): Promise<string[]> {
  const { checkout, layout } = project;
  if (tips.every((tip) => tip === fetched.tip)) return [];
  const sent = [...(fetched.tip ? [fetched.tip] : []), `--glob=refs/remotes/${name}/${OFFERED}*`];
  const controls = [...layout.controlPaths(), layout.archivePath()].map((path) => `:(top,exclude,literal)${path}`);
  const options = ['--no-merges', '--full-history', '--no-commit-header', '--format=%H %s'];
  const list = await checkout.git(['rev-list', ...options, ...tips, '--not', ...sent, '--', ':/', ...controls]);
  return list.split('\n').filter(Boolean);
}

function unpushedRefusal({ base, name }: Remote, commits: readonly string[]): Refusal | undefined {
  if (commits.length === 0) return undefined;
  const named = some(commits.map((line) => line.replace(/^(\w{12})\w+ (.{0,80}).*/, '$1 "$2"')));
  return new Refusal(
    'GIT_FAILED',
    `${base} has commits here that "${name}" lacks, and this push would publish them: ${named}.`,
    advice`They are the person's to send, with phaseline sync or git push, or to take off ${base}. Then ${AGAIN}; the work is kept.`,
  );
}

/** For a push of something that is built on the local base's tip. */
export async function requireBasePushed(remote: Remote): Promise<void> {
  const tip = await remote.project.checkout.tipOf(remote.base);
  const refusal = tip && unpushedRefusal(remote, await unpushedCommits(remote, tip));
  if (refusal) throw refusal;
}

/** Says so at a phase's start, when the person may still be there. */
export async function warnOfUnpushed(remote: Remote): Promise<void> {
  const { project, call, base, name } = remote;
  const tip = await project.checkout.tipOf(base);
  if (tip && (await unpushedCommits(remote, tip)).length > 0)
    call.warn(
      `${base} has commits here that "${name}" lacks. No phase lands until the person sends them: phaseline sync`,
    );
}

/** Why an attempt's commits up to `head` have to stay in this clone, if they do. */
export async function objectionToPush(remote: Remote, attempt: Attempt, head: string): Promise<Refusal | undefined> {
  const { project, base } = remote;
  const baseTip = (await project.checkout.tipOf(base)) ?? attempt.controls_from;
  // The branch still holds what the base has dropped since it began.
  const ofBase = await unpushedCommits(remote, baseTip, attempt.controls_from || baseTip);
  const inBranch = new Set(ofBase.length > 0 ? await unpushedCommits(remote, head) : []);
  const taken = ofBase.filter((commit) => inBranch.has(commit));
  return unpushedRefusal(remote, taken) ?? unsafeCommitsRefusal(project, attempt, { baseTip, head });
}
