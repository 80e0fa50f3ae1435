import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { checkResult, failure, texts } from '../../core/store/attempt-fields.js';
import type { StoreFile } from '../../core/store/local-store.js';
import type { CheckResult } from '../../model/audit/record.js';
import { Cache } from '../../model/collections.js';
import { digest, shortList } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { changesBetween } from '../../platform/git/commits.js';
import { treeEntries } from '../../platform/git/objects.js';
import { foldersAbove } from '../../toolchains/folder.js';
import type { Ticket } from '../workspace/queue-tickets.js';
import {
  type AddedAndDeleted,
  addedByWork,
  NO_EFFECTS,
  oneOfEachKind,
  rewrittenOf,
} from '../workspace/warm/check-effects.js';
import { CleanCheckout, type ReadyCheckout } from '../workspace/warm/clean-checkout.js';
import { installInputs } from '../workspace/warm/setup-plan.js';
import { type CheckOutcome, runChecks } from './run.js';

const MOST_RUNS = 100;

const memorySchema = z.lazy(() => {
  const traces = z.object({ added: texts, deleted: texts }).optional();
  const run = z.object({
    key: z.string(),
    results: z.array(checkResult).readonly(),
    failure: failure.optional(),
    traces,
  });
  return z.object({ runs: z.array(run) });
});

/** A digest of a commit's tree without the control files, which every landing changes. */
export async function codeDigest({ checkout, layout }: Project, commit: string): Promise<string> {
  const isControl = layout.controlTest();
  // Git opens only the folders that are named, and gives every other one as its hash.
  const above = [...layout.controlPaths(), layout.archivePath()].flatMap(foldersAbove);
  const folders = new Set(['.', ...above.map((folder) => `${folder}/`)]);
  const rows = await treeEntries(checkout, commit, [...folders]);
  const isCode = (path: string): boolean => !isControl(path) && !isControl(`${path}/`);
  const code = rows.filter(({ path }) => isCode(path)).map(({ row }) => row);
  return digest(code, 40);
}

/** The latest runs in the clean checkout. Only the holder of the landing slot adds to them. */
export class CheckCache {
  private readonly file: StoreFile<z.output<typeof memorySchema>>;

  constructor({ store }: Project) {
    this.file = store.json('check-runs.json', memorySchema);
  }

  private get runs() {
    return this.file.read()?.runs ?? [];
  }

  /** Newest first. */
  runsOf(key: string): CheckOutcome[] {
    return this.runs.filter((run) => run.key === key);
  }

  add(key: string, { results, failure, traces }: CheckOutcome): void {
    this.file.write({ runs: [{ key, results, failure, traces }, ...this.runs].slice(0, MOST_RUNS) });
  }

  /** A person may have mended what was wrong with the machine. */
  forgetFailures(): void {
    const passes = this.runs.filter(({ failure }) => !failure);
    if (passes.length < this.runs.length) this.file.write({ runs: passes });
  }

  forget(): void {
    this.file.remove();
  }
}

/** Runs checks on a commit in a clean checkout. Whatever gives undefined here was stopped before it had a result. */

/** One run: some commands, on a commit that holds the work of some phases on `base`. */
export type CheckRequest = { commit: string; commands: readonly string[]; phases: readonly string[]; base?: string };

/** `log` is absent for a run that was only remembered. */
export type CleanOutcome = CheckOutcome & { log?: string };

function ranAllOf({ commands }: CheckRequest, { results }: CheckOutcome): boolean {
  return commands.every((wanted) => results.some(({ command }) => command === wanted));
}

export interface CheckObserver {
  signal: AbortSignal;
  starting(checking: Omit<NonNullable<Ticket['checking']>, 'since'>): void;
}

/** Runs in the checkout that the project keeps are remembered. One that is made for a `purpose` remembers nothing. */
export class CleanChecks {
  readonly checkout: CleanCheckout;
  readonly isForOnePhase: boolean;
  /** The file with the output of the latest command. */
  lastLog: string | undefined;
  private readonly memory: CheckCache | undefined;
  private readonly codes = new Cache<string>(Infinity);

  constructor(
    readonly project: Project,
    call: Call,
    private readonly rules: Rules,
    private readonly watch: CheckObserver,
    { purpose, path, forOnePhase = false }: { purpose?: string; path?: string; forOnePhase?: boolean },
  ) {
    this.isForOnePhase = forOnePhase;
    this.checkout = new CleanCheckout(project, call, rules, purpose, path);
    this.memory = purpose ? undefined : new CheckCache(project);
  }

  private async keyOf({ commit, commands, phases }: CheckRequest, kind: 'pass' | 'failure'): Promise<string> {
    const code = await this.codes.getOr(commit, () => codeDigest(this.project, commit));
    return digest([code, this.checkout.recipe, kind === 'failure' && commands, this.isForOnePhase && phases], 40);
  }

  /** The results of a run in which all of the commands passed on this code. */
  async recall(request: CheckRequest): Promise<readonly CheckResult[] | undefined> {
    if (request.commands.length === 0) return [];
    return this.memory?.runsOf(await this.keyOf(request, 'pass')).find((run) => ranAllOf(request, run))?.results;
  }

  /** The last run of these commands on this code, if it was remembered to fail. */
  async recallFailure(request: CheckRequest): Promise<CheckOutcome | undefined> {
    return this.memory?.runsOf(await this.keyOf(request, 'failure'))[0];
  }

  async run(request: CheckRequest): Promise<CleanOutcome | undefined> {
    const remembered = await this.recall(request);
    return remembered ? { results: remembered } : this.runAfresh(request);
  }

  private starting(checking: Parameters<CheckObserver['starting']>[0]): void {
    this.lastLog = checking.log;
    this.watch.starting(checking);
  }

  /** The checkout with the commit, or the outcome of a `setup` that fails. */
  private async hold({ commit, phases }: CheckRequest): Promise<ReadyCheckout | CleanOutcome | undefined> {
    const { log } = this.checkout.site('setup');
    const starting = (command: string): void => this.starting({ phases, command, log });
    starting('git checkout');
    try {
      return await this.checkout.prepare(commit, { signal: this.watch.signal, starting });
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'SETUP_FAILED')) throw error;
      const missing = error.details.missing_program as string | undefined;
      return { results: [], failure: { code: error.code, message: error.message, missing }, log };
    }
  }

  /** The checks may do without a toolchain's own install, unless it is the work that broke it. */
  private async holdInstalled(request: CheckRequest): Promise<ReadyCheckout | CleanOutcome | undefined> {
    const { commit, base } = request;
    const held = await this.hold(request);
    if (!held || 'results' in held || held.failedInstalls.size === 0 || !base) return held;
    const isRead = held.setupReadsCode ? () => true : installInputs(this.project, this.rules);
    if (!(await changesBetween(this.project.checkout, base, commit)).some(({ path }) => isRead(path))) return held;
    const onBase = await this.hold({ ...request, commit: base });
    if (!onBase) return undefined;
    const broken = [...held.failedInstalls].find(([line]) => !('results' in onBase || onBase.failedInstalls.has(line)));
    return broken ? { results: [], failure: { code: 'SETUP_FAILED', message: broken[1] } } : this.hold(request);
  }

  /** With `keepGoing`, a command that fails does not keep the next from running. */
  async runAfresh(request: CheckRequest, keepGoing = false): Promise<CleanOutcome | undefined> {
    const { commands, phases } = request;
    const held = await this.holdInstalled(request);
    if (!held || 'results' in held) return held;
    const site = this.checkout.site('verify', this.watch.signal);
    const env = {
      ...(await held.isolation.forChecks(commands)),
      ...site.env,
      PHASELINE_PHASES: phases.join(' '),
      ...(phases.length === 1 && { PHASELINE_PHASE: `${phases[0]}` }),
    };
    const { log } = site;
    const starting = (command: string): void => this.starting({ phases, command, log });
    const outcome = await runChecks(this.project, this.rules, { ...site, env }, { commands, keepGoing, starting });
    if (!outcome) return undefined;
    const { results, failure, timedOut = false } = outcome;
    const effects = await held.release(timedOut);
    const ran = { results, traces: { added: oneOfEachKind(effects.added), deleted: effects.deleted }, log };
    if (failure) {
      const [install] = held.failedInstalls.values();
      const before = install ? `\nBefore it: ${install.slice(0, 1500)}` : '';
      return { ...ran, failure: { ...failure, message: failure.message + before } };
    }
    const { base } = request;
    // Without a base to compare with, only edits count against the commit.
    const isInDoubt = base && effects.added.length + effects.deleted.length > 0;
    const onBase = isInDoubt ? await this.tracesOn({ ...request, commit: base, base: undefined }) : effects;
    if (!onBase) return undefined;
    // A pass counts for the commit only if the run has left its files as they were.
    const added = addedByWork(effects, onBase).map(this.project.layout.fromTop);
    if (added.length > 0) {
      const message = `With this work, the checks write files that it neither commits nor ignores: ${shortList(added, 20)}. If they belong in the repository, run the checks in the workspace, which makes them there. Otherwise add them to .gitignore.`;
      return { ...ran, failure: { message } };
    }
    const rewritten = await rewrittenOf(this.project, request.commit, effects, onBase);
    if (rewritten) {
      const message = `The checks or setup changed tracked files, so what passed is not this commit: ${shortList(rewritten.files, 20)}.`;
      return { ...ran, failure: { message }, rewritten };
    }
    this.memory?.add(await this.keyOf(request, 'pass'), ran);
    return ran;
  }

  /** What the checks leave behind on the base. The log stays that of the run before. */
  private async tracesOn(base: CheckRequest): Promise<AddedAndDeleted | undefined> {
    const runs = [...(this.memory?.runsOf(await this.keyOf(base, 'pass')) ?? []), await this.recallFailure(base)];
    const known = runs.find((run) => run?.traces && ranAllOf(base, run))?.traces;
    if (known) return known;
    const { log } = this.checkout.site('verify');
    const output = readIfThere(log);
    const outcome = await this.runAfresh(base, true);
    if (!outcome) return undefined;
    if (output) writeFileSync(log, output);
    return outcome.traces ?? NO_EFFECTS;
  }

  /** For a run on the base's code: there, and only there, a failure is remembered too. */
  async runOnBase(request: CheckRequest): Promise<CleanOutcome | undefined> {
    const results = await this.recall(request);
    const remembered = results ? { results } : await this.recallFailure(request);
    if (remembered) return remembered;
    const outcome = await this.runAfresh(request);
    if (outcome?.failure && !outcome.failure.code && !outcome.failure.missing)
      this.memory?.add(await this.keyOf(request, 'failure'), outcome);
    return outcome;
  }
}

/** For a caller that has nothing to do after a run that was stopped. */
export function requireFinished<T>(result: T | undefined): T {
  if (result) return result;
  throw new Refusal('VERIFY_FAILED', 'phaseline was stopped before the checks had finished.', 'Run it again.');
}
