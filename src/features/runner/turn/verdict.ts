import { maskSecrets, stripEscapes } from '../../../platform/secrets/mask.js';

export const OF_WORK = ['done', 'gave up', 'question'] as const;
export const OF_REVIEW = ['approve', 'changes'] as const;

const LETTING_THROUGH = ['done', 'approve'];

export const HOW_TO_END = `End your last message with one line in one of these forms, with your own words after the dash:
1. "VERDICT: done - a short summary of the whole phase", when the work is complete. It is then committed, checked and merged.
2. "VERDICT: gave up - why", when you cannot do it and no person could help. The work is then undone.
3. "VERDICT: question - what you need to know", when only a person can decide or help, as when a program, a key or a permission is missing. The work is kept until they answer.`;

export const HOW_TO_JUDGE = `End your last message with one line in one of these forms, with your own words after the dash:
1. "VERDICT: approve - why", when the change does what the brief asks. Taste is no reason to hold it up.
2. "VERDICT: changes - what must change, and where", when it is wrong or incomplete, or weakens a test to pass.`;

/** Our own lines that look like verdicts. */
export const ENDINGS = [HOW_TO_END, HOW_TO_JUDGE].flatMap((text) => text.split('\n'));

/** The JSON Schema of a last answer. OpenAI's strict mode wants every property required, and no others. */
export function verdictSchema(kinds: readonly string[]): string {
  return JSON.stringify({
    description: 'How your turn ends.',
    type: 'object',
    properties: {
      verdict: { type: 'string', enum: kinds },
      text: { type: 'string', description: 'What would follow the dash in your VERDICT line.' },
    },
    required: ['verdict', 'text'],
    additionalProperties: false,
  });
}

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
): { is: Kind; text: string } | undefined {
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
