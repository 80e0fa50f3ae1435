import type { Reply } from '../../../core/operation.js';
import { commitPhase } from '../../../features/phases/commit-phase.js';
import { completePhase } from '../../../features/phases/complete-phase.js';
import { failPhase } from '../../../features/phases/fail-phase.js';
import { type Started, startPhase } from '../../../features/phases/start-phase.js';
import { commandFor, counted, paragraphs, shortList } from '../../../model/names.js';
import { sectionsText } from '../../../work/attempt/briefing.js';
import type { Failed, SavedCommit } from '../../../work/attempt/end-attempt.js';
import { dependenciesText, workText } from '../../../work/attempt/handover.js';
import type { Completion } from '../../../work/landing/publish.js';
import type { CliCommand } from '../command.js';
import { amount, list } from '../flags.js';
import { bold, colour, lines, oneLine, plain, section } from '../terminal/output.js';
import { attemptLines, fieldLines, pullRequestSection, talkLines } from '../views/phase.js';

const ALLOW = ['--allow <paths...>', 'accept files that were refused as unsafe', list] as const;

const EXECUTOR = ['--executor <name>', 'who does the work, for the audit log'] as const;

export function addCommands({ add }: CliCommand): void {
  add('start [id]', 'Begin a phase on its own branch.')
    .description('Begin a phase on its own branch; without an id, the best available one.')
    .option(...EXECUTOR)
    .option('--resume', 're-enter or take over a running phase')
    .examples('start', 'start api --resume')
    .does((cli, phase_id) =>
      cli.run(startPhase, { phase_id, executor_name: cli.flags.executor, resume: cli.flags.resume }, renderStart),
    );
  add('commit <id>', "Commit everything in a phase's workspace.")
    .requiredOption('-m, --message <text>', 'the commit message')
    .option(...ALLOW)
    .examples('commit api -m "Add the order routes"')
    .does((cli, phase_id) =>
      cli.run(commitPhase, { phase_id, commit_message: cli.flags.message, allow: cli.flags.allow }, renderCommit),
    );
  const complete = add('complete <id>', 'Verify a phase and merge it into the base.')
    .option(...EXECUTOR)
    .requiredOption('-s, --summary <text>', 'what was done')
    .option('--problems <text>', 'what went wrong or is left open')
    .option(...ALLOW)
    .examples('complete api -s "Orders can be listed and placed"');
  withUsage(complete).does((cli, phase_id) => {
    const { summary, problems, executor: executor_name, allow, ...usage } = cli.flags;
    const args = { phase_id, summary, problems, executor_name, allow, usage: unlessEmpty(usage) };
    return cli.run(completePhase, args, renderCompletion);
  });
  const fail = add('fail <id>', 'Give up an attempt, saving its work to a ref.')
    .description('Give up the running attempt. Its work is saved to a ref, then discarded.')
    .option('--executor <name>', 'who gives it up, if not whoever started it')
    .requiredOption('-e, --error <text>', 'what went wrong; the next attempt reads it')
    .examples('fail api -e "The schema has no orders table"');
  withUsage(fail).does((cli, phase_id) => {
    const { error, executor, ...usage } = cli.flags;
    // The audit record names whoever started the attempt, so another name goes with the error.
    const error_log = executor && error.trim() ? `${error}\n\n(Given up by ${executor}.)` : error;
    return cli.run(failPhase, { phase_id, error_log, usage: unlessEmpty(usage) }, renderFailure);
  });
}

function withUsage(command: CliCommand): CliCommand {
  return command
    .option('--seconds <n>', 'how long the work took, for the audit log', amount)
    .option('--model <name>', 'the model that did it')
    .option('--input-tokens <n>', 'the tokens that it read', amount)
    .option('--output-tokens <n>', 'the tokens that it wrote', amount)
    .option('--cost-usd <amount>', 'what it cost', amount);
}

const unlessEmpty = (usage: object): object | undefined => (Object.keys(usage).length > 0 ? usage : undefined);

function renderStart(started: Started): string {
  const { phase_id, name, attempt, branch, workspace, file_scope, verify } = started;
  const title = `${colour.green(started.resumed ? 'Resumed' : 'Started')} ${bold(phase_id)}  ${oneLine(name)}`;
  return paragraphs(
    `${title}\n${fieldLines({ attempt, branch, workspace, file_scope, verify })}`,
    section('Brief', plain(started.brief)),
    section('Covers', plain(sectionsText(started.covers))),
    section('Note with its approval', plain(started.approval_note ?? '')),
    talkLines(started),
    section('Builds on', plain(dependenciesText(started.dependencies))),
    section('Work so far', plain(workText(started))),
    section('Earlier attempts', attemptLines(started.previous_attempts)),
    section('Changes asked for', plain(started.review_note ?? '')),
    pullRequestSection(started.pull_request),
    section('Hand-over note', plain(started.capsule?.text ?? '')),
    `${colour.bold('Next:')} Work in the workspace, then run: ${oneLine(commandFor('complete -s "What you did"', phase_id))}`,
  );
}

function renderCommit({ commit, files }: Reply<typeof commitPhase>): string {
  if (!commit) return 'Nothing to commit.';
  return `${colour.green('Committed')} ${commit.slice(0, 12)}, ${counted(files.length, 'file')}: ${oneLine(shortList(files))}`;
}

function renderCompletion(completion: Completion): string {
  const { phase_id, status, merge_commit, already, available = [], next, pull_request } = completion;
  const done = already ? 'Already completed' : colour.green('Completed');
  const verb = status === 'waiting' ? colour.green('Pushed') : done;
  const said = [`${verb} ${bold(phase_id)}${merge_commit ? `, merged as ${merge_commit.slice(0, 12)}` : ''}.`];
  if (next) said.push(plain(next));
  if (pull_request?.command) {
    const { title, body, command } = pull_request;
    said.push('', section('Title', plain(title)), section('Body', plain(body)), section('To open it', plain(command)));
  }
  if (available.length > 0) said.push(`Ready now: ${oneLine(shortList(available))}`);
  return said.join('\n');
}

function renderShelved({ commit, subject, author, by_commit_phase }: SavedCommit): string {
  const mark = by_commit_phase ? '' : colour.yellow(`  (by ${oneLine(author)}, not through phaseline)`);
  return `${commit.slice(0, 12)} ${oneLine(subject)}${mark}`;
}

function renderFailure({ phase_id, saved_ref, commits = [], files = [], get_back, next }: Failed): string {
  return lines(
    `${colour.red('Failed')} ${bold(phase_id)}. Its work is saved in ${oneLine(saved_ref)}`,
    section('Commits', commits.map(renderShelved)),
    section('Files', files.map(oneLine)),
    get_back && oneLine(get_back),
    plain(next),
  );
}
