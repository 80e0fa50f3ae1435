import { withNewRules } from '../../engine/templates.js';
import type { LogDocument } from '../../files/audit/log-file.js';
import { decodeText, encodeText, lineEndOf } from '../../files/encoding.js';
import { readFrontMatter } from '../../files/front-matter.js';
import { withLineEnds } from '../../files/lines.js';
import type { SpecDocument } from '../../files/spec/spec-file.js';
import { CODEX_READS } from '../../formats/clients/fittings.js';
import { readTemplate } from '../../system/package.js';
import type { Proposal } from './propose-rules.js';

/** A SPEC.md of prose alone, with the rules above it. One that has front matter is as its owner wants it. */
export function withRules({ bytes }: SpecDocument, proposal: Proposal): Buffer | undefined {
  const { text, encoding } = decodeText('SPEC.md', bytes);
  if (Object.keys(proposal).length === 0 || readFrontMatter('SPEC.md', text).bodyStart > 0) return undefined;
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
