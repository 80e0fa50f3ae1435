import { Option } from 'commander';
import { wholeNumber } from '../commands/usage.js';

export function limitOption(description: string): Option {
  return new Option('-n, --limit <count>', description).argParser(wholeNumber(1));
}

/** `md` is the default, and is also taken as `markdown`. */
export function formatOption(...formats: string[]): Option {
  const option = new Option('--format <format>', 'what to print').choices(formats).default('md');
  const choose = option.parseArg;
  return option.argParser((typed) => choose?.(typed.toLowerCase().replace(/^markdown$/, 'md'), typed));
}
