import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { roughText } from '../files/encoding.js';
import { isJsonObject } from '../plan/json.js';
import { readIfThere } from '../system/disk.js';
import { ifPossible } from '../system/if-possible.js';
import { readJson } from './json-text.js';
import { type Invocation, invocationsIn } from './shell-commands.js';

/** A piece of work, as far as its checks go. Paths are relative to the project. */
export interface ChangedProject {
  changed: ReadonlySet<string>;
  /** A file as it was before the work. */
  before(path: string): Promise<Buffer | undefined>;
  after(path: string): Buffer | undefined;
}

/** A file, or one `script` of a package.json. */
export type ChangedScript = { path: string; script?: string };

const LARGEST_SCRIPT = 1_000_000;

type Package = { name?: unknown; scripts: ReadonlyMap<string, unknown> };

function packageIn(bytes: Buffer | undefined): Package {
  const json = bytes && ifPossible(() => readJson('package.json', bytes));
  const { name, scripts } = isJsonObject(json) ? json : { name: undefined, scripts: undefined };
  return { name, scripts: new Map(isJsonObject(scripts) ? Object.entries(scripts) : []) };
}

function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [folder, ...foldersAbove(folder)];
}

function isCalled(script: string, name: string): boolean {
  const [stem = '', wildcard] = name.split('*');
  return wildcard === undefined ? [name, `pre${name}`, `post${name}`].includes(script) : script.startsWith(stem);
}

/** Follows what commands start, through shell scripts and package.json, and notes what of it the work changed. */
class Trail {
  readonly found: ChangedScript[] = [];
  /** Every line of shell that was followed, and the text of every other program that one names. */
  readonly shell: string[] = [];
  readonly programs: string[] = [];
  private readonly seen = new Set<string>();

  constructor(private readonly project: ChangedProject) {}

  async follow(text: string, cwd: string, home?: string): Promise<void> {
    this.shell.push(text);
    for (const invocation of invocationsIn(text, cwd, home)) {
      if (invocation.is === 'file') await this.file(invocation, cwd);
      else for (const folder of this.foldersOf(invocation)) await this.scripts(folder, invocation);
    }
  }

  private isNew(...key: string[]): boolean {
    return this.seen.size < this.seen.add(key.join('\0')).size;
  }

  private async file({ path, shell }: Invocation & { is: 'file' }, cwd: string): Promise<void> {
    if (!this.isNew(path)) return;
    if (this.project.changed.has(path)) this.found.push({ path });
    const bytes = this.project.after(path);
    const text = bytes ? roughText(bytes) : '';
    if (shell || path.endsWith('.sh') || /^#!.*\b(?:ba|da|k|z)?sh\b/.test(text))
      await this.follow(text, cwd, posix.dirname(path));
    else this.programs.push(text);
  }

  /** Of a monorepo's packages, only those in which something changed are looked at. */
  private foldersOf({ folder, packages }: Invocation & { is: 'scripts' }): Iterable<string> {
    return packages ? new Set([...this.project.changed].flatMap(foldersAbove)) : [folder];
  }

  private async scripts(folder: string, { names, packages = [] }: Invocation & { is: 'scripts' }): Promise<void> {
    const path = posix.join(folder, 'package.json');
    const now = packageIn(this.project.after(path));
    const before = this.project.changed.has(path) ? packageIn(await this.project.before(path)) : now;
    const picks = (pick: string): boolean =>
      /[*{[!]|\.\.\./.test(pick) || pick === before.name || `${folder}/`.startsWith(posix.join(pick, '/'));
    if (packages.length > 0 && !packages.some(picks)) return;
    for (const script of new Set([...before.scripts.keys(), ...now.scripts.keys()])) {
      if (!names.some((name) => isCalled(script, name)) || !this.isNew(path, script)) continue;
      const line = now.scripts.get(script);
      if (String(line) !== String(before.scripts.get(script))) this.found.push({ path, script });
      if (typeof line === 'string') await this.follow(line, folder);
    }
  }
}

async function trailOf(commands: readonly string[], project: ChangedProject): Promise<Trail> {
  const trail = new Trail(project);
  for (const command of commands) await trail.follow(command, '.');
  return trail;
}

/** The scripts that the commands run and the work changed. This reads text, so it misses what only a run would show. */
export async function changedScripts(commands: readonly string[], project: ChangedProject): Promise<ChangedScript[]> {
  return (await trailOf(commands, project)).found;
}

/** A reader of the files in a folder that are small enough to be scripts. */
export function scriptsIn(folder: string): ChangedProject['after'] {
  return (path) =>
    ifPossible(() => {
      const stats = statSync(join(folder, path));
      return stats.isFile() && stats.size <= LARGEST_SCRIPT ? readIfThere(join(folder, path)) : undefined;
    });
}

/** The text of all that the commands run in a folder, as far as it can be followed. */
export function textsRunBy(commands: readonly string[], folder: string): Promise<Pick<Trail, 'shell' | 'programs'>> {
  return trailOf(commands, { changed: new Set(), before: async () => undefined, after: scriptsIn(folder) });
}
