import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../system/disk.js';
import type { Checkout } from './checkout.js';

const textOf = (files: string[]): string => files.map((file) => readIfThere(file) ?? '').join('\n');

/** False where no ignore rule can match the path, which spares asking Git: a match has all of a rule's plain letters. */
export function mayBeIgnored({ top, commonDir }: Checkout, path: string): boolean {
  const { XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_COUNT } = process.env;
  const own = join(XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const configs = [join(commonDir, 'config'), GIT_CONFIG_GLOBAL || join(homedir(), '.gitconfig'), join(own, 'config')];
  if (GIT_CONFIG_COUNT || /excludesfile|\[include/i.test(textOf([...configs, '/etc/gitconfig']))) return true;
  const folders = path.split('/').map((_, depth, parts) => join(top, ...parts.slice(0, depth), '.gitignore'));
  const rules = textOf([...folders, join(commonDir, 'info', 'exclude'), join(own, 'ignore')]).toLowerCase();
  const name = path.toLowerCase();
  return rules
    .split('\n')
    .filter((rule) => /^[^#!\r]/.test(rule))
    .some((rule) => rule.split(/\[.*\]|[^\w.-]/).every((letters) => name.includes(letters)));
}
