// obo and its subcommands, which have the names of Oboe's.

import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import type { Reply } from '../../../core/operation.js';
import { bytesOf } from '../../../features/imports/draft/input-files.js';
import { completeChildSession, completeSession } from '../../../features/reviews/sessions/close.js';
import { createChildSession, createSession, mergeItems } from '../../../features/reviews/sessions/create.js';
import { approvalLabel, type ItemDetails, otherFields } from '../../../features/reviews/sessions/describe-item.js';
import {
  markBlocked,
  markComplete,
  markInProgress,
  markSkip,
  setItemApproval,
  updateField,
} from '../../../features/reviews/sessions/edit-items.js';
import * as read from '../../../features/reviews/sessions/read.js';
import { decideItem, itemsToDecide } from '../../../features/reviews/sessions/walk.js';
import { readJson } from '../../../files/json-text.js';
import { isJsonObject, type JsonObject } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { Refusal } from '../../../model/refusal.js';
import type { CliCommand } from '../command.js';
import type { CliContext, Giving, Render } from '../context.js';
import { askLine } from '../terminal/input.js';
import { bold, colour, indent, oneLine, plain, printJson, printWarnings, table } from '../terminal/output.js';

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
  const addReading: typeof add = (...texts) =>
    add(...texts).requiredOption('-i, --input-file <file>', 'a JSON list of items; - for standard input');
  const addCreating: typeof add = (...texts) =>
    addReading(...texts)
      .option('--title <text>', "the session's title; default: the one in the file")
      .option('--description <text>', 'what the session is about');

  add('review', 'Decide on each item in turn: one key at a terminal, or one line each from a pipe.').does(async (cli) =>
    reviewItems(cli, await chosenSession(cli)),
  );
  add('sessions', 'List the sessions.', '--status active')
    .option('--status <status>', 'active, paused, completed, cancelled or incomplete')
    .does((cli) => cli.run(read.listSessions, { status_filter: cli.flags.status, ...EVERY_ROW }, renderSessions));
  add('status', "Show a session's progress.").does((cli) => inSession(cli, read.sessionStatus, {}, renderStatus));
  addCreating('create', 'Open a session, named by --session if given.', '--title "Security review" -i items.json').does(
    async (cli) =>
      cli.run(createSession, { ...(await newSession(cli)), session_filename: obo.opts().session }, (reply) =>
        oneLine(`Opened ${reply.session_file}. Items: ${reply.items_created}. Next: phaseline obo review`),
      ),
  );
  addReading('merge', 'Add items to a session.', '-i more.json').does(async (cli) =>
    inSession(cli, mergeItems, { items: (await readItemsFile(cli.flags.input_file)).items }, (reply) =>
      oneLine(`Added ${reply.merged_count} to ${reply.session_file}, which now has ${reply.total_items}.`),
    ),
  );
  add('complete-session', 'Close a session whose items are all completed or skipped.').does((cli) =>
    inSession(cli, completeSession, {}, ({ session_file, completed, skipped }) =>
      oneLine(`${session_file} is completed: ${completed} completed, ${skipped} skipped.`),
    ),
  );
  add('list', 'List the items, highest priority first.', '--status pending')
    .option('--status <status>', 'only items with this status')
    .does((cli) => inSession(cli, read.listItems, { status_filter: cli.flags.status, ...EVERY_ROW }, renderItems));
  add('next', 'Show the next item.').does((cli) =>
    inSession(cli, read.nextItem, {}, (reply) => ('phase_id' in reply ? renderItem(reply) : reply.message)),
  );
  add('show <id>', 'Show an item.', '3').does((cli, item_id) => inSession(cli, read.getItem, { item_id }, renderItem));
  add('complete <id> <resolution...>', 'Close an item that needs no branch.', '3 "Works as designed"').does(
    (cli, item_id, ...words) => inSession(cli, markComplete, { item_id, resolution: words.join(' ') }, renderMark),
  );
  add('skip <id> [reason...]', 'Close an item without acting on it.', '3 "Duplicate of 1"').does(
    (cli, item_id, ...words) => inSession(cli, markSkip, { item_id, reason: words.join(' ') || null }, renderMark),
  );
  add('in-progress <id>', 'Mark the item under discussion.', '3').does((cli, item_id) =>
    inSession(cli, markInProgress, { item_id }, renderMark),
  );
  add('block <id> <blocker...>', 'Set an item aside.', '3 "Waiting for the API key"').does((cli, item_id, ...words) =>
    inSession(cli, markBlocked, { item_id, blocker: words.join(' ') }, renderMark),
  );
  add('approve <id> [status]', 'Record approved (the default), denied or unreviewed.', '3 approved --mode delayed')
    .option('--mode <mode>', 'immediate, or delayed, which defers the item')
    .option('--note <text>', 'a note for the agent and the audit log')
    .option('--lifecycle-status <status>', 'a status to set too, such as skipped')
    .does((cli, item_id, approval_status = 'approved') => {
      const { mode: approval_mode, ...flags } = cli.flags;
      return inSession(cli, setItemApproval, { item_id, approval_status, approval_mode, ...flags }, renderApproval);
    });
  add('update <id> <field> <value>', 'Change one field of an item.', '3 urgency 5').does((cli, item_id, field, value) =>
    inSession(cli, updateField, { item_id, field, value }, (reply) =>
      oneLine(`Item ${item_id}: ${field} is ${JSON.stringify(reply.new_value)}; score ${reply.priority_score}.`),
    ),
  );
  addCreating('create-child', 'Open a nested session, and pause this one.', '--title "Which cache?" -i items.json')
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

/** The session in `--session`, else the only one that it can mean. With `child`, one that its parent waits for. */
async function chosenSession(cli: CliContext, child = false): Promise<string> {
  const { session } = cli.command.optsWithGlobals<{ session?: string }>();
  return session ?? read.impliedSession((await cli.quietly(read.listSessions, EVERY_ROW)).sessions, child);
}

async function inSession<T extends JsonObject>(cli: CliContext, operation: Giving<T>, args: object, render: Render<T>) {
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

function renderSessions({ sessions }: Reply<typeof read.listSessions>): string {
  if (sessions.length === 0) return 'No sessions.';
  const rows = sessions.map(({ file, status, open, title }) => [file, status, open, title]);
  return columns(['SESSION', 'STATUS', 'OPEN', 'TITLE'], rows);
}

function renderItems({ items }: Reply<typeof read.listItems>): string {
  if (items.length === 0) return 'No items.';
  const rows = items.map((item) => [item.id, item.priority_score, item.status, approvalLabel(item), item.title]);
  return columns(['ID', 'SCORE', 'STATUS', 'APPROVAL', 'TITLE'], rows);
}

function renderStatus(reply: Reply<typeof read.sessionStatus>): string {
  const counted = (counts: Record<string, number>): string =>
    Object.entries(counts)
      .flatMap(([name, count]) => (count > 0 ? `${count} ${name.replace('_', ' ')}` : []))
      .join(', ') || 'none';
  const { pending, in_progress, deferred, blocked, completed, skipped, active_child_session: child } = reply;
  const categories = Object.entries(reply.categories).map(([name, of]) => `${name} ${of.completed}/${of.total}`);
  const progress = `${reply.done} of ${reply.total} done (${reply.pct_done}%)`;
  return [
    `${bold(reply.title)} ${colour.dim(oneLine(reply.session_file))}`,
    oneLine(`${reply.status}${child ? ` for ${child}` : ''}: ${progress}`),
    `Items: ${counted({ pending, in_progress, deferred, blocked, completed, skipped })}`,
    `Approval: ${counted(reply.approval)}`,
    oneLine(`Completed by category: ${categories.join(', ') || 'none'}`),
  ].join('\n');
}

const CHOICES = {
  a: 'approve',
  l: 'later',
  d: 'deny',
  s: 'skip',
  b: 'block',
  n: 'next',
  p: 'back',
  q: 'quit',
} as const;
type Choice = (typeof CHOICES)[keyof typeof CHOICES];
/** Without a choice, `note` is what was typed instead. */
type Inputs = AsyncGenerator<{ choice: Choice | undefined; note: string }, undefined>;

const QUESTIONS: Partial<Record<Choice, string>> = {
  deny: 'Why not? (optional) ',
  skip: 'Why skip it? (optional) ',
  block: 'What blocks it? ',
};
const SPECIAL_KEYS: Record<string, Choice> = { '\x03': 'quit', '\x04': 'quit', '\x1b[D': 'back', '\x1b[C': 'next' };

function choiceOf(word: string): Choice | undefined {
  return Object.entries(CHOICES).find((names) => names.includes(word.toLowerCase() as Choice))?.[1];
}

/** One answer a line: a key or its word, then any note. */
async function* fromLines(): Inputs {
  const reader = createInterface({ input: process.stdin });
  try {
    for await (const line of reader) {
      const [, word, note = ''] = /^\s*(\S+)\s*(.*?)\s*$/.exec(line) ?? [];
      if (word === undefined) continue;
      const choice = choiceOf(word);
      yield { choice, note: choice ? note : word };
    }
  } finally {
    reader.close();
  }
}

/** Raw mode lasts for one read. A paste arrives as one piece and matches no key, so it decides nothing. */
function readKey(): Promise<string> {
  const { stdin } = process;
  return new Promise((resolve) => {
    const done = (data: Buffer | undefined): void => {
      stdin.off('data', done).off('end', done).pause().setRawMode(false);
      resolve(String(data ?? '\x04'));
    };
    stdin.setRawMode(true).on('data', done).on('end', done).resume();
  });
}

async function* fromKeys(output: NodeJS.WriteStream): Inputs {
  for (;;) {
    const key = await readKey();
    const choice = SPECIAL_KEYS[key] ?? (key.length === 1 ? choiceOf(key) : undefined);
    if (!choice) continue;
    const question = QUESTIONS[choice];
    const note = question ? await askLine(question, output) : '';
    if (note === undefined) return;
    yield { choice, note };
  }
}

function renderItem(item: ItemDetails): string {
  const { id, title, status, category, priority_score, urgency, importance, effort, dependencies } = item;
  const by = item.approved_via ? ` (${[item.approved_by, item.approved_via].filter(Boolean).join(', ')})` : '';
  const scores = `urgency ${urgency}, importance ${importance}, effort ${effort}, dependencies ${dependencies}`;
  const prose = [item.description, item.brief].filter(Boolean).map(plain).join('\n\n');
  return [
    bold(`#${id} ${title}`),
    oneLine(`${status} · ${approvalLabel(item)}${by} · ${category ?? 'General'}`),
    colour.dim(`score ${priority_score}: ${scores}`),
    ...(prose ? ['', indent(prose), ''] : []),
    ...otherFields(item).map(([label, text]) => `${colour.dim(`${oneLine(label)}:`)} ${oneLine(text)}`),
  ].join('\n');
}

const KEYS = '[a]pprove now  for [l]ater  [d]eny  [s]kip  [b]lock  [n]ext  [p] back  [q]uit';
const ANSWERS = `Start each line with one of: ${Object.values(CHOICES).join(', ')}. Earlier answers are recorded.`;

/** Walks through the items that wait for a decision. The plan is read afresh for each, and each answer is written at once. */
async function reviewItems(cli: CliContext, session_file: string): Promise<void> {
  const output = cli.wantsJson ? process.stderr : process.stdout;
  const say = (text: string): boolean => output.write(`${text}\n`);
  const look = (show?: string) => cli.quietly(itemsToDecide, { session_file, show });
  const decisions = new Map<string, string>();
  const visited: string[] = [];
  let state = await look();
  printWarnings(state.warnings);
  say(bold(state.title));
  const answers = process.stdin.isTTY ? fromKeys(output) : fromLines();
  try {
    for (let at = 0; ; state = await look()) {
      const ahead = state.waiting.filter((id) => !visited.includes(id));
      if (at === visited.length && ahead[0] !== undefined) visited.push(ahead.shift() as string);
      if (at === visited.length) break;
      const { shown } = await look(visited[at]);
      if (!shown) {
        visited.splice(at, 1);
        continue;
      }
      say(`\n${colour.cyan(`${at + 1} of ${visited.length + ahead.length}`)}`);
      say(renderItem(shown.item));
      say(colour.cyan(KEYS));
      const { choice, note } = (await answers.next()).value ?? { choice: 'quit' };
      // From a pipe, carrying on after a slip would give each later answer to the wrong item.
      if (choice === undefined)
        throw new Refusal('INVALID_ARGUMENT', `"${note.slice(0, 40)}" is not an answer.`, ANSWERS);
      if (choice === 'quit') break;
      if (choice === 'back' || choice === 'next') {
        at = Math.max(0, at + (choice === 'back' ? -1 : 1));
        continue;
      }
      try {
        const decision = { session_file, item_id: shown.item.phase_id, decision: choice, note, seen: shown.seen };
        const { outcome, warnings } = await cli.quietly(decideItem, decision);
        printWarnings(warnings);
        decisions.set(shown.item.phase_id, outcome);
        say(colour.green(oneLine(`#${shown.item.id} ${outcome}`)));
        at++;
      } catch (error) {
        if (!(error instanceof Refusal) || !process.stdin.isTTY) throw error;
        say(colour.red(oneLine(error.message)));
      }
    }
  } finally {
    await answers.return(undefined);
  }
  const { waiting, open, held } = state;
  const later = held > 0 ? `\nNot shown, because they are blocked or wait for another: ${held}.` : '';
  if (cli.wantsJson) printJson({ session_file, decisions: Object.fromEntries(decisions), waiting, open });
  else say(`\nDecided: ${decisions.size}. Waiting for a decision: ${waiting.length}. Open items: ${open}.${later}`);
}
