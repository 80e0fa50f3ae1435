import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { gitPathOf, type Project } from '../../core/project.js';
import { FormerEncodings } from '../../core/store/control-files.js';
import { readLog } from '../../files/audit-log/log-file.js';
import { mergeLogs } from '../../files/merge/audit-log.js';
import { mergePlans } from '../../files/merge/plan.js';
import { readPlan } from '../../files/plan/plan-file.js';
import { shellWord } from '../../model/names.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { Checkout } from '../../platform/git/checkout.js';
import { mergeFile } from '../../platform/git/commits.js';
import { readConfig, setConfig } from '../../platform/git/config.js';
import { packageRoot } from '../../platform/own-package.js';
import { defineOperation } from '../define-operation.js';

const DRIVEN = ['plan', 'log'] as const;

export type DrivenKind = (typeof DRIVEN)[number];

/** Git runs a driver through its own `sh`, on Windows too. */
function quoted(path: string): string {
  return shellWord(path.replaceAll('\\', '/')).replaceAll('%', '%%');
}

/** Has this clone's Git merge PLAN.md and AGENTS.md through phaseline. No tracked file changes. False if it did already. */
export async function installMergeDriver(project: Project): Promise<boolean> {
  const { checkout } = project;
  const config = await readConfig(checkout);
  const file = join(checkout.commonDir, 'info', 'attributes');
  const text = String(readIfThere(file) ?? '');
  let added = '';
  for (const kind of DRIVEN) {
    const [node, cli] = [process.execPath, join(packageRoot(), 'dist', 'cli.js')].map(quoted);
    // Once this copy of phaseline is gone, Git must not be left with our side alone and no markers.
    const command = `if [ -x ${node} -a -f ${cli} ]; then ${node} ${cli} merge-driver ${kind} %O %A %B; else git merge-file %A %O %B; fi`;
    const key = `merge.phaseline-${kind}.driver`;
    if (config.get(key) !== command) await setConfig(checkout, key, command);
    const line = `${JSON.stringify(`/${gitPathOf(project, kind).replace(/[*?[]/g, '\\$&')}`)} merge=phaseline-${kind}`;
    if (!text.split(/\r?\n/).includes(line)) added += `${line}\n`;
  }
  mkdirSync(dirname(file), { recursive: true });
  if (added) appendFileSync(file, `${text === '' || text.endsWith('\n') ? '' : '\n'}${added}`);
  return added !== '';
}

export const setUpMergeDriver = defineOperation({
  name: 'merge_driver',
  description: 'Have Git merge PLAN.md by phase and field, and AGENTS.md by record, in this clone.',
  idempotent: true,
  input: z.strictObject({}),
  run: async (_input, project) => ({ installed: true, already: !(await installMergeDriver(project)) }),
});

type Merged = { bytes: Buffer; clashes: string[] };

function mergePlanFiles(ancestor: Buffer | undefined, ours: Buffer, theirs: Buffer): Merged | undefined {
  const sides = [readPlan(ours), readPlan(theirs)] as const;
  if (sides.some(({ problems }) => problems.length > 0)) return undefined;
  const { plan, clashes } = mergePlans(ancestor && readPlan(ancestor), ...sides);
  const described = clashes.map(
    ({ phase, field, ours, theirs }) =>
      `both sides changed ${field}${phase === undefined ? '' : ` of phase "${phase}"`}: ours is ${JSON.stringify(ours)}, theirs ${JSON.stringify(theirs)}`,
  );
  return { bytes: plan.bytes, clashes: [...described, ...plan.problems.map(({ message }) => message)] };
}

function mergeLogFiles(base: Buffer | undefined, our: Buffer, their: Buffer): Merged {
  const [ancestor, ours, theirs] = [base && readLog(base), readLog(our), readLog(their)];
  const idsOf = (log: typeof ancestor): Set<string> => new Set(log?.records.map(({ id }) => id));
  const [old, here, there] = [idsOf(ancestor), idsOf(ours), idsOf(theirs)];
  // A driver sees one file, so a record that left either side is taken to be in an archive that comes with it.
  const { log, clashed } = mergeLogs(ancestor, ours, theirs, (id) => old.has(id) && !(here.has(id) && there.has(id)));
  return { bytes: log.bytes, clashes: clashed ? ['both sides changed the same lines of prose'] : [] };
}

/** Merges as Git asks a driver to, into the file `ours`. Returns the conflicts, in each of which our side was kept. */
export async function runMergeDriver(
  kind: DrivenKind,
  ancestor: string,
  ours: string,
  theirs: string,
): Promise<string[]> {
  const checkout = Checkout.around(process.cwd());
  const [base, our, their] = [ancestor, ours, theirs].map((path) => {
    const bytes = readFileSync(path);
    return checkout ? new FormerEncodings(checkout).tryRead(bytes) : bytes;
  });
  const merge = kind === 'plan' ? mergePlanFiles : mergeLogFiles;
  const merged = base && our && their && unlessUnreadable(() => merge(base.length > 0 ? base : undefined, our, their));
  if (merged) writeFileSync(ours, merged.bytes);
  if (merged) return merged.clashes;
  const isClean = checkout && (await mergeFile(checkout, ours, ancestor, theirs));
  return isClean ? [] : ['one side is not valid, so it was merged as text, and has conflict markers'];
}
