import { withNewRules } from '../../engine/templates.js';
import type { LogDocument } from '../../files/audit/log-file.js';
import { decodeText, encodeText, lineEndOf } from '../../files/encoding.js';
import { readFrontMatter } from '../../files/front-matter.js';
import { withLineEnds } from '../../files/lines.js';
import type { SpecDocument } from '../../files/spec/spec-file.js';
import { CODEX_READS } from '../../formats/clients/fittings.js';
import { usesCommitlint } from '../../formats/commitlint.js';
import { detectCommands, folderAt } from '../../formats/test-command.js';
import type { Rules } from '../../plan/rules.js';
import { readTemplate } from '../../system/package.js';

export type Proposal = {
  verify?: string[];
  setup?: string[];
  shared_files?: string[];
  checks?: 'clean';
  commit_style?: 'conventional';
  brief_changes: 'enforce';
};

/** A dependency by a path that leads out of the folder, as npm, Cargo, Go and Python's tools write it. */
const PATH_OUTSIDE = /(?:file:|link:|path\s*=\s*["']|=>\s*|-e\s+)\.\.\//;

/** Whether the checks are likely to find all that they need in a fresh checkout outside the project. */
export function canCheckClean(root: string, { verify = [], setup = [], copy = [] }: Partial<Rules>): boolean {
  const { has, text } = folderAt(root);
  const needsSetup =
    has('node_modules', '.venv', 'venv') || verify.some((command) => /^(pytest|python)\b/.test(command));
  if (needsSetup && setup.length === 0) return false;
  if (has('.env', '.env.local', '.env.test') && copy.length === 0) return false;
  return !['package.json', 'Cargo.toml', 'go.mod', 'pyproject.toml', 'requirements.txt'].some((name) =>
    PATH_OUTSIDE.test(text(name)),
  );
}

/** Rules for SPEC.md, from the project's own manifests. */
export function proposeRules(root: string): Proposal {
  const { verify, setup, sharedFiles } = detectCommands(root);
  const commands = { ...(verify && { verify: [verify] }), ...(setup && { setup: [setup] }) };
  return {
    ...commands,
    ...(verify && canCheckClean(root, commands) && { checks: 'clean' }),
    ...(sharedFiles.length > 0 && { shared_files: sharedFiles }),
    ...(usesCommitlint(root) && { commit_style: 'conventional' }),
    brief_changes: 'enforce',
  };
}

/** A SPEC.md of prose alone, with the rules above it. One that has front matter is as its owner wants it. */
export function withRules({ bytes }: SpecDocument, proposal: Proposal): Buffer | undefined {
  const { text, encoding } = decodeText('SPEC.md', bytes);
  // A rule that every project gets is no reason to touch it.
  if (Object.keys(proposal).length === 1 || readFrontMatter('SPEC.md', text).bodyStart > 0) return undefined;
  return encodeText(withNewRules(text, proposal), encoding);
}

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
