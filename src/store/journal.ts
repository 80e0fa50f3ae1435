import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runStep, type Step, settleCommitPoint } from '../git/steps/steps.js';
import { History } from '../history/history.js';
import { AGAIN, advice } from '../plan/advice.js';
import { Refusal } from '../plan/refusal.js';
import { diskRefusal, isDiskFull, sameBytes, writeAtomically } from '../system/disk.js';
import { applyChanges, sparingHandEdits } from './changes.js';
import { KINDS } from './control-files.js';
import { type Intent, intentIn } from './intent.js';
import { outlastStaleSave, type Prepared, patchFiles, readSettled, type Site } from './patch-files.js';
import { type StateFile, withCopies } from './state.js';
import type { StoredFile } from './stored-file.js';

/** Carries out intents, and finishes or undoes the one that a dead process left. The caller holds the lock. */
export class Journal {
  readonly file: StoredFile<Intent>;

  constructor(
    private readonly site: Omit<Site, 'warn'>,
    private readonly stateFile: StateFile,
  ) {
    this.file = intentIn(site.layout.stateDir);
  }

  isOpen(): boolean {
    return existsSync(this.file.path);
  }

  private async finish(intent: Intent, warn: Site['warn'], prepared?: Prepared): Promise<void> {
    const { layout, files } = this.site;
    const { key, changes } = intent;
    for (const step of intent.steps.slice(prepared ? 1 : 0)) await runStep(layout.checkout, step);
    const outstanding = prepared ? changes : sparingHandEdits(await readSettled(files, key), changes);
    await patchFiles({ layout, files, warn }, key, outstanding, prepared);
    // The good copies take our changes alone, so that an editor's save in between is still noticed as one.
    const good = prepared?.reading.good ?? files.read(key).good;
    files.saveGood(key, good, (prepared?.draft ?? applyChanges(files, good, changes)).documents);
    for (const [name, text] of Object.entries(intent.notes)) {
      if (text === null) rmSync(join(layout.stateDir, name), { force: true });
      else writeAtomically(join(layout.stateDir, name), text);
    }
    this.stateFile.write(
      withCopies(intent.state, { key, head: await layout.checkout.resolve('HEAD'), hand_edits: [] }),
    );
    try {
      const { turn } = intent;
      if (turn) for (const each of [turn.pending, ...(turn.later ?? [])]) new History(turn.dir).append(each);
    } catch (error) {
      // A rewind needs its turn, so a full disk is waited out. A directory that cannot be written never would be.
      if (isDiskFull(error)) throw error;
      warn(`${intent.label} is done, but is missing from the history. ${(error as Error).message}`);
    }
    if (prepared) await outlastStaleSave({ layout, files, warn }, key, changes, prepared);
    this.file.remove();
  }

  private settle(commitPoint: Step): Promise<boolean> {
    return settleCommitPoint(this.site.layout.checkout, commitPoint, statSync(this.file.path).mtimeMs);
  }

  private async passCommitPoint(step: Step, warn: Site['warn']): Promise<void> {
    const { checkout } = this.site.layout;
    try {
      await runStep(checkout, step);
    } catch (error) {
      if (!(await this.settle(step))) {
        this.file.remove();
        throw error;
      }
      // Git also fails when only a hook after the fact does.
      warn((error as Error).message);
      await runStep(checkout, step);
    }
  }

  private isUntouched({ key }: Intent, { reading }: Prepared): boolean {
    const { found } = this.site.files.read(key);
    return KINDS.every((kind) => sameBytes(found[kind], reading.found[kind]));
  }

  async carryOut(intent: Intent, prepared: Prepared, warn: Site['warn']): Promise<void> {
    this.file.write(intent);
    const [commitPoint] = intent.steps;
    if (commitPoint) await this.passCommitPoint(commitPoint, warn);
    try {
      await this.finish(intent, warn, prepared);
    } catch (error) {
      if (commitPoint || !this.isUntouched(intent, prepared)) throw unfinished(intent, error);
      this.file.remove();
      throw error;
    }
  }

  async recover(warn: Site['warn']): Promise<void> {
    const intent = this.file.read();
    if (!intent) return;
    const [commitPoint] = intent.steps;
    if (commitPoint && !(await this.settle(commitPoint))) {
      this.file.remove();
      warn(advice`An interrupted ${intent.label} was undone; ${AGAIN}.`);
      return;
    }
    // A person may have committed the control files since, which would make a switch of branch replace them.
    const steps = intent.steps.map((step) =>
      step.do === 'leaveBranch' ? { ...step, controls: [...step.controls, ...this.site.layout.controlPaths()] } : step,
    );
    // The call that was to remove a worktree has ended, even if its process lives on.
    const state = { ...intent.state, closing: intent.state.closing.map((closing) => ({ ...closing, since: 0 })) };
    await this.finish({ ...intent, steps, state }, warn).catch((error: unknown) => {
      throw unfinished(intent, error);
    });
    warn(`An interrupted ${intent.label} was finished.`);
    for (const step of intent.steps) await this.warnOfKept(step, warn);
  }

  /** The caller that would have heard of these is gone, and a person may have added to them since. */
  private async warnOfKept(step: Step, warn: Site['warn']): Promise<void> {
    if (step.do === 'leaveBranch' && existsSync(step.trash)) warn(`What Git does not hold was moved to ${step.trash}.`);
    if (step.do === 'deleteBranch' && (await this.site.layout.checkout.tipOf(step.branch)))
      warn(`The branch ${step.branch} has newer commits, so it was kept.`);
  }
}

function unfinished({ label }: Intent, error: unknown): unknown {
  const cause = error instanceof Refusal ? error : diskRefusal(error);
  if (!cause) return error;
  const message = `${label} is recorded but could not be finished. ${cause.message}`;
  return new Refusal(cause.code, message, advice`${cause.words.hint} The next call finishes it.`);
}
