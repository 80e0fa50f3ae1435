import { slugOf } from '../model/names.js';
import type { Phase } from '../model/phase.js';
import type { Rules } from '../model/rules.js';
import { squeeze } from './audit-log/quoting.js';
import { defuseTrailers } from './audit-log/trailers.js';

/** A commit message that phaseline words itself. */
export interface Message {
  subject: string;
  /** The phase whose code the commit holds. Without one, the commit is bookkeeping. */
  phase?: Phase;
  /** Already quoted for a commit message. */
  body?: string;
  trailers?: readonly string[];
}

const TYPES = ['build', 'chore', 'ci', 'docs', 'feat', 'fix', 'perf', 'refactor', 'revert', 'style', 'test'];
/** commitlint's limit for the header and for every other line. */
const LINE = 100;

function withoutLineEnds(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');
}

/** commitlint refuses a subject that starts with a capital. A word such as REST keeps its case in backticks. */
function inLowerCase(subject: string): string {
  return subject.replace(/^\p{Lu}\S*/u, (word) => (/^\p{Lu}\P{Lu}*$/u.test(word) ? word.toLowerCase() : `\`${word}\``));
}

function conventionalHeader({ subject, phase }: Message): string {
  const type = phase ? (TYPES.find((each) => each === phase.category?.trim().toLowerCase()) ?? 'feat') : 'chore';
  const scope = phase ? slugOf(phase.id).slice(0, 40) : 'phaseline';
  // A parser takes the last "): " for the end of the scope.
  const words = inLowerCase(squeeze(withoutLineEnds(phase?.name ?? subject)).replace(/\)!?: /g, ') '));
  const lead = `${type}(${scope}): `;
  return lead + (words.slice(0, LINE - lead.length).replace(/[\s.\p{Cs}]+$/u, '') || 'untitled');
}

function wrapQuote(body: string): string {
  // At a blank if there is one; else anywhere but inside a surrogate pair.
  const wrap = (text: string): string[] => text.match(/\S.{0,95}(?=\s|$)|\S{1,96}(?![\udc00-\udfff])/g) ?? [];
  return body.replace(new RegExp(`^(> )?(.{${LINE - 2},})$`, 'gm'), (_all, quote = '', text: string) =>
    wrap(text)
      .map((line) => quote + line)
      .join('\n'),
  );
}

/** Git continues a trailer on a line that starts with a blank. A line of blanks alone would end it, so that stays long. */
function foldTrailer(trailer: string): string {
  const end = trailer.slice(0, LINE).replace(/[\s\p{Cs}]+$/u, '').length;
  if (trailer.length <= LINE || end === 0) return trailer;
  return `${trailer.slice(0, end)}\n${foldTrailer(` ${trailer.slice(end)}`)}`;
}

export function composeMessage(message: Message, style: Rules['commit_style']): string {
  const { subject, body = '', trailers = [] } = message;
  const parts =
    style === 'conventional'
      ? [conventionalHeader(message), wrapQuote(body), trailers.map(foldTrailer).join('\n')]
      : [withoutLineEnds(subject).slice(0, 200), body, trailers.join('\n')];
  return parts.filter(Boolean).join('\n\n');
}

/** An agent's own message with our trailers, which join any that it ends in. */
export function withTrailers(text: string, trailers: readonly string[]): string {
  const message = defuseTrailers(text).trimEnd();
  const endsInTrailers = /\S\s*\n\n(?:[\w-]+: .+\n)*[\w-]+: .+$/.test(message);
  return `${message}\n${endsInTrailers ? '' : '\n'}${trailers.map(foldTrailer).join('\n')}`;
}
