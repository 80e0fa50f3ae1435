// Findings about the project's checks: what shows without running them, and with `--checks`, whether they see broken code.

import { copyFileSync } from 'node:fs';
import { baseOf, requireTip } from '../../../core/base-branch.js';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import type { View } from '../../../core/view.js';
import { counted, some } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { buildTree, commitTree } from '../../../platform/git/commit-tree.js';
import { pathsAt } from '../../../platform/git/objects.js';
import { Folder } from '../../../toolchains/folder.js';
import { isProductSource } from '../../../toolchains/paths.js';
import { CheckCache } from '../../../work/checks/cache.js';
import {
  type CheckObserver,
  CleanChecks,
  type CleanOutcome,
  requireFinished,
} from '../../../work/checks/clean-checks.js';
import { CLEAN_CHECKOUT_HINT } from '../../../work/checks/failing-base.js';
import { CheckScripts } from '../../../work/workspace/check-scripts.js';
import { CleanCheckout } from '../../../work/workspace/warm/clean-checkout.js';
import { keptCheckout } from '../../../work/workspace/warm/clean-checkout-cache.js';
import { projectFolderIn, toolchainInstalls } from '../../../work/workspace/warm/setup-plan.js';
import { type Source, sourcesIn } from '../propose/source-files.js';
import { error, type Finding, note, ok, warning } from './finding.js';
import { checkPrograms } from './rules.js';

async function dropCleanCheckout(project: Project, call: Call, rules: Rules): Promise<void> {
  const release = project.landingSlot.tryAcquire(call.locks);
  if (!release) throw new Refusal('REPO_BUSY', 'A phase is landing just now.', 'Try again later.');
  try {
    new CheckCache(project).forget();
    await new CleanCheckout(project, call, rules).drop();
  } finally {
    release();
  }
}

/** A check that an earlier landing saw fail on the base's current commit. */
async function baseFailure(project: Project, call: Call, view: View): Promise<Finding[]> {
  const { rules } = view;
  const commit = await project.checkout.tipOf(await baseOf(project, view));
  const checks = new CleanChecks(project, call, rules, { signal: project.stopping.signal, starting() {} }, {});
  for (let count = 1; commit && rules.checks === 'clean' && count <= rules.verify.length; count++) {
    const { results = [] } =
      (await checks.recallFailure({ commit, commands: rules.verify.slice(0, count), phases: [] })) ?? {};
    const failed = results.find(({ passed }) => !passed);
    if (failed)
      return [error(`The base fails "${failed.command}".`, 'To see why, or to try again: phaseline doctor --checks')];
  }
  return [];
}

/** What can be told of the checks without running them. */
export async function checkChecks(project: Project, call: Call, view: View): Promise<Finding[]> {
  const { rules } = view;
  const folder = await projectFolderIn(project, project.checkout);
  const findings = [...checkPrograms(folder, rules), ...(await baseFailure(project, call, view))];
  const installs = rules.setup || rules.verify.length === 0 ? [] : toolchainInstalls(folder, project.root);
  if (installs.length > 0)
    findings.push(note(`SPEC.md has no setup, so the clean checkout gets the toolchains' own: ${installs.join('; ')}`));
  if (rules.verify.length === 0) findings.push(note('SPEC.md has no verify.', 'Set one, as in: verify: [npm test]'));
  else if (rules.checks === 'workspace')
    findings.push(
      note(
        "Checks run in the agent's own folder, with files that will not land.",
        'Take checks: workspace out of SPEC.md.',
      ),
    );
  const kept = keptCheckout(project);
  const fix = 'If checks fail only there, phaseline doctor --fix drops it, and the next landing makes a new one.';
  if (kept)
    findings.push(
      note(`The clean checkout is kept in ${kept.top}.`, fix, () => dropCleanCheckout(project, call, rules)),
    );
  return findings.length > 0 ? findings : [ok('in a clean checkout; phaseline doctor --checks tries them')];
}

/** The results of `doctor --checks`. */
export type TrialResults = {
  /** Each command on the base as it is. */
  base: { command: string; passed: boolean; seconds: number }[];
  /** For each language and package, the commands that fail when its source is broken. */
  languages: { language: string; folder: string; files: number; seen_by: string[] }[];
};

/** A syntax error in any language. PHP would print it as text without its tag. */
const BROKEN = Buffer.from('<?php ) phaseline doctor --checks has broken this file on purpose (\n');

const titleOf = ({ language, dir }: Source): string => (dir === '.' ? language : `${language} in ${dir}`);

/** Runs the checks on the base, and on copies of it in which one language's source is broken. */
class ChecksTrial {
  readonly findings: Finding[] = [];
  readonly trial: TrialResults = { base: [], languages: [] };

  constructor(
    private readonly checks: CleanChecks,
    private readonly call: Call,
    private readonly commands: readonly string[],
    private readonly tip: string,
  ) {}

  private async run(commit: string, what: string): Promise<CleanOutcome> {
    this.call.progress(`Checking ${what}`);
    return requireFinished(await this.checks.runAfresh({ commit, commands: this.commands, phases: [] }, true));
  }

  async passesOnBase(): Promise<boolean> {
    const { results, failure, rewritten, log } = await this.run(this.tip, 'the base');
    this.trial.base = results.map(({ command, passed, seconds }) => ({ command, passed, seconds }));
    for (const { command, passed, seconds } of results)
      if (passed) this.findings.push(ok(`"${command}" passes on the base, in ${seconds} s`));
    if (rewritten) {
      const message = `On the base, the checks or setup change tracked files: ${some(rewritten.files)}.`;
      this.findings.push(warning(message, 'Run them and commit the result, or the next phase gets that as its work.'));
    }
    if (!failure || rewritten) return true;
    const failed = results.flatMap(({ command, passed }) => (passed ? [] : `"${command}"`));
    const kept = this.checks.project.store.path('logs/.doctor.log');
    if (log) copyFileSync(log, kept);
    const fix = failure.missing
      ? `Install ${failure.missing}, or put it on PATH.`
      : `Mend the base or the checks. ${CLEAN_CHECKOUT_HINT}`;
    const others = failed.length > 1 ? `\nThese fail too: ${some(failed.slice(1))}.` : '';
    this.findings.push(error(`The base fails. ${failure.message}${others}`, `${fix} The whole output is in ${kept}`));
    return false;
  }

  private async sources(): Promise<Source[]> {
    const { checkout, layout, root } = this.checks.project;
    const paths = await pathsAt(checkout, this.tip);
    const project = new Folder(checkout.top, '.', paths).at(layout.prefix);
    const scripts = (await CheckScripts.in(root, this.commands)).files.filter((path) => !isProductSource(path));
    return sourcesIn(
      project,
      project.files.filter((path) => !scripts.includes(path)),
    );
  }

  /** The commands that fail without the source, `setup` among them. */
  private async failingWithout(source: Source): Promise<string[]> {
    const { checkout, layout } = this.checks.project;
    const files = source.files.map((path) => ({ path: layout.prefix + path, bytes: BROKEN }));
    const tree = await buildTree(checkout, { from: this.tip, files });
    const commit = await commitTree(checkout, tree, [this.tip], 'Break the source', { unsigned: true });
    const { results, failure } = await this.run(commit, `with ${titleOf(source)} broken`);
    return failure?.code ? ['setup'] : results.flatMap(({ command, passed }) => (passed ? [] : command));
  }

  async breakEachLanguage(): Promise<void> {
    const sources = await this.sources();
    if (sources.length === 0) this.findings.push(note('The base has no source code to break.'));
    for (const source of sources) {
      const seen_by = await this.failingWithout(source);
      this.trial.languages.push({ language: source.language, folder: source.dir, files: source.files.length, seen_by });
      const what = `${titleOf(source)} (${counted(source.files.length, 'file')})`;
      const blind = `No check sees ${what}: all pass with ${some(source.files, 3)} broken.`;
      this.findings.push(
        seen_by.length > 0
          ? ok(`${what} is seen by ${seen_by.map((command) => `"${command}"`).join(', ')}`)
          : (source.isMinor ? warning : error)(blind, 'Add a command that builds or tests it to verify in SPEC.md.'),
      );
    }
  }
}

/** `doctor --checks`. It has the landing slot, since it works in the clean checkout. */
export async function tryChecks(
  project: Project,
  call: Call,
  view: View,
): Promise<{ findings: Finding[]; trial?: TrialResults }> {
  const { rules } = view;
  if (rules.verify.length === 0)
    return {
      findings: [error('No check sees the code: SPEC.md has no verify.', 'Set one, as in: verify: [npm test]')],
    };
  const tip = await requireTip(project, await baseOf(project, view));
  const watch: CheckObserver = {
    signal: project.stopping.signal,
    starting: ({ command }) => call.progress(`  ${command}`),
  };
  const test = async (): Promise<ChecksTrial> => {
    new CheckCache(project).forget();
    const checks = new CleanChecks(project, call, rules, watch, {});
    // Start from an empty checkout, so that nothing left by an earlier run affects the result.
    await checks.checkout.drop();
    const trial = new ChecksTrial(checks, call, rules.verify, tip);
    if (await trial.passesOnBase()) await trial.breakEachLanguage();
    return trial;
  };
  if (project.landingSlot.holder()) call.progress('Waiting for a phase to land');
  const { findings, trial } = await project.landingSlot.hold(call.locks, test, { wait: Infinity });
  return { findings, trial };
}
