import { copyFileSync } from 'node:fs';
import { baseOf, requireTip } from '../../../engine/base.js';
import type { Call } from '../../../engine/call.js';
import type { Project } from '../../../engine/project.js';
import type { View } from '../../../engine/view.js';
import { Trail } from '../../../formats/check-scripts.js';
import { pathsAt } from '../../../git/blobs.js';
import { buildTree, commitTree } from '../../../git/build.js';
import { IF_ONLY_THERE } from '../../../landing/checks/base.js';
import { CleanChecks, type CleanOutcome, requireFinished, type Watch } from '../../../landing/checks/clean.js';
import { RunMemory } from '../../../landing/checks/memory.js';
import { counted, some } from '../../../plan/names.js';
import { Folder } from '../../../toolchains/folder.js';
import { isProductSource } from '../../../toolchains/paths.js';
import { type Source, sourcesIn } from '../languages.js';
import { fault, fine, note, type Symptom, warning } from './finding.js';

/** What came of testing the checks themselves. */
export type Trial = {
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
  readonly symptoms: Symptom[] = [];
  readonly trial: Trial = { base: [], languages: [] };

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
      if (passed) this.symptoms.push(fine(`"${command}" passes on the base, in ${seconds} s`));
    if (rewritten) {
      const message = `On the base, the checks or setup change tracked files: ${some(rewritten.files)}.`;
      this.symptoms.push(warning(message, 'Run them and commit the result, or the next phase gets that as its work.'));
    }
    if (!failure || rewritten) return true;
    const failed = results.flatMap(({ command, passed }) => (passed ? [] : `"${command}"`));
    const kept = this.checks.project.store.path('logs/.doctor.log');
    if (log) copyFileSync(log, kept);
    const fix = failure.missing
      ? `Install ${failure.missing}, or put it on PATH.`
      : `Mend the base or the checks. ${IF_ONLY_THERE}`;
    const others = failed.length > 1 ? `\nThese fail too: ${some(failed.slice(1))}.` : '';
    this.symptoms.push(fault(`The base fails. ${failure.message}${others}`, `${fix} The whole output is in ${kept}`));
    return false;
  }

  private async sources(): Promise<Source[]> {
    const { checkout, layout, root } = this.checks.project;
    const paths = await pathsAt(checkout, this.tip);
    const project = new Folder(checkout.top, '.', paths).at(layout.prefix);
    const scripts = (await Trail.in(root, this.commands)).files.filter((path) => !isProductSource(path));
    return sourcesIn(
      project,
      project.files.filter((path) => !scripts.includes(path)),
    );
  }

  /** The commands that fail without the source, `setup` among them. */
  private async seers(source: Source): Promise<string[]> {
    const { checkout, layout } = this.checks.project;
    const files = source.files.map((path) => ({ path: layout.prefix + path, bytes: BROKEN }));
    const tree = await buildTree(checkout, { from: this.tip, files });
    const commit = await commitTree(checkout, tree, [this.tip], 'Break the source', { unsigned: true });
    const { results, failure } = await this.run(commit, `with ${titleOf(source)} broken`);
    return failure?.code ? ['setup'] : results.flatMap(({ command, passed }) => (passed ? [] : command));
  }

  async breakEachLanguage(): Promise<void> {
    const sources = await this.sources();
    if (sources.length === 0) this.symptoms.push(note('The base has no source code to break.'));
    for (const source of sources) {
      const seen_by = await this.seers(source);
      this.trial.languages.push({ language: source.language, folder: source.dir, files: source.files.length, seen_by });
      const what = `${titleOf(source)} (${counted(source.files.length, 'file')})`;
      const blind = `No check sees ${what}: all pass with ${some(source.files, 3)} broken.`;
      this.symptoms.push(
        seen_by.length > 0
          ? fine(`${what} is seen by ${seen_by.map((command) => `"${command}"`).join(', ')}`)
          : (source.isMinor ? warning : fault)(blind, 'Add a command that builds or tests it to verify in SPEC.md.'),
      );
    }
  }
}

/** `doctor --checks`. It has the landing slot, since it works in the clean checkout. */
export async function tryChecks(
  project: Project,
  call: Call,
  view: View,
): Promise<{ symptoms: Symptom[]; trial?: Trial }> {
  const { rules } = view;
  if (rules.verify.length === 0)
    return {
      symptoms: [fault('No check sees the code: SPEC.md has no verify.', 'Set one, as in: verify: [npm test]')],
    };
  const tip = await requireTip(project, await baseOf(project, view));
  const watch: Watch = { signal: project.stopping.signal, starting: ({ command }) => call.progress(`  ${command}`) };
  const waiting = (): void => call.progress('Waiting for a phase to land');
  const test = async (): Promise<ChecksTrial> => {
    new RunMemory(project).forget();
    const checks = new CleanChecks(project, call, rules, watch, {});
    // Nothing that an earlier run left may decide this one.
    await checks.checkout.drop();
    const trial = new ChecksTrial(checks, call, rules.verify, tip);
    if (await trial.passesOnBase()) await trial.breakEachLanguage();
    return trial;
  };
  const { symptoms, trial } = await project.landingSlot.hold(call.locks, test, { wait: Infinity, waiting });
  return { symptoms, trial };
}
