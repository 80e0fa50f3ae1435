import { copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../disk/disk.js';
import type { Checkout } from './checkout.js';
import { withScratchIndex } from './commit-tree.js';
import { fileAt } from './commits.js';
import { underAnyOf } from './status.js';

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

/** The usual index spells out each path after its length. What is not found so may be tracked all the same. */
export function indexHasPath(index: Buffer | undefined, path: string): boolean {
  const name = Buffer.from(`${path}\0`);
  return index?.includes(Buffer.concat([Buffer.of(name.length - 1), name])) ?? false;
}

/**
 * Those of the paths that are ignored, or lie in `formerly`, and are neither in the index nor in `commit`.
 * Tracked ones cost no process.
 */
export async function keptOutOfGit(
  checkout: Checkout,
  commit: string,
  paths: readonly string[],
  formerly: readonly string[] = [],
): Promise<string[]> {
  const index = readIfThere(join(checkout.gitDir, 'index'));
  const unsure = paths.filter((path) => !indexHasPath(index, path));
  if (unsure.length === 0) return [];
  const input = unsure.map((path) => `./${path}\0`).join('');
  const ignored = String((await checkout.try(['check-ignore', '-z', '--stdin'], { input })).stdout).split('\0');
  const isIgnored = underAnyOf([...ignored.map((path) => path.slice(2)), ...formerly]);
  const out: string[] = [];
  for (const path of unsure.filter(isIgnored)) if (!(await fileAt(checkout, commit, path))) out.push(path);
  return out;
}

/** Whether a folder at `path` would be ignored. Git goes by what is on disk, so it is asked in a mock-up of the way there. */
export function isIgnoredAsFolder(checkout: Checkout, path: string): Promise<boolean> {
  return withScratchIndex(checkout, async (options, folder) => {
    const top = join(folder, 'tree');
    mkdirSync(join(top, path), { recursive: true });
    const parts = path.split('/');
    for (const depth of parts.keys()) {
      const rules = join(...parts.slice(0, depth), '.gitignore');
      if (existsSync(join(checkout.top, rules))) copyFileSync(join(checkout.top, rules), join(top, rules));
    }
    const env = { ...options.env, GIT_WORK_TREE: top };
    return (await checkout.try(['check-ignore', '-q', '--no-index', `./${path}`], { ...options, env })).code === 0;
  });
}
