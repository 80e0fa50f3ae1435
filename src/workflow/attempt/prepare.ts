import { cpSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../../git/checkout.js';
import { readStatus } from '../../git/status.js';
import { statOf } from '../../git/trash.js';
import { checkOutSubmodules } from '../../git/worktrees.js';
import { some } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import { inScope } from '../../plan/scope.js';
import { inside, realPath } from '../../store/layout.js';
import type { Attempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import { runCommand } from './shell.js';
import { requireCheckout, variablesOf, workspaceOf } from './workspace.js';

/** The root's files that `copy` names, as Git's paths. */
async function filesToCopy(project: Project, call: Call, patterns: readonly string[]): Promise<string[]> {
  const { checkout, layout } = project;
  const literal = patterns.filter((pattern) => statOf(join(project.root, pattern)));
  const globs = patterns.filter((pattern) => !literal.includes(pattern) && /[*?[{]/.test(pattern));
  const absent = patterns.filter((pattern) => !literal.includes(pattern) && !globs.includes(pattern));
  if (absent.length > 0) call.warn(`copy names ${some(absent)}, which the root does not have.`);
  const ignored = globs.length > 0 ? (await readStatus(checkout, { ignored: true })).ignored : [];
  const matched = ignored.map((path) => path.replace(/\/$/, '')).filter((path) => inScope(globs, layout.fromTop(path)));
  const named = literal.flatMap((pattern) => inside(checkout.top, join(project.root, pattern)) || []);
  return [...new Set([...named, ...matched])].filter((path) => !path.startsWith(`${layout.prefix}.phaseline`));
}

function filesUnder(top: string, path: string): string[] {
  if (!statOf(join(top, path))?.isDirectory()) return [path];
  const names = readdirSync(join(top, path), { recursive: true, encoding: 'utf8' });
  // Beyond this it is a dependency folder, whose files nobody edits.
  return names.length > 200 ? [] : names.map((name) => `${path}/${name.replaceAll('\\', '/')}`);
}

function copyInto(project: Project, worktree: Checkout, paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const target = join(worktree.top, path);
    if (inside(worktree.top, realPath(target)) === undefined || statOf(target)?.isFile()) return [];
    const source = join(project.checkout.top, path);
    // A relative link would point elsewhere from the worktree, so one to a file is copied as that file.
    const dereference = existsSync(source) && statOf(realPath(source))?.isFile();
    cpSync(source, target, { recursive: true, force: false, dereference, verbatimSymlinks: !dereference });
    return filesUnder(project.checkout.top, path);
  });
}

/** Makes a new worktree fit to work in: submodules, `copy`, `setup`. The caller holds the phase's lock. */
export async function prepareWorktree(project: Project, call: Call, attempt: Attempt, rules: Rules): Promise<Attempt> {
  const worktree = await requireCheckout(project, attempt);
  const cwd = workspaceOf(project, attempt);
  mkdirSync(cwd, { recursive: true });
  await checkOutSubmodules(worktree);
  const copied = copyInto(project, worktree, await filesToCopy(project, call, rules.copy));
  const log = project.phaseFile('logs', attempt.phase.id, '.setup.log');
  rmSync(log, { force: true });
  for (const command of rules.setup) {
    call.progress(`Running ${command}`);
    const options = {
      cwd,
      env: variablesOf(project, attempt),
      log,
      seconds: rules.verify_timeout,
      leaveChildren: true,
    };
    const result = await runCommand(command, { ...options, signal: project.stopping.signal });
    if (result.ended === 'passed') continue;
    const message = `The setup command "${command}" failed (${result.how}).${result.output && `\n${result.output}`}`;
    throw new Refusal(
      'SETUP_FAILED',
      message,
      'Fix setup in SPEC.md, or what it needs, and start the phase again. No attempt was used.',
    );
  }
  const { entries, ignored } = await readStatus(worktree, { ignored: true });
  const made = entries.map(({ path }) => path).filter((path) => !copied.includes(path));
  if (rules.setup.length > 0 && made.length > 0 && !attempt.parked_work) {
    call.warn(
      `setup left files that Git does not ignore, so they count as the phase's work: ${some(made.map(project.layout.fromTop))}.`,
    );
  }
  const untracked = entries
    .filter(({ path, unstaged }) => unstaged === '?' && copied.includes(path))
    .map(({ path }) => path);
  return project.annotate(call, attempt, {
    prepared: true,
    ignored: [...ignored, ...untracked],
    copied,
    parked_work: undefined,
  });
}

/** Whether a worktree needs `prepareWorktree` at all. */
export function needsPreparing(project: Project, rules: Rules): boolean {
  return rules.setup.length > 0 || rules.copy.length > 0 || existsSync(join(project.checkout.top, '.gitmodules'));
}
