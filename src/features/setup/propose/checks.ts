// Proposes `verify` and the other rules for a new SPEC.md, from a project's CI settings and manifests. Nothing is run.

import { readdirSync } from 'node:fs';
import { dirname, posix } from 'node:path';
import type { Project } from '../../../core/project.js';
import { isJsonObject } from '../../../model/json.js';
import { inFolder } from '../../../model/names.js';
import type { Rules } from '../../../model/rules.js';
import { readStatus } from '../../../platform/git/status.js';
import { type CiCommand, ciCommandsIn, NEEDS_SECRETS, NEEDS_SERVICES } from '../../../toolchains/ci-commands.js';
import { Folder, isInTestFolder, isSample } from '../../../toolchains/folder.js';
import { make } from '../../../toolchains/languages/make.js';
import { python } from '../../../toolchains/languages/python.js';
import type { Command } from '../../../toolchains/scripts/commands.js';
import { DEPENDENCY_FOLDER, type Package, packagesIn, TOOLCHAINS } from '../../../toolchains/toolchains.js';
import { projectFolderIn, toolchainInstalls } from '../../../work/workspace/warm/setup-plan.js';
import {
  type CheckCommand,
  classify,
  INSTALLS,
  KINDS,
  mayBeCheck,
  obstacleTo,
  outsideNeedOf,
  runAllTests,
  sourcesIn,
  toolOf,
  trailOf,
} from './commands.js';

type ProposedChecks = { verify: string[]; left_out: { command: string; why: string }[] };

/** Chooses among what CI runs and what the toolchains offer. */
class Proposer {
  readonly checks: CheckCommand[] = [];
  readonly leftOut = new Map<string, string>();
  private readonly packages: Package[];
  private readonly ci: CiCommand[];
  /** What the chosen checks run, as far as it can be followed. */
  private readonly reached: Command[] = [];

  /** CI's test commands. `why` says why one was left out. */
  private readonly ciTests: (CiCommand & CheckCommand & { why?: string })[] = [];

  constructor(private readonly project: Folder) {
    this.packages = packagesIn(project);
    const top = project.topLevel;
    const { commands, unreadable } = ciCommandsIn(top);
    for (const path of unreadable) this.leaveOut(path, 'it is not valid YAML');
    this.ci = commands
      .map((command) => ({ ...command, dir: project.wayTo(top.at(command.dir)) }))
      .filter(({ dir }) => !dir.startsWith('..'));
  }

  private leaveOut(command: string, why: string): void {
    if (!this.leftOut.has(command)) this.leftOut.set(command, why);
  }

  private async add(check: CheckCommand): Promise<void> {
    this.checks.push(check);
    this.reached.push(...(await trailOf(this.project, check)).commands);
  }

  /** Jobs often run one tool with several options, so only the first job that can run a tool here is taken. */
  async takeFromCi(): Promise<void> {
    const jobs = new Map<string, string>();
    const withheld = new Set<string>();
    for (const command of this.ci) {
      const { line: typed, dir, job, obstacle, variables, unset } = command;
      const known = classify(typed);
      const isOurs = dir === '.' || (this.project.at(dir).files.length > 0 && !isSample(`${dir}/`));
      if (!isOurs && !dir.includes('$')) continue;
      if (!known && mayBeCheck(typed)) this.leaveOut(inFolder(dir, typed), 'phaseline does not know what it does');
      const plain = known?.toolchain?.fromCi ? known.toolchain.fromCi(typed) : typed;
      const line = plain && variables + plain;
      if (known && !line) this.leaveOut(inFolder(dir, typed), "the toolchain's own check stands in for it");
      if (!known || !line || this.checks.some((other) => other.dir === dir && other.line === line)) continue;
      const check = { ...known, line, dir };
      const tool = `${dir} ${known.kind} ${known.toolchain?.language} ${toolOf(line)}`;
      const isTaken = (jobs.get(tool) ?? job) !== job;
      const why = isTaken ? 'an earlier job runs that tool' : (obstacle ?? (await obstacleTo(this.project, check)));
      if (check.kind === 'test') this.ciTests.push({ ...command, ...check, why });
      if (why) this.leaveOut(inFolder(dir, line), why);
      else {
        jobs.set(tool, job);
        for (const name of unset) withheld.add(name);
        await this.add(check);
      }
    }
    if (withheld.size > 0)
      this.leaveOut(`CI's variables ${[...withheld].join(', ')}`, 'put any that a check needs in front of it');
  }

  private testsOf({ toolchain, dir }: Package): Command[] {
    const isInside = (cwd: string): boolean =>
      cwd === dir ||
      ((dir === '.' || cwd.startsWith(`${dir}/`)) &&
        toolchain.includes?.(this.project.at(dir), this.project.at(cwd)) === true);
    const isNamed = (words: readonly string[]): boolean =>
      words.some((word) => `${posix.normalize(word.replace(/^--[\w-]+=/, ''))}/`.startsWith(`${dir}/`));
    const others = this.packages.filter((other) => other.toolchain === toolchain && ![dir, '.'].includes(other.dir));
    const leadsElsewhere = (words: readonly string[]): boolean =>
      others.some((other) => words.some((word) => word.includes(other.dir)));
    return this.reached.filter(
      ({ words, cwd }) =>
        toolchain.checks?.test?.test(words.join(' ')) && (isNamed(words) || (isInside(cwd) && !leadsElsewhere(words))),
    );
  }

  private ciTestsOf({ dir, toolchain }: Pick<CheckCommand, 'dir' | 'toolchain'>) {
    return this.ciTests.filter((test) => test.dir === dir && test.toolchain === toolchain);
  }

  private isTested(each: Package): boolean {
    const hasOthers = this.ciTestsOf(each).some(({ why }) => why);
    return runAllTests(this.testsOf(each), each, hasOthers);
  }

  private offerOf({ toolchain, folder, dir }: Omit<Package, 'isSample'>): CheckCommand | undefined {
    const ciLines = this.ci.map(({ line }) => line);
    const { test } = toolchain.commands(folder, ciLines);
    return test ? { line: test, dir, kind: 'test', toolchain } : undefined;
  }

  /** A `test` target says how the project tests, unless its CI tests in another way. */
  private async reasonAgainst(check: CheckCommand, each: Package): Promise<string | undefined> {
    const ciRunsTests = (): boolean => this.ci.some(({ line }) => classify(line)?.kind === 'test');
    if (each.toolchain === make) return ciRunsTests() ? 'CI tests in another way' : obstacleTo(this.project, check);
    if (this.testsOf(each).length === 0) return undefined;
    // Where CI runs only some of the tests in one place, it may have a reason.
    const isApart = ({ obstacle }: CiCommand): boolean => obstacle === NEEDS_SERVICES || obstacle === NEEDS_SECRETS;
    if (this.ciTestsOf(each).some(isApart)) return 'some of its tests need services or secrets';
    return outsideNeedOf(await trailOf(this.project, check));
  }

  /** All of the tests need what CI gives to some of them. */
  private withCiVariables(check: CheckCommand): CheckCommand {
    const { variables = '' } = this.ciTestsOf(check).find(({ why }) => !why) ?? {};
    return { ...check, line: check.line.replace(/^|(?<= && )/g, () => variables) };
  }

  async takeFromPackages(): Promise<void> {
    const own = this.packages.filter((each) => !each.isSample);
    const isUnchecked = (each: Package): boolean =>
      Boolean(each.toolchain.source) && !this.offerOf(each) && !this.isTested(each);
    // A test of CI's that would install tools here is better than a package with no check.
    const lastResort = this.ciTests.find(({ why }) => why === INSTALLS);
    if (lastResort && own.some(isUnchecked)) await this.add(lastResort);
    const passedOver: CheckCommand[] = [];
    for (const each of own) {
      const check = this.offerOf(each);
      if (!check || this.isTested(each)) continue;
      const why = await this.reasonAgainst(check, each);
      if (why) {
        passedOver.push(check);
        this.leaveOut(inFolder(check.dir, check.line), why);
      } else await this.add(this.withCiVariables(check));
    }
    // Python needs no manifest.
    const last = passedOver[0] ?? this.offerOf({ toolchain: python, folder: this.project, dir: '.' });
    if (last && !this.checks.some(({ kind }) => kind === 'test')) await this.add(last);
    for (const { toolchain, dir } of own.filter(isUnchecked))
      this.leaveOut(`${toolchain.language} in ${dir === '.' ? 'this folder' : dir}`, 'no tests were found');
  }

  /** A task or a script of the project's own may see any language, so with one of those nothing can be said. */
  leaveOutLooseCode(): void {
    if (this.checks.some(({ toolchain }) => !toolchain?.source)) return;
    for (const { language, dir, files, isMinor } of sourcesIn(this.project, this.project.files)) {
      const isPackage = this.packages.some((each) => each.toolchain.language === language && each.dir === dir);
      const isRun = this.checks.some((check) => check.toolchain?.language === language && check.dir === dir);
      if (!isMinor && !isPackage && !isRun)
        this.leaveOut(`${language}, such as ${files[0]}`, 'no manifest says how to check it');
    }
  }

  leaveOutSamples(): void {
    for (const each of this.packages) {
      const check = each.isSample && each.toolchain !== make && !isInTestFolder(`${each.dir}/`) && this.offerOf(each);
      if (check) this.leaveOut(inFolder(check.dir, check.line), "it lies among examples, docs or other people's code");
    }
  }
}

export async function proposeChecks(project: Folder): Promise<ProposedChecks> {
  const proposer = new Proposer(project);
  await proposer.takeFromCi();
  await proposer.takeFromPackages();
  proposer.leaveOutLooseCode();
  proposer.leaveOutSamples();
  const verify = KINDS.flatMap((kind) =>
    proposer.checks.flatMap((check) => (check.kind === kind ? inFolder(check.dir, check.line) : [])),
  );
  const leftOut = [...proposer.leftOut].map(([command, why]) => ({ command, why }));
  return { verify: [...new Set(verify)], left_out: leftOut.filter(({ command }) => !verify.includes(command)) };
}

export type ProposedRules = Partial<Pick<Rules, 'verify' | 'setup' | 'copy' | 'shared_files' | 'commit_style'>>;
type Proposal = Pick<ProposedChecks, 'left_out'> & { rules: ProposedRules; folder: Folder };

const LOCAL_SETTINGS = /(?:^|\/)\.env(?:\.test)?(?:\.local)?$/;

/** The root's ignored files that the code is likely to need. */
async function localFiles({ checkout, layout }: Project): Promise<string[]> {
  const patterns = [LOCAL_SETTINGS, ...TOOLCHAINS.flatMap(({ localFiles }) => localFiles ?? [])];
  const { ignored } = await readStatus(checkout, { ignored: true });
  const own = ignored.map(layout.fromTop).filter((path) => !path.startsWith('../') && !DEPENDENCY_FOLDER.test(path));
  return own.filter((path) => patterns.some((each) => each.test(path)));
}

export async function proposeRules(project: Project): Promise<Proposal> {
  const [folder, copy] = await Promise.all([projectFolderIn(project, project.checkout), localFiles(project)]);
  const { verify, left_out } = await proposeChecks(folder);
  const shared_files = packagesIn(folder).flatMap(({ toolchain: { lockfiles = [] }, folder: home, dir, isSample }) =>
    lockfiles.flatMap((name) => (!isSample && home.has(name) ? posix.join(dir, name) : [])),
  );
  const lists = { verify, setup: toolchainInstalls(folder, project.root), copy, shared_files };
  const rules = Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
  const commit_style = usesCommitlint(project.root) && 'conventional';
  return { rules: { ...rules, ...(commit_style && { commit_style }) }, left_out, folder };
}

/** Whether commitlint is set up in this folder or above it in the repository. */
export function usesCommitlint(dir: string): boolean {
  const folder = new Folder(dir);
  const { commitlint, devDependencies } = folder.json('package.json');
  const isInstalled =
    isJsonObject(devDependencies) && ['commitlint', '@commitlint/cli'].some((name) => devDependencies[name]);
  if (commitlint || isInstalled || readdirSync(dir).some((name) => /^(\.commitlintrc|commitlint\.config\.)/.test(name)))
    return true;
  return !folder.has('.git') && dirname(dir) !== dir && usesCommitlint(dirname(dir));
}
