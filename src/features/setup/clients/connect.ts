// Reading and writing a client's files: the server's entry, the other settings that it needs, and the guard's hook.

import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Project } from '../../../core/project.js';
import { type JsonObject, objectsIn } from '../../../model/json.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { followLinks, readIfThere, requireWritable, sameBytes, writeAtomically } from '../../../platform/disk/disk.js';
import { namedWorktreeFolder } from '../../../work/workspace/worktrees/paths-and-slots.js';
import { type Client, type Hook, type NeededSetting, SERVER } from './clients.js';
import { ConfigFile } from './config/config-file.js';
import { guardCommand, launcherFor, type ServerEntry } from './launcher.js';

export type FileOutcome = { path: string; action: 'created' | 'updated' | 'kept'; detail?: string };

/** The file that has the client's servers. */
export function configOf({ root }: Project, { file, otherFile }: Client): string {
  return otherFile && existsSync(join(root, otherFile)) ? otherFile : file;
}

/** The client's configuration with our server in it. Every other byte stays as it is. */
export function withServer(
  client: Client,
  existing: Buffer | undefined,
  entry: ServerEntry,
  file = client.file,
): Buffer {
  const { key, required, hasOneList } = client;
  const { command, args } = entry;
  const spelled = hasOneList ? { command: [command, ...args] } : { command, args };
  const config = new ConfigFile(file, existing);
  const server = config.table([key, SERVER]);
  if (server?.url ?? server?.httpUrl) {
    const message = `${file} already has a remote server named "${SERVER}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Rename or remove that entry, and try again.');
  }
  const current: JsonObject = server ? { args: [], ...server } : {};
  const wanted = Object.entries({ ...(!server?.type && !server?.command && required), ...spelled });
  const changes = Object.fromEntries(wanted.filter(([key, value]) => !isDeepStrictEqual(current[key], value)));
  return config.encode(config.set([key, SERVER], changes));
}

/** The command with which the client starts phaseline, if it has one. */
export function configuredServer(client: Client, bytes: Buffer, file = client.file): ServerEntry | undefined {
  const server = new ConfigFile(file, bytes).table([client.key, SERVER]);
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
  const all = client.settings?.({ project, rules, worktrees: worktreesOf(project, rules) }) ?? [];
  return all.map((setting) => ({ file: configOf(project, client), ...setting }));
}

type Draft = { before?: Buffer; after?: Buffer; details: string[]; personal?: boolean };

/** Changes to clients' files. All are worked out before any is written, so a broken file stops them all. */
export class ClientChanges {
  readonly notes = new Set<string>();
  private readonly drafts = new Map<string, Draft>();

  constructor(
    private readonly project: Project,
    private readonly rules: Rules,
  ) {}

  private pathOf(file: string): string {
    return followLinks(join(this.project.root, file));
  }

  private change(file: string, detail: string, edit: (bytes?: Buffer) => Buffer | undefined): Draft {
    const before = readIfThere(this.pathOf(file));
    const draft = this.drafts.get(file) ?? { before, after: before, details: [] };
    const after = edit(draft.after);
    const isChanged = !sameBytes(after, draft.after);
    if (isChanged) requireWritable(this.pathOf(file));
    if (isChanged || (after && draft.details.length === 0)) draft.details.push(detail);
    if (after) this.drafts.set(file, Object.assign(draft, { after }));
    return draft;
  }

  private edit(file: string, detail: string, add: NeededSetting['add']): Draft {
    return this.change(file, detail, (bytes) => {
      const config = new ConfigFile(file, bytes);
      const text = add(config);
      return text === config.text ? bytes : config.encode(text);
    });
  }

  private note(...lines: (string | undefined)[]): void {
    for (const line of lines) if (line) this.notes.add(line);
  }

  connect(client: Client): void {
    const file = configOf(this.project, client);
    const { command, args, portable, note } = launcherFor(this.project, client);
    const before = readIfThere(this.pathOf(file));
    // Flags that someone gave the server, such as --tools, stay.
    const known = (before && configuredServer(client, before, file)?.args) ?? [];
    const all = [...args, ...(known.includes('serve') ? known.slice(known.indexOf('serve')) : ['serve'])];
    const detail = `${client.title} runs: ${[command, ...all].join(' ')}`;
    this.change(file, detail, (bytes) => withServer(client, bytes, { command, args: all }, file)).personal = !portable;
    for (const { file, gives, add } of settingsNeeded(this.project, this.rules, client)) this.edit(file, gives, add);
    this.note(note, client.firstUse, outsideFolderNote(this.project, this.rules, client));
  }

  guard(client: Client): void {
    const { hook, title } = client;
    this.note(hook ? hook.firstUse : `${title} gets no guard: phaseline has no hook for it.`);
    if (!hook) return;
    const launcher = launcherFor(this.project, client);
    const add = (file: ConfigFile): string => withGuard(hook, file, guardCommand(launcher, hook));
    this.edit(hook.file, 'runs the guard', add).personal = !launcher.portable;
  }

  /** `personal` files have a path of this machine in them. */
  get files(): (FileOutcome & { personal?: boolean })[] {
    return [...this.drafts].map(([path, { before, after, details, personal }]) => {
      const action = !before ? 'created' : sameBytes(before, after) ? 'kept' : 'updated';
      return { path, action, detail: details.join('; '), personal };
    });
  }

  write(): void {
    for (const [file, { before, after }] of this.drafts)
      if (after && !sameBytes(before, after)) writeAtomically(this.pathOf(file), after, { durable: true });
  }
}
