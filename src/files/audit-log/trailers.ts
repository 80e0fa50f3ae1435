/** The `Phaseline-*` trailers of a commit message. */
import type { AttemptRecord, AuditRecord } from '../../model/audit/record.js';
import { stripEscapes } from '../../platform/secrets/mask.js';
import { fitInLog, onOneLine, spellOut, squeeze, unspell } from './quoting.js';
import { isHandwritten } from './record-text.js';
import { breaksOwnSeal, cleanProse, digestOf, settleRecord } from './seal-record.js';

/** A commit trailer which says that the log holds a record with this id and this content. */
export type Seal = { id: string; digest: string; phase?: string };

/** A landing that a rewind took off the base or put back. */
type Rewound = { commit: string; phase: string; undone: boolean };

export type Trailers = {
  phase?: string;
  attempt?: number;
  outcome?: string;
  seals: Seal[];
  rewound?: Rewound[];
  /** On a commit of an attempt's code: the id of the attempt's entry. */
  work?: string;
  /** On a landing: how many of the attempt's commits lack that mark. */
  unmarked?: number;
};

const QUOTE_BYTES = 4000;

/** Records that were typed or changed by hand are left out: a seal would vouch for them. */
export function sealTrailers(records: readonly AuditRecord[]): string[] {
  return records
    .filter((record) => !isHandwritten(record) && !breaksOwnSeal(record))
    .map(settleRecord)
    .map((record) => sealTrailer({ id: record.id, digest: digestOf(record), phase: record.phase }));
}

export function sealTrailer({ id, digest, phase }: Seal): string {
  return `Phaseline-Entry: ${id} ${digest}${phase === undefined ? '' : ` ${onOneLine(phase)}`}`;
}

export function attemptTrailers(entry: AttemptRecord): string[] {
  return [
    `Phaseline-Phase: ${onOneLine(entry.phase)}`,
    `Phaseline-Attempt: ${entry.attempt}`,
    `Phaseline-Outcome: ${entry.outcome}`,
    ...agentTrailers(entry.executor),
  ];
}

export function agentTrailers(executor: string): string[] {
  return [`Phaseline-Agent: ${onOneLine(fitInLog(squeeze(cleanProse(executor)), 200)) || 'agent'}`];
}

/** For a commit of an attempt's code. The id is what finds it again once a rebase has changed its hash. */
export function workTrailers({ id, executor }: { id: string; executor: string }): string[] {
  return [...agentTrailers(executor), `Phaseline-Work: ${id}`];
}

export function unmarkedTrailers(count: number): string[] {
  return count > 0 ? [`Phaseline-Unmarked: ${count}`] : [];
}

export function rewindTrailers(landings: readonly Rewound[]): string[] {
  return landings.map(
    ({ commit, phase, undone }) => `Phaseline-${undone ? 'Undone' : 'Redone'}: ${commit} ${onOneLine(phase)}`,
  );
}

/** Our trailers in the last paragraph of a commit message. As for Git, the subject is never one. */
export function readTrailers(message: string): Trailers {
  const typed = message.trim().split('\n');
  const lines = typed.map((line) => line.trimEnd());
  const trailers: Trailers = { seals: [] };
  if (!lines.includes('')) return trailers;
  const paragraph = lines.slice(lines.lastIndexOf('') + 1).join('\n');
  for (const line of paragraph.replaceAll('\n ', '').split('\n')) {
    const [, key, value = ''] = /^Phaseline-(\w+): (.+)$/.exec(line) ?? [];
    if (key === 'Phase') trailers.phase = unspell(value);
    if (key === 'Attempt' && /^\d+$/.test(value)) trailers.attempt = Number(value);
    if (key === 'Outcome') trailers.outcome = value;
    if (key === 'Work') trailers.work = value;
    if (key === 'Unmarked') trailers.unmarked = Number(value);
    const [, commit, of] = ((key === 'Undone' || key === 'Redone') && /^([0-9a-f]{40,}) (.+)$/.exec(value)) || [];
    if (commit && of)
      trailers.rewound = [...(trailers.rewound ?? []), { commit, phase: unspell(of), undone: key === 'Undone' }];
    const [, id, digest, phase] = (key === 'Entry' && /^([\w-]+) ([0-9a-f]{16,})(?: (.+))?$/.exec(value)) || [];
    if (id && digest) trailers.seals.push(phase ? { id, digest, phase: unspell(phase) } : { id, digest });
  }
  return trailers;
}

/** An agent's text for the body of our own commit. Every line is quoted, so none is a trailer, divider or comment. */
export function quoteForCommit(text: string): string {
  const clean = spellOut(fitInLog(cleanProse(text), QUOTE_BYTES, 0.5));
  return clean === '' ? '' : clean.replace(/^/gm, '> ').replace(/^> $/gm, '>');
}

/** An agent's own commit message, with any line that claims to be one of our trailers quoted. */
export function defuseTrailers(message: string): string {
  return stripEscapes(message).replace(/^(?=[^\S\n\u2028\u2029]*phaseline-[\w-]*[ \t]*:)/gim, '> ');
}
