import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { bareRefusal } from '../../../engine/base.js';
import { Call } from '../../../engine/call.js';
import { asRefusal } from '../../../engine/perform.js';
import { Project, type ProjectOptions } from '../../../engine/project.js';
import { readProject, type View } from '../../../engine/view.js';
import { setConfigIn } from '../../../git/config.js';
import type { Wording } from '../../../plan/advice.js';
import { closeWorktrees } from '../../../workspace/closing.js';
import { validate } from '../../plan/validate.js';
import { recommendations, ruleAdvice, runnerAdvice } from '../advice.js';
import { checkChecks } from './checks.js';
import { checkClients } from './clients.js';
import { checkGitLocks, checkScratch, checkTrash } from './debris.js';
import { checkEncodings } from './encodings.js';
import { type Finding, fault, fine, note, orFine, type Symptom, warning } from './finding.js';
import { checkGit, checkIdentity, checkNode, checkSandbox } from './machine.js';
import { checkBranches, checkIdleWorktrees, checkWorktrees } from './orphans.js';
import { checkBase, checkPhases } from './phases.js';
import { type Trial, tryChecks } from './try-checks.js';

export type Diagnosis = {
  /** No error is left. */
  ok: boolean;
  findings: (Finding & { fixable?: true; fixed?: true })[];
  /** With `checks`. */
  checks?: Trial;
};

class Examination {
  readonly findings: Diagnosis['findings'] = [];
  trial: Trial | undefined;

  constructor(
    private readonly fixing: boolean,
    readonly wording?: Wording,
  ) {}

  /** A check that throws is a finding too, and the others go on. */
  async check(check: string, look: () => Symptom[] | Promise<Symptom[]>): Promise<void> {
    try {
      for (const symptom of await look()) this.findings.push({ check, ...(await this.treat(symptom)) });
    } catch (error) {
      const { message, hint } = asRefusal(error).worded(this.wording);
      this.findings.push({ check, level: 'error', message, fix: hint });
    }
  }

  private async treat({ repair, ...finding }: Symptom): Promise<Omit<Diagnosis['findings'][number], 'check'>> {
    if (!repair) return finding;
    if (!this.fixing) return { ...finding, fixable: true };
    try {
      const told = [finding.message];
      await repair((sentence) => told.push(sentence));
      return { ...finding, message: told.join(' '), fixed: true };
    } catch (error) {
      return { ...finding, message: `${finding.message} The repair failed: ${asRefusal(error).message}` };
    }
  }
}

/** There is no repair for a repository that may be meant to be bare: such a one has no index. */
function checkWorkTree({ checkout, root }: Project): Symptom[] {
  const file = checkout.bareSetting();
  if (!file) return [fine(root)];
  const { message, hint } = bareRefusal(checkout, file);
  const repair = (): Promise<void> => setConfigIn(checkout, file, 'core.bare', ['false']);
  return [fault(message, hint, existsSync(join(checkout.gitDir, 'index')) ? repair : undefined)];
}

function checkInterrupted(project: Project, call: Call): Symptom[] {
  const repair = async (): Promise<void> => {
    await project.recover(call);
    await closeWorktrees(project, call);
  };
  const unclosed = project.state.read().closing.filter(({ attempt }) => !project.phaseLock(attempt.phase.id).holder());
  const messages = [
    ...(project.journal.isOpen() && !project.lock.holder() ? ['An operation was interrupted.'] : []),
    ...unclosed.map(({ attempt }) => `The removal of the worktree ${attempt.worktree} was interrupted.`),
  ];
  const symptoms = messages.map((message) => warning(message, 'Any other command finishes or undoes it.', repair));
  return orFine(symptoms, 'none interrupted');
}

async function checkFiles(project: Project, call: Call): Promise<Symptom[]> {
  const own = call.as(call.caller);
  const { files, phases } = await validate.run({}, project, own);
  const { warnings, state } = await readProject(project, own);
  // A file that was set aside needs no edit: it is told as a note, last of all.
  for (const message of state.set_aside ?? []) call.warn(message);
  const messages = new Set([...own.warnings, ...warnings].filter((message) => !state.set_aside?.includes(message)));
  const symptoms = [...messages].map((message) => warning(message, 'Edit the file, or do as the message says.'));
  const missing = ['SPEC.md', 'AGENTS.md'].filter((name) => !files.some((file) => file === name));
  if (missing.length > 0) symptoms.push(note(`There is no ${missing.join(' or ')}.`, 'phaseline init'));
  return orFine(symptoms, `${files.join(', ')}; phases: ${phases}`);
}

function checkRunners(project: Project, { rules }: View): Symptom[] {
  const symptoms = runnerAdvice(project, rules).map(({ message, fix }) => warning(message, fix));
  return orFine(symptoms, 'none found that would enter phase worktrees');
}

async function examineProject(
  exam: Examination,
  project: Project,
  { encoding, checks, progress }: Treatment,
): Promise<void> {
  const call = new Call('doctor', {}, { via: 'cli', wording: exam.wording, progress });
  await exam.check('identity', () => checkIdentity(project));
  await exam.check('git lock', () => checkGitLocks(project));
  await exam.check('encoding', () => checkEncodings(project, encoding));
  // Every later check reads the files.
  if (exam.findings.some(({ check, level, fixed }) => check === 'encoding' && level === 'error' && !fixed)) return;
  await exam.check('operations', () => checkInterrupted(project, call));
  // Halfway through an operation, every other finding could be false; and reading would finish it unasked.
  if (project.journal.isOpen() && !project.lock.holder()) return;
  await exam.check('files', () => checkFiles(project, call));
  const seen = await readProject(project, call).catch(() => undefined);
  if (seen) {
    await exam.check('base branch', () => checkBase(project, seen));
    await exam.check('phases', () => checkPhases(project, seen));
    await exam.check('idle worktrees', () => checkIdleWorktrees(project, call));
    // Under the lock, a phase that is just starting cannot look like an orphan.
    await project.exclusively(call, async () => {
      const view = { ...seen, state: project.state.read() };
      await exam.check('worktrees', () => checkWorktrees(project, view));
      await exam.check('branches', () => checkBranches(project, view));
    });
    await exam.check('sandbox', () => checkSandbox(seen.rules));
    await exam.check('test runner', () => checkRunners(project, seen));
    await exam.check('checks', async () => {
      if (!checks) return checkChecks(project, call, seen);
      const { symptoms, trial } = await tryChecks(project, call, seen);
      exam.trial = trial;
      const said = [...call.warnings].map((message) => note(message));
      call.warnings.clear();
      return [...said, ...symptoms];
    });
    await exam.check('rules', () => ruleAdvice(project, seen.rules).map(({ message, fix }) => warning(message, fix)));
    await exam.check('rules', async () =>
      (await recommendations(project, seen.rules)).map(({ message, fix }) => note(message, fix)),
    );
  }
  await exam.check('scratch', () => checkScratch(project));
  await exam.check('trash', () => checkTrash(project));
  // Taking the lock sets damaged files aside, which must not pass unsaid.
  await exam.check('operations', () => [...call.warnings].map((message) => note(message)));
}

type Treatment = {
  fix?: boolean;
  /** Also run the checks, on the base and on broken copies of it. */
  checks?: boolean;
  encoding?: string;
  wording?: Wording;
  progress?(message: string): void;
};

/** Checks the machine and the project. It is no operation, since it also reports where there is no project to open. */
export async function doctor(options: ProjectOptions, treatment: Treatment = {}): Promise<Diagnosis> {
  const exam = new Examination(treatment.fix ?? false, treatment.wording);
  await exam.check('node', checkNode);
  await exam.check('git', checkGit);
  const hasGit = exam.findings.at(-1)?.level === 'ok';
  await exam.check('repository', async () => {
    const project = await Project.open(options);
    await exam.check('repository', () => checkWorkTree(project));
    // Git answers little in a repository that it takes for bare.
    if (hasGit && !project.checkout.bareSetting()) await examineProject(exam, project, treatment);
    await exam.check('client', () => checkClients(project, project.rulesOnDisk()));
    return [];
  });
  const { findings } = exam;
  return { ok: findings.every(({ level, fixed }) => level !== 'error' || fixed), findings, checks: exam.trial };
}
