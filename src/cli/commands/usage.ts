import { InvalidArgumentError } from 'commander';

/** The end of a command's help. */
export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  phaseline ${line}`).join('\n')}`;
}

/** For a flag that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For a list flag: repeated, or with commas. A comma inside a glob's braces or brackets belongs to the glob. */
export function list(value: string, earlier: string[] = []): string[] {
  const items = [''];
  let depth = 0;
  for (const mark of value) {
    if ('{['.includes(mark)) depth++;
    else if ('}]'.includes(mark) && depth > 0) depth--;
    if (mark === ',' && depth === 0) items.push('');
    else items[items.length - 1] += mark;
  }
  return [...earlier, ...items.map((item) => item.trim()).filter(Boolean)];
}

export function wholeNumber(least: number): (value: string) => number {
  return (value) => {
    if (/^\d{1,9}$/.test(value) && Number(value) >= least) return Number(value);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}
