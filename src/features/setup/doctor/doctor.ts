// doctor: the order of its checks, and those of the repository and the control files.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bareRefusal } from '../../../core/base-branch.js';
import { Call } from '../../../core/call.js';
import { asRefusal } from '../../../core/operation.js';
import { Project, type ProjectOptions } from '../../../core/project.js';
import { readProject } from '../../../core/view.js';
import type { Wording } from '../../../model/advice.js';
import { setConfigIn } from '../../../platform/git/config.js';
import { finishWorktreeRemovals } from '../../../work/workspace/worktrees/removal.js';
import { validate } from '../../plans/validate.js';
import { checkChecks, type TrialResults, tryChecks } from './checks.js';
import { checkClients } from './clients.js';
import { checkEncodings } from './encodings.js';
import { error, type Finding, note, ok, orOk, warning } from './finding.js';
import {
  checkBranches,
  checkGitLocks,
  checkIdleWorktrees,
  checkScratch,
  checkTrash,
  checkWorktrees,
} from './leftovers.js';
import { checkGit, checkIdentity, checkNode, checkSandbox } from './machine.js';
import { checkBase, checkPhases } from './phases.js';
import { checkMissingRules, checkTestRunners } from './rules.js';

type Reported = Omit<Finding, 'repair'> & { check: string; fixable?: true; fixed?: true };

export type Diagnosis = {
  /** No error is left. */
  ok: boolean;
  findings: Reported[];
  /** With `checks`. */
  checks?: TrialResults;
};

type DoctorOptions = {
  fix?: boolean;
  /** Also run the checks, on the base and on broken copies of it. */
  checks?: boolean;
  encoding?: string;
  wording?: Wording;
  progress?(message: string): void;
};

/** Collects the findings, and repairs each as it comes under `--fix`. */
class Checkup {
  readonly findings: Reported[] = [];
  trial: TrialResults | undefined;

  constructor(
    private readonly fixing: boolean,
    readonly wording?: Wording,
  ) {}

  /** A check that throws is a finding too, and the others go on. */
  async check(check: string, look: () => Finding[] | Promise<Finding[]>): Promise<void> {
    try {
      for (const finding of await look()) this.findings.push({ check, ...(await this.repair(finding)) });
    } catch (thrown) {
      const { message, hint } = asRefusal(thrown).worded(this.wording);
      this.findings.push({ check, level: 'error', message, fix: hint });
    }
  }

  private async repair({ repair, ...finding }: Finding): Promise<Omit<Reported, 'check'>> {
    if (!repair) return finding;
    if (!this.fixing) return { ...finding, fixable: true };
    try {
      const told = [finding.message];
      await repair((sentence) => told.push(sentence));
      return { ...finding, message: told.join(' '), fixed: true };
    } catch (thrown) {
      return { ...finding, message: `${finding.message} The repair failed: ${asRefusal(thrown).message}` };
    }
  }
}

/** There is no repair for a repository that may be meant to be bare: such a one has no index. */
function checkWorkTree({ checkout, root }: Project): Finding[] {
  const file = checkout.bareSetting();
  if (!file) return [ok(root)];
  const { message, hint } = bareRefusal(checkout, file);
  const repair = (): Promise<void> => setConfigIn(checkout, file, 'core.bare', ['false']);
  return [error(message, hint, existsSync(join(checkout.gitDir, 'index')) ? repair : undefined)];
}

function checkInterrupted(project: Project, call: Call): Finding[] {
  const repair = async (): Promise<void> => {
    await project.recover(call);
    await finishWorktreeRemovals(project, call);
  };
  const unclosed = project.state.read().closing.filter(({ attempt }) => !project.phaseLock(attempt.phase.id).holder());
  const messages = [
    ...(project.isInterrupted() ? ['An operation was interrupted.'] : []),
    ...unclosed.map(({ attempt }) => `The removal of the worktree ${attempt.worktree} was interrupted.`),
  ];
  const findings = messages.map((message) => warning(message, 'Any other command finishes or undoes it.', repair));
  return orOk(findings, 'none interrupted');
}

async function checkFiles(project: Project, call: Call): Promise<Finding[]> {
  const own = call.as(call.caller);
  const { files, phases } = await validate.run({}, project, own);
  const { warnings, state } = await readProject(project, own);
  // A file that was set aside needs no edit: it is told as a note, last of all.
  for (const message of state.set_aside ?? []) call.warn(message);
  const messages = new Set([...own.warnings, ...warnings].filter((message) => !state.set_aside?.includes(message)));
  const findings = [...messages].map((message) => warning(message, 'Edit the file, or do as the message says.'));
  const missing = ['SPEC.md', 'AGENTS.md'].filter((name) => !files.some((file) => file === name));
  if (missing.length > 0) findings.push(note(`There is no ${missing.join(' or ')}.`, 'phaseline init'));
  return orOk(findings, `${files.join(', ')}; phases: ${phases}`);
}

async function checkProject(
  checkup: Checkup,
  project: Project,
  { encoding, checks, progress }: DoctorOptions,
): Promise<void> {
  const call = new Call('doctor', {}, { via: 'cli', wording: checkup.wording, progress });
  await checkup.check('identity', () => checkIdentity(project));
  await checkup.check('git lock', () => checkGitLocks(project));
  await checkup.check('encoding', () => checkEncodings(project, encoding));
  // Every later check reads the files.
  if (checkup.findings.some(({ check, level, fixed }) => check === 'encoding' && level === 'error' && !fixed)) return;
  await checkup.check('operations', () => checkInterrupted(project, call));
  // Halfway through an operation, every other finding could be false; and reading would finish it unasked.
  if (project.isInterrupted()) return;
  await checkup.check('files', () => checkFiles(project, call));
  const view = await readProject(project, call).catch(() => undefined);
  if (view) {
    await checkup.check('base branch', () => checkBase(project, view));
    await checkup.check('phases', () => checkPhases(project, view));
    await checkup.check('idle worktrees', () => checkIdleWorktrees(project, call));
    // Under the lock, a phase that is just starting cannot look like an orphan.
    await project.withLock(call, async () => {
      const locked = { ...view, state: project.state.read() };
      await checkup.check('worktrees', () => checkWorktrees(project, locked));
      await checkup.check('branches', () => checkBranches(project, locked));
    });
    await checkup.check('sandbox', () => checkSandbox(view.rules));
    await checkup.check('test runner', () =>
      orOk(checkTestRunners(project, view.rules), 'none found that would enter phase worktrees'),
    );
    await checkup.check('checks', async () => {
      if (!checks) return checkChecks(project, call, view);
      const { findings, trial } = await tryChecks(project, call, view);
      checkup.trial = trial;
      const said = [...call.warnings].map((message) => note(message));
      call.warnings.clear();
      return [...said, ...findings];
    });
    await checkup.check('rules', () => checkMissingRules(project, view.rules));
  }
  await checkup.check('scratch', () => checkScratch(project));
  await checkup.check('trash', () => checkTrash(project));
  // Taking the lock sets damaged files aside, which must not pass unsaid.
  await checkup.check('operations', () => [...call.warnings].map((message) => note(message)));
}

/** Checks the machine and the project. It is no operation, since it also reports where there is no project to open. */
export async function doctor(options: ProjectOptions, flags: DoctorOptions = {}): Promise<Diagnosis> {
  const checkup = new Checkup(flags.fix ?? false, flags.wording);
  await checkup.check('node', checkNode);
  await checkup.check('git', checkGit);
  const hasGit = checkup.findings.at(-1)?.level === 'ok';
  await checkup.check('repository', async () => {
    const project = await Project.open(options);
    await checkup.check('repository', () => checkWorkTree(project));
    // Git answers little in a repository that it takes for bare.
    if (hasGit && !project.checkout.bareSetting()) await checkProject(checkup, project, flags);
    await checkup.check('client', () => checkClients(project, project.rulesOnDisk()));
    return [];
  });
  const { findings } = checkup;
  return { ok: findings.every(({ level, fixed }) => level !== 'error' || fixed), findings, checks: checkup.trial };
}
