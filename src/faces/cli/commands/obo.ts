// obo and its subcommands, which have the names of Oboe's.

import { buffer } from 'node:stream/consumers';
import type { z } from 'zod';
import type { Operation, Reply } from '../../../core/operation.js';
import { bytesOf } from '../../../features/imports/draft/input-files.js';
import { completeChildSession, completeSession } from '../../../features/reviews/sessions/close.js';
import { createChildSession, createSession, mergeItems } from '../../../features/reviews/sessions/create.js';
import { approvalLabel } from '../../../features/reviews/sessions/describe-item.js';
import {
  markBlocked,
  markComplete,
  markInProgress,
  markSkip,
  setItemApproval,
} from '../../../features/reviews/sessions/mark-items.js';
import {
  getItem,
  impliedSession,
  listItems,
  listSessions,
  nextItem,
  sessionStatus,
} from '../../../features/reviews/sessions/read.js';
import { updateField } from '../../../features/reviews/sessions/update-field.js';
import { readJson } from '../../../files/json-text.js';
import { isJsonObject, type JsonObject } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { Refusal } from '../../../model/refusal.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { bold, colour, oneLine, table } from '../terminal/output.js';
import { renderItem, reviewItems } from './obo-review.js';

const EVERY_ROW = { limit: LIMITS.phases };

export function addCommands(program: CliCommand): void {
  const obo = program
    .add('obo', 'Go through findings one by one, in review sessions.')
    .option('-s, --session <session>', "the session's file name or id (default: the one that is open)")
    .option('-b, --base-dir <dir>', 'the same as --root')
    .examples('obo create --title "Security review" -i items.json', 'obo review')
    .on('option:base-dir', (dir: string) => program.setOptionValue('root', dir));
  const add = (usage: string, summary: string, example = ''): CliCommand =>
    obo.add(usage, summary).examples(`obo ${usage.split(' ')[0]} ${example}`.trimEnd());

  add('review', 'Decide on each item in turn: one key at a terminal, or one line each from a pipe.').does(async (cli) =>
    reviewItems(cli, await chosenSession(cli)),
  );
  add('sessions', 'List the sessions.', '--status active')
    .option('--status <status>', 'active, paused, completed, cancelled or incomplete')
    .does((cli) => cli.run(listSessions, { status_filter: cli.flags.status, ...EVERY_ROW }, renderSessions));
  add('status', "Show a session's progress.").does((cli) => runInSession(cli, sessionStatus, {}, renderStatus));
  withTitle(
    add('create', 'Open a session, named by --session if given.', '--title "Security review" -i items.json'),
  ).does(async (cli) =>
    cli.run(createSession, { ...(await newSession(cli)), session_filename: obo.opts().session }, (reply) =>
      oneLine(`Opened ${reply.session_file}. Items: ${reply.items_created}. Next: phaseline obo review`),
    ),
  );
  withItems(add('merge', 'Add items to a session.', '-i more.json')).does(async (cli) =>
    runInSession(cli, mergeItems, { items: (await readItemsFile(cli.flags.input_file)).items }, (reply) =>
      oneLine(`Added ${reply.merged_count} to ${reply.session_file}, which now has ${reply.total_items}.`),
    ),
  );
  add('complete-session', 'Close a session whose items are all completed or skipped.').does((cli) =>
    runInSession(cli, completeSession, {}, ({ session_file, completed, skipped }) =>
      oneLine(`${session_file} is completed: ${completed} completed, ${skipped} skipped.`),
    ),
  );
  add('list', 'List the items, highest priority first.', '--status pending')
    .option('--status <status>', 'only items with this status')
    .does((cli) => runInSession(cli, listItems, { status_filter: cli.flags.status, ...EVERY_ROW }, renderItems));
  add('next', 'Show the next item.').does((cli) =>
    runInSession(cli, nextItem, {}, (reply) => ('phase_id' in reply ? renderItem(reply) : reply.message)),
  );
  add('show <id>', 'Show an item.', '3').does((cli, item_id) => runInSession(cli, getItem, { item_id }, renderItem));
  add('complete <id> <resolution...>', 'Close an item that needs no branch.', '3 "Works as designed"').does(
    (cli, item_id, ...words) => runInSession(cli, markComplete, { item_id, resolution: words.join(' ') }, renderMark),
  );
  add('skip <id> [reason...]', 'Close an item without acting on it.', '3 "Duplicate of 1"').does(
    (cli, item_id, ...words) => runInSession(cli, markSkip, { item_id, reason: words.join(' ') || null }, renderMark),
  );
  add('in-progress <id>', 'Mark the item under discussion.', '3').does((cli, item_id) =>
    runInSession(cli, markInProgress, { item_id }, renderMark),
  );
  add('block <id> <blocker...>', 'Set an item aside.', '3 "Waiting for the API key"').does((cli, item_id, ...words) =>
    runInSession(cli, markBlocked, { item_id, blocker: words.join(' ') }, renderMark),
  );
  add('approve <id> [status]', 'Record approved (the default), denied or unreviewed.', '3 approved --mode delayed')
    .option('--mode <mode>', 'immediate, or delayed, which defers the item')
    .option('--note <text>', 'a note for the agent and the audit log')
    .option('--lifecycle-status <status>', 'a status to set too, such as skipped')
    .does((cli, item_id, approval_status = 'approved') => {
      const { mode: approval_mode, ...flags } = cli.flags;
      return runInSession(cli, setItemApproval, { item_id, approval_status, approval_mode, ...flags }, renderApproval);
    });
  add('update <id> <field> <value>', 'Change one field of an item.', '3 urgency 5').does((cli, item_id, field, value) =>
    runInSession(cli, updateField, { item_id, field, value }, (reply) =>
      oneLine(`Item ${item_id}: ${field} is ${JSON.stringify(reply.new_value)}; score ${reply.priority_score}.`),
    ),
  );
  withTitle(add('create-child', 'Open a nested session, and pause this one.', '--title "Which cache?" -i items.json'))
    .option('--child-session <name>', "the new session's name")
    .option('--parent-item-id <id>', 'the item that it comes from, which is blocked meanwhile')
    .does(async (cli) => {
      const { parent_item_id, child_session: session_filename } = cli.flags;
      const child = { ...(await newSession(cli)), parent_item_id, session_filename };
      return cli.run(createChildSession, { ...child, parent_session_file: await chosenSession(cli) }, (reply) =>
        oneLine(`Opened ${reply.child_session_file}; ${reply.parent_session_file} is paused until it is finished.`),
      );
    });
  add('complete-child [resolution...]', 'Finish a nested session, and resume its parent.', '"Keep Redis"')
    .option('--child-session <name>', 'the nested session (default: --session, else the one that is open)')
    .option('--resolution <text>', 'what came of it')
    .does(async (cli, ...words) => {
      const resolution = cli.flags.resolution ?? (words.join(' ') || null);
      const child_session_file = cli.flags.child_session ?? (await chosenSession(cli, true));
      return cli.run(completeChildSession, { child_session_file, resolution }, (reply) =>
        oneLine(`${reply.child_session_file} is completed; ${reply.parent_session_file} is ${reply.parent_status}.`),
      );
    });
}

function withItems(command: CliCommand): CliCommand {
  return command.requiredOption('-i, --input-file <file>', 'a JSON list of items; - for standard input');
}

function withTitle(command: CliCommand): CliCommand {
  return withItems(command)
    .option('--title <text>', "the session's title; default: the one in the file")
    .option('--description <text>', 'what the session is about');
}

/** The session in `--session`, else the only one that it can mean. With `child`, one that its parent waits for. */
async function chosenSession(cli: CliContext, child = false): Promise<string> {
  const { session } = cli.command.optsWithGlobals<{ session?: string }>();
  return session ?? impliedSession((await cli.quietly(listSessions, EVERY_ROW)).sessions, child);
}

async function runInSession<Input extends z.ZodObject, Output extends JsonObject>(
  cli: CliContext,
  operation: Operation<Input, Output>,
  args: object,
  render: (reply: Output) => string,
) {
  return cli.run(operation, { session_file: await chosenSession(cli), ...args }, render);
}

/** A JSON list of items, or an object with `items` and perhaps a title and description. `-` is standard input. */
async function readItemsFile(file: string): Promise<JsonObject> {
  const name = file === '-' ? 'standard input' : file;
  const json = readJson(name, file === '-' ? await buffer(process.stdin) : bytesOf(file));
  if (Array.isArray(json)) return { items: json };
  if (isJsonObject(json) && Array.isArray(json.items)) return json;
  const hint = 'Write a list such as [{"title": "Fix the login", "urgency": 4}].';
  throw new Refusal('INVALID_ARGUMENT', `${name} holds no list of items.`, hint);
}

async function newSession({ flags }: CliContext): Promise<Record<string, unknown>> {
  const { title, description, items } = await readItemsFile(flags.input_file);
  return { title: flags.title ?? title, description: flags.description ?? description, items };
}

function renderMark(reply: { item_id: string; action: string; session_status: string }): string {
  const closed = reply.session_status === 'completed' ? ' That completes the session.' : '';
  return oneLine(`Item ${reply.item_id} is ${reply.action.replace('_', ' ')}.${closed}`);
}

function renderApproval({ item_id, review, approval_status, lifecycle_status }: Reply<typeof setItemApproval>): string {
  if (review) return oneLine(`The review of item ${item_id} at ${review.commit.slice(0, 12)} is ${review.status}.`);
  return oneLine(`Item ${item_id} is ${approval_status}, and ${lifecycle_status.replace('_', ' ')}.`);
}

/** A table under a heading row. The last column gives way on a narrow screen. */
function columns(heading: readonly string[], rows: readonly (readonly unknown[])[]): string {
  const head = heading.map((text) => ({ text, paint: colour.dim }));
  return table([head, ...rows.map((row) => row.map(oneLine))], [heading.length - 1]).join('\n');
}

function renderSessions({ sessions }: Reply<typeof listSessions>): string {
  if (sessions.length === 0) return 'No sessions.';
  const rows = sessions.map(({ file, status, open, title }) => [file, status, open, title]);
  return columns(['SESSION', 'STATUS', 'OPEN', 'TITLE'], rows);
}

function renderItems({ items }: Reply<typeof listItems>): string {
  if (items.length === 0) return 'No items.';
  const rows = items.map((item) => [item.id, item.priority_score, item.status, approvalLabel(item), item.title]);
  return columns(['ID', 'SCORE', 'STATUS', 'APPROVAL', 'TITLE'], rows);
}

function renderStatus(reply: Reply<typeof sessionStatus>): string {
  const counted = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? `${count} ${name.replace('_', ' ')}` : []))
      .join(', ') || 'none';
  const { pending, in_progress, deferred, blocked, completed, skipped, active_child_session: child } = reply;
  const categories = Object.entries(reply.categories).map(([name, of]) => `${name} ${of.completed}/${of.total}`);
  return [
    `${bold(reply.title)} ${colour.dim(oneLine(reply.session_file))}`,
    oneLine(
      `${reply.status}${child ? ` for ${child}` : ''}: ${reply.done} of ${reply.total} done (${reply.pct_done}%)`,
    ),
    `Items: ${counted({ pending, in_progress, deferred, blocked, completed, skipped })}`,
    `Approval: ${counted(reply.approval)}`,
    oneLine(`Completed by category: ${categories.join(', ') || 'none'}`),
  ].join('\n');
}
