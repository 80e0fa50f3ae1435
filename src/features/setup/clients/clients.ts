// The MCP clients that `init` can connect. A client is one entry of `CLIENTS`.
import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import type { LogDocument } from '../../../files/audit-log/log-file.js';
import { FORGES } from '../../../model/forges.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { didYouMean } from '../../../model/spellings.js';
import { decodeText, encodeText, lineEndOf, roughText } from '../../../model/text/encoding.js';
import { proseLines, withLineEnds } from '../../../model/text/lines.js';
import { followLinks, readIfThere } from '../../../platform/disk/disk.js';
import { readTemplate } from '../../../platform/own-package.js';
import type { ConfigFile } from './config-file.js';

export const SERVER = 'phaseline';

export interface Client {
  /** What `--client` takes. */
  name: string;
  title: string;
  /** The file that lists its servers, relative to the root. */
  file: string;
  /** Another name for that file, which is used where it exists. */
  otherFile?: string;
  /** The top-level key that holds the servers. */
  key: string;
  /** Keys that it requires of a new entry. */
  required?: Record<string, string>;
  /** Its entry has the program and the arguments in one list. */
  hasOneList?: true;
  /** It may start the server outside the project. */
  needsFullPath?: true;
  /** `worktrees` is their folder, relative to the root. */
  settings?(project: Project, rules: Rules, worktrees: string): NeededSetting[];
  /** What a person must do when they first start it. */
  firstUse?: string;
  /** How a person lets it work in a folder outside the project. */
  allowFolder?: string;
  /** If it keeps environment variables from the server: the name that it gives in MCP, and the advice when a command fails. */
  withholds?: { mcpName: RegExp; advice: string };
  hook?: Hook;
}

/** Where a client takes a command to run before each use of a tool. */
export interface Hook {
  file: string;
  event: string;
  /** Its tools that run a shell line, and those that edit files. */
  shells: string[];
  editors: string[];
  /** Other names for `shells` that an event may have. */
  shellAliases?: string[];
  /** It runs a hook wherever its shell has gone, and this variable names the project. */
  projectVariable?: string;
  /** It takes every exit code above 1 for a refusal. */
  stopsOnAnyError?: true;
  firstUse?: string;
}

/** A setting that a client needs beside the server's entry. `init` adds it, and `doctor` warns when it is missing. */
export interface NeededSetting {
  /** By default, the file that has the server's entry. */
  file?: string;
  gives: string;
  /** What goes wrong without it. */
  without: string;
  /** The file's text with it. */
  add(file: ConfigFile): string;
}

function allowsTools(title: string, add: NeededSetting['add']): NeededSetting {
  const without = `${title} asks before a call of phaseline, or refuses it when nobody is there`;
  return { gives: "allows phaseline's tools", without, add };
}

function passesVariables(title: string, add: NeededSetting['add']): NeededSetting {
  const without = `${title} keeps variables from the server that it needs to sign and to reach a remote`;
  return { gives: "passes on Git's variables", without, add };
}

export const CLIENTS: readonly Client[] = [
  {
    name: 'claude',
    title: 'Claude Code',
    file: '.mcp.json',
    key: 'mcpServers',
    settings(project) {
      const tools = allowsTools(this.title, (file) => file.list(['permissions'], 'allow', [`mcp__${SERVER}`]));
      const allow = { ...tools, file: '.claude/settings.json' };
      const file = claudeFileIn(project);
      const without = 'Claude Code reads this file in place of AGENTS.md, and misses our instructions';
      return file ? [allow, { file, gives: 'imports AGENTS.md', without, add: withImport }] : [allow];
    },
    firstUse: 'Claude Code asks once whether to trust this folder and to use the servers in .mcp.json: say yes.',
    allowFolder: 'start it with --add-dir',
    hook: {
      file: '.claude/settings.json',
      event: 'PreToolUse',
      shells: ['Bash'],
      editors: ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'],
      projectVariable: 'CLAUDE_PROJECT_DIR',
    },
  },
  {
    name: 'codex',
    title: 'Codex',
    file: '.codex/config.toml',
    key: 'mcp_servers',
    settings(project, rules) {
      const entry = [this.key, SERVER];
      const needed = instructionBytes(readIfThere(project.files.pathOf('log')));
      return [
        allowsTools(this.title, (file) => file.setMissing(entry, { default_tools_approval_mode: 'approve' })),
        passesVariables(this.title, (file) => file.list(entry, 'env_vars', allVariables(rules))),
        {
          gives: 'waits for the server',
          without: 'on a busy machine, Codex may take its first turn without our tools',
          // With "required", Codex would not start at all for a teammate who lacks phaseline.
          add: (file) => file.setMissing([], { mcp_optional_startup_grace_ms: 10_000 }),
        },
        {
          gives: 'reads more of AGENTS.md',
          without: 'Codex stops reading AGENTS.md before our instructions, by default after 32 KiB',
          add: (file) =>
            needed > Number(file.table([])?.project_doc_max_bytes ?? CODEX_READS)
              ? file.set([], { project_doc_max_bytes: Math.ceil(needed / CODEX_READS + 1) * CODEX_READS })
              : file.text,
        },
      ];
    },
    firstUse: 'Codex reads .codex/ only in a trusted project: trust this folder when it asks.',
    allowFolder: 'start it with --add-dir',
    withholds: {
      mcpName: /^codex/i,
      advice:
        "Codex gives this server only a few environment variables. Have the person add the missing one to env_vars of phaseline's entry in .codex/config.toml",
    },
    hook: {
      file: '.codex/hooks.json',
      event: 'PreToolUse',
      shells: ['Bash'],
      editors: ['apply_patch'],
      shellAliases: ['shell', 'exec_command'],
      firstUse: 'Codex silently skips a hook until you have trusted it: do that once, under /hooks.',
    },
  },
  {
    name: 'gemini',
    title: 'Gemini CLI',
    file: '.gemini/settings.json',
    key: 'mcpServers',
    settings(_project, rules, worktrees) {
      const entry = [this.key, SERVER];
      const env = Object.fromEntries(secretVariables(rules).map((name) => [name, `\${${name}:-}`]));
      return [
        allowsTools(this.title, (file) => file.setMissing(entry, { trust: true })),
        passesVariables(this.title, (file) => file.setMissing([...entry, 'env'], env)),
        {
          gives: 'reads AGENTS.md',
          without: 'Gemini CLI does not read AGENTS.md, and misses our instructions',
          add: (file) => file.list(['context'], 'fileName', ['AGENTS.md'], ['GEMINI.md']),
        },
        {
          file: '.geminiignore',
          gives: "shows the phases' worktrees",
          without: "Gemini CLI cannot read a parallel phase's files",
          add: ({ text }) => withFolderShown(text, worktrees),
        },
      ];
    },
    firstUse:
      'Gemini CLI reads .gemini/ only in a trusted folder: trust this one when it asks. Unattended, set GEMINI_CLI_TRUST_WORKSPACE=true; --skip-trust does not load the server.',
    allowFolder: 'start it with --include-directories',
    withholds: {
      mcpName: /^gemini/i,
      advice: `Gemini CLI keeps environment variables that look secret, such as DATABASE_URL, from this server. Have the person add "NAME": "$NAME" to env of phaseline's entry in .gemini/settings.json`,
    },
    hook: {
      file: '.gemini/settings.json',
      event: 'BeforeTool',
      shells: ['run_shell_command'],
      editors: ['write_file', 'replace'],
      stopsOnAnyError: true,
    },
  },
  {
    name: 'opencode',
    title: 'OpenCode',
    file: 'opencode.json',
    otherFile: 'opencode.jsonc',
    key: 'mcp',
    required: { type: 'local' },
    hasOneList: true,
    settings: () => [
      {
        gives: 'names its schema',
        without: 'OpenCode will add $schema itself, and a phase does not start beside that change',
        add: (file) => file.setMissing([], { $schema: 'https://opencode.ai/config.json' }),
      },
    ],
    allowFolder: 'allow it under permission.external_directory',
  },
  { name: 'cursor', title: 'Cursor', file: '.cursor/mcp.json', key: 'mcpServers', needsFullPath: true },
  { name: 'vscode', title: 'VS Code', file: '.vscode/mcp.json', key: 'servers', required: { type: 'stdio' } },
];

export const CLIENT_NAMES = CLIENTS.map(({ name }) => name);

export function clientNamed(typed: string): Client {
  const client = CLIENTS.find(({ name }) => name === typed.trim().toLowerCase());
  if (client) return client;
  const message = `There is no client "${typed}".${didYouMean(typed, CLIENT_NAMES)}`;
  throw new Refusal('INVALID_ARGUMENT', message, `Use one of: ${CLIENT_NAMES.join(', ')}.`);
}

/** The text of an ignore file, with the patterns that bring a folder of the project back into sight. */
function withFolderShown(text: string, folder: string): string {
  if (folder.startsWith('../')) return text;
  // Nothing shows inside a folder that is ignored itself, and many a .gitignore lists .phaseline.
  const folders = folder.startsWith('.phaseline/') ? ['.phaseline', folder] : [folder];
  const patterns = folders.map((path) => `!/${path.replace(/[\\*?[]/g, '\\$&')}`);
  const lines = text.split(/[\r\n]+/).map((line) => line.trimEnd().replace(/\/$/, ''));
  return patterns.filter((pattern) => !lines.includes(pattern)).reduce(withLine, text);
}

// Our instructions in AGENTS.md, and what it takes for each client to read them.

/** Codex stops reading AGENTS.md here, unless it is told otherwise. */
const CODEX_READS = 32 * 1024;

const INSTRUCTIONS = /\bstart_phase\b|^#+ Working with phaseline/m;
/** Room for the lines themselves, and for the totals that the log puts above them. */
const INSTRUCTIONS_BYTES = 1024;

/** How much of AGENTS.md has to be read to get the lines for agents; 0 where it has none. */
function instructionBytes(file: Buffer | undefined): number {
  const at = file?.toString('latin1').search(INSTRUCTIONS) ?? -1;
  return at < 0 ? 0 : at + INSTRUCTIONS_BYTES;
}

/** AGENTS.md with the lines for agents, unless it has them: at its end, or at its top where Codex would not get so far. */
export function withInstructions({ bytes, layout }: LogDocument): Buffer | undefined {
  if (INSTRUCTIONS.test(`${layout.before}\n${layout.after}`)) return undefined;
  const { text, encoding } = decodeText('AGENTS.md', bytes);
  if (bytes.length + INSTRUCTIONS_BYTES > CODEX_READS) {
    const top = layout.header.text.length;
    const lines = withLineEnds(`${top > 0 ? '\n' : ''}${readTemplate('AGENTS.md')}\n`, lineEndOf(text));
    return encodeText(text.slice(0, top) + lines + text.slice(top), encoding);
  }
  const closing = (/[\r\n]$/.test(text) ? '' : '\n') + (layout.openFence ? `${layout.openFence}\n` : '');
  return encodeText(text + withLineEnds(`${closing}\n${readTemplate('AGENTS.md')}`, lineEndOf(text)), encoding);
}

const CLAUDE_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
/** Claude Code follows no import in code. */
function importsAgentsFile(text: string): boolean {
  return [...proseLines(text, 0)].some((line) =>
    /(?:^|\s)@(?:\.\.?\/)?AGENTS\.md\b/.test(line.text.replace(/`[^`]*`/g, '')),
  );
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

function withLine(text: string, line: string): string {
  const eol = lineEndOf(text);
  return `${text}${/[^\r\n]$/.test(text) ? eol : ''}${line}${eol}`;
}

/** The text of one of Claude Code's files, with an import of AGENTS.md: at its end, unless a code block is open there. */
function withImport({ file, text }: ConfigFile): string {
  const line = file.includes('/') ? '@../AGENTS.md' : '@AGENTS.md';
  const atEnd = withLine(withLine(text, ''), line);
  return importsAgentsFile(atEnd) ? atEnd : line + lineEndOf(text).repeat(2) + text;
}

// The environment variables that the server needs, and that some clients keep from it unless they are named.

/** What Git needs to sign, to reach a remote and to know its user. Gemini CLI takes the first list for secrets. */
const SECRET_LOOKING = ['SSH_AUTH_SOCK', 'GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL'];
const PLAIN = `
  GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS
  GIT_SSL_CAINFO GNUPGHOME XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS HTTPS_PROXY https_proxy http_proxy
  NO_PROXY no_proxy`
  .trim()
  .split(/\s+/);

/** A forge's token is passed on only to a project that has a use for it. */
function secretVariables({ forge }: Pick<Rules, 'forge'>): string[] {
  return [...SECRET_LOOKING, ...(forge ? FORGES[forge].secrets : [])];
}

function allVariables({ forge }: Pick<Rules, 'forge'>): string[] {
  return [...secretVariables({ forge }), ...PLAIN, ...(forge ? FORGES[forge].settings : [])];
}

/** Gemini CLI passes an unset variable on as an empty one, and Git refuses an author with an empty name. */
export function dropEmptyVariables(): void {
  for (const name of [...SECRET_LOOKING, ...Object.values(FORGES).flatMap(({ secrets }) => secrets)])
    if (process.env[name] === '') delete process.env[name];
}
