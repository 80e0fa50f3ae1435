// What a person does in the root during a run. The plan and the rules are the root's files, so while it is on another
// branch or in the middle of a rebase, nothing starts or lands. Agents that are at work go on.
import { baseOf, requireRootOnBase, requireWorkTree } from '../../core/base-branch.js';
import type { Project } from '../../core/project.js';
import { attemptInRoot } from '../../core/store/state.js';
import type { View } from '../../core/view.js';
import { Refusal, refusalOf } from '../../model/refusal.js';
import { awakeSince } from '../../platform/awake-clock.js';
import { readStatus, underAnyOf } from '../../platform/git/status.js';
import { unpushedOnBase } from '../team/local-base/unpushed-commits.js';
import { Remote } from '../team/remote/connection.js';
import type { Run } from './run.js';

/** How often a phase is tried again for a root that was back before we looked. */
const MOST_RACES = 3;
const KEPT = 'Its work is kept and no attempt was spent: this run or the next goes on with it.';

/** Whether it was phaseline that took the root off the base. */
function isRootInUse({ state }: Project): boolean {
  return state.read().detached !== undefined || attemptInRoot(state.read()) !== undefined;
}

/** Why the root's files are not those of the base just now, if they are not. */
export async function rootAway(project: Project, base: string): Promise<Refusal | undefined> {
  const { revision } = project.state.read();
  if (isRootInUse(project) || !(await project.checkout.tipOf(base))) return undefined;
  const refusal = await refusalOf(requireRootOnBase(project, base).then(() => requireWorkTree(project)));
  // One of our own operations may have been moving it.
  const isMoving = project.journal.isOpen() || project.state.read().revision !== revision;
  return refusal?.code === 'WRONG_BRANCH' && isMoving ? undefined : refusal;
}

/** Tells the scheduler when the person is in the way, and when the phases that they held up can go on. */
export class RootWatch {
  /** The last look at the project with the root on the run's base. That base stays, even under `base_branch: HEAD`. */
  private seen: { base: string; view: View } | undefined;
  private awaySince: number | undefined;
  /** The phases that wait for the person, each with the files of theirs that are in its way. */
  private readonly held = new Map<string, string[]>();
  /** The phases that wait for the person to push their own commits on the base. */
  private readonly behindPush = new Set<string>();
  private idleSince: number | undefined;
  private readonly races = new Map<string, number>();
  /** The refusals that came from `hold`, which say nothing about how other phases will fare. */
  readonly own = new WeakSet<Refusal>();

  constructor(private readonly run: Run) {}

  private async away(): Promise<Refusal | undefined> {
    return this.seen && rootAway(this.run.project, this.seen.base);
  }

  /** What `read` gives, or while the root is away, the plan and the rules as they last were. */
  async look(read: () => Promise<View>): Promise<View> {
    const { project } = this.run;
    const view = (await this.away()) ? undefined : await read();
    if (this.seen && (!view || (await this.away()))) return { ...this.seen.view, state: project.state.read() };
    const fresh = view ?? (await read());
    const base = await baseOf(project, fresh);
    if (!(await rootAway(project, base))) this.seen = { base, view: fresh };
    return fresh;
  }

  /** Whether nothing may start. The run halts once it has been idle for `--wait`. */
  async mustWait(isBusy: boolean): Promise<boolean> {
    const refusal = await this.away();
    if (!refusal || isBusy) this.awaySince = undefined;
    if (!refusal) return false;
    const { message, hint } = refusal.worded(this.run.options.wording);
    this.run.warn(`${message} No phase starts or lands meanwhile.`);
    if (isBusy) return true;
    this.awaySince ??= Date.now();
    if (awakeSince(this.awaySince) >= this.run.patience)
      this.run.halt ??= { reason: 'root', message: `${message} All work is kept for the next run.`, hint };
    return true;
  }

  private async dirtyAmong(files: readonly string[]): Promise<string[]> {
    if (files.length === 0) return [];
    const { checkout, layout } = this.run.project;
    const dirty = (await readStatus(checkout)).entries.map(({ path }) => layout.fromTop(path));
    return files.filter(underAnyOf(dirty));
  }

  /** For a job that got stuck. If that is the person's doing, the phase is held, and the refusal says so. */
  async hold(id: string, refusal: Refusal): Promise<Refusal> {
    const { code, details } = refusal;
    if (details.unpushed && this.seen) {
      this.behindPush.add(id);
      this.idleSince = undefined;
      const way = `Send them with phaseline sync or git push, or take them off ${this.seen.base}.`;
      this.run.warn(`No phase lands while you have unpushed commits. ${way}`);
      return this.waiting(id, refusal, way);
    }
    const away = await this.away();
    const files =
      code === 'DIRTY_TREE' && details.in_root && Array.isArray(details.files) ? details.files.map(String) : [];
    if (!away && files.length === 0 && !(details.root_away && this.seen && !isRootInUse(this.run.project)))
      return refusal;
    const dirty = away ? [] : await this.dirtyAmong(files).catch(() => files);
    const races = away || dirty.length > 0 ? 0 : (this.races.get(id) ?? 0) + 1;
    this.races.set(id, races);
    if (races > MOST_RACES) return refusal;
    this.held.set(id, dirty);
    const cause = away ?? refusal;
    const { hint } = cause.worded(this.run.options.wording);
    return this.waiting(id, cause, cause.code === 'DIRTY_TREE' ? 'Commit or undo your changes to them.' : hint);
  }

  private waiting(id: string, cause: Refusal, way: string): Refusal {
    const told = new Refusal(cause.code, `Phase "${id}" waits for you. ${cause.message} ${KEPT}`, way, cause.details);
    this.own.add(told);
    return told;
  }

  /** The held phases whose way is clear now. The root is on the base. */
  async release(): Promise<string[]> {
    const dirty = await this.dirtyAmong([...this.held.values()].flat());
    const free = [...this.held].filter(([, files]) => !files.some((file) => dirty.includes(file))).map(([id]) => id);
    for (const id of free) this.held.delete(id);
    const { run, seen, behindPush } = this;
    if (behindPush.size === 0 || !seen) return free;
    const remote = await Remote.of(run.project, run.call(), seen.view);
    if (remote && (await unpushedOnBase(remote)).length > 0) return free;
    free.push(...behindPush);
    behindPush.clear();
    return free;
  }

  /** For a run that has nothing else to do: whether to wait on for the person's push. */
  awaitsPush(): boolean {
    if (this.behindPush.size === 0) return false;
    this.idleSince ??= Date.now();
    return awakeSince(this.idleSince) < this.run.patience;
  }
}
