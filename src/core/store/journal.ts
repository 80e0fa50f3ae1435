import { existsSync, rmSync, statSync } from 'node:fs';
import { z } from 'zod';
import { isJsonObject } from '../../model/json.js';
import { AGAIN, advice, Refusal } from '../../model/refusal.js';
import { diskRefusal, isDiskFull, sameBytes, writeAtomically } from '../../platform/disk/disk.js';
import { isStep, runStep, type Step, settleCommitPoint } from '../../platform/git/steps/run-step.js';
import type { PendingEntry } from '../history/entry.js';
import { History } from '../history/history.js';
import { applyChanges, type DraftChange, sparingHandEdits } from './changes.js';
import { CONTROL_KINDS, type ControlFiles } from './control-files.js';
import type { Layout } from './layout.js';
import type { StoreFile, StoreName } from './local-store.js';
import { type PatchTarget, type Prepared, patchFiles, readSettled, reapplyAfterStaleSave } from './patch-files.js';
import { type StateFile, stateSchema, withComparison } from './state.js';

const CHANGE_KEYS = ['edits', 'records', 'incoming', 'create'];
const change = z.custom<DraftChange>((value) => isJsonObject(value) && CHANGE_KEYS.some((key) => value[key]));
const pendingEntry = z.custom<PendingEntry>(isJsonObject);

const intentSchema = z.lazy(() =>
  z.object({
    format: z.literal(1),
    label: z.string(),
    /** The branch whose good copies apply. */
    key: z.string(),
    /** The first step is the commit point: before it the operation is undone, after it finished. */
    steps: z.array(z.custom<Step>(isStep)).readonly(),
    changes: z.array(change).readonly(),
    state: stateSchema,
    /** Files of the local store, by name; null removes one. */
    notes: z.record(z.string(), z.string().nullable()),
    turn: z.object({ dir: z.string(), pending: pendingEntry, later: z.array(pendingEntry).optional() }).optional(),
  }),
);

/** Everything that an operation is about to do. Each part is safe to repeat. */
type Intent = z.output<typeof intentSchema>;

type Warn = PatchTarget['warn'];

/** Carries out intents, and finishes or undoes the one that a dead process left. The caller holds the lock. */
export class Journal {
  readonly file: StoreFile<Intent>;

  constructor(private readonly project: { layout: Layout; files: ControlFiles; state: StateFile }) {
    this.file = project.layout.store.json('intent.json', intentSchema);
  }

  isOpen(): boolean {
    return this.file.exists();
  }

  private async finish(intent: Intent, warn: Warn, prepared?: Prepared): Promise<void> {
    const { layout, files, state } = this.project;
    const { key, changes, turn } = intent;
    for (const step of intent.steps.slice(prepared ? 1 : 0)) await runStep(layout.checkout, step);
    const outstanding = prepared ? changes : sparingHandEdits(await readSettled(files, key), changes);
    await patchFiles({ layout, files, key, warn }, outstanding, prepared);
    // The good copies take our changes alone, so that an editor's save in between is still noticed as one.
    const good = prepared?.reading.good ?? files.read(key).good;
    files.saveGood(key, good, (prepared?.draft ?? applyChanges(files, good, changes)).documents);
    for (const [name, text] of Object.entries(intent.notes)) {
      const path = layout.store.path(name as StoreName);
      if (text === null) rmSync(path, { force: true });
      else writeAtomically(path, text);
    }
    const head = await layout.checkout.resolve('HEAD');
    state.write(withComparison(intent.state, { key, head, hand_edits: [] }));
    try {
      if (turn) for (const each of [turn.pending, ...(turn.later ?? [])]) new History(turn.dir).append(each);
    } catch (error) {
      // A rewind needs its history entry, so a full disk is waited out. A directory that cannot be written never would be.
      if (isDiskFull((error as Error).cause ?? error)) throw error;
      warn(`${intent.label} is done, but is missing from the history. ${(error as Error).message}`);
    }
    if (prepared) await reapplyAfterStaleSave({ layout, files, key, warn }, changes, prepared);
    this.file.remove();
  }

  private settle(commitPoint: Step): Promise<boolean> {
    return settleCommitPoint(this.project.layout.checkout, commitPoint, statSync(this.file.path).mtimeMs);
  }

  private async passCommitPoint(step: Step, warn: Warn): Promise<void> {
    const { checkout } = this.project.layout;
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

  async carryOut(intent: Intent, prepared: Prepared, warn: Warn): Promise<void> {
    this.file.write(intent);
    const [commitPoint] = intent.steps;
    if (commitPoint) await this.passCommitPoint(commitPoint, warn);
    try {
      await this.finish(intent, warn, prepared);
    } catch (error) {
      if (commitPoint) throw unfinished(intent, error);
      const { found } = this.project.files.read(intent.key);
      const isUntouched = CONTROL_KINDS.every((kind) => sameBytes(found[kind], prepared.reading.found[kind]));
      if (!isUntouched) throw unfinished(intent, error);
      this.file.remove();
      throw error;
    }
  }

  async recover(warn: Warn): Promise<void> {
    const intent = this.file.read();
    if (!intent) return;
    const [commitPoint] = intent.steps;
    if (commitPoint && !(await this.settle(commitPoint))) {
      this.file.remove();
      return warn(advice`An interrupted ${intent.label} was undone; ${AGAIN}.`);
    }
    // A person may have committed the control files since, which would make a switch of branch replace them.
    const { layout } = this.project;
    const steps = intent.steps.map((step) =>
      step.do === 'leaveBranch' ? { ...step, controls: [...step.controls, ...layout.controlPaths()] } : step,
    );
    // The call that was to remove a worktree has ended, even if its process lives on.
    const state = { ...intent.state, closing: intent.state.closing.map((closing) => ({ ...closing, since: 0 })) };
    await this.finish({ ...intent, steps, state }, warn).catch((error: unknown) => {
      throw unfinished(intent, error);
    });
    warn(`An interrupted ${intent.label} was finished.`);
    // The caller that would have heard of these is gone, and a person may have added to them since.
    for (const step of intent.steps) {
      if (step.do === 'leaveBranch' && existsSync(step.trash))
        warn(`What Git does not hold was moved to ${step.trash}.`);
      if (step.do === 'deleteBranch' && (await layout.checkout.tipOf(step.branch)))
        warn(`The branch ${step.branch} has newer commits, so it was kept.`);
    }
  }
}

function unfinished({ label }: Intent, error: unknown): unknown {
  const cause = error instanceof Refusal ? error : diskRefusal(error);
  if (!cause) return error;
  const message = `${label} is recorded but could not be finished. ${cause.message}`;
  return new Refusal(cause.code, message, advice`${cause.words.hint} The next call finishes it.`);
}
