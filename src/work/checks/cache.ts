import { z } from 'zod';
import type { Project } from '../../core/project.js';
import { checkResult, failure, texts } from '../../core/store/attempt-fields.js';
import type { StoreFile } from '../../core/store/local-store.js';
import { digest } from '../../model/names.js';
import { treeEntries } from '../../platform/git/objects.js';
import { foldersAbove } from '../../toolchains/paths.js';
import type { CheckOutcome } from './run.js';

const MOST_RUNS = 100;

const memorySchema = z.lazy(() => {
  const traces = z.object({ added: texts, deleted: texts }).optional();
  const run = z.object({
    key: z.string(),
    results: z.array(checkResult).readonly(),
    failure: failure.optional(),
    traces,
  });
  return z.object({ runs: z.array(run) });
});

/** A digest of a commit's tree without the control files, which every landing changes. */
export async function codeDigest({ checkout, layout }: Project, commit: string): Promise<string> {
  const isControl = layout.controlTest();
  // Git opens only the folders that are named, and gives every other one as its hash.
  const above = [...layout.controlPaths(), layout.archivePath()].flatMap(foldersAbove);
  const folders = new Set(['.', ...above.map((folder) => `${folder}/`)]);
  const rows = await treeEntries(checkout, commit, [...folders]);
  const isCode = (path: string): boolean => !isControl(path) && !isControl(`${path}/`);
  const code = rows.filter(({ path }) => isCode(path)).map(({ row }) => row);
  return digest(code, 40);
}

/** The latest runs in the clean checkout. Only the holder of the landing slot adds to them. */
export class CheckCache {
  private readonly file: StoreFile<z.output<typeof memorySchema>>;

  constructor({ store }: Project) {
    this.file = store.json('check-runs.json', memorySchema);
  }

  private get runs() {
    return this.file.read()?.runs ?? [];
  }

  /** Newest first. */
  runsOf(key: string): CheckOutcome[] {
    return this.runs.filter((run) => run.key === key);
  }

  add(key: string, { results, failure, traces }: CheckOutcome): void {
    this.file.write({ runs: [{ key, results, failure, traces }, ...this.runs].slice(0, MOST_RUNS) });
  }

  /** A person may have mended what was wrong with the machine. */
  forgetFailures(): void {
    const passes = this.runs.filter(({ failure }) => !failure);
    if (passes.length < this.runs.length) this.file.write({ runs: passes });
  }

  forget(): void {
    this.file.remove();
  }
}
