// Findings about the rules in SPEC.md. `init` gives them too, as notes.

import { resolve } from 'node:path';
import type { Project } from '../../../core/project.js';
import { inside } from '../../../core/store/layout.js';
import type { Rules } from '../../../model/rules.js';
import { readConfig } from '../../../platform/git/config.js';
import type { Folder } from '../../../toolchains/folder.js';
import { commandsIn } from '../../../toolchains/scripts/commands.js';
import { isPureInstall } from '../../../work/workspace/warm/setup-plan.js';
import { missingPrograms } from '../missing-programs.js';
import { usesCommitlint } from '../propose/rules.js';
import { runnersThatEnterWorktrees } from '../test-runners.js';
import { error, type Finding, note, warning } from './finding.js';

/** For each test runner that would find the tests in phase worktrees, the line that stops it. */
export function checkTestRunners({ root }: Project, { worktree_dir }: Rules): Finding[] {
  const folder = inside(root, resolve(root, worktree_dir));
  return (folder ? runnersThatEnterWorktrees(root, folder) : []).map(({ runner, fix }) =>
    warning(
      `While parallel phases run, ${runner} in the root can also find the tests in ${folder}.`,
      `${fix} (or set worktree_dir in SPEC.md to a folder outside the project)`,
    ),
  );
}

/** The programs that `setup` and `verify` start and this machine lacks. */
export function checkPrograms(project: Folder, { setup = [], verify }: Rules): Finding[] {
  // A script may define its own commands, and an earlier one may provide a later one's program.
  const firsts = [...setup, ...verify].flatMap((line) => commandsIn(line, '.').slice(0, 1));
  const mayProvide = setup.some((line) => !isPureInstall(line, project) || /\bpip3? /.test(line));
  return missingPrograms(firsts, project).map((name) =>
    (mayProvide ? warning : error)(
      `The checks need ${name}, which is not on PATH, so nothing can land.`,
      `Install ${name}, or have setup in SPEC.md provide it.`,
    ),
  );
}

/** Rules that SPEC.md lacks, and that would fit this project. */
export async function checkMissingRules({ root, checkout }: Project, rules: Rules): Promise<Finding[]> {
  const findings: Finding[] = [];
  if (rules.commit_style !== 'conventional' && usesCommitlint(root)) {
    const message = "The project uses commitlint, which phaseline's own commits would not pass.";
    findings.push(warning(message, 'In the front matter of SPEC.md, set: commit_style: conventional'));
  }
  const url =
    rules.remote && !rules.forge && ((await readConfig(checkout)).get(`remote.${rules.remote}.url`) ?? rules.remote);
  if (/^(?:\w+:\/\/)?(?:[^@/]*@)?github\.com[:/]/i.test(url || '')) {
    const message =
      'The remote is on GitHub. For a phase that goes by pull request, phaseline can open that, and bring back its checks and comments.';
    findings.push(note(message, 'In the front matter of SPEC.md, set: forge: github'));
  }
  return findings;
}
