import type { OptionValues } from 'commander';
import type { Started } from '../../attempt/describe-start.js';
import type { Failed } from '../../attempt/discard.js';
import type { ShelvedCommit } from '../../attempt/put-away.js';
import type { Completion } from '../../landing/completion.js';
import { commitPhase } from '../../operations/phase/commit-phase.js';
import { completePhase } from '../../operations/phase/complete-phase.js';
import { failPhase } from '../../operations/phase/fail-phase.js';
import { startPhase } from '../../operations/phase/start-phase.js';
import type { Usage } from '../../plan/audit-record.js';
import { counted, paragraphs, some } from '../../plan/names.js';
import { commandFor } from '../../plan/shell-words.js';
import type { Actions } from '../actions.js';
import { section } from '../columns.js';
import { runOperation } from '../run-operation.js';
import { colour, oneLine, plain } from '../terminal.js';
import { attemptLines, fieldLines, pullRequestSection } from './show.js';
import { handoverLines } from './talk.js';

const named = (id: string): string => colour.bold(oneLine(id));

function renderStart(started: Started): string {
  const { phase_id, name, attempt, branch, workspace, file_scope, verify } = started;
  const title = `${colour.green(started.resumed ? 'Resumed' : 'Started')} ${named(phase_id)}  ${oneLine(name)}`;
  return paragraphs(
    `${title}\n${fieldLines({ attempt, branch, workspace, file_scope, verify })}`,
    section('Brief', plain(started.brief)),
    handoverLines(started),
    section('Earlier attempts', attemptLines(started.previous_attempts)),
    section('Changes asked for', plain(started.review_note ?? '')),
    pullRequestSection(started.pull_request),
    section('Hand-over note', plain(started.capsule?.text ?? '')),
    `${colour.bold('Next:')} Work in the workspace, then run: ${oneLine(commandFor('complete -s "What you did"', phase_id))}`,
  );
}

function renderCompletion(completion: Completion): string {
  const { phase_id, status, merge_commit, already, available = [], next, pull_request } = completion;
  const done = already ? 'Already completed' : colour.green('Completed');
  const verb = status === 'waiting' ? colour.green('Pushed') : done;
  const lines = [`${verb} ${named(phase_id)}${merge_commit ? `, merged as ${merge_commit.slice(0, 12)}` : ''}.`];
  if (next) lines.push(plain(next));
  if (pull_request?.command) {
    const { title, body, command } = pull_request;
    lines.push('', section('Title', plain(title)), section('Body', plain(body)), section('To open it', plain(command)));
  }
  if (available.length > 0) lines.push(`Ready now: ${oneLine(some(available))}`);
  return lines.join('\n');
}

function renderShelved({ commit, subject, author, by_commit_phase }: ShelvedCommit): string {
  const mark = by_commit_phase ? '' : colour.yellow(`  (by ${oneLine(author)}, not through phaseline)`);
  return `${commit.slice(0, 12)} ${oneLine(subject)}${mark}`;
}

function renderFailure({ phase_id, saved_ref, commits = [], files = [], get_back, next }: Failed): string {
  return [
    `${colour.red('Failed')} ${named(phase_id)}. Its work is saved in ${oneLine(saved_ref)}`,
    section('Commits', commits.map(renderShelved).join('\n')),
    section('Files', files.map(oneLine).join('\n')),
    get_back && oneLine(get_back),
    plain(next),
  ]
    .filter(Boolean)
    .join('\n');
}

function usageIn({ seconds, model, inputTokens, outputTokens, costUsd }: OptionValues): Usage | undefined {
  const usage = { seconds, model, input_tokens: inputTokens, output_tokens: outputTokens, cost_usd: costUsd };
  return Object.values(usage).some((value) => value !== undefined) ? usage : undefined;
}

export const ACTIONS = {
  start: (command, { executor, resume }, phase_id) =>
    runOperation(command, startPhase, { phase_id, executor_name: executor, resume }, renderStart),
  commit: (command, { message, allow }, phase_id) =>
    runOperation(command, commitPhase, { phase_id, commit_message: message, allow }, ({ commit, files }) =>
      commit
        ? `${colour.green('Committed')} ${commit.slice(0, 12)}, ${counted(files.length, 'file')}: ${oneLine(some(files))}`
        : 'Nothing to commit.',
    ),
  complete: (command, { summary, problems, executor: executor_name, allow, ...flags }, phase_id) =>
    runOperation(
      command,
      completePhase,
      { phase_id, summary, problems, executor_name, allow, usage: usageIn(flags) },
      renderCompletion,
    ),
  fail(command, { error, executor, ...flags }, phase_id) {
    // The audit entry names whoever started the attempt, so another name goes with the error.
    const error_log = executor && error.trim() ? `${error}\n\n(Given up by ${executor}.)` : error;
    return runOperation(command, failPhase, { phase_id, error_log, usage: usageIn(flags) }, renderFailure);
  },
  run: async (command, flags, ...words) => (await import('./run.js')).runAgents(command, words, flags),
  logs: async (command, flags, id = '') => (await import('./logs.js')).showLogs(command, id, flags),
} satisfies Actions;
