/** Finds the files into which an attempt wrote the value of a known secret. Git is asked only once one is found. */
import { readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { Project } from '../engine/project.js';
import { Checkout } from '../git/checkout.js';
import { within } from '../git/status.js';
import type { Attempt } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import { declaredSecrets } from '../system/secret-values.js';
import { statOf } from '../system/trash.js';
import { allowedBy } from '../workspace/workspace.js';

/** A file as it is on disk, or with `bytes`, as a commit has it. */
export type Written = { path: string; bytes?: Buffer };

const SHORTEST = 8;
const LARGEST_READ = 2 ** 24;

/** Such as dev-secret-1 or password123, which tests and examples rightly spell out. */
function isPlainWords(value: string): boolean {
  return value.split(/[-_ .:/]/).every((word) => /^\p{L}{0,19}\d*$/u.test(word));
}

/** The values that are surely secret, each with its spellings. */
export function sureSecrets(isGiven?: (file: string) => boolean): string[][] {
  return declaredSecrets(isGiven).filter(([value = '']) => value.length >= SHORTEST && !isPlainWords(value));
}

/** Whether a settings file was there for the attempt, from a person or from `setup`, and is not of its own making. */
function wasGiven(project: Project, attempt: Attempt, file: string): boolean {
  const top = Checkout.around(dirname(file))?.top;
  if (top !== (attempt.worktree ?? project.checkout.top)) return top === project.checkout.top;
  return within(attempt.ignored)(relative(top, file).replaceAll(sep, '/'));
}

function bytesOnDisk({ top }: Checkout, path: string): Buffer | undefined {
  const stats = statOf(join(top, path));
  return stats?.isFile() && stats.size <= LARGEST_READ ? ifPossible(() => readFileSync(join(top, path))) : undefined;
}

/** Whether the base holds it, or did when the branch took the base in. It goes by stdin, which `ps` does not show. */
async function isOnBase({ checkout }: Project, attempt: Attempt, spellings: readonly string[]): Promise<boolean> {
  const tips = [await checkout.tipOf(attempt.base), attempt.based_on, attempt.controls_from].flatMap(
    (tip) => tip || [],
  );
  // Git would look for each line alone, and the first line of a key is that of every key.
  const lines = spellings.filter((spelling) => !spelling.includes('\n'));
  if (tips.length === 0 || lines.length === 0) return false;
  const args = [
    'grep',
    '--quiet',
    '--fixed-strings',
    '--no-recurse-submodules',
    '-f',
    '-',
    ...new Set(tips),
    '--',
    ':/',
  ];
  return (await checkout.try(args, { input: `${lines.join('\n')}\n` })).code === 0;
}

/** The paths of those files that hold a secret which the base does not, and that nobody has allowed. */
export async function withSecretWritten(
  project: Project,
  { attempt, checkout }: { attempt: Attempt; checkout: Checkout },
  files: readonly Written[],
): Promise<string[]> {
  const secrets = new Set(sureSecrets((file) => wasGiven(project, attempt, file)));
  const isAllowed = allowedBy(project, attempt);
  const [found, confirmed] = [new Set<string>(), new Set<string[]>()];
  for (const { path, bytes } of files) {
    const content = secrets.size > 0 && !isAllowed(path) && (bytes ?? bytesOnDisk(checkout, path));
    if (!content) continue;
    for (const spellings of secrets) {
      if (!spellings.some((spelling) => content.includes(spelling))) continue;
      if (!confirmed.has(spellings) && (await isOnBase(project, attempt, spellings))) secrets.delete(spellings);
      else {
        confirmed.add(spellings);
        found.add(path);
      }
    }
  }
  return [...found];
}
