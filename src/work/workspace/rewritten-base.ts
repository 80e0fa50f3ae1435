import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import { branchRef } from '../../platform/git/checkout.js';
import { reflogOf } from '../../platform/git/commit-tree.js';
import { isAncestor } from '../../platform/git/commits.js';
import { commitsIn, commitsMentioning, listCommits } from '../../platform/git/log.js';
import { worktreeAt } from '../../platform/git/worktrees/worktrees.js';
import type { Tips } from './workspace.js';

/** A former tip of the base that a branch was built on, and the commits that the base lost with it, oldest first. */
type DroppedCommits = { tip: string; own: string[]; others: string[] };

/** How Git's reflog says that a commit was made on the spot, rather than taken in. */
const MADE_HERE = /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|reword|edit|squash|fixup|continue)\):/;

/** The attempt's own among the commits of a range. A person may have merged those into the base to try them. */
async function madeFor({ checkout }: Project, attempt: Attempt, range: string): Promise<Set<string>> {
  const worktree = attempt.worktree ? worktreeAt(checkout, attempt.worktree) : undefined;
  const reflog = await reflogOf(checkout, branchRef(attempt.branch));
  if (worktree) reflog.push(...(await reflogOf(worktree, 'HEAD')));
  const marked = await commitsMentioning(checkout, range, `Phaseline-Work: ${attempt.id}`);
  return new Set([...marked, ...reflog.filter(({ how }) => MADE_HERE.test(how))].map(({ commit }) => commit));
}

/** The commits of a range at which the base once stood, newest first. */
async function formerTipsIn({ checkout }: Project, attempt: Attempt, range: string): Promise<string[]> {
  const reflog = await reflogOf(checkout, branchRef(attempt.base));
  const tips = new Set([attempt.based_on, attempt.controls_from, ...reflog.map(({ commit }) => commit)]);
  const commits = await listCommits(checkout, { revisions: [range], topoOrder: true });
  return commits.filter((commit) => tips.has(commit));
}

/** Every commit up to `head` that the base has lost to a reset or a rebase, but for the attempt's own. */
export async function withdrawnCommits(project: Project, attempt: Attempt, tips: Tips): Promise<string[]> {
  const range = `${tips.baseTip}..${tips.head}`;
  const former = await formerTipsIn(project, attempt, range);
  if (former.length === 0) return [];
  const own = await madeFor(project, attempt, range);
  return (await commitsIn(project.checkout, ...former, `^${tips.baseTip}`)).filter((commit) => !own.has(commit));
}

/**
 * Undefined if the branch holds nothing that the base has lost. `onlyNoted` trusts the attempt's `based_on`, which is
 * quicker, but an agent that merged the base itself may have taken in more.
 */
export async function droppedBase(
  project: Project,
  attempt: Attempt,
  { head, baseTip }: Tips,
  onlyNoted: boolean,
): Promise<DroppedCommits | undefined> {
  const { checkout } = project;
  const { based_on = attempt.controls_from } = attempt;
  if (onlyNoted && (await isAncestor(checkout, based_on, baseTip))) return undefined;
  const [tip] = await formerTipsIn(project, attempt, `${baseTip}..${head}`);
  if (!tip) return undefined;
  const lost = await commitsIn(checkout, `${baseTip}..${tip}`);
  const own = await madeFor(project, attempt, `${baseTip}..${tip}`);
  const others = lost.filter((commit) => !own.has(commit));
  return others.length > 0 ? { tip, own: lost.filter((commit) => own.has(commit)), others } : undefined;
}

/** What the attempt's own work is measured from: the base, or where that stood before it was rewritten. */
export async function baselineOf(project: Project, attempt: Attempt, baseTip: string, head: string): Promise<string> {
  const dropped = await droppedBase(project, attempt, { head, baseTip }, true);
  return dropped?.own.length === 0 ? dropped.tip : baseTip;
}
