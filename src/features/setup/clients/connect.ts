// Reading and writing a client's files: the server's entry, the other settings that it needs, and the guard's hook.

import { existsSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Project } from '../../../core/project.js';
import { inside, realPath } from '../../../core/store/layout.js';
import { isJsonObject, type JsonObject, objectsIn } from '../../../model/json.js';
import { shellWord } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../../model/rules.js';
import { followLinks, readIfThere, requireWritable, sameBytes } from '../../../platform/disk/disk.js';
import { packageRoot } from '../../../platform/own-package.js';
import { findPrograms } from '../../../platform/process/programs.js';
import { Folder } from '../../../toolchains/folder.js';
import { namedWorktreeFolder } from '../../../work/workspace/worktrees/pool.js';
import { CLIENTS, type Client, clientNamed, type Hook, type NeededSetting, SERVER } from './clients.js';
import { type ConfigFile, configFile } from './config-file.js';

/** A `personal` file has a path of this machine in it. */
type FileChange = { before?: Buffer; after?: Buffer; details: string[]; personal?: boolean };
export type ClientChanges = { files: Map<string, FileChange>; notes: string[] };

export function configOf({ root }: Project, { file, otherFile }: Client): string {
  return otherFile && existsSync(join(root, otherFile)) ? otherFile : file;
}

/** The client's configuration with our server in it. Every other byte stays as it is. */
export function withServer(client: Client, config: ConfigFile, { command, args }: ServerEntry): string {
  const { key, required, hasOneList } = client;
  const spelled = hasOneList ? { command: [command, ...args] } : { command, args };
  const server = config.table([key, SERVER]);
  if (server?.url ?? server?.httpUrl) {
    const message = `${config.file} already has a remote server named "${SERVER}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Rename or remove that entry, and try again.');
  }
  const current: JsonObject = server ? { args: [], ...server } : {};
  const wanted = Object.entries({ ...(!server?.type && !server?.command && required), ...spelled });
  const changes = Object.fromEntries(wanted.filter(([key, value]) => !isDeepStrictEqual(current[key], value)));
  return config.set([key, SERVER], changes);
}

/** The command with which the client starts phaseline, if it has one. */
export function configuredServer(client: Client, config: ConfigFile): ServerEntry | undefined {
  const server = config.table([client.key, SERVER]);
  const [command, ...args] = [server?.command, Array.isArray(server?.args) ? server.args : []].flat();
  return typeof command === 'string' ? { command, args: args.map(String) } : undefined;
}

/** Matches phaseline's guard only, since another program may have a cli.js with a `guard` command. */
const RUNS_GUARD = /(?:phaseline\S*|[^.]\/dist\/cli\.js["']?) guard\b/;
/** A hook's command as `init` writes it. One that a person has extended is left alone. */
const AS_WRITTEN = /^(?!\w+=)[^;&|]* guard(?: \|\| exit \$\(\(.*\)\))?$/;

/** The shell line with which the client runs the guard, if it does. */
export function installedGuard({ event }: Hook, file: ConfigFile): string | undefined {
  return objectsIn(file.table(['hooks'])?.[event])
    .flatMap(({ hooks }) => objectsIn(hooks).map(({ command }) => String(command)))
    .find((command) => RUNS_GUARD.test(command));
}

function withGuard(hook: Hook, file: ConfigFile, command: string): string {
  const old = installedGuard(hook, file);
  if (old && !AS_WRITTEN.test(old)) return file.text;
  if (old) return file.text.replaceAll(JSON.stringify(old), () => JSON.stringify(command));
  const matcher = [...hook.shells, ...hook.editors].join('|');
  return file.list(['hooks'], hook.event, [{ matcher, hooks: [{ type: 'command', command }] }]);
}

function worktreesOf({ root }: Project, rules: Rules): string {
  return relative(root, namedWorktreeFolder(root, rules)).split(sep).join('/');
}

/** Letting an agent write outside the project is left to the person. */
export function outsideFolderNote(project: Project, rules: Rules, { title, allowFolder }: Client): string | undefined {
  const folder = worktreesOf(project, rules);
  if (!allowFolder || !folder.startsWith('../')) return undefined;
  return `${title} needs leave to work in ${folder}, which is outside the project: ${allowFolder}.`;
}

export function settingsNeeded(project: Project, rules: Rules, client: Client): Required<NeededSetting>[] {
  const all = client.settings?.(project, rules, worktreesOf(project, rules)) ?? [];
  return all.map((setting) => ({ file: configOf(project, client), ...setting }));
}

export function connectedClients(project: Project): Client[] {
  return CLIENTS.filter((client) => readIfThere(join(project.root, configOf(project, client)))?.includes('phaseline'));
}

/**
 * The changes to clients' files, by their names. All are worked out before any is written, so a broken file stops them
 * all. The guard is for the clients that are named, or else those that are connected, or else all that take it.
 */
export function planChanges(project: Project, named: string[], guard: boolean): ClientChanges {
  const clients = [...new Set(named.map(clientNamed))];
  const rules = project.rulesOnDisk() ?? DEFAULT_RULES;
  const files = new Map<string, FileChange>();
  const notes: (string | undefined)[] = [];
  const pathOf = (file: string): string => followLinks(join(project.root, file));

  function edit(file: string, detail: string, add: NeededSetting['add']): FileChange {
    const before = readIfThere(pathOf(file));
    const change = files.get(file) ?? { before, after: before, details: [] };
    const config = configFile(file, change.after);
    const text = add(config);
    const after = text === config.text ? change.after : config.encode(text);
    const isChanged = !sameBytes(after, change.after);
    if (isChanged) requireWritable(pathOf(file));
    if (isChanged || (after && change.details.length === 0)) change.details.push(detail);
    if (after) files.set(file, Object.assign(change, { after }));
    return change;
  }

  for (const client of clients) {
    const file = configOf(project, client);
    const { command, args, portable, note } = launcherFor(project, client);
    // Flags that someone gave the server, such as --tools, stay.
    const known = configuredServer(client, configFile(file, readIfThere(pathOf(file))))?.args ?? [];
    const all = [...args, ...(known.includes('serve') ? known.slice(known.indexOf('serve')) : ['serve'])];
    const detail = `${client.title} runs: ${[command, ...all].join(' ')}`;
    edit(file, detail, (config) => withServer(client, config, { command, args: all })).personal = !portable;
    for (const { file, gives, add } of settingsNeeded(project, rules, client)) edit(file, gives, add);
    notes.push(note, client.firstUse, outsideFolderNote(project, rules, client));
  }
  const choices = guard ? [clients, connectedClients(project), CLIENTS.filter(({ hook }) => hook)] : [];
  for (const client of choices.find((choice) => choice.length > 0) ?? []) {
    const { hook, title } = client;
    notes.push(hook ? hook.firstUse : `${title} gets no guard: phaseline has no hook for it.`);
    if (!hook) continue;
    const launcher = launcherFor(project, client);
    const add = (file: ConfigFile): string => withGuard(hook, file, guardCommand(launcher, hook));
    edit(hook.file, 'runs the guard', add).personal = !launcher.portable;
  }
  return { files, notes: [...new Set(notes)].filter((note) => note !== undefined) };
}

// The commands with which a client starts this copy of phaseline: as its server, and as its guard.

export type ServerEntry = { command: string; args: string[] };

/** A `portable` one works in a teammate's clone too. None names the npm registry, where the name is not ours. */
type Launcher = ServerEntry & { portable: boolean; note?: string };

const SCRIPT = 'dist/cli.js';

/** npm puts these on PATH for one command only. */
const isLasting = (program: string): boolean => basename(dirname(program)) !== '.bin';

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

function launcherFor(project: Project, client: Client): Launcher {
  const home = realPath(packageRoot());
  const script = join(home, SCRIPT);
  // A link on PATH outlives an upgrade of Node; the file behind it may not.
  const isThisNode = (path: string): boolean => isLasting(path) && realPath(path) === realPath(process.execPath);
  const node = findPrograms('node', project.root).find(isThisNode) ?? process.execPath;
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
function guardCommand({ command, args }: ServerEntry, { projectVariable, stopsOnAnyError }: Hook): string {
  const words = [command, ...args].map((word) =>
    projectVariable && word.endsWith(SCRIPT) && !isAbsolute(word)
      ? `"$${projectVariable}"/${shellWord(word)}`
      : shellWord(word.split(sep).join('/')),
  );
  // Otherwise a phaseline that is not installed would stop all of the client's tools.
  const onlyRefusals = stopsOnAnyError && process.platform !== 'win32';
  return `${words.join(' ')} guard${onlyRefusals ? ' || exit $(($? == 2 ? 2 : 1))' : ''}`;
}
