import { existsSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import type { Project } from '../../engine/project.js';
import { roughText } from '../../files/encoding.js';
import { CLAUDE_FILES, type Fitting, fittingsFor, importsAgentsFile } from '../../formats/clients/fittings.js';
import { guardFitting, HOOKS } from '../../formats/clients/hooks.js';
import { CLIENTS, type ClientName, configuredServer, withServer } from '../../formats/clients/index.js';
import { Settings } from '../../formats/clients/settings.js';
import type { Rules } from '../../plan/rules.js';
import { followLinks, readIfThere, requireWritable, sameBytes, writeAtomically } from '../../system/disk.js';
import { namedWorktreeFolder } from '../../workspace/places.js';
import { instructionBytes } from './additions.js';
import { guardCommand, launcherFor } from './launcher.js';

export type FileOutcome = { path: string; action: 'created' | 'updated' | 'kept'; detail?: string };

const FIRST_USE: Partial<Record<ClientName, string>> = {
  claude: 'Claude Code asks once whether to trust this folder and to use the servers in .mcp.json: say yes.',
  codex: 'Codex reads .codex/ only in a trusted project: trust this folder when it asks.',
  gemini:
    'Gemini CLI reads .gemini/ only in a trusted folder: trust this one when it asks. Unattended, set GEMINI_CLI_TRUST_WORKSPACE=true; --skip-trust does not load the server.',
};

const FIRST_GUARD: Partial<Record<ClientName, string>> = {
  codex: 'Codex silently skips a hook until you have trusted it: do that once, under /hooks.',
};

const WAYS_OUT: Partial<Record<ClientName, string>> = {
  claude: 'start it with --add-dir',
  codex: 'start it with --add-dir',
  gemini: 'start it with --include-directories',
  opencode: 'allow it under permission.external_directory',
};

/** The file that has the client's servers. */
export function configOf({ root }: Project, client: ClientName): string {
  const { file, instead } = CLIENTS[client];
  return instead && existsSync(join(root, instead)) ? instead : file;
}

/** The first file that Claude Code reads in place of AGENTS.md, unless one of them leads there. */
function claudeFileIn({ root, files }: Project): string | undefined {
  const found = CLAUDE_FILES.flatMap((name) => {
    const path = followLinks(join(root, name));
    const bytes = readIfThere(path);
    const leadsThere = path === followLinks(files.pathOf('log')) || (bytes && importsAgentsFile(roughText(bytes)));
    return bytes || leadsThere ? { name, leadsThere } : [];
  });
  return found.some(({ leadsThere }) => leadsThere) ? undefined : found[0]?.name;
}

function worktreesOf({ root }: Project, rules: Rules): string {
  return relative(root, namedWorktreeFolder(root, rules)).split(sep).join('/');
}

/** Letting an agent write outside the project is left to the person. */
export function wayToWorktrees(project: Project, rules: Rules, client: ClientName): string | undefined {
  const [folder, way] = [worktreesOf(project, rules), WAYS_OUT[client]];
  if (!way || !folder.startsWith('../')) return undefined;
  return `${CLIENTS[client].title} needs leave to work in ${folder}, which is outside the project: ${way}.`;
}

/** What the client needs in this project, beside the server's entry. */
export function fittingsIn(project: Project, rules: Rules, client: ClientName): Fitting[] {
  return fittingsFor(client, {
    rules,
    config: configOf(project, client),
    worktrees: worktreesOf(project, rules),
    instructionBytes: instructionBytes(readIfThere(project.files.pathOf('log'))),
    claudeFile: claudeFileIn(project),
  });
}

type Draft = { before?: Buffer; after?: Buffer; details: string[]; personal?: boolean };

/** Changes to clients' files. All are worked out before any is written, so a broken file stops them all. */
export class Connections {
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
    const isNews = !sameBytes(after, draft.after);
    if (isNews) requireWritable(this.pathOf(file));
    if (isNews || (after && draft.details.length === 0)) draft.details.push(detail);
    if (after) this.drafts.set(file, Object.assign(draft, { after }));
    return draft;
  }

  private fit({ file, gives, fit }: Fitting): Draft {
    return this.change(file, gives, (bytes) => {
      const settings = new Settings(file, bytes);
      const text = fit(settings);
      return text === settings.text ? bytes : settings.encode(text);
    });
  }

  private note(...lines: (string | undefined)[]): void {
    for (const line of lines) if (line) this.notes.add(line);
  }

  connect(client: ClientName): void {
    const file = configOf(this.project, client);
    const { command, args, portable, note } = launcherFor(this.project, client);
    const before = readIfThere(this.pathOf(file));
    // Flags that someone gave the server, such as --tools, stay.
    const known = (before && configuredServer(client, before, file)?.args) ?? [];
    const all = [...args, ...(known.includes('serve') ? known.slice(known.indexOf('serve')) : ['serve'])];
    const detail = `${CLIENTS[client].title} runs: ${[command, ...all].join(' ')}`;
    this.change(file, detail, (bytes) => withServer(client, bytes, { command, args: all }, file)).personal = !portable;
    for (const fitting of fittingsIn(this.project, this.rules, client)) this.fit(fitting);
    this.note(note, FIRST_USE[client], wayToWorktrees(this.project, this.rules, client));
  }

  guard(client: ClientName): void {
    const hook = HOOKS[client];
    const launcher = launcherFor(this.project, client);
    if (hook) this.fit(guardFitting(hook, guardCommand(launcher, client))).personal = !launcher.portable;
    this.note(hook ? FIRST_GUARD[client] : `${CLIENTS[client].title} gets no guard: phaseline has no hook for it.`);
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
