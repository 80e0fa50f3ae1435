import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { CheckResult } from '../../plan/audit-record.js';
import { Lock } from '../../store/lock.js';
import type { Attempt, CheckRun } from '../../store/state.js';
import type { Call } from '../call/call.js';
import type { Project } from '../project/project.js';
import { runCommand, stoppable, tailOf } from './shell.js';
import { variablesOf, workspaceOf } from './workspace.js';

/** Held while a phase's checks run. */
export function checksLock(project: Project, id: string): Lock {
  return new Lock(project.phaseFile('locks', id, '.checks'));
}

function stopFile(project: Project, id: string): string {
  return project.phaseFile('locks', id, '.stop');
}

/** The output of a phase's latest checks. */
export function checksLog(project: Project, id: string): string {
  return project.phaseFile('logs', id, '.verify.log');
}

export function checkOutput(project: Project, id: string, bytes: number): string | undefined {
  return existsSync(checksLog(project, id)) ? tailOf(checksLog(project, id), bytes) : undefined;
}

/** Ends a phase's running checks, in whichever process they run, and waits until they are gone. */
export async function stopChecks(project: Project, id: string): Promise<void> {
  const lock = checksLock(project, id);
  if (!lock.holder()) return;
  writeFileSync(stopFile(project, id), '');
  await lock.hold(async () => {});
}

/** Takes the checks lock. Done while the workspace is still held, so that nobody can slip in before the checks. */
export async function reserveChecks(project: Project, id: string): Promise<() => void> {
  const release = await checksLock(project, id).acquire();
  rmSync(stopFile(project, id), { force: true });
  return release;
}

export interface ChecksToRun {
  attempt: Attempt;
  commit: string;
  commands: readonly string[];
  /** For each command. */
  seconds: number;
}

/** Runs the commands in the workspace until one fails. Undefined when they were stopped. */
export function runChecks(project: Project, call: Call, checks: ChecksToRun): Promise<CheckRun | undefined> {
  const { attempt, commit, commands, seconds } = checks;
  const { id } = attempt.phase;
  const log = checksLog(project, id);
  const results: CheckResult[] = [];
  return stoppable(project.stopping.signal, stopFile(project, id), async (signal) => {
    mkdirSync(dirname(log), { recursive: true });
    writeFileSync(log, '');
    for (const command of commands) {
      call.progress(`Running ${command}`);
      const options = { cwd: workspaceOf(project, attempt), env: variablesOf(project, attempt), log, seconds, signal };
      const result = await runCommand(command, options);
      if (result.ended === 'stopped') return undefined;
      results.push({ command, passed: result.ended === 'passed', seconds: result.seconds });
      if (result.ended === 'passed') continue;
      const how = result.ended === 'timed out' ? `${result.how} (verify_timeout)` : `failed (${result.how})`;
      const message = `The check "${command}" ${how}.${result.output && ` The end of its output:\n${result.output}`}`;
      return { commit, commands, results, failure: { message, reported: false } };
    }
    return { commit, commands, results };
  });
}
