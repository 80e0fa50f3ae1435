import type { AttemptEntry, AuditRecord } from '../../plan/audit-record.js';
import { stripEscapes } from '../secrets.js';
import { isHandwritten } from './parse-record.js';
import { onOneLine, spellOut, unspell } from './quoting.js';
import { cleanProse, digestOf, settleRecord } from './record.js';
import { shorten } from './shorten.js';

/** A commit's word that the log holds a record with this id and this content. */
export type Seal = { id: string; digest: string; phase?: string };

/** A landing that a rewind took off the base or put back. */
export type Rewound = { commit: string; phase: string; undone: boolean };

export type Trailers = { phase?: string; attempt?: number; outcome?: string; seals: Seal[]; rewound?: Rewound[] };

const QUOTE_BYTES = 4000;

/** Records that were typed by hand are left out: a seal would vouch for them. */
export function sealTrailers(records: readonly AuditRecord[]): string[] {
  return records
    .filter((record) => !isHandwritten(record))
    .map(settleRecord)
    .map((record) => {
      const phase = record.phase === undefined ? '' : ` ${onOneLine(record.phase)}`;
      return `Phaseline-Entry: ${record.id} ${digestOf(record)}${phase}`;
    });
}

export function attemptTrailers(entry: AttemptEntry): string[] {
  return [
    `Phaseline-Phase: ${onOneLine(entry.phase)}`,
    `Phaseline-Attempt: ${entry.attempt}`,
    `Phaseline-Outcome: ${entry.outcome}`,
  ];
}

export function rewindTrailers(landings: readonly Rewound[]): string[] {
  return landings.map(
    ({ commit, phase, undone }) => `Phaseline-${undone ? 'Undone' : 'Redone'}: ${commit} ${onOneLine(phase)}`,
  );
}

/** Our trailers in the last paragraph of a commit message. As for Git, the subject is never one. */
export function readTrailers(message: string): Trailers {
  const lines = message
    .trim()
    .split('\n')
    .map((line) => line.trimEnd());
  const trailers: Trailers = { seals: [] };
  if (!lines.includes('')) return trailers;
  for (const line of lines.slice(lines.lastIndexOf('') + 1)) {
    const [, key, value = ''] = /^Phaseline-(\w+): (.+)$/.exec(line) ?? [];
    if (key === 'Phase') trailers.phase = unspell(value);
    if (key === 'Attempt' && /^\d+$/.test(value)) trailers.attempt = Number(value);
    if (key === 'Outcome') trailers.outcome = value;
    const [, commit, of] = ((key === 'Undone' || key === 'Redone') && /^([0-9a-f]{40,}) (.+)$/.exec(value)) || [];
    if (commit && of) {
      trailers.rewound ??= [];
      trailers.rewound.push({ commit, phase: unspell(of), undone: key === 'Undone' });
    }
    const [, id, digest, phase] = (key === 'Entry' && /^([\w-]+) ([0-9a-f]{16,})(?: (.+))?$/.exec(value)) || [];
    if (id && digest) trailers.seals.push(phase ? { id, digest, phase: unspell(phase) } : { id, digest });
  }
  return trailers;
}

/** An agent's text for the body of our own commit. Every line is quoted, so none is a trailer, divider or comment. */
export function quoteForCommit(text: string): string {
  const clean = spellOut(shorten(cleanProse(text), QUOTE_BYTES, 0.5));
  return clean === '' ? '' : clean.replace(/^/gm, '> ').replace(/^> $/gm, '>');
}

/** An agent's own commit message, with any line that claims to be one of our trailers quoted. */
export function defuseTrailers(message: string): string {
  return stripEscapes(message).replace(/^(?=[^\S\n\u2028\u2029]*phaseline-[\w-]*[ \t]*:)/gim, '> ');
}
