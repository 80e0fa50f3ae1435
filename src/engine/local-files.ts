/** What stays out of our commits: control files that Git ignores, and secrets that were typed into one. */
import { existsSync, rmSync } from 'node:fs';
import { AUDIT_DIR } from '../files/audit/log-file.js';
import { keptOutOfGit } from '../git/ignored.js';
import { archiveNames } from '../store/archives.js';
import { CONTROL_KINDS, type ControlKind } from '../store/control-files.js';
import { attemptInRoot } from '../store/state.js';
import { readIfThere, writeAtomically } from '../system/disk.js';
import { gitPathOf, type Project } from './project.js';
import type { Transaction } from './transaction.js';

const HIDE_ALL = '# Written by phaseline, because Git ignores the log.\n*\n';
const SUBJECTS = { plan: 'the plan', spec: 'the spec', log: 'the log' };

/** Whether a person keeps this file out of Git, by ignoring it while it is untracked. */
export async function isIgnoredControlFile(project: Project, commit: string, kind: ControlKind): Promise<boolean> {
  return (await keptOutOfGit(project.checkout, commit, [gitPathOf(project, kind)])).length > 0;
}

export function ignoredControlWarning(project: Project, kind: ControlKind): string {
  const path = project.layout.fromTop(gitPathOf(project, kind));
  return `Git ignores ${path}, so ${SUBJECTS[kind]} is local: no commit holds it, and other clones do not get it.`;
}

/** The archives of a local log are hidden with it, so that `git add -A` and `git clean` pass them over. */
function hidingRule({ layout }: Project): string {
  return layout.local(AUDIT_DIR, '.gitignore');
}

/** The archives that no status shows, because the log was local. */
export function hiddenArchives(project: Project): string[] {
  return existsSync(hidingRule(project)) ? archiveNames(project.layout) : [];
}

/** Those of the control files' paths that stay out of a commit. Warns of each. */
export async function leaveOut(
  tx: Transaction,
  { code, parents: [base] }: { code: string; parents: readonly [string, ...string[]] },
  paths: readonly string[],
): Promise<string[]> {
  const { project } = tx;
  // A phase in the root may have changed the ignore rules, which count only if its work lands.
  const inRoot = code === base ? attemptInRoot(tx.loaded.state) : undefined;
  const local = await keptOutOfGit(project.checkout, base, paths, inRoot?.ignored);
  const kinds = CONTROL_KINDS.filter((kind) => local.includes(gitPathOf(project, kind)));
  tx.warnings.push(...kinds.map((kind) => ignoredControlWarning(project, kind)));
  tx.afterwards.push(() => {
    const rule = hidingRule(project);
    const found = readIfThere(rule)?.toString();
    const isHidden = kinds.includes('log');
    if (isHidden && found === undefined) writeAtomically(rule, HIDE_ALL, { scratch: project.store.dir });
    if (!isHidden && found === HIDE_ALL) rmSync(rule, { force: true });
  });
  return local;
}
