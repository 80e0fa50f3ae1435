import { existsSync, rmSync } from 'node:fs';
import { gitPathOf, type Project } from '../../core/project.js';
import { archiveNames } from '../../core/store/archives.js';
import { CONTROL_KINDS, type ControlKind } from '../../core/store/control-files.js';
import { attemptInRoot } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { Refusal } from '../../model/refusal.js';
import { readIfThere, writeAtomically } from '../../platform/disk/disk.js';
import { keptOutOfGit } from '../../platform/git/ignored.js';
import { commitsHold } from '../../platform/git/objects.js';
import { sureSecrets } from '../../platform/secrets/known-values.js';

type Text = { path: string; bytes?: Buffer };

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

/** The paths of those control files that stay out of a commit. Warns of each. */
export async function leaveOut(tx: Transaction, code: string, base: string, files: readonly Text[]): Promise<string[]> {
  const { project } = tx;
  // A phase in the root may have changed the ignore rules, which count only if its work lands.
  const inRoot = code === base ? attemptInRoot(tx.loaded.state) : undefined;
  const paths = files.map(({ path }) => path);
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

/** Refuses files that hold a secret which the base does not. What a call writes is masked, so someone typed it. */
export async function requireNoSecretIn({ checkout }: Project, baseTip: string, files: readonly Text[]): Promise<void> {
  for (const spellings of sureSecrets())
    for (const { path, bytes } of files) {
      const at = spellings.map((spelling) => bytes?.indexOf(spelling) ?? -1).find((index) => index >= 0);
      if (!bytes || at === undefined || (await commitsHold(checkout, [baseTip], spellings))) continue;
      if ((await keptOutOfGit(checkout, baseTip, [path])).length > 0) continue;
      const line = bytes.toString('latin1', 0, at).split('\n').length;
      throw new Refusal(
        'PLAN_INVALID',
        `${path} line ${line} holds the value of a secret, so it is not committed.`,
        'Name its variable instead; from a record, a person takes it with phaseline audit redact. If it is no secret, the person commits that file.',
      );
    }
}

/** The same for the control files, before any time is spent on work that would have to commit them. */
export function requireNoSecretTyped(project: Project, view: View, baseTip: string): Promise<void> {
  const files = CONTROL_KINDS.map((kind) => ({ path: gitPathOf(project, kind), bytes: view[kind]?.bytes }));
  return requireNoSecretIn(project, baseTip, files);
}
