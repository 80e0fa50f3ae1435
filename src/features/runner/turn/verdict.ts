import { maskSecrets, stripEscapes } from '../../../platform/secrets/mask.js';
import { ENDINGS } from './prompt.js';

type AgentVerdict<Kind extends string> = { is: Kind; text: string };

export const OF_WORK = ['done', 'gave up', 'question'] as const;
export const OF_REVIEW = ['approve', 'changes'] as const;

const LETTING_THROUGH = ['done', 'approve'];

/** Fit for a file that is committed. Of a long text, the start and the end are kept. */
export function quotable(text: string, length = 4000): string {
  const clean = maskSecrets(stripEscapes(text)).trim();
  return clean.length > length ? `${clean.slice(0, length / 4)} … ${clean.slice((-3 * length) / 4)}` : clean;
}

/** A command may print what it reads. */
function ownWords(output: string): string {
  return ENDINGS.reduce((words, ending) => words.replaceAll(ending, ''), stripEscapes(output));
}

const LINE_START = '^(?:[ \\t*_#>`"“-]|\\d[.)])*';

/** With `before`, any word may follow the colon, so that a verdict which we do not know still overrules an earlier one. */
function lastVerdict(words: string, kinds: readonly string[], before = ''): RegExpExecArray | undefined {
  const names = kinds.map((kind) => `(${kind.replace(' ', '[ _-]')}d?)`).join('|');
  const form = `${before}verdict[*_]*[:：][ \\t\\u3000*_\`]*(?:(?:${names})(?![a-z?])[*_\`]*[ \\t]*[-–—:：|.,]?)`;
  return [...words.matchAll(new RegExp(before ? `${form}?` : form, 'gim'))].at(-1);
}

/**
 * The last line of the form `VERDICT: done - what was done`. A message's text goes on to its end, or else stands before
 * that line. In a command's output, which holds anything, it is one line. Where no line begins with a verdict, one that
 * holds the work back counts in the middle of a line too.
 */
export function verdictIn<Kind extends string>(
  output: string,
  kinds: readonly Kind[],
  isPlain = false,
): AgentVerdict<Kind> | undefined {
  const words = ownWords(output);
  const holding = kinds.filter((kind) => !LETTING_THROUGH.includes(kind));
  const atStart = lastVerdict(words, kinds, LINE_START);
  const last = atStart ?? lastVerdict(words, holding);
  const is = last && (atStart ? kinds : holding).find((_, at) => last[at + 1]);
  if (!last || !is) return undefined;
  const rest = words.slice(last.index + last[0].length);
  const line = isPlain ? (rest.trim().split('\n')[0] ?? '') : rest;
  const after = (/^[^a-z]*[`"“]/i.test(last[0]) ? line.replace(/[`"”]\s*$/, '') : line).replace(/\n```\s*$/, '').trim();
  return { is, text: quotable(after || (isPlain ? '' : words.slice(0, last.index))) };
}

/** Whether it set out to give a verdict, be that one that we know or not. */
export function triesVerdict(output: string): boolean {
  return /VERDICT[*_]*[:：]|^\W*Verdict[*_]*[:：]/m.test(ownWords(output));
}

/** The summary of a command that was done by its exit code: its output, if that is a single short line. */
export function summaryIn(output: string): string {
  const text = quotable(output);
  return /^[^{[\n][^\n]{0,299}$/.test(text) ? text : '';
}
