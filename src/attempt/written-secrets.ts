/** Finds the files into which an attempt wrote the value of a known secret. Git is asked only once one is found. */
import { readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import type { Project } from '../engine/project.js';
import { Checkout } from '../git/checkout.js';
import { commitsHold } from '../git/grep.js';
import { within } from '../git/status.js';
import type { Attempt } from '../store/state.js';
import { ifPossible } from '../system/if-possible.js';
import { sureSecrets } from '../system/secret-values.js';
import { statOf } from '../system/trash.js';
import { workspaceFor } from '../workspace/select.js';
import { allowedBy } from '../workspace/workspace.js';

/** A file as it is on disk, or with `bytes`, as a commit has it. */
export type Written = { path: string; bytes?: Buffer };

const LARGEST_READ = 2 ** 24;

/** Whether a settings file was there for the attempt, from a person or from `setup`, and is not of its own making. */
function wasGiven(project: Project, attempt: Attempt, file: string): boolean {
  const top = Checkout.around(dirname(file))?.top;
  if (top !== workspaceFor(project, attempt).top) return top === project.checkout.top;
  return within(attempt.ignored)(relative(top, file).replaceAll(sep, '/'));
}

function bytesOnDisk({ top }: Checkout, path: string): Buffer | undefined {
  const stats = statOf(join(top, path));
  return stats?.isFile() && stats.size <= LARGEST_READ ? ifPossible(() => readFileSync(join(top, path))) : undefined;
}

/** Whether the base holds it, or did when the branch took the base in. */
async function isOnBase({ checkout }: Project, attempt: Attempt, spellings: readonly string[]): Promise<boolean> {
  const tips = [await checkout.tipOf(attempt.base), attempt.based_on, attempt.controls_from];
  return commitsHold(
    checkout,
    tips.flatMap((tip) => tip || []),
    spellings,
  );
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
