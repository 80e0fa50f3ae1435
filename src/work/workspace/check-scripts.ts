/** Works out from their text what checks run: the shell scripts, package.json scripts and Makefile targets that they start. */
import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { roughText } from '../../model/text/encoding.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { ifPossible } from '../../platform/if-possible.js';
import { entriesIn, foldersAbove, jsonIn } from '../../toolchains/folder.js';
import { type Command, commandsIn, type ScriptCall } from '../../toolchains/scripts/commands.js';
import { includesOf, Makefile } from '../../toolchains/scripts/makefile.js';

type Read = (path: string) => Promise<string | undefined>;

/** A piece of work, as far as its checks go. Paths are relative to the project. */
export interface ChangedProject {
  /** Git's letter for each file of the work. */
  changed: ReadonlyMap<string, string>;
  before: Read;
  after: Read;
}

/** A file, or one `part` of it: a script of a package.json, or a target or variable of a Makefile. */
type ChangedScript = { path: string; part?: string; isNew: boolean; isShell?: boolean };

type Origin = 'package' | 'script';

export const LARGEST_SCRIPT = 1_000_000;

function packageIn(text = ''): { name?: unknown; scripts: ReadonlyMap<string, unknown> } {
  const { name, scripts } = jsonIn(text);
  return { name, scripts: new Map(entriesIn(scripts)) };
}

function isCalled(script: string, name: string): boolean {
  const [stem = '', wildcard] = name.split('*');
  return wildcard === undefined ? [name, `pre${name}`, `post${name}`].includes(script) : script.startsWith(stem);
}

/** The first of the files that is there, with those that it includes. */
async function makefileIn(read: Read, { files, folder }: ScriptCall & { is: 'recipes' }) {
  for (const path of files) {
    const text = await read(path);
    if (text === undefined) continue;
    const included = includesOf(text).map((name) => posix.join(folder, name));
    const texts = await Promise.all(included.map(read));
    return { path, included, text: [...texts, text].join('\n') };
  }
  return undefined;
}

/** All that some commands start. `found` has the part of it that the work changed. */
export class CheckScripts {
  readonly found: ChangedScript[] = [];
  /** `from` says whether it was reached through a package.json, or else through a shell script. */
  readonly commands: (Command & { from?: Origin })[] = [];
  /** The files that are run, or that say what is. */
  readonly files: string[] = [];
  /** Every line of shell that was followed, and the text of every other program that one names. */
  readonly shell: string[] = [];
  readonly programs: string[] = [];
  private readonly seen = new Set<string>();

  private constructor(private readonly project: ChangedProject) {}

  /** This reads text, so it misses what only a run would show. */
  static async of(commands: readonly string[], project: ChangedProject): Promise<CheckScripts> {
    const trail = new CheckScripts(project);
    for (const command of commands) await trail.follow(command, '.');
    return trail;
  }

  static in(folder: string, commands: readonly string[]): Promise<CheckScripts> {
    const read: Read = async (path) => {
      const stats = ifPossible(() => statSync(join(folder, path)));
      const bytes = stats?.isFile() && stats.size <= LARGEST_SCRIPT ? readIfThere(join(folder, path)) : undefined;
      return bytes && roughText(bytes);
    };
    return CheckScripts.of(commands, { changed: new Map(), before: read, after: read });
  }

  private async follow(text: string, cwd: string, home = cwd, from?: Origin): Promise<void> {
    this.shell.push(text);
    for (const command of commandsIn(text, cwd, home)) {
      this.commands.push({ ...command, from });
      for (const started of command.starts) {
        if (started.is === 'file') await this.file(started, command.cwd, from);
        else if (started.is === 'recipes') await this.recipes(started);
        else for (const folder of this.foldersOf(started)) await this.scripts(folder, started);
      }
    }
  }

  private isFirstVisit(...key: string[]): boolean {
    return this.seen.size < this.seen.add(key.join('\0')).size;
  }

  private async file({ path, shell }: ScriptCall & { is: 'file' }, cwd: string, from?: Origin): Promise<void> {
    if (!this.isFirstVisit(path)) return;
    const [kind, text = ''] = [this.project.changed.get(path), await this.project.after(path)];
    const isShell = shell || path.endsWith('.sh') || /^#!.*\b(?:ba|da|k|z)?sh\b/.test(text);
    this.files.push(path);
    if (kind) this.found.push({ path, isNew: kind === 'A', isShell });
    if (isShell) await this.follow(text, cwd, posix.dirname(path), from ?? 'script');
    else this.programs.push(text);
  }

  /** A Makefile names a file by its path, its name or a part of that, and with any ending. */
  private isNamed(kind: string, word: string): boolean {
    const stem = /^[^-;&|<>`]/.test(word) && !/[;&|<>`]/.test(word) ? posix.parse(word).name : '';
    const fits = (name: string): boolean => name === stem || name.split(/[_-]/).includes(stem);
    return [...this.project.changed].some(([path, its]) => its === kind && fits(posix.parse(path).name));
  }

  private async recipes(invocation: ScriptCall & { is: 'recipes' }): Promise<void> {
    const { files, folder, goals, isJust } = invocation;
    if (!this.isFirstVisit(...files, ...goals)) return;
    const { changed, before, after } = this.project;
    const file = await makefileIn(after, invocation);
    if (file) this.files.push(file.path, ...file.included);
    const now = new Makefile(file?.text ?? '', isJust);
    const path = [...files, ...(file?.included ?? [])].find((each) => changed.has(each));
    if (path) {
      const old = await makefileIn(before, invocation);
      const parts = new Makefile(old?.text ?? '', isJust).changesIn(now, goals, {
        isAdded: (word) => this.isNamed('A', word),
        isDeleted: (word) => this.isNamed('D', word),
      });
      const isNew = (part: string): boolean => !old?.text.includes(part);
      this.found.push(...(old ? parts.map((part) => ({ path, part, isNew: isNew(part) })) : [{ path, isNew: true }]));
    }
    for (const line of now.shellFor(goals)) await this.follow(line, folder);
  }

  /** Of a monorepo's packages, only those in which something changed are looked at. */
  private foldersOf({ folder, packages }: ScriptCall & { is: 'scripts' }): Iterable<string> {
    return packages ? new Set([...this.project.changed.keys()].flatMap(foldersAbove)) : [folder];
  }

  private async scripts(folder: string, { names, packages }: ScriptCall & { is: 'scripts' }): Promise<void> {
    const path = posix.join(folder, 'package.json');
    this.files.push(path);
    const now = packageIn(await this.project.after(path));
    const before = this.project.changed.has(path) ? packageIn(await this.project.before(path)) : now;
    const picks = (pick: string): boolean =>
      /[*{[!]|\.\.\./.test(pick) || pick === before.name || `${folder}/`.startsWith(posix.join(pick, '/'));
    if (packages?.length && !packages.some(picks)) return;
    const isRun = (script: string): boolean => names.some((name) => isCalled(script, name));
    // A monorepo's package that had no such script only adds to what is run.
    if (packages && ![...before.scripts.keys()].some(isRun)) return;
    for (const part of new Set([...before.scripts.keys(), ...now.scripts.keys()])) {
      if (!isRun(part) || !this.isFirstVisit(path, part)) continue;
      const [was, line] = [before.scripts.get(part), now.scripts.get(part)];
      if (String(line) !== String(was)) this.found.push({ path, part, isNew: was === undefined });
      if (typeof line === 'string') await this.follow(line, folder, folder, 'package');
    }
  }
}
