import type { Command } from 'commander';
import { commandFor, some } from '../../plan/names.js';
import { commitPhase } from '../../workflow/commit-phase.js';
import { type Completion, completePhase } from '../../workflow/complete-phase.js';
import { type Failed, failPhase } from '../../workflow/fail-phase.js';
import { type Started, startPhase } from '../../workflow/start-phase.js';
import { indent } from '../columns.js';
import { advice, runOperation } from '../run-operation.js';
import { colour, counted, oneLine, plain } from '../terminal.js';
import { attemptLines, fieldLines, section } from './show.js';

type Flags = { executor?: string; resume?: boolean; allow?: string[] } & Partial<
  Record<'message' | 'summary' | 'problems' | 'error', string>
>;

const named = (id: unknown): string => colour.bold(oneLine(id));

function renderStart(started: Started): string {
  const { phase_id, name, attempt, branch, workspace, file_scope, verify } = started;
  const title = `${colour.green(started.resumed ? 'Resumed' : 'Started')} ${named(phase_id)}  ${oneLine(name)}`;
  const fields = fieldLines({ attempt, branch, workspace, file_scope, verify });
  return [
    `${title}\n${indent(fields.join('\n'))}`,
    section('Brief', plain(started.brief)),
    section('Earlier attempts', attemptLines(started.previous_attempts)),
    section('Changes asked for', plain(started.review_note ?? '')),
    section('Hand-over note', plain(started.capsule?.text ?? '')),
    `${colour.bold('Next:')} Work in the workspace, then run: ${oneLine(commandFor('complete -s "What you did"', phase_id))}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function renderCompletion({ phase_id, status, merge_commit, already, available = [], next }: Completion): string {
  const done = already ? 'Already completed' : colour.green('Completed');
  const verb = status === 'waiting' ? colour.green('Pushed') : done;
  return [
    `${verb} ${named(phase_id)}${merge_commit ? `, merged as ${merge_commit.slice(0, 12)}` : ''}.`,
    next && advice(next),
    available.length > 0 && `Ready now: ${oneLine(some(available))}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function renderFailure({ phase_id, saved_ref, next }: Failed): string {
  return `${colour.red('Failed')} ${named(phase_id)}. Its work is saved in ${oneLine(saved_ref)}\n${advice(next)}`;
}

export async function runStart(command: Command, phase_id: string | undefined, flags: Flags): Promise<void> {
  await runOperation(
    command,
    startPhase,
    { phase_id, executor_name: flags.executor, resume: flags.resume },
    renderStart,
  );
}

export async function runCommit(command: Command, phase_id: string, { message, allow }: Flags): Promise<void> {
  await runOperation(command, commitPhase, { phase_id, commit_message: message, allow }, ({ commit, files }) =>
    commit
      ? `${colour.green('Committed')} ${commit.slice(0, 12)}, ${counted(files.length, 'file')}: ${oneLine(some(files))}`
      : 'Nothing to commit.',
  );
}

export async function runComplete(command: Command, phase_id: string, flags: Flags): Promise<void> {
  const { summary, problems, executor: executor_name, allow } = flags;
  await runOperation(command, completePhase, { phase_id, summary, problems, executor_name, allow }, renderCompletion);
}

export async function runFail(command: Command, phase_id: string, { error, executor }: Flags): Promise<void> {
  // The audit entry names whoever started the attempt, so another name goes with the error.
  const error_log = executor && error?.trim() ? `${error}\n\n(Given up by ${executor}.)` : error;
  await runOperation(command, failPhase, { phase_id, error_log }, renderFailure);
}
