// Splits `setup` into an install, whose output keeps, and a build, and says which files the install reads.

import { posix } from 'node:path';
import type { Project } from '../../../core/project.js';
import { inFolder } from '../../../model/names.js';
import type { Rules } from '../../../model/rules.js';
import { inScope } from '../../../model/scope/scope.js';
import type { Checkout } from '../../../platform/git/checkout.js';
import { listFiles } from '../../../platform/git/staging.js';
import { isFlat } from '../../../platform/shell/parse.js';
import { Folder } from '../../../toolchains/folder.js';
import { commandsIn } from '../../../toolchains/scripts/commands.js';
import { isInstallInput, packagesIn, TOOLCHAINS } from '../../../toolchains/toolchains.js';

export async function projectFolderIn(
  { layout }: Project,
  checkout: Checkout,
  which: 'tracked' | 'all' = 'all',
): Promise<Folder> {
  return new Folder(checkout.top, '.', await listFiles(checkout, which)).at(layout.prefix);
}

export function isPureInstall(line: string, project: Folder): boolean {
  const commands = isFlat(line) ? commandsIn(line, '.') : [];
  const isPure = ({ words, cwd }: (typeof commands)[number]): boolean =>
    TOOLCHAINS.some((toolchain) => toolchain.isPureInstall?.(words.join(' '), project.at(cwd)));
  return commands.length > 0 && commands.every(isPure);
}

/** Each package's own install. One among the examples counts only if the person has installed it in the root. */
export function toolchainInstalls(project: Folder, root: string): string[] {
  return packagesIn(project).flatMap(({ toolchain, folder, dir, isSample }) => {
    if (isSample && !new Folder(root, dir).has(...(toolchain.dependencies?.folders ?? []))) return [];
    const { install } = toolchain.commands(folder, []);
    return install ? inFolder(dir, install) : [];
  });
}

/** The output of `install` holds until a file that it reads changes. `build` may read any code, so it runs for every change. */
type SetupPlan = Record<'install' | 'build', readonly string[]>;

export function planOf(commands: readonly string[], { setup_inputs }: Rules, project: Folder): SetupPlan {
  const first = setup_inputs ? -1 : commands.findIndex((line) => !isPureInstall(line, project));
  const end = first < 0 ? commands.length : first;
  return { install: commands.slice(0, end), build: commands.slice(end) };
}

/** A test for the paths of Git's that the install reads. A project in a subfolder may be installed from those above it. */
export function installInputs({ layout }: Project, { setup_inputs: globs }: Rules): (path: string) => boolean {
  const outside = globs?.filter((glob) => glob.startsWith('../')).map((glob) => posix.join(layout.prefix, glob)) ?? [];
  const atAnyDepth = globs?.filter((glob) => glob.startsWith('**/')) ?? [];
  return (path) => {
    if (!globs) return isInstallInput(path);
    const file = layout.fromTop(path);
    if (!file.startsWith('../')) return inScope(globs, file);
    return inScope(outside, path) || (/^(?:\.\.\/)+[^/]+$/.test(file) && inScope(atAnyDepth, posix.basename(file)));
  };
}
