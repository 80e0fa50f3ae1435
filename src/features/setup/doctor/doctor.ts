// doctor: the order of its checks, and those of the machine, the repository, the control files, the phases and the clients.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { bareRefusal, baseOf, requireRootOnBase, requireTip } from '../../../core/base-branch.js';
import { Call } from '../../../core/call.js';
import { asRefusal } from '../../../core/operation.js';
import { Project, type ProjectOptions } from '../../../core/project.js';
import { type Attempt, attemptOf, runningAttempts } from '../../../core/store/state.js';
import { readProject, type View } from '../../../core/view.js';
import { commandFor } from '../../../model/names.js';
import { isSession } from '../../../model/phase.js';
import type { Wording } from '../../../model/refusal.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { readIfThere, statOf } from '../../../platform/disk/disk.js';
import { gitVersion, identityOf, setConfigIn } from '../../../platform/git/config.js';
import { findPrograms } from '../../../platform/process/programs.js';
import { readShellLine } from '../../../platform/shell/parse.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { finishWorktreeRemovals } from '../../../work/workspace/worktrees/removal.js';
import { validate } from '../../plans/validate-restore.js';
import { activePhases } from '../../runner/scheduler/active-phases.js';
import { sandboxStatusFor } from '../../runner/workers.js';
import { CLIENT_NAMES, CLIENTS, type Client } from '../clients/clients.js';
import { configFile } from '../clients/config-file.js';
import {
  configOf,
  configuredServer,
  installedGuard,
  outsideFolderNote,
  type ServerEntry,
  settingsNeeded,
} from '../clients/connect.js';
import { checkChecks, checkMissingRules, checkTestRunners, type TrialResults, tryChecks } from './checks.js';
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

  constructor(readonly options: DoctorOptions) {}

  /** A check that throws is a finding too, and the others go on. */
  async check(check: string, look: () => Finding[] | Promise<Finding[]>): Promise<void> {
    try {
      for (const finding of await look()) this.findings.push({ check, ...(await this.repair(finding)) });
    } catch (thrown) {
      const { message, hint } = asRefusal(thrown).worded(this.options.wording);
      this.findings.push({ check, level: 'error', message, fix: hint });
    }
  }

  private async repair({ repair, ...finding }: Finding): Promise<Omit<Reported, 'check'>> {
    if (!repair) return finding;
    if (!this.options.fix) return { ...finding, fixable: true };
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

async function checkProject(checkup: Checkup, project: Project): Promise<void> {
  const { encoding, checks, wording, progress } = checkup.options;
  const call = new Call('doctor', {}, { via: 'cli', wording, progress });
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
    const noRunner = 'none found that would enter phase worktrees';
    await checkup.check('test runner', () => orOk(checkTestRunners(project, view.rules), noRunner));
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
  const checkup = new Checkup(flags);
  await checkup.check('node', () => checkVersion('Node', process.versions.node, '20'));
  await checkup.check('git', checkGit);
  const hasGit = checkup.findings.at(-1)?.level === 'ok';
  await checkup.check('repository', async () => {
    const project = await Project.open(options);
    await checkup.check('repository', () => checkWorkTree(project));
    // Git answers little in a repository that it takes for bare.
    if (hasGit && !project.checkout.bareSetting()) await checkProject(checkup, project);
    await checkup.check('client', () => checkClients(project, project.rulesOnDisk()));
    return [];
  });
  const { findings } = checkup;
  return { ok: findings.every(({ level, fixed }) => level !== 'error' || fixed), findings, checks: checkup.trial };
}

function checkVersion(name: string, version: string, least: string): Finding[] {
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return [ok(`${name} ${version}`)];
  return [error(`${name} ${version} is too old.`, `Install ${name} ${least} or later.`)];
}

async function checkGit(): Promise<Finding[]> {
  const git = findPrograms('git', '.').length > 0 ? await gitVersion() : undefined;
  if (git?.version) return checkVersion('Git', git.version, '2.39');
  const message = git ? `Git does not run: ${git.error}` : 'Git is not on PATH.';
  return [error(message, 'Install Git 2.39 or later.')];
}

async function checkSandbox(rules: Rules): Promise<Finding[]> {
  const { level, text, fix } = await sandboxStatusFor(rules);
  return [(level === 'none' ? note : ok)(text.replace(/^Sandbox: /, ''), fix)];
}

async function checkIdentity({ checkout }: Project): Promise<Finding[]> {
  const identity = await identityOf(checkout);
  if (identity) return [ok(identity)];
  const fix = 'git config user.name "Your Name" && git config user.email you@example.com';
  return [error('Git does not know who you are, so it cannot commit.', fix)];
}

const ABANDONED_AFTER = 60 * 60_000;

/** Throws the refusal that a start would meet. */
async function checkBase(project: Project, view: View): Promise<Finding[]> {
  const base = await baseOf(project, view);
  const rootIsAtWork = runningAttempts(view.state).some(({ worktree }) => !worktree);
  await (rootIsAtWork ? requireTip(project, base) : requireRootOnBase(project, base));
  const { base_branch: named = base } = view.rules;
  if (named === base || named === 'HEAD') return [ok(base)];
  const message = `SPEC.md names the base ${named}, which was renamed to ${base}. Only this clone can know that.`;
  return [warning(message, `In SPEC.md, set: base_branch: ${base}`)];
}

async function checkAttempt(project: Project, attempt: Attempt, attended: boolean): Promise<Finding[]> {
  const { phase, worktree, branch, executor, active_at } = attempt;
  const resume = commandFor('start --resume', phase.id);
  if (!(await workspaceFor(project, attempt).checkout())) {
    const cause = worktree ? `its worktree ${worktree} is gone` : `the root has left its branch ${branch}`;
    const fix = worktree ? `Rebuild it from its branch: ${resume}` : `git switch ${branch}`;
    return [error(`Phase "${phase.id}" is running, but ${cause}.`, fix)];
  }
  if (attempt.review_wanted) {
    const fix = `${commandFor('diff', phase.id)}, then ${commandFor('approve', phase.id)}`;
    return [note(`Phase "${phase.id}" waits for a review.`, fix)];
  }
  if (attended) return [];
  const message = `Phase "${phase.id}" looks abandoned: ${executor} has it, last active ${active_at}.`;
  return [warning(message, `Take it over (${resume}), or park it: ${commandFor('update --status pending', phase.id)}`)];
}

async function checkPhases(project: Project, view: View): Promise<Finding[]> {
  const running = runningAttempts(view.state);
  const attended = await activePhases(project, view, ABANDONED_AFTER);
  const findings: Finding[] = [];
  for (const attempt of running)
    findings.push(...(await checkAttempt(project, attempt, attended.has(attempt.phase.id))));
  for (const phase of view.rules.remote ? [] : view.plan.phases) {
    if (phase.status !== 'in_progress' || isSession(phase) || phase.parent || attemptOf(view.state, phase.id)) continue;
    const message = `Phase "${phase.id}" is marked in_progress, but is not running here.`;
    findings.push(warning(message, commandFor('start --resume', phase.id)));
  }
  return orOk(findings, running.length > 0 ? `${running.length} running, none abandoned` : 'none running');
}

/** Why the command would not start this program. */
function flawOf(root: string, { command, args }: ServerEntry): string | undefined {
  // The client fills in its own variables, so such a word cannot be judged here.
  const isLiteral = (word: string): boolean => !word.includes('${');
  const namesUs = /^phaseline(@|$)/.test(args.find((word) => !word.startsWith('-')) ?? '');
  if (/^(npx|bunx|pnpx)$/.test(command) && namesUs && !args.some((word) => /^--(package=|no$|no-install$)/.test(word)))
    return `can make ${command} fetch "phaseline" from the npm registry, where that name is not this program`;
  if (isLiteral(command) && findPrograms(command, root).length === 0) return `runs ${command}, which is not there`;
  const script = args.find((word) => /\.[cm]?js$/.test(word) && isLiteral(word));
  return script && !statOf(resolve(root, script)) ? `runs ${script}, which is not there` : undefined;
}

function lacksServe({ command, args }: ServerEntry): boolean {
  return /phaseline|cli\.js/.test([command, ...args].join(' ')) && !args.some((word) => /\bserve\b/.test(word));
}

function checkGuard({ root }: Project, client: Client, isConnected: boolean): Finding[] {
  const { name, title, hook } = client;
  const bytes = hook && readIfThere(join(root, hook.file));
  const line = hook && bytes?.includes('guard') && installedGuard(hook, configFile(hook.file, bytes));
  const fix = `phaseline init --client ${name} --guard`;
  if (!line) return hook && isConnected ? [note(`Nothing stops ${title} from writing straight to the base.`, fix)] : [];
  const [command = '', ...args] = readShellLine(line.replace(/\$CLAUDE_PROJECT_DIR\b/, '.'))[0]?.words ?? [];
  const flaw = flawOf(root, { command, args });
  return [flaw ? warning(`The guard in ${hook.file} ${flaw}.`, fix) : ok(`${title} runs the guard (${hook.file})`)];
}

function checkClient(project: Project, rules: Rules | undefined, client: Client): Finding[] {
  const read = (file: string) => configFile(file, readIfThere(join(project.root, file)));
  const [config, fix] = [configOf(project, client), `phaseline init --client ${client.name}`];
  const server = configuredServer(client, read(config));
  if (!server) return checkGuard(project, client, false);
  const flaw = flawOf(project.root, server) ?? (lacksServe(server) && 'starts phaseline without "serve"');
  if (flaw) return [error(`${config} ${flaw}.`, fix), ...checkGuard(project, client, false)];
  const lacks = (rules ? settingsNeeded(project, rules, client) : []).flatMap(({ file, without, add }) => {
    const settings = read(file);
    return add(settings) === settings.text ? [] : warning(`${file}: ${without}.`, fix);
  });
  const outside = rules && outsideFolderNote(project, rules, client);
  return [
    ...orOk(lacks, `${client.title} (${config})`),
    ...(outside ? [note(outside)] : []),
    ...checkGuard(project, client, true),
  ];
}

/** Without `rules`, as when SPEC.md is unreadable, only the commands are checked. */
function checkClients(project: Project, rules?: Rules): Finding[] {
  const findings = CLIENTS.flatMap((client) => {
    try {
      return checkClient(project, rules, client);
    } catch (thrown) {
      if (thrown instanceof Refusal) return [error(thrown.message, thrown.hint)];
      throw thrown;
    }
  });
  const message = 'No MCP client is set up in this project. One that is set up for all your projects works too.';
  const fix = `phaseline init --client NAME, with one of ${CLIENT_NAMES.join(', ')}`;
  return findings.length > 0 ? findings : [note(message, fix)];
}
