import { maskSecrets, stripEscapes } from '../system/secrets.js';
import { ENDINGS } from './prompt.js';

export type Verdict<Kind extends string> = { is: Kind; text: string };

export const OF_WORK = ['done', 'gave up', 'question'] as const;
export const OF_REVIEW = ['approve', 'changes'] as const;

/** Other words for a verdict, as patterns. Only those that hold work back are read generously. */
const SYNONYMS: Record<string, string> = {
  'gave up': 'g[ai]v(?:e|ing)[ _-]up|fail(?:ed|ure)?|not[ _-](?:done|complete|finished)|incomplete|blocked',
  approve: 'approved?',
  changes: '(?:request(?:ed)?[ _-])?changes(?:[ _-]requested)?',
};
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

function lastVerdict(words: string, kinds: readonly string[], before: string): RegExpExecArray | undefined {
  const names = kinds.map((kind) => `(${SYNONYMS[kind] ?? kind})`).join('|');
  const form = `${before}verdict[*_]*:[ \\t*_\`]*(?:${names})(?![a-z])[*_\`]*[ \\t]*[-–—:|.,]?`;
  return [...words.matchAll(new RegExp(form, 'gim'))].at(-1);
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
): Verdict<Kind> | undefined {
  const words = ownWords(output);
  const holding = kinds.filter((kind) => !LETTING_THROUGH.includes(kind));
  const atStart = lastVerdict(words, kinds, '^(?:[ \\t*_#>`"“-]|\\d[.)])*');
  const last = atStart ?? lastVerdict(words, holding, '');
  const is = last && (atStart ? kinds : holding).find((_, at) => last[at + 1]);
  if (!last || !is) return undefined;
  const rest = words.slice(last.index + last[0].length);
  const line = isPlain ? (rest.trim().split('\n')[0] ?? '') : rest;
  const after = (/^[^a-z]*[`"“]/i.test(last[0]) ? line.replace(/[`"”]\s*$/, '') : line).replace(/\n```\s*$/, '').trim();
  return { is, text: quotable(after || (isPlain ? '' : words.slice(0, last.index))) };
}

const ADMITS =
  /\b(?:I|we)(?: ?['’]m| am| was| were)? (?:could ?n[o'’]t|can ?not|can['’]t|unable|not able|g[ai]ve up|giving up|failed to|(?:did|have) ?n[o'’]t (?:finish|complet|manag))/i;
const HEDGES =
  /\b(?:could ?n[o'’]t|cannot|can['’]t|unable to|not possible|impossible|blocked|unfinished|incomplete|partial\w*|sorry|verdict|not (?:yet )?(?:implemented|done|finished|complete)|still fail\w*)\b|\?\s*$/i;

/** Of a command's output, which may hold its thinking, only the end counts. A line or two about its cost may follow. */
function endOf(output: string): string[] {
  return ownWords(output)
    .split('\n')
    .filter((line) => line.trim())
    .slice(-3);
}

/** Whether words that lack a verdict leave a doubt that the work was done. */
export function isDoubtful(words: string, isPlain = false): boolean {
  if (isPlain) return endOf(words).some((line) => ADMITS.test(line));
  return !words.trim() || ADMITS.test(words) || HEDGES.test(words);
}

export function endsInQuestion(words: string): boolean {
  return endOf(words).some((line) => /\?\s*$/.test(line));
}

/** The summary of work that was done without a verdict. A command's output is one only if it is a single short line. */
export function summaryIn(words: string, isPlain = false): string {
  const text = quotable(words);
  return !isPlain || /^[^{[\n][^\n]{0,299}$/.test(text) ? text : '';
}
