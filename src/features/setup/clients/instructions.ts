// Our instructions in AGENTS.md, and what it takes for each client to read them.

import { join } from 'node:path';
import type { Project } from '../../../core/project.js';
import type { LogDocument } from '../../../files/audit-log/log-file.js';
import { decodeText, encodeText, lineEndOf, roughText } from '../../../model/text/encoding.js';
import { proseLines, withLineEnds } from '../../../model/text/lines.js';
import { followLinks, readIfThere } from '../../../platform/disk/disk.js';
import { readTemplate } from '../../../platform/own-package.js';
import type { ConfigFile } from './config/config-file.js';

/** Codex stops reading AGENTS.md here, unless it is told otherwise. */
export const CODEX_READS = 32 * 1024;

const INSTRUCTIONS = /\bstart_phase\b|^#+ Working with phaseline/m;
/** Room for the lines themselves, and for the totals that the log puts above them. */
const INSTRUCTIONS_BYTES = 1024;

/** How much of AGENTS.md has to be read to get the lines for agents; 0 where it has none. */
export function instructionBytes(file: Buffer | undefined): number {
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
export function claudeFileIn({ root, files }: Project): string | undefined {
  const found = CLAUDE_FILES.flatMap((name) => {
    const path = followLinks(join(root, name));
    const bytes = readIfThere(path);
    const leadsThere = path === followLinks(files.pathOf('log')) || (bytes && importsAgentsFile(roughText(bytes)));
    return bytes || leadsThere ? { name, leadsThere } : [];
  });
  return found.some(({ leadsThere }) => leadsThere) ? undefined : found[0]?.name;
}

export function withLine(text: string, line: string): string {
  const eol = lineEndOf(text);
  return `${text}${/[^\r\n]$/.test(text) ? eol : ''}${line}${eol}`;
}

/** The text of one of Claude Code's files, with an import of AGENTS.md: at its end, unless a code block is open there. */
export function withImport({ file, text }: ConfigFile): string {
  const line = file.includes('/') ? '@../AGENTS.md' : '@AGENTS.md';
  const atEnd = withLine(withLine(text, ''), line);
  return importsAgentsFile(atEnd) ? atEnd : line + lineEndOf(text).repeat(2) + text;
}
