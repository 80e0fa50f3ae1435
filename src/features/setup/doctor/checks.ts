// Findings about the rules and the checks in SPEC.md. `init` gives some of them too, as notes.

import { copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { baseOf, requireTip } from '../../../core/base-branch.js';
import type { Call } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { inside } from '../../../core/store/layout.js';
import type { View } from '../../../core/view.js';
import { counted, shortList } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { buildTree, commitTree } from '../../../platform/git/commit-tree.js';
import { readConfig } from '../../../platform/git/config.js';
import { pathsAt } from '../../../platform/git/objects.js';
import { Folder, isProductSource } from '../../../toolchains/folder.js';
import { commandsIn } from '../../../toolchains/scripts/commands.js';
import { CheckCache, CleanChecks, type CleanOutcome, requireFinished } from '../../../work/checks/clean-checks.js';
import { CLEAN_CHECKOUT_HINT } from '../../../work/checks/on-base.js';
import { CheckScripts } from '../../../work/workspace/check-scripts.js';
import { CleanCheckout, keptCheckout } from '../../../work/workspace/warm/clean-checkout.js';
import { isPureInstall, projectFolderIn, toolchainInstalls } from '../../../work/workspace/warm/setup-plan.js';
import { usesCommitlint } from '../propose/checks.js';
import { missingPrograms, type Source, sourcesIn } from '../propose/commands.js';
import { error, type Finding, note, ok, orOk, warning } from './finding.js';

/** For each test runner that would find the tests in phase worktrees, the line that stops it. */
export function checkTestRunners({ root }: Project, { worktree_dir }: Rules): Finding[] {
  const folder = inside(root, resolve(root, worktree_dir));
  return (folder ? runnersThatEnterWorktrees(root, folder) : []).map(({ runner, fix }) =>
    warning(
      `While parallel phases run, ${runner} in the root can also find the tests in ${folder}.`,
      `${fix} (or set worktree_dir in SPEC.md to a folder outside the project)`,
    ),
  );
}

/** The programs that `setup` and `verify` start and this machine lacks. */
export function checkPrograms(project: Folder, { setup = [], verify }: Rules): Finding[] {
  // A script may define its own commands, and an earlier one may provide a later one's program.
  const firsts = [...setup, ...verify].flatMap((line) => commandsIn(line, '.').slice(0, 1));
  const mayProvide = setup.some((line) => !isPureInstall(line, project) || /\bpip3? /.test(line));
  return missingPrograms(firsts, project).map((name) => {
    const fix = `Install ${name}, or have setup in SPEC.md provide it.`;
    return (mayProvide ? warning : error)(`The checks need ${name}, which is not on PATH, so nothing can land.`, fix);
  });
}

/** Rules that SPEC.md lacks, and that would fit this project. */
export async function checkMissingRules({ root, checkout }: Project, rules: Rules): Promise<Finding[]> {
  const findings: Finding[] = [];
  if (rules.commit_style !== 'conventional' && usesCommitlint(root)) {
    const message = "The project uses commitlint, which phaseline's own commits would not pass.";
    findings.push(warning(message, 'In the front matter of SPEC.md, set: commit_style: conventional'));
  }
  const url =
    rules.remote && !rules.forge && ((await readConfig(checkout)).get(`remote.${rules.remote}.url`) ?? rules.remote);
  if (/^(?:\w+:\/\/)?(?:[^@/]*@)?github\.com[:/]/i.test(url || '')) {
    const message =
      'The remote is on GitHub. For a phase that goes by pull request, phaseline can open that, and bring back its checks and comments.';
    findings.push(note(message, 'In the front matter of SPEC.md, set: forge: github'));
  }
  return findings;
}

const SET_VERIFY = 'Set one, as in: verify: [npm test]';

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
  const own = "Checks run in the agent's own folder, with files that will not land.";
  if (rules.verify.length === 0) findings.push(note('SPEC.md has no verify.', SET_VERIFY));
  else if (rules.checks === 'workspace') findings.push(note(own, 'Take checks: workspace out of SPEC.md.'));
  const kept = keptCheckout(project);
  const fix = 'If checks fail only there, phaseline doctor --fix drops it, and the next landing makes a new one.';
  const drop = (): Promise<void> => dropCleanCheckout(project, call, rules);
  if (kept) findings.push(note(`The clean checkout is kept in ${kept.top}.`, fix, drop));
  return orOk(findings, 'in a clean checkout; phaseline doctor --checks tries them');
}

export type TrialResults = {
  /** Each command on the base as it is. */
  base: { command: string; passed: boolean; seconds: number }[];
  /** For each language and package, the commands that fail when its source is broken. */
  languages: { language: string; folder: string; files: number; seen_by: string[] }[];
};

/** A syntax error in any language. PHP would print it as text without its tag. */
const BROKEN = Buffer.from('<?php ) phaseline doctor --checks has broken this file on purpose (\n');

function findingsOnBase(project: Project, { results, failure, rewritten, log }: CleanOutcome): Finding[] {
  const passing = results.filter(({ passed }) => passed);
  const findings = passing.map(({ command, seconds }) => ok(`"${command}" passes on the base, in ${seconds} s`));
  if (rewritten) {
    const message = `On the base, the checks or setup change tracked files: ${shortList(rewritten.files)}.`;
    return [...findings, warning(message, 'Run them and commit the result, or the next phase gets that as its work.')];
  }
  if (!failure) return findings;
  const failed = results.flatMap(({ command, passed }) => (passed ? [] : `"${command}"`));
  const kept = project.store.path('logs/.doctor.log');
  if (log) copyFileSync(log, kept);
  const fix = failure.missing
    ? `Install ${failure.missing}, or put it on PATH.`
    : `Mend the base or the checks. ${CLEAN_CHECKOUT_HINT}`;
  const others = failed.length > 1 ? `\nThese fail too: ${shortList(failed.slice(1))}.` : '';
  return [...findings, error(`The base fails. ${failure.message}${others}`, `${fix} The whole output is in ${kept}`)];
}

async function sourcesAt({ checkout, layout, root }: Project, tip: string, rules: Rules): Promise<Source[]> {
  const project = new Folder(checkout.top, '.', await pathsAt(checkout, tip)).at(layout.prefix);
  const scripts = (await CheckScripts.in(root, rules.verify)).files.filter((path) => !isProductSource(path));
  const files = project.files.filter((path) => !scripts.includes(path));
  return sourcesIn(project, files);
}

type Trial = { findings: Finding[]; trial?: TrialResults };

/** Runs the checks on the base, and on copies of it in which one language's source is broken. */
async function runTrial(project: Project, call: Call, rules: Rules, tip: string): Promise<Trial> {
  const { checkout, layout, stopping } = project;
  new CheckCache(project).forget();
  const starting = ({ command }: { command: string }): void => call.progress(`  ${command}`);
  const checks = new CleanChecks(project, call, rules, { signal: stopping.signal, starting }, {});
  const run = async (commit: string, what: string): Promise<CleanOutcome> => {
    call.progress(`Checking ${what}`);
    return requireFinished(await checks.runAfresh({ commit, commands: rules.verify, phases: [] }, true));
  };
  // Start from an empty checkout, so that nothing left by an earlier run affects the result.
  await checks.checkout.drop();
  const onBase = await run(tip, 'the base');
  const findings = findingsOnBase(project, onBase);
  const base = onBase.results.map(({ command, passed, seconds }) => ({ command, passed, seconds }));
  const trial: TrialResults = { base, languages: [] };
  if (onBase.failure && !onBase.rewritten) return { findings, trial };

  const sources = await sourcesAt(project, tip, rules);
  if (sources.length === 0) findings.push(note('The base has no source code to break.'));
  for (const { language, dir, files, isMinor } of sources) {
    const title = dir === '.' ? language : `${language} in ${dir}`;
    const broken = files.map((path) => ({ path: layout.prefix + path, bytes: BROKEN }));
    const tree = await buildTree(checkout, { from: tip, files: broken });
    const commit = await commitTree(checkout, tree, [tip], 'Break the source', { unsigned: true });
    const { results, failure } = await run(commit, `with ${title} broken`);
    const seen_by = failure?.code ? ['setup'] : results.flatMap(({ command, passed }) => (passed ? [] : command));
    trial.languages.push({ language, folder: dir, files: files.length, seen_by });
    const what = `${title} (${counted(files.length, 'file')})`;
    const blind = `No check sees ${what}: all pass with ${shortList(files, 3)} broken.`;
    const fix = 'Add a command that builds or tests it to verify in SPEC.md.';
    const seers = seen_by.map((command) => `"${command}"`).join(', ');
    findings.push(seers ? ok(`${what} is seen by ${seers}`) : (isMinor ? warning : error)(blind, fix));
  }
  return { findings, trial };
}

/** `doctor --checks`. It has the landing slot, since it works in the clean checkout. */
export async function tryChecks(project: Project, call: Call, view: View): Promise<Trial> {
  const { rules } = view;
  if (rules.verify.length === 0)
    return { findings: [error('No check sees the code: SPEC.md has no verify.', SET_VERIFY)] };
  const tip = await requireTip(project, await baseOf(project, view));
  if (project.landingSlot.holder()) call.progress('Waiting for a phase to land');
  return project.landingSlot.hold(call.locks, () => runTrial(project, call, rules, tip), { wait: Infinity });
}

type RunnerFix = { runner: string; fix: string };

const SCRIPT_ENDINGS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs', 'json'];

/** Judged from the runners' settings; nothing is run. `worktrees` is relative to `dir`, with forward slashes. */
export function runnersThatEnterWorktrees(dir: string, worktrees: string): RunnerFix[] {
  const folder = new Folder(dir);
  const top = worktrees.split('/')[0] as string;
  const json = folder.json('package.json');
  const scripts = Object.values(json.scripts ?? {}).join('\n');
  const settingsOf = (...stems: string[]): { file?: string; text: string } => {
    const names = stems.flatMap((stem) => SCRIPT_ENDINGS.map((end) => `${stem}.${end}`));
    const file = names.find((name) => folder.has(name));
    return { file, text: `${file ? folder.text(file) : ''}\n${scripts}` };
  };
  const found: RunnerFix[] = [];

  const vitest = settingsOf('vitest.config', 'vite.config');
  const anchored = /\b(?:include:\s*\[\s*['"`](?!\*\*)|dir:|--dir\b)/;
  if (/\bvitest\b/.test(scripts) && !vitest.text.includes(top) && !anchored.test(vitest.text)) {
    const line = `exclude: ['**/node_modules/**', '${top}/**']`;
    found.push({ runner: 'Vitest', fix: `Under test in ${vitest.file ?? 'vitest.config.js'}, add: ${line}` });
  }

  const jest = settingsOf('jest.config');
  const jestText = jest.text + JSON.stringify(json.jest ?? '');
  if (/\bjest\b/.test(scripts) && !jestText.includes(top) && !/^[^/\n]*\b(?:roots|rootDir)["']?:/m.test(jestText)) {
    const line = `"modulePathIgnorePatterns": ["<rootDir>/${top}/"]`;
    found.push({ runner: 'Jest', fix: `In ${jest.file ?? 'package.json, under "jest"'}, add: ${line}` });
  }

  if (/\bnode(?: +--\S+)* +--test(?: +--\S+)* *(?:$|[&|;])/m.test(scripts)) {
    const fix = 'Name your test files in the script, as in "node --test test/*.js"';
    found.push({ runner: 'node --test', fix });
  }

  // pytest leaves out hidden folders, unless its own list replaces that default.
  for (const file of ['pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg']) {
    const text = folder.text(file);
    if (!/^\[(?:tool[.:])?pytest/m.test(text) || /^testpaths\b/m.test(text) || text.includes(top)) continue;
    const skipsHidden = !/^norecursedirs\b/m.test(text) || /[\s"'=]\.\*[\s"']/.test(text);
    if (!top.startsWith('.') || !skipsHidden)
      found.push({ runner: 'pytest', fix: `In ${file}, add ${top} to norecursedirs` });
  }
  return found;
}
