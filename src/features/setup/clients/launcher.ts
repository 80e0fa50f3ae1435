// The commands with which a client starts this copy of phaseline: as its server, and as its guard.

import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import type { Project } from '../../../core/project.js';
import { inside, realPath } from '../../../core/store/layout.js';
import { isJsonObject } from '../../../model/json.js';
import { shellWord } from '../../../model/shell-words.js';
import { packageRoot } from '../../../platform/own-package.js';
import { findPrograms } from '../../../platform/process/programs.js';
import { Folder } from '../../../toolchains/folder.js';
import type { Client, Hook } from './clients.js';

export type ServerEntry = { command: string; args: string[] };

/** How to start this copy of phaseline. It never names the npm registry, where the name is not ours. */
type Launcher = ServerEntry & {
  /** Whether it works in a teammate's clone too. */
  portable: boolean;
  note?: string;
};

const SCRIPT = 'dist/cli.js';

/** npm puts these on PATH for one command only. */
function isLasting(program: string): boolean {
  return basename(dirname(program)) !== '.bin';
}

function installedInProject({ root, checkout }: Project, home: string): string | undefined {
  for (let folder = root; inside(checkout.top, folder) !== undefined; folder = dirname(folder)) {
    const place = join(folder, 'node_modules', 'phaseline');
    if (realPath(place) === home) return join(place, SCRIPT);
    if (folder === checkout.top) break;
  }
  return undefined;
}

/** The Git or tarball URL from which npx filled its cache. */
function npxSource(home: string): string | undefined {
  const { dependencies } = new Folder(dirname(dirname(home))).json('package.json');
  const source = isJsonObject(dependencies) ? String(dependencies.phaseline) : '';
  return /^(?:git[+:]|github:|gitlab:|bitbucket:|https?:)/.test(source) ? source : undefined;
}

export function launcherFor(project: Project, client: Client, home = realPath(packageRoot())): Launcher {
  const script = join(home, SCRIPT);
  // A link on PATH outlives an upgrade of Node; the file behind it may not.
  const node =
    findPrograms('node', project.root).find(
      (path) => isLasting(path) && realPath(path) === realPath(process.execPath),
    ) ?? process.execPath;
  const local = installedInProject(project, home);
  if (local && client.needsFullPath) return { command: node, args: [local], portable: false };
  if (local) return { command: 'node', args: [relative(project.root, local).split(sep).join('/')], portable: true };
  const global = findPrograms('phaseline', project.root).find(isLasting);
  if (global && realPath(global) === script) return { command: 'phaseline', args: [], portable: true };
  const byPath = { command: node, args: [script], portable: false };
  if (!home.split(sep).includes('_npx')) return byPath;
  const source = npxSource(home);
  if (source && process.platform !== 'win32') {
    const args = ['--yes', `--package=${source}`, 'phaseline'];
    const note =
      'npx looks at the source each time the server starts. An installed phaseline starts sooner, and offline.';
    return { command: 'npx', args, portable: !source.startsWith('git+file:'), note };
  }
  const note = "The entry points into npx's cache. If you clear that, run init again, or install phaseline for good.";
  return { ...byPath, note };
}

/** The shell line with which a client's hook runs the guard. On Windows that may be Git Bash, so paths have slashes. */
export function guardCommand({ command, args }: ServerEntry, { projectVariable, stopsOnAnyError }: Hook): string {
  const words = [command, ...args].map((word) =>
    projectVariable && word.endsWith(SCRIPT) && !isAbsolute(word)
      ? `"$${projectVariable}"/${shellWord(word)}`
      : shellWord(word.split(sep).join('/')),
  );
  // Otherwise a phaseline that is not installed would stop all of the client's tools.
  const onlyRefusals = stopsOnAnyError && process.platform !== 'win32';
  return `${words.join(' ')} guard${onlyRefusals ? ' || exit $(($? == 2 ? 2 : 1))' : ''}`;
}
