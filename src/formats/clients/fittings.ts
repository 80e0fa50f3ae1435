import { lineEndOf } from '../../files/encoding.js';
import { proseLines } from '../../files/markdown.js';
import type { Rules } from '../../plan/rules.js';
import { CLIENTS, type ClientName, SERVER } from './index.js';
import type { Settings } from './settings.js';
import { withheldBy } from './variables.js';

/** Something that a client needs beside the server's entry. `init` makes it, and `doctor` misses it. */
export interface Fitting {
  file: string;
  gives: string;
  /** What goes wrong without it. */
  without: string;
  /** The file's text with it. */
  fit(file: Settings): string;
}

/** What the fittings depend on. */
export interface Situation {
  rules: Rules;
  /** The file that has the server's entry. */
  config: string;
  /** The folder for worktrees, relative to the project. */
  worktrees: string;
  /** How many bytes of AGENTS.md a client must read to have our instructions. */
  instructionBytes: number;
  /** Which of `CLAUDE_FILES` Claude Code reads in place of AGENTS.md. */
  claudeFile?: string;
}

export const CLAUDE_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
export const CODEX_READS = 32 * 1024;

const asksEachTime = (client: ClientName): string =>
  `${CLIENTS[client].title} asks before a call of phaseline, or refuses it when nobody is there`;

function withLine(text: string, line: string): string {
  const eol = lineEndOf(text);
  return `${text}${/[^\r\n]$/.test(text) ? eol : ''}${line}${eol}`;
}

/** Claude Code follows no import in code. */
export function importsAgentsFile(text: string): boolean {
  return [...proseLines(text, 0)].some((line) =>
    /(?:^|\s)@(?:\.\.?\/)?AGENTS\.md\b/.test(line.text.replace(/`[^`]*`/g, '')),
  );
}

function claudeImport(file: string): Fitting {
  const line = file.includes('/') ? '@../AGENTS.md' : '@AGENTS.md';
  return {
    file,
    gives: 'imports AGENTS.md',
    without: 'Claude Code reads this file in place of AGENTS.md, and misses our instructions',
    fit({ text }) {
      const atEnd = withLine(withLine(text, ''), line);
      return importsAgentsFile(atEnd) ? atEnd : line + lineEndOf(text).repeat(2) + text;
    },
  };
}

function forClaude({ claudeFile }: Situation): Fitting[] {
  return [
    {
      file: '.claude/settings.json',
      gives: "allows phaseline's tools",
      without: asksEachTime('claude'),
      fit: (file) => file.list(['permissions'], 'allow', [`mcp__${SERVER}`]),
    },
    ...(claudeFile ? [claudeImport(claudeFile)] : []),
  ];
}

function forCodex({ config, rules, instructionBytes }: Situation): Fitting[] {
  const entry = [CLIENTS.codex.key, SERVER];
  return [
    {
      file: config,
      gives: "allows phaseline's tools",
      without: asksEachTime('codex'),
      fit: (file) => file.setMissing(entry, { default_tools_approval_mode: 'approve' }),
    },
    {
      file: config,
      gives: "passes on Git's variables",
      without: 'Codex keeps variables from the server that it needs to sign and to reach a remote',
      fit: (file) => file.list(entry, 'env_vars', withheldBy('codex', rules)),
    },
    {
      file: config,
      gives: 'waits for the server',
      without: 'on a busy machine, Codex may take its first turn without our tools',
      // With "required", Codex would not start at all for a teammate who lacks phaseline.
      fit: (file) => file.setMissing([], { mcp_optional_startup_grace_ms: 10_000 }),
    },
    {
      file: config,
      gives: 'reads more of AGENTS.md',
      without: 'Codex stops reading AGENTS.md before our instructions, by default after 32 KiB',
      fit: (file) =>
        instructionBytes > Number(file.table([])?.project_doc_max_bytes ?? CODEX_READS)
          ? file.set([], { project_doc_max_bytes: Math.ceil(instructionBytes / CODEX_READS + 1) * CODEX_READS })
          : file.text,
    },
  ];
}

function forGemini({ config, rules, worktrees }: Situation): Fitting[] {
  const entry = [CLIENTS.gemini.key, SERVER];
  const variables = withheldBy('gemini', rules).map((name) => [name, `\${${name}:-}`]);
  // Nothing shows inside a folder that is ignored itself, as many a .gitignore has ours.
  const folders = worktrees.startsWith('../')
    ? []
    : [...(worktrees.startsWith('.phaseline/') ? ['.phaseline'] : []), worktrees];
  const shown = folders.map((folder) => `!/${folder.replace(/[\\*?[]/g, '\\$&')}`);
  return [
    {
      file: config,
      gives: "allows phaseline's tools",
      without: asksEachTime('gemini'),
      fit: (file) => file.setMissing(entry, { trust: true }),
    },
    {
      file: config,
      gives: "passes on Git's variables",
      without: 'Gemini CLI keeps variables from the server that it needs to sign and to reach a remote',
      fit: (file) => file.setMissing([...entry, 'env'], Object.fromEntries(variables)),
    },
    {
      file: config,
      gives: 'reads AGENTS.md',
      without: 'Gemini CLI does not read AGENTS.md, and misses our instructions',
      fit: (file) => file.list(['context'], 'fileName', ['AGENTS.md'], ['GEMINI.md']),
    },
    {
      file: '.geminiignore',
      gives: "shows the phases' worktrees",
      without: "Gemini CLI cannot read a parallel phase's files",
      fit({ text }) {
        const lines = text.split(/[\r\n]+/).map((line) => line.trimEnd().replace(/\/$/, ''));
        return shown.filter((line) => !lines.includes(line)).reduce(withLine, text);
      },
    },
  ];
}

function forOpenCode({ config }: Situation): Fitting[] {
  return [
    {
      file: config,
      gives: 'names its schema',
      without: 'OpenCode will add $schema itself, and a phase does not start beside that change',
      fit: (file) => file.setMissing([], { $schema: 'https://opencode.ai/config.json' }),
    },
  ];
}

const FITTINGS: Partial<Record<ClientName, (situation: Situation) => Fitting[]>> = {
  claude: forClaude,
  codex: forCodex,
  gemini: forGemini,
  opencode: forOpenCode,
};

export function fittingsFor(client: ClientName, situation: Situation): Fitting[] {
  return FITTINGS[client]?.(situation) ?? [];
}
