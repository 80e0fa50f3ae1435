import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../../core/project.js';
import type { CheckResult } from '../../model/audit/record.js';
import { protectedAmong } from '../../model/gates.js';
import { shortList } from '../../model/names.js';
import { AGAIN, advice, orRefusal, Refusal } from '../../model/refusal.js';
import { setAside } from '../../platform/disk/disk.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { readReflog } from '../../platform/git/refs.js';
import { hiddenChanges } from '../../platform/git/staging.js';
import { checkOutputAround } from '../../toolchains/toolchains.js';
import { sameCode } from '../attempt/review/gate.js';
import type { CheckObserver } from '../checks/clean-checks.js';
import { withResultOnBase } from '../checks/on-base.js';
import { type CheckOutcome, checksLog, runChecks } from '../checks/run.js';
import { ignoredWork, isToolOutput } from '../workspace/changed-files.js';
import { CheckScripts } from '../workspace/check-scripts.js';
import { Isolation } from '../workspace/isolation.js';
import { workspaceFor } from '../workspace/select.js';
import { projectFolderIn } from '../workspace/warm/setup-plan.js';
import { trashOf, uncommittedWork } from '../workspace/workspace.js';
import { type Candidate, checksOf, type LandingCall } from './landing-call.js';
import { noteRun, refuseFailure, type VerifyResult } from './verify-result.js';

/** The results of the attempt's last run, if that passed the same checks on the same code. */
export async function earlierPass(project: Project, candidate: Candidate): Promise<readonly CheckResult[] | undefined> {
  const { check } = candidate.attempt;
  const isPass = check && !check.failure && check.commands.join('\0') === checksOf(candidate).join('\0');
  return isPass && (await sameCode(project, check.commit, candidate.commit)) ? check.results : undefined;
}

/** A number that changes whenever the checkout switches branch, also if it switches back. */
async function switchesOf(checkout: Checkout): Promise<number> {
  if (!checkout.reftable) return statSync(join(checkout.gitDir, 'HEAD'), { throwIfNoEntry: false })?.ctimeMs ?? 0;
  return (await readReflog(checkout, 'HEAD')).filter(({ message }) => message.startsWith('checkout: ')).length;
}

/** People hide local settings from Git on purpose, so only a hidden change to the checks themselves is refused. */
async function lookForHiddenChanges({ project, call }: LandingCall, candidate: Candidate): Promise<void> {
  const [isControl, all] = [project.layout.controlTest(), await hiddenChanges(candidate.checkout)];
  const hidden = all.filter((path) => !isControl(path)).map(project.layout.fromTop);
  if (hidden.length === 0) return;
  const scripts = (await CheckScripts.in(workspaceFor(project, candidate.attempt).folder, checksOf(candidate))).files;
  const guarded = protectedAmong(candidate.rules.protect, hidden);
  const files = [...new Set([...hidden.filter((path) => scripts.includes(path)), ...guarded])];
  const unmark = 'git update-index --no-skip-worktree FILE && git update-index --no-assume-unchanged FILE';
  const what = 'changes that skip-worktree or assume-unchanged hides from Git, and that will not land';
  if (files.length > 0) {
    const hint = advice`Run in the workspace: ${unmark}. Then keep or undo the change, and ${AGAIN}.`;
    throw new Refusal('DIRTY_TREE', `The checks themselves have ${what}: ${shortList(files)}.`, hint, { files });
  }
  call.warn(`The checks see ${what}: ${shortList(hidden)}. To have one land, run: ${unmark}`);
}

/** Brings `setup` up to date, warns where the workspace is not what will land, and runs the checks. Undefined when stopped. */
async function runInWorkspace(
  landing: LandingCall,
  candidate: Candidate,
  { signal, starting }: CheckObserver,
): Promise<CheckOutcome | undefined> {
  const { project, call } = landing;
  const { checkout, rules, commit, phase } = candidate;
  const phases = [phase.id];
  await lookForHiddenChanges(landing, candidate);
  const announce = (log: string): void => starting({ phases, command: rules.setup?.join(' && ') ?? '', log });
  const workspace = workspaceFor(project, candidate.attempt);
  const attempt = await workspace.renewSetup(call, { rules, commit, signal, announce });
  if (!attempt) return undefined;
  const ignored = (await ignoredWork(project, attempt)).filter((path) => !isToolOutput(path));
  if (ignored.length > 0)
    call.warn(
      `The checks see ignored files that this attempt made, and that will not land: ${shortList(ignored)}. If the code needs them, change .gitignore and commit them.`,
    );

  const [commands, log] = [checksOf(candidate), checksLog(project, phase.id)];
  const site = workspace.commandSite(rules.verify_timeout);
  const isolation = new Isolation(project, checkout, await projectFolderIn(project, checkout), false);
  const env = { ...(await isolation.forChecks(commands)), ...site.env };
  const options = { commands, starting: (command: string) => starting({ phases, command, log }) };
  return runChecks(project, rules, { ...site, env, log, signal }, options);
}

export async function verifyInWorkspace(landing: LandingCall, candidate: Candidate): Promise<VerifyResult> {
  const switches = await switchesOf(candidate.checkout);
  const outcome = await landing.ticket.showingChecks((watch) => runInWorkspace(landing, candidate, watch));
  const isUnchanged = outcome && (await clearCheckOutput(landing, candidate, outcome.failure !== undefined));
  landing.requireNotStopped();
  if (!outcome) return {};
  const { results, failure } = outcome;
  if (switches !== (await switchesOf(candidate.checkout))) {
    const what = 'The workspace was switched to another branch while the checks ran';
    const hint = advice`Leave it on its branch, or take checks: workspace out of SPEC.md, then ${AGAIN}.`;
    const refusal = new Refusal('WRONG_BRANCH', `${what}, each time.`, hint);
    landing.recheck(`${what}, so their result does not count.`, refusal);
  } else if (failure) {
    // The project has said that it may not build in the clean checkout, so the failure stands whatever happens there.
    const failed = { results, failure };
    const comparing = landing.checkClean(candidate, (checks) => withResultOnBase(checks, candidate, failed, true));
    const compared = await orRefusal(comparing);
    await refuseFailure(landing, candidate, !compared || compared instanceof Refusal ? failed : compared);
  } else if (isUnchanged) {
    // A pass in a workspace that changed meanwhile would say nothing about the commit.
    await noteRun(landing, candidate, outcome);
    return { batch: [{ ...candidate, report: landing.report, evidence: { checks: results } }] };
  }
  return {};
}

/**
 * Deals with the files that appeared while the checks ran, in a workspace that was clean before. A test tool's own
 * output is moved to the trash, or it would land as the phase's work. Anything else may be the agent's, so it stays.
 * Returns whether the workspace is clean again.
 */
async function clearCheckOutput(
  { project, call }: LandingCall,
  { attempt }: Candidate,
  failed: boolean,
): Promise<boolean> {
  const checkout = await workspaceFor(project, attempt).checkout();
  if (!checkout) return false;
  const work = await uncommittedWork(project, attempt, checkout);
  const appeared = work.filter(({ unstaged }) => unstaged === '?');
  const trash = `${trashOf(attempt)}/check-output`;
  const [moved, others] = [new Set<string>(), [] as string[]];
  for (const { path } of appeared) {
    const name = project.layout.fromTop(path);
    const output = checkOutputAround(name);
    if (output && setAside(join(checkout.top, path), project.layout.local(trash, path))) moved.add(output);
    else others.push(name);
  }
  if (moved.size > 0)
    call.warn(`The checks wrote ${shortList([...moved])}, which was moved to ${trash}. Add it to .gitignore.`);
  if (failed && others.length > 0) {
    call.warn(
      `These files appeared while the checks ran: ${shortList(others)}. If the checks wrote them, add them to .gitignore, or the next call commits them.`,
    );
  }
  return others.length === 0 && work.length === appeared.length;
}
