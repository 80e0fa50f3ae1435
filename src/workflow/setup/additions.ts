import type { LogDocument } from '../../files/audit/log-file.js';
import { decodeText, decodeTypedText, encodeText, lineEndOf } from '../../files/encoding.js';
import { readFrontMatter, setFrontMatterValues } from '../../files/front-matter.js';
import { withLineEnds } from '../../files/lines.js';
import type { SpecDocument } from '../../files/spec-file.js';
import { detectCommands } from '../../formats/test-command.js';
import { readTemplate } from '../../store/package.js';

export type Proposal = { verify?: string[]; setup?: string[]; shared_files?: string[] };

/** Rules for SPEC.md, from the project's own manifests. */
export function proposeRules(root: string): Proposal {
  const { verify, setup, sharedFiles } = detectCommands(root);
  return {
    ...(verify && { verify: [verify] }),
    ...(setup && { setup: [setup] }),
    ...(sharedFiles.length > 0 && { shared_files: sharedFiles }),
  };
}

/** A SPEC.md of prose alone, with the rules above it. One that has front matter is as its owner wants it. */
export function withRules({ bytes }: SpecDocument, proposal: Proposal): Buffer | undefined {
  const { text, encoding } = decodeTypedText(bytes);
  if (Object.keys(proposal).length === 0 || readFrontMatter('SPEC.md', text).bodyStart > 0) return undefined;
  return encodeText(setFrontMatterValues('SPEC.md', text, proposal, encoding), encoding);
}

/** AGENTS.md with the lines for agents at its end, unless it already tells them how to work here. */
export function withInstructions({ bytes, layout }: LogDocument): Buffer | undefined {
  if (/\bstart_phase\b|^#+ Working with phaseline/m.test(`${layout.before}\n${layout.after}`)) return undefined;
  const { text, encoding } = decodeText(bytes);
  const closing = (/[\r\n]$/.test(text) ? '' : '\n') + (layout.openFence ? `${layout.openFence}\n` : '');
  return encodeText(text + withLineEnds(`${closing}\n${readTemplate('AGENTS.md')}`, lineEndOf(text)), encoding);
}
