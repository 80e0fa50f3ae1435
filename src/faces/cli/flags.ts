import { type Command, InvalidArgumentError, Option } from 'commander';
import type { ProjectOptions } from '../../core/project.js';

type GlobalFlags = { root?: string; history: boolean; historyDir?: string; debug?: boolean };

export function projectOptions(command: Command): ProjectOptions {
  const { root, history, historyDir, debug } = command.optsWithGlobals<GlobalFlags>();
  return { root, history: history && (historyDir ?? true), debug };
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

/** `md` is the default, and is also taken as `markdown`. */
export function formatOption(...formats: string[]): Option {
  const option = new Option('--format <format>', 'what to print').choices(formats).default('md');
  const choose = option.parseArg;
  return option.argParser((typed) => choose?.(typed.toLowerCase().replace(/^markdown$/, 'md'), typed));
}

export function amount(value: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(value)) return Number(value.replace('$', ''));
  throw new InvalidArgumentError('Give a number, such as 2.5.');
}
