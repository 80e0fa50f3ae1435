// What a command of CI's or of the project's own checks, and whether it can run in a clean checkout.

import { posix } from 'node:path';
import { inFolder } from '../../../model/shell-words.js';
import type { Folder } from '../../../toolchains/folder.js';
import { make } from '../../../toolchains/languages/make.js';
import { commandsIn } from '../../../toolchains/scripts/commands.js';
import type { CheckKind, Toolchain } from '../../../toolchains/toolchain.js';
import { TOOLCHAINS } from '../../../toolchains/toolchains.js';
import { CheckScripts } from '../../../work/workspace/check-scripts.js';
import { missingPrograms } from '../missing-programs.js';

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
