import { posix } from 'node:path';
import { Trail } from '../../formats/check-scripts.js';
import { type CiCommand, ciCommandsIn } from '../../formats/ci-commands.js';
import { missingPrograms } from '../../formats/missing-programs.js';
import { commandsIn } from '../../formats/shell-commands.js';
import { inFolder } from '../../plan/shell-words.js';
import { Folder } from '../../toolchains/folder.js';
import { type Package, packagesIn, TOOLCHAINS } from '../../toolchains/index.js';
import { make } from '../../toolchains/make.js';
import { isInTestFolder, isSample } from '../../toolchains/paths.js';
import { python } from '../../toolchains/python.js';
import type { CheckKind, Toolchain } from '../../toolchains/toolchain.js';

export type LeftOut = { command: string; why: string };

export type ProposedChecks = { verify: string[]; left_out: LeftOut[] };

/** `dir` is relative to the project. */
type Check = { line: string; dir: string; kind: CheckKind; toolchain?: Toolchain };

/** Quick checks first, and a build before what may need it. */
const KINDS: readonly CheckKind[] = ['build', 'types', 'lint', 'test'];

/** A project's own task is known only by its name. This proposes, and a person reads the proposal. */
const TASKS: Record<CheckKind, RegExp> = {
  build: /^(?:build|compile)$/,
  types: /typ(?:e|ing)|tsc|mypy/,
  lint: /lint|fmt|format|prettier|style|vet|clippy/,
  test: /test|spec|cover|^(?:check|ci|verify|validate|unit)(?:\W|$)/,
};

const CHANGES_FILES = /--(?:fix|write)\b|\bprettier .* -w\b|\bgofmt .*-w\b|\b(?:cargo|go) fmt(?!.*--check)/;
const NEEDS_MORE =
  /\b(?:playwright|cypress|karma|wdio|puppeteer|docker|podman|sudo|apt-get|curl|wget|codecov|coveralls|publish|deploy|upload|valgrind|xvfb-run|git push)\b|--watch(?![=A])|--browser\b/;

const INSTALLS = 'it installs tools';
const INSTALLS_TOOLS = /\b(?:(?:go|cargo|pip3?) install|go get)\b/;

/** What a command checks, if it is a check. */
function classify(line: string): Pick<Check, 'kind' | 'toolchain'> | undefined {
  const command = commandsIn(line, '.')[0]?.words.join(' ') ?? '';
  for (const toolchain of TOOLCHAINS) {
    const kind = KINDS.find((each) => toolchain.checks?.[each]?.test(command));
    if (kind) return { kind, toolchain };
  }
  const toolchain = TOOLCHAINS.find(({ task }) => task?.test(command));
  const script = /^(?:(?:ba)?sh )?((?:[\w.-]+\/)+[\w.-]+|[\w.-]+\.sh)(?: |$)/.exec(command)?.[1];
  const name = toolchain?.task?.exec(command)?.[1] ?? posix.parse(script ?? '').name;
  const kind = KINDS.find((each) => TASKS[each].test(name));
  return kind && (toolchain || kind !== 'build') ? { kind, toolchain } : undefined;
}

/** Chooses among what CI runs and what the toolchains offer. */
class Proposer {
  readonly checks: Check[] = [];
  readonly leftOut = new Map<string, string>();
  private readonly packages: Package[];
  private readonly ci: CiCommand[];
  /** What the chosen checks run, as far as it can be followed. */
  private readonly reached: Trail['commands'] = [];

  /** A test of CI's that would install tools here. That is better than a package with no check. */
  private lastResort: Check | undefined;

  constructor(private readonly project: Folder) {
    this.packages = packagesIn(project);
    const top = project.at(project.wayTo(new Folder(project.top)));
    this.ci = ciCommandsIn(top)
      .map((command) => ({ ...command, dir: project.wayTo(top.at(command.dir)) }))
      .filter(({ dir }) => !dir.startsWith('..'));
  }

  private leaveOut(command: string, why: string): void {
    if (!this.leftOut.has(command)) this.leftOut.set(command, why);
  }

  private async add(check: Check): Promise<void> {
    this.checks.push(check);
    this.reached.push(...(await Trail.in(this.project.path, [inFolder(check.dir, check.line)])).commands);
  }

  /** Why a command of CI's, or a task of the project's own, would not do here. */
  private async obstacleTo({ line, dir }: Check): Promise<string | undefined> {
    const trail = await Trail.in(this.project.path, [inFolder(dir, line)]);
    const text = trail.commands.map(({ words, program }) => [program, ...words].join(' ')).join('\n');
    const [missing] = missingPrograms(
      trail.commands.filter(({ inPackage }) => !inPackage),
      this.project,
    );
    const [more] = NEEDS_MORE.exec(trail.shell.join('\n').replace(/^\s*#.*/gm, '')) ?? [];
    const absent = trail.files.find((path) => line.includes(posix.basename(path)) && !this.project.has(path));
    if (missing) return `${missing} is not installed`;
    if (more) return `it runs ${more}`;
    if (CHANGES_FILES.test(text)) return 'it changes files';
    if (absent && !absent.endsWith('.py') && !/\bvendor\/bin\//.test(absent)) return `${absent} is not there`;
    return INSTALLS_TOOLS.test(text) ? INSTALLS : undefined;
  }

  /** Jobs often run one tool with several options, so the first job that can run a tool here speaks for it. */
  async takeFromCi(): Promise<boolean> {
    const jobs = new Map<string, string>();
    let runsTests = false;
    for (const { line: typed, dir, job, obstacle } of this.ci) {
      const known = classify(typed);
      runsTests ||= known?.kind === 'test';
      const isOurs = dir === '.' || (this.project.at(dir).files.length > 0 && !isSample(`${dir}/`));
      const line = known?.toolchain?.fromCi ? known.toolchain.fromCi(typed) : typed;
      if (!known || !line || !(isOurs || dir.includes('$'))) continue;
      const check = { ...known, line, dir };
      const tool = `${dir} ${known.kind} ${known.toolchain?.language} ${toolOf(line)}`;
      if ((jobs.get(tool) ?? job) !== job || this.checks.some((other) => other.dir === dir && other.line === line))
        continue;
      const why = obstacle ?? (await this.obstacleTo(check));
      if (why === INSTALLS && check.kind === 'test') this.lastResort ??= check;
      if (why) this.leaveOut(inFolder(dir, line), why);
      else {
        jobs.set(tool, job);
        await this.add(check);
      }
    }
    return runsTests;
  }

  private isTested({ toolchain, dir }: Package): boolean {
    const isInside = (cwd: string): boolean =>
      cwd === dir ||
      ((dir === '.' || cwd.startsWith(`${dir}/`)) &&
        toolchain.includes?.(this.project.at(dir), this.project.at(cwd)) === true);
    const isNamed = (words: readonly string[]): boolean =>
      words.some((word) => `${posix.normalize(word.replace(/^--[\w-]+=/, ''))}/`.startsWith(`${dir}/`));
    const leadsElsewhere = (words: readonly string[]): boolean =>
      this.packages.some(
        (other) =>
          other.toolchain === toolchain &&
          other.dir !== dir &&
          words.some((word) => word.includes(other.dir) && other.dir !== '.'),
      );
    return this.reached.some(
      ({ words, cwd }) =>
        toolchain.checks?.test?.test(words.join(' ')) && (isNamed(words) || (isInside(cwd) && !leadsElsewhere(words))),
    );
  }

  private offerOf({ toolchain, folder, dir }: Omit<Package, 'isSample'>): Check | undefined {
    const { test } = toolchain.commands(
      folder,
      this.ci.map(({ line }) => line),
    );
    return test ? { line: test, dir, kind: 'test', toolchain } : undefined;
  }

  /** A `test` target is the project's own word on how to test, unless its CI has another. */
  async takeFromPackages(ciRunsTests: boolean): Promise<void> {
    const own = this.packages.filter((each) => !each.isSample);
    const isUnchecked = (each: Package): boolean =>
      Boolean(each.toolchain.source) && !this.offerOf(each) && !this.isTested(each);
    if (this.lastResort && own.some(isUnchecked)) await this.add(this.lastResort);
    const passedOver: Check[] = [];
    for (const each of own) {
      const check = this.offerOf(each);
      if (!check || this.isTested(each)) continue;
      const why =
        each.toolchain !== make ? undefined : ciRunsTests ? 'CI tests in another way' : await this.obstacleTo(check);
      if (why) {
        passedOver.push(check);
        this.leaveOut(inFolder(check.dir, check.line), why);
      } else await this.add(check);
    }
    // Python needs no manifest.
    const last = passedOver[0] ?? this.offerOf({ toolchain: python, folder: this.project, dir: '.' });
    if (last && !this.checks.some(({ kind }) => kind === 'test')) await this.add(last);
    for (const { toolchain, dir } of own.filter(isUnchecked))
      this.leaveOut(`${toolchain.language} in ${dir === '.' ? 'this folder' : dir}`, 'no tests were found');
  }

  leaveOutSamples(): void {
    for (const each of this.packages) {
      const check = each.isSample && each.toolchain !== make && !isInTestFolder(`${each.dir}/`) && this.offerOf(each);
      if (check) this.leaveOut(inFolder(check.dir, check.line), "it lies among examples, docs or other people's code");
    }
  }
}

/** A command without its options and paths. */
function toolOf(line: string): string {
  const words = commandsIn(line, '.')[0]?.words ?? [];
  return (
    words
      .filter((word) => /^[a-z][\w:-]*$/.test(word) && !/^(?:run|python[\d.]*)$/.test(word))
      .slice(0, 2)
      .join(' ') ||
    (words[0] ?? '')
  );
}

/** Proposes `verify` from a project's CI settings and manifests. Nothing is run. */
export async function proposeChecks(project: Folder): Promise<ProposedChecks> {
  const proposer = new Proposer(project);
  await proposer.takeFromPackages(await proposer.takeFromCi());
  proposer.leaveOutSamples();
  const verify = KINDS.flatMap((kind) =>
    proposer.checks.flatMap((check) => (check.kind === kind ? inFolder(check.dir, check.line) : [])),
  );
  const left_out = [...proposer.leftOut].flatMap(([command, why]) =>
    verify.includes(command) ? [] : { command, why },
  );
  return { verify: [...new Set(verify)], left_out };
}
