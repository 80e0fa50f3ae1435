// What a command of CI's or of the project's own checks, and whether it can run in a clean checkout.

import { posix } from 'node:path';
import { without } from '../../../model/collections.js';
import { inFolder } from '../../../model/names.js';
import { inScope } from '../../../model/scope/scope.js';
import { findPrograms } from '../../../platform/process/programs.js';
import type { Folder } from '../../../toolchains/folder.js';
import { hasTestName, isInTestFolder, isSample, mayBeHelper } from '../../../toolchains/folder.js';
import { make } from '../../../toolchains/languages/make.js';
import { type Command, commandsIn } from '../../../toolchains/scripts/commands.js';
import type { CheckKind, Toolchain } from '../../../toolchains/toolchain.js';
import {
  isCode,
  isTooling,
  type Package,
  packagesIn,
  TOOLCHAINS,
  toolchainOf,
} from '../../../toolchains/toolchains.js';
import { CheckScripts } from '../../../work/workspace/check-scripts.js';

/** A command that may go into `verify`. `dir` is relative to the project. */
export type CheckCommand = { line: string; dir: string; kind: CheckKind; toolchain?: Toolchain };

/** Quick checks first, and a build before what may need it. */
export const KINDS: readonly CheckKind[] = ['build', 'types', 'lint', 'test'];

/** A project's own task is known only by the words of its name. This proposes, and a person reads the proposal. */
const TASKS: Record<CheckKind, RegExp> = {
  build: /^(?:build|compile)$/,
  types: /\b(?:types?|typing|typecheck|checktypes|tsc|mypy)\b/,
  lint: /\b(?:\w*lint|fmt|format|prettier|style|vet|clippy)\b/,
  test: /\b(?:(?:py|js|unit|run|all)?tests?|specs?|cover|coverage)\b|^(?:check|ci|verify|validate|unit)\b/,
};
const NO_CHECK =
  /\b(?:release|publish|deploy|push|tag|bump|upload|db|reset|seed|migrate|clean|update|install|setup|prepare|gen|generate|fix|watch|serve|start|report)\b/;

const NEEDS_MORE =
  /\b(?:playwright|cypress|karma|wdio|puppeteer|docker|podman|sudo|apt-get|curl|wget|codecov|coveralls|publish|deploy|upload|semantic-release|migrate reset|valgrind|xvfb-run|git (?:-\S+ (?:\S+ )?)*(?:push|tag|commit))\b|--watch(?![=A])|--browser\b/;
/** The one obstacle that is accepted, where a package would otherwise have no check. */
export const INSTALLS = 'it installs tools';

const wordsOf = (line: string): string[] => commandsIn(line, '.')[0]?.words ?? [];

function byToolchain(command: string): Pick<CheckCommand, 'kind' | 'toolchain'> | undefined {
  for (const toolchain of TOOLCHAINS) {
    const kind = KINDS.find((each) => toolchain.checks?.[each]?.test(command));
    if (kind) return { kind, toolchain };
  }
  return undefined;
}

/** What a command checks, if it is a check. */
export function classify(line: string): Pick<CheckCommand, 'kind' | 'toolchain'> | undefined {
  const command = wordsOf(line).join(' ');
  const toolchain = TOOLCHAINS.find(({ task }) => task?.test(command));
  const script = /^(?:(?:ba)?sh )?((?:[\w.-]+\/)+[\w.-]+|[\w.-]+\.sh)(?: |$)/.exec(command)?.[1];
  const name = (toolchain?.task?.exec(command)?.[1] ?? posix.parse(script ?? '').name).replaceAll('_', '-');
  const kind = NO_CHECK.test(name) ? undefined : KINDS.find((each) => TASKS[each].test(name));
  // A package's tests may need its build. Make runs a build that the tests need by itself, so any other is for a release.
  const isWanted = kind !== 'build' || (toolchain && toolchain !== make);
  return byToolchain(command) ?? (kind && isWanted ? { kind, toolchain } : undefined);
}

/** Whether a command that is none of the known checks may be one all the same. */
export function mayBeCheck(line: string): boolean {
  const command = wordsOf(line).join(' ');
  const isHousework =
    /^(?:echo|test|\[|export|mkdir|cp|mv|rm|cat|ls|git|grep|sed|chmod|cmake)\b|\b(?:install|add|sync)\b/;
  return /\b(?:tests?|check|lint|validate|tox|nox)\b/.test(command) && !isHousework.test(command);
}

/** A command without its options and paths. */
export function toolOf(line: string): string {
  const words = wordsOf(line);
  const names = words.filter((word) => /^[a-z][\w:-]*$/.test(word) && !/^(?:run|python[\d.]*)$/.test(word));
  return names.slice(0, 2).join(' ') || (words[0] ?? '');
}

export function trailOf(project: Folder, { dir, line }: CheckCommand): Promise<CheckScripts> {
  return CheckScripts.in(project.path, [inFolder(dir, line)]);
}

/** Says so if the commands need more than a checkout, such as a browser or a container. */
export function outsideNeedOf(trail: CheckScripts): string | undefined {
  const [more] = NEEDS_MORE.exec(trail.shell.join('\n').replace(/^\s*#.*/gm, '')) ?? [];
  return more && `it runs ${more}`;
}

/** Why a command of CI's, or a task of the project's own, would not do here. */
export async function obstacleTo(project: Folder, check: CheckCommand): Promise<string | undefined> {
  const trail = await trailOf(project, check);
  const text = trail.commands.map(({ words, program }) => [program, ...words].join(' ')).join('\n');
  // A package's own tools come with its install, and a script may define commands of its own.
  const isOfMachine = ({ from, words, program }: CheckScripts['commands'][number]): boolean =>
    from === 'package' ? /^(?:bun|deno|cargo|go)$/.test(program) : !from || byToolchain(words.join(' ')) !== undefined;
  const [missing] = missingPrograms(trail.commands.filter(isOfMachine), project);
  const need = outsideNeedOf(trail);
  const absent = trail.files.find((path) => check.line.includes(posix.basename(path)) && !project.has(path));
  if (missing) return `${missing} is not installed`;
  if (need) return need;
  if (/--(?:fix|write)\b/.test(text) || TOOLCHAINS.some(({ rewrites }) => rewrites?.test(text)))
    return 'it changes files';
  if (absent && !absent.endsWith('.py') && !/\bvendor\/bin\//.test(absent)) return `${absent} is not there`;
  return TOOLCHAINS.some(({ installsTools }) => installsTools?.test(text)) ? INSTALLS : undefined;
}

const BUILT_IN =
  /^(?:[.:[\]]+|source|export|set|unset|exit|return|test|echo|printf|true|false|eval|read|trap|wait|shift|local|umask|ulimit|command|type|pushd|popd|break|continue)$/;

/** The programs that the commands name and this machine lacks. Paths are the project's own files, and are passed over. */
export function missingPrograms(commands: readonly Command[], project: Folder): string[] {
  const folders = TOOLCHAINS.flatMap(({ programFolders = [] }) => programFolders);
  const isFound = (name: string): boolean =>
    findPrograms(name, project.path).length > 0 || project.has(...folders.map((dir) => `${dir}/${name}`));
  const names = commands.flatMap(({ program, words }) => {
    // A runner such as `uv run` brings what it runs.
    const further =
      program === words[0] ? TOOLCHAINS.flatMap(({ programOf }) => programOf?.(words.join(' ')) ?? []) : [];
    return [program, ...further].filter((name) => /^[\w.+-]+$/.test(name) && !BUILT_IN.test(name));
  });
  return [...new Set(names)].filter((name) => !isFound(name));
}

// Which files are a project's own code and which are its tests, and whether given commands run all of those tests.

/** A language's source in one package. An `isMinor` one is a few files with no manifest, such as a maintainer's scripts. */
export type Source = { language: string; dir: string; files: string[]; isMinor: boolean };

/** Settings and scripts are no product code: a check that fails on its own broken settings says nothing about that. */
const TOOLING = /(?:^|\/)(?:\.[^/]*|[\w.-]*\.conf(?:ig)?\.\w+)$|(?:^|\/)(?:scripts|tools|ci|build)\//;

function isProductCode(path: string): boolean {
  if (TOOLING.test(path) || TOOLCHAINS.some(({ manifest }) => manifest.test(posix.basename(path)))) return false;
  return ![isTooling, hasTestName, isInTestFolder, isSample].some((is) => is(path));
}

/** The product's code among these files, by language and package. */
export function sourcesIn(project: Folder, files: readonly string[]): Source[] {
  const packages = packagesIn(project).reverse();
  const sources = new Map<string, Source>();
  const code = files.filter((path) => isCode(path) && isProductCode(path));
  for (const path of code) {
    const toolchain = toolchainOf(path);
    const home = packages.find(
      (each) => each.toolchain === toolchain && (each.dir === '.' || path.startsWith(`${each.dir}/`)),
    );
    const [language, dir] = [toolchain?.language ?? `*${posix.extname(path)}`, home?.dir ?? '.'];
    const source = sources.get(`${language}\0${dir}`) ?? { language, dir, files: [], isMinor: !home };
    sources.set(`${language}\0${dir}`, source);
    source.files.push(path);
  }
  for (const source of sources.values()) source.isMinor &&= source.files.length * 4 <= code.length;
  return [...sources.values()];
}

/** A package's files that have a test's name, or that lie among the tests and hold one. They are relative to the project. */
function testFilesOf({ toolchain: { source, tests }, folder, dir }: Package): string[] {
  const isTest = (path: string): boolean =>
    hasTestName(path) || (isInTestFolder(path) && tests !== undefined && folder.text(path).search(tests.start) >= 0);
  return folder.files.flatMap((path) =>
    source?.test(path) && !isSample(path) && isTest(path) ? posix.join(dir, path) : [],
  );
}

const EXCLUDING = /^--(?:ignore(?:-glob)?|deselect|exclude|testPathIgnorePatterns)$/;

/** Those of the test files that a command names, by a path, a folder or a glob, and those that it excludes so. */
function namedBy({ words, cwd }: Command, { toolchain }: Package, files: readonly string[]) {
  // The runner's own words, as in `npm test`, name no folder.
  const [runner = ''] = toolchain.checks?.test?.exec(words.join(' ')) ?? [];
  const rest = words.slice(runner.trim().split(' ').length).flatMap((word) => {
    const [option = '', value] = word.split('=');
    return value && EXCLUDING.test(option) ? [option, value] : word;
  });
  const filesNamed = (isExcluded: boolean): string[] => {
    const paths = rest.filter((word, at) => !/^[-!]/.test(word) && EXCLUDING.test(rest[at - 1] ?? '') === isExcluded);
    const globs = paths.map((path) => posix.join(cwd, path));
    return files.filter((file) => inScope(globs, file));
  };
  return { picked: filesNamed(false), excluded: filesNamed(true) };
}

/**
 * Whether these test commands, between them, run all of a package's tests. A file that they exclude counts as left out on
 * purpose, unless CI `hasOthers`: further test commands, which may be the ones that run it.
 */
export function runAllTests(commands: readonly Command[], each: Package, hasOthers: boolean): boolean {
  const lines = commands.map(({ words }) => words);
  if (commands.length === 0 || each.toolchain.testsAll?.(lines, each.folder) === false) return false;
  const files = testFilesOf(each);
  const run = commands.flatMap((command) => {
    const { picked, excluded } = namedBy(command, each, files);
    return without(picked.length > 0 ? picked : files, hasOthers ? excluded : []);
  });
  const missed = without(files, run);
  return run.some(isInTestFolder) ? missed.every(mayBeHelper) : missed.length === 0;
}
