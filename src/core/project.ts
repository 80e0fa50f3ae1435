import { join, resolve } from 'node:path';
import { ruleLoosenings } from '../model/held-changes.js';
import { toTheSecond } from '../model/names.js';
import type { Refusal } from '../model/refusal.js';
import { DEFAULT_RULES, type Rules } from '../model/rules.js';
import { diskRefusal, followLinks, readControlFile, readIfThere } from '../platform/disk/disk.js';
import { Lock } from '../platform/disk/lock.js';
import type { Checkout } from '../platform/git/checkout.js';
import { takeLateHooks } from '../platform/git/hooks.js';
import { ifPossible } from '../platform/if-possible.js';
import type { Call } from './call.js';
import { History } from './history/history.js';
import { type LocateOptions, locate } from './locate.js';
import { ControlFiles, type ControlKind, FILE_NAMES, type FilesOnDisk } from './store/control-files.js';
import { rulesInForce } from './store/files-in-force.js';
import { Journal } from './store/journal.js';
import { inside, type Layout } from './store/layout.js';
import { type LocalStore, phaseFile, type StoreFile } from './store/local-store.js';
import { type Attempt, attemptOf, type LocalState, runningAttempts, StateFile, withAttempt } from './store/state.js';
import { leftoversIn, removeDeadDrafts, sweep } from './store/sweep.js';

export interface ProjectOptions extends LocateOptions {
  /** False keeps no history, whatever SPEC.md says; a string is the directory to keep it in. */
  history?: boolean | string;
  debug?: boolean;
}

/** The control files and the local state, as they are on disk. `key` is the branch whose good copies apply. */
export type ProjectOnDisk = { key: string; reading: FilesOnDisk; state: LocalState };

const STATE_LOST =
  'The plan, the log and the branches are whole. To find a running phase again: phaseline start --resume ID';
const INTENT_LOST = 'The operation that it recorded may be half done. Check with: phaseline doctor';

/** One project in one checkout: its paths, locks and stores. It holds nothing that the disk does not. */
export class Project {
  readonly root: string;
  readonly checkout: Checkout;
  readonly files: ControlFiles;
  readonly store: LocalStore;
  readonly state: StateFile;
  readonly journal: Journal;
  /** Every write takes this. Projects in one checkout share it, as they share its index. */
  readonly lock: Lock;
  /** One phase at a time merges the base, is verified and lands. */
  readonly landingSlot: Lock;
  /** Aborted when the process is told to stop, which ends running checks. */
  readonly stopping = new AbortController();
  private readonly background = new Set<Promise<unknown>>();

  private constructor(
    readonly layout: Layout,
    readonly options: ProjectOptions,
    /** The phase worktree that the process was started in. */
    readonly startedIn: string | undefined,
  ) {
    this.root = layout.root;
    this.checkout = layout.checkout;
    this.files = new ControlFiles(layout);
    this.store = layout.store;
    this.state = new StateFile(layout.store);
    this.journal = new Journal(this);
    this.lock = this.lockAt('project', join(this.checkout.gitDir, 'phaseline', 'lock'));
    this.landingSlot = this.lockAt('landing slot', join(this.checkout.gitDir, 'phaseline', 'landing-slot'));
  }

  static async open(options: ProjectOptions = {}): Promise<Project> {
    const { layout, worktree } = await locate(options);
    return new Project(layout, options, worktree);
  }

  phaseFile(...name: Parameters<typeof phaseFile>): string {
    return this.store.path(phaseFile(...name));
  }

  /** A lock whose holder may write files, so that whoever takes it from a dead one removes the drafts. */
  lockAt(rank: Lock['rank'], path: string): Lock {
    return new Lock(rank, path, () => removeDeadDrafts(this.layout));
  }

  /** Held while anything changes a phase's workspace. */
  phaseLock(id: string): Lock {
    return this.lockAt('phase', this.phaseFile('locks', id, '.workspace'));
  }

  holdsPhase(call: Call, id: string): boolean {
    return call.locks.has(this.phaseLock(id).path);
  }

  withPhaseLock<T>(call: Call, id: string, work: () => Promise<T>): Promise<T> {
    if (this.holdsPhase(call, id)) return work();
    return this.phaseLock(id).hold(call.locks, async () => {
      // The last holder may have died in the middle of a Git command.
      await this.recover(call);
      return work();
    });
  }

  /** The warning is kept in the state too, since not every call has a reader for it. The caller holds the lock. */
  private setAside(call: Call, file: StoreFile<unknown>, loss: string): void {
    for (const warning of file.setAsideIfDamaged(loss)) {
      call.warn(warning);
      const state = this.state.read();
      this.state.write({ ...state, set_aside: [...(state.set_aside ?? []), warning] });
    }
  }

  /** Runs `work` under the lock, once any interrupted operation is out of the way. */
  withLock<T>(call: Call, work: () => Promise<T>): Promise<T> {
    return this.lock.hold(call.locks, async () => {
      await sweep(this.checkout);
      this.setAside(call, this.state.file, STATE_LOST);
      this.setAside(call, this.journal.file, INTENT_LOST);
      try {
        await this.journal.recover(call.warn);
        return await work();
      } finally {
        call.lateHooks.push(...takeLateHooks(this.checkout));
      }
    });
  }

  /** Runs a repair under the lock. A full or read-only disk is ignored, unless a transaction is half done. */
  private async mend(call: Call, more?: () => void): Promise<void> {
    try {
      await this.withLock(call, async () => more?.());
    } catch (error) {
      if (this.journal.isOpen() || !diskRefusal(error)) throw error;
    }
  }

  /** Whether a transaction is half done, and no process is at it. */
  isInterrupted(): boolean {
    return this.journal.isOpen() && !this.lock.holder();
  }

  /** Finishes or undoes what a dead process left. With nothing to do, it takes no lock. */
  async recover(call: Call): Promise<void> {
    if (this.state.file.isDamaged() || this.journal.isOpen() || leftoversIn(this.checkout).length > 0)
      await this.mend(call);
  }

  /** `loss` says what follows from going on without the file. */
  async setAsideIfDamaged(call: Call, file: StoreFile<unknown>, loss: string): Promise<void> {
    if (file.isDamaged()) await this.mend(call, () => this.setAside(call, file, loss));
  }

  /** Notes something about a live attempt that is not kept in the control files. */
  updateAttempt(call: Call, attempt: Attempt, fields: Partial<Attempt>): Promise<Attempt> {
    return this.withLock(call, async () => {
      const state = this.state.read();
      const live = attemptOf(state, attempt.phase.id);
      if (live?.id !== attempt.id) return attempt;
      const noted = { ...live, active_at: now(), ...fields };
      this.state.write(withAttempt(state, noted));
      return noted;
    });
  }

  /** Undefined when history is off. */
  historyDir(rules: Rules): string | undefined {
    const { history = true } = this.options;
    const setting = history === true ? rules.history : history;
    if (setting === false) return undefined;
    return setting === true ? this.store.path('history') : resolve(this.root, setting);
  }

  /** The rules that are in force just now, for a caller that must not write. Undefined when SPEC.md is unreadable. */
  rulesOnDisk(): Rules | undefined {
    const rulesOf = (spec?: Buffer): Rules => (spec ? this.files.parse('spec', spec).rules : DEFAULT_RULES);
    return ifPossible(() => {
      const state = this.state.read();
      const held = (state.held ?? []).flatMap(({ changes }) => changes);
      const rules = rulesInForce(rulesOf(readControlFile(this.files.pathOf('spec'))), held);
      const [running] = runningAttempts(state);
      if (!running) return rules;
      // What no call has seen yet will be held too.
      const seen = rulesInForce(rulesOf(readIfThere(this.files.goodPath(running.base, 'spec'))), held);
      return rulesInForce(rules, ruleLoosenings(seen, rules));
    });
  }

  /** The caller is about to hear the refusal itself, which matters more than its record. */
  recordRefusal(call: Call, refusal: Refusal): void {
    ifPossible(() => {
      const rules = this.rulesOnDisk();
      const dir = rules && this.historyDir(rules);
      const reasons = this.options.debug ? [...call.reasons, `Refused: ${refusal.message}`] : undefined;
      if (dir) new History(dir).recordRefusal(call.tool, call.args, refusal.toJSON().error, reasons);
    });
  }

  /** Keeps track of work that goes on after a reply. */
  track(work: Promise<unknown>): void {
    const done: Promise<unknown> = work.catch(() => {}).then(() => this.background.delete(done));
    this.background.add(done);
  }

  async idle(): Promise<void> {
    while (this.background.size > 0) await Promise.all(this.background);
  }
}

export function now(): string {
  return toTheSecond(Date.now());
}

/** The path under which Git holds a control file's text. */
export function gitPathOf(project: Project, kind: ControlKind): string {
  const path = project.files.pathOf(kind);
  return inside(project.checkout.top, followLinks(path)) ?? project.layout.prefix + FILE_NAMES[kind];
}
