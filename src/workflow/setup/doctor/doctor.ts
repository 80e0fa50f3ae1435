import { closeWorktrees } from '../../attempt/closing.js';
import { Call } from '../../call/call.js';
import { asRefusal } from '../../call/perform.js';
import { Project, type ProjectOptions } from '../../project/project.js';
import { readProject, type View } from '../../project/view.js';
import { validate } from '../../validate.js';
import { runnerAdvice } from '../advice.js';
import { checkGitLocks, checkScratch, checkTrash } from './debris.js';
import { type Finding, orFine, type Symptom } from './finding.js';
import { checkClients, checkGit, checkIdentity, checkNode } from './machine.js';
import { checkBranches, checkWorktrees } from './orphans.js';
import { checkBase, checkPhases } from './phases.js';

export type Diagnosis = {
  /** No error is left. */
  ok: boolean;
  findings: (Finding & { fixable?: true; fixed?: true })[];
};

class Examination {
  readonly findings: Diagnosis['findings'] = [];

  constructor(private readonly fixing: boolean) {}

  /** A check that throws is a finding too, and the others go on. */
  async check(check: string, look: () => Symptom[] | Promise<Symptom[]>): Promise<void> {
    try {
      for (const symptom of await look()) this.findings.push(await this.treat(symptom));
    } catch (error) {
      const { message, hint } = asRefusal(error);
      this.findings.push({ check, level: 'error', message, fix: hint });
    }
  }

  private async treat({ repair, ...finding }: Symptom): Promise<Diagnosis['findings'][number]> {
    if (!repair) return finding;
    if (!this.fixing) return { ...finding, fixable: true };
    try {
      await repair();
      return { ...finding, fixed: true };
    } catch (error) {
      return { ...finding, message: `${finding.message} The repair failed: ${asRefusal(error).message}` };
    }
  }
}

function checkInterrupted(project: Project, call: Call): Symptom[] {
  const found = { check: 'operations', level: 'warning', fix: 'Any other command finishes or undoes it.' } as const;
  const repair = async (): Promise<void> => {
    await project.recover(call);
    await closeWorktrees(project, call);
  };
  const unclosed = project.state.read().closing.filter(({ attempt }) => !project.phaseLock(attempt.phase.id).holder());
  const messages = [
    ...(project.journal.isOpen() && !project.lock.holder() ? ['An operation was interrupted.'] : []),
    ...unclosed.map(({ attempt }) => `The removal of the worktree ${attempt.worktree} was interrupted.`),
  ];
  return orFine(
    messages.map((message) => ({ ...found, message, repair })),
    'operations',
    'none interrupted',
  );
}

async function checkFiles(project: Project, call: Call): Promise<Symptom[]> {
  const own = call.as(call.caller);
  const { files, phases } = await validate.run({}, project, own);
  for (const warning of (await readProject(project, own)).warnings) own.warn(warning);
  const fix = 'Edit the file, or do as the message says.';
  const symptoms = [...own.warnings].map((message): Symptom => ({ check: 'files', level: 'warning', message, fix }));
  const missing = ['SPEC.md', 'AGENTS.md'].filter((name) => !files.some((file) => file === name));
  if (missing.length > 0)
    symptoms.push({
      check: 'files',
      level: 'note',
      message: `There is no ${missing.join(' or ')}.`,
      fix: 'phaseline init',
    });
  return orFine(symptoms, 'files', `${files.join(', ')}; phases: ${phases}`);
}

function checkRunners(project: Project, { rules }: View): Symptom[] {
  const symptoms = runnerAdvice(project, rules).map(
    (advice): Symptom => ({ check: 'test runner', level: 'warning', ...advice }),
  );
  return orFine(symptoms, 'test runner', 'none found that would enter phase worktrees');
}

async function examineProject(exam: Examination, project: Project): Promise<void> {
  const call = new Call('doctor', {}, { via: 'cli' });
  await exam.check('identity', () => checkIdentity(project));
  await exam.check('git lock', () => checkGitLocks(project));
  await exam.check('operations', () => checkInterrupted(project, call));
  // Halfway through an operation, every other finding could be false; and reading would finish it unasked.
  if (project.journal.isOpen() && !project.lock.holder()) return;
  await exam.check('files', () => checkFiles(project, call));
  const seen = await readProject(project, call).catch(() => undefined);
  if (seen) {
    await exam.check('base branch', () => checkBase(project, seen));
    await exam.check('phases', () => checkPhases(project, seen));
    // Under the lock, a phase that is just starting cannot look like an orphan.
    await project.exclusively(call, async () => {
      const view = { ...seen, state: project.state.read() };
      await exam.check('worktrees', () => checkWorktrees(project, view));
      await exam.check('branches', () => checkBranches(project, view));
    });
    await exam.check('test runner', () => checkRunners(project, seen));
  }
  await exam.check('scratch', () => checkScratch(project));
  await exam.check('trash', () => checkTrash(project));
}

/** Checks the machine and the project. It is no operation, since it also reports where there is no project to open. */
export async function doctor(options: ProjectOptions, fix = false): Promise<Diagnosis> {
  const exam = new Examination(fix);
  await exam.check('node', () => [checkNode()]);
  await exam.check('git', async () => [await checkGit()]);
  const hasGit = exam.findings.at(-1)?.level === 'ok';
  await exam.check('repository', async () => {
    const project = await Project.open(options);
    exam.findings.push({ check: 'repository', level: 'ok', message: project.root });
    if (hasGit) await examineProject(exam, project);
    return checkClients(project);
  });
  const { findings } = exam;
  return { ok: findings.every(({ level, fixed }) => level !== 'error' || fixed), findings };
}
