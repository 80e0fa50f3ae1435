import { resolve } from 'node:path';
import { baseOf } from '../../engine/base.js';
import type { Project } from '../../engine/project.js';
import type { View } from '../../engine/view.js';
import { usesCommitlint } from '../../formats/commitlint.js';
import { missingPrograms } from '../../formats/missing-programs.js';
import { commandsIn } from '../../formats/shell-commands.js';
import { runnersEntering } from '../../formats/test-runners.js';
import { readConfig } from '../../git/config.js';
import { readStatus } from '../../git/status.js';
import { some } from '../../plan/names.js';
import type { Rules } from '../../plan/rules.js';
import { inside } from '../../store/layout.js';
import { runningAttempts } from '../../store/state.js';
import type { Folder } from '../../toolchains/folder.js';
import type { Connections } from './connect.js';

/** For each test runner that would find the tests in phase worktrees, the line that stops it. */
export function runnerAdvice({ root }: Project, { worktree_dir }: Rules): { message: string; fix: string }[] {
  const way = inside(root, resolve(root, worktree_dir));
  return (way ? runnersEntering(root, way) : []).map(({ runner, fix }) => ({
    message: `While parallel phases run, ${runner} in the root can also find the tests in ${way}.`,
    fix: `${fix} (or set worktree_dir in SPEC.md to a folder outside the project)`,
  }));
}

/** The programs that `setup` and `verify` start and this machine lacks. */
export function programAdvice(project: Folder, { setup = [], verify }: Rules): { message: string; fix: string }[] {
  // A script may define its own commands, and an earlier one may provide a later one's program.
  const firsts = [...setup, ...verify].flatMap((line) => commandsIn(line, '.').slice(0, 1));
  return missingPrograms(firsts, project).map((name) => ({
    message: `The checks need ${name}, which is not on PATH, so nothing can land.`,
    fix: `Install ${name}, or have setup in SPEC.md provide it.`,
  }));
}

/** Rules that SPEC.md lacks, and that would fit this project. */
export function ruleAdvice({ root }: Project, rules: Rules): { message: string; fix: string }[] {
  if (rules.commit_style === 'conventional' || !usesCommitlint(root)) return [];
  const message = "The project uses commitlint, which phaseline's own commits would not pass.";
  return [{ message, fix: 'In the front matter of SPEC.md, set: commit_style: conventional' }];
}

/** Rules that a project does well without, and better with. */
export async function recommendations(
  { checkout }: Project,
  rules: Rules,
): Promise<{ message: string; fix: string }[]> {
  const url =
    rules.remote && !rules.forge && ((await readConfig(checkout)).get(`remote.${rules.remote}.url`) ?? rules.remote);
  if (!/^(?:\w+:\/\/)?(?:[^@/]*@)?github\.com[:/]/i.test(url || '')) return [];
  const message =
    'The remote is on GitHub. For a phase that goes by pull request, phaseline can open that, and bring back its checks and comments.';
  return [{ message, fix: 'In the front matter of SPEC.md, set: forge: github' }];
}

/** What must happen in Git before the first phase can start. */
export async function gitSteps(project: Project, view: View, connections: Connections): Promise<string[]> {
  const { checkout, layout } = project;
  if (!(await checkout.resolve('HEAD')))
    return ['Make the first commit, for phases to branch from: git add -A && git commit -m "Initial commit"'];
  if (runningAttempts(view.state).length > 0) return [];
  const isControl = layout.controlTest();
  const changed = (await readStatus(checkout)).entries.map(({ path }) => path);
  const configs = connections.files.filter(({ path }) => changed.includes(layout.prefix + path));
  const ours = [...changed.filter(isControl).map(layout.fromTop), ...configs.map(({ path }) => path)];
  const others = changed.map(layout.fromTop).filter((path) => !ours.includes(path));
  const steps: string[] = [];
  if (ours.length > 0) {
    const why = configs.length > 0 ? ', since a phase starts from a clean tree' : '';
    const where = resolve(project.options.cwd ?? '.') === project.root ? '' : ` (in ${project.root})`;
    steps.push(`Commit the set-up${where}${why}: git add ${ours.join(' ')} && git commit -m "Set up phaseline"`);
  }
  const personal = configs.filter(({ personal, action }) => personal && action === 'created');
  if (personal.length > 0) {
    const names = some(personal.map(({ path }) => path));
    steps.push(
      `The path in ${names} is this machine's. In a shared repository, list the file in .git/info/exclude instead.`,
    );
  }
  if (others.length > 0) steps.push(`Commit or ignore your other changes, or start will refuse: ${some(others, 5)}`);
  const [base, branch] = [await baseOf(project, view), await checkout.branch()];
  if (branch !== base) {
    steps.push(
      `Phases start from ${base}: switch to it${branch ? `, or set "base_branch: HEAD" in SPEC.md to land on whichever branch you are on` : ''}.`,
    );
  }
  return steps;
}
