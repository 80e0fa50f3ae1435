import { join, resolve } from 'node:path';
import type { Checkout } from '../../git/checkout.js';
import { History } from '../../history/history.js';
import { slugOf } from '../../plan/names.js';
import type { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { ControlFiles } from '../../store/control-files.js';
import { diskRefusal, readControlFile } from '../../store/disk.js';
import { Journal } from '../../store/journal.js';
import type { Layout } from '../../store/layout.js';
import { Lock } from '../../store/lock.js';
import { type Attempt, attemptOf, StateFile, withAttempt } from '../../store/state.js';
import { hasRemains, removeDeadDrafts, sweep } from '../../store/sweep.js';
import type { Call } from '../call/call.js';
import { locate, type Whereabouts } from './locate.js';

export interface ProjectOptions extends Whereabouts {
  /** False keeps no history, whatever SPEC.md says; a string is the directory to keep it in. */
  history?: boolean | string;
  debug?: boolean;
}

/** One project in one checkout: its places, locks and stores. It holds nothing that the disk does not. */
export class Project {
  readonly root: string;
  readonly checkout: Checkout;
  readonly files: ControlFiles;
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
    this.files = new ControlFiles(layout.root, layout.stateDir);
    this.state = new StateFile(layout.stateDir);
    this.journal = new Journal({ layout, files: this.files }, this.state);
    this.lock = new Lock(join(this.checkout.gitDir, 'phaseline', 'lock'), () => removeDeadDrafts(layout));
    this.landingSlot = new Lock(join(this.checkout.gitDir, 'phaseline', 'landing-slot'));
  }

  static async open(options: ProjectOptions = {}): Promise<Project> {
    const { layout, worktree } = await locate(options);
    return new Project(layout, options, worktree);
  }

  /** A file about one phase in the state folder. */
  phaseFile(folder: string, id: string, ending: string): string {
    return join(this.layout.stateDir, folder, slugOf(id) + ending);
  }

  /** Held while anything changes a phase's workspace. Taken before the project's lock, never after. */
  phaseLock(id: string): Lock {
    return new Lock(this.phaseFile('locks', id, '.workspace'), () => removeDeadDrafts(this.layout));
  }

  async holdPhase<T>(call: Call, id: string, work: () => Promise<T>): Promise<T> {
    if (call.held.has(id)) return work();
    return this.phaseLock(id).hold(async () => {
      call.held.add(id);
      try {
        // The last holder may have died in the middle of a Git command.
        await this.recover(call);
        return await work();
      } finally {
        call.held.delete(id);
      }
    });
  }

  /** Runs `work` under the lock, once any interrupted operation is out of the way. */
  exclusively<T>(call: Call, work: () => Promise<T>): Promise<T> {
    return this.lock.hold(async () => {
      await sweep(this.checkout);
      await this.journal.recover(call.warn);
      return work();
    });
  }

  async recover(call: Call): Promise<void> {
    if (!this.journal.isOpen() && !hasRemains(this.checkout)) return;
    try {
      await this.exclusively(call, async () => {});
    } catch (error) {
      // Sweeping can wait until the disk takes writes again.
      if (this.journal.isOpen() || !diskRefusal(error)) throw error;
    }
  }

  /** Notes something about a live attempt that is no business of the three files. */
  annotate(call: Call, attempt: Attempt, fields: Partial<Attempt>): Promise<Attempt> {
    return this.exclusively(call, async () => {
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
    return setting === true ? join(this.layout.stateDir, 'history') : resolve(this.root, setting);
  }

  recordRefusal(call: Call, refusal: Refusal): void {
    try {
      const spec = readControlFile(this.files.pathOf('spec'));
      const dir = this.historyDir(spec ? this.files.parse('spec', spec).rules : DEFAULT_RULES);
      const reasons = this.options.debug ? [...call.reasons, `Refused: ${refusal.message}`] : undefined;
      if (dir) new History(dir).recordRefusal(call.tool, call.args, refusal.toJSON().error, reasons);
    } catch {
      // The caller is about to hear the refusal itself, which matters more than its record.
    }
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

/** The time as the files hold it. */
export function now(): string {
  return new Date().toISOString().replace(/\.\d+Z$/, 'Z');
}
