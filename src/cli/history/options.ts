import { InvalidArgumentError, Option } from 'commander';

export function limitOption(description: string): Option {
  return new Option('-n, --limit <count>', description).argParser((typed) => {
    if (!/^[1-9]\d{0,8}$/.test(typed)) throw new InvalidArgumentError('Give a whole number from 1 up.');
    return typed;
  });
}

/** `md` is the default, and is also taken as `markdown`. */
export function formatOption(...formats: string[]): Option {
  const option = new Option('--format <format>', 'what to print').choices(formats).default('md');
  const choose = option.parseArg;
  return option.argParser((typed) => choose?.(typed.toLowerCase().replace(/^markdown$/, 'md'), typed));
}
