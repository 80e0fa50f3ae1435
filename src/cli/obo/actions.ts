import type { Command } from 'commander';
import { LIMITS } from '../../plan/limits.js';
import { setItemApproval } from '../../workflow/obo/approve.js';
import { completeChildSession, completeSession } from '../../workflow/obo/close.js';
import { createChildSession, createSession, mergeItems } from '../../workflow/obo/create.js';
import { markBlocked, markComplete, markInProgress, markSkip } from '../../workflow/obo/mark.js';
import { nextItem } from '../../workflow/obo/next.js';
import { getItem, listItems, listSessions, sessionStatus } from '../../workflow/obo/read.js';
import { updateField } from '../../workflow/obo/update-field.js';
import { runOperation } from '../run-operation.js';
import { oneLine } from '../terminal.js';
import { chosenSession, readItemsFile } from './input.js';
import { renderItem, renderItems, renderSessions, renderStatus } from './render.js';
import { review } from './review.js';

type Options = Record<string, string | undefined>;
type Action = (command: Command, options: Options, ...words: string[]) => Promise<unknown>;

const everything = { limit: LIMITS.phases };

async function inSession(command: Command, more: Record<string, unknown> = {}): Promise<Record<string, unknown>> {
  return { session_file: await chosenSession(command), ...more };
}

async function opening({ title, description, inputFile = '-' }: Options): Promise<Record<string, unknown>> {
  const file = await readItemsFile(inputFile);
  return { title: title ?? file.title, description: description ?? file.description, items: file.items };
}

function renderMark(reply: { item_id: string; action: string; session_status: string }): string {
  const closed = reply.session_status === 'completed' ? ' That completes the session.' : '';
  return oneLine(`Item ${reply.item_id} is ${reply.action.replace('_', ' ')}.${closed}`);
}

export const ACTIONS = {
  sessions: (command, { status }) =>
    runOperation(command, listSessions, { status_filter: status, ...everything }, ({ sessions }) =>
      renderSessions(sessions),
    ),
  status: async (command) => runOperation(command, sessionStatus, await inSession(command), renderStatus),
  create: async (command, options) =>
    runOperation(command, createSession, { ...(await opening(options)), session_filename: options.session }, (reply) =>
      oneLine(`Opened ${reply.session_file}. Items: ${reply.items_created}. Next: phaseline obo review`),
    ),
  async merge(command, { inputFile = '-' }) {
    const { items } = await readItemsFile(inputFile);
    return runOperation(command, mergeItems, await inSession(command, { items }), (reply) =>
      oneLine(`Added ${reply.merged_count} to ${reply.session_file}, which now has ${reply.total_items}.`),
    );
  },
  'complete-session': async (command) =>
    runOperation(command, completeSession, await inSession(command), ({ session_file, completed, skipped }) =>
      oneLine(`${session_file} is completed: ${completed} completed, ${skipped} skipped.`),
    ),
  list: async (command, { status }) =>
    runOperation(command, listItems, await inSession(command, { status_filter: status, ...everything }), ({ items }) =>
      renderItems(items),
    ),
  next: async (command) =>
    runOperation(command, nextItem, await inSession(command), (reply) =>
      'phase_id' in reply ? renderItem(reply) : reply.message,
    ),
  show: async (command, _options, item_id) =>
    runOperation(command, getItem, await inSession(command, { item_id }), renderItem),
  complete: async (command, _options, item_id, ...words) =>
    runOperation(command, markComplete, await inSession(command, { item_id, resolution: words.join(' ') }), renderMark),
  skip: async (command, _options, item_id, ...words) =>
    runOperation(command, markSkip, await inSession(command, { item_id, reason: words.join(' ') || null }), renderMark),
  'in-progress': async (command, _options, item_id) =>
    runOperation(command, markInProgress, await inSession(command, { item_id }), renderMark),
  block: async (command, _options, item_id, ...words) =>
    runOperation(command, markBlocked, await inSession(command, { item_id, blocker: words.join(' ') }), renderMark),
  async approve(command, { mode, note, lifecycleStatus }, item_id, approval_status = 'approved') {
    const args = { item_id, approval_status, approval_mode: mode, note, lifecycle_status: lifecycleStatus };
    return runOperation(command, setItemApproval, await inSession(command, args), (reply) =>
      oneLine(
        reply.review
          ? `The review of item ${item_id} at ${reply.review.commit.slice(0, 12)} is ${reply.review.status}.`
          : `Item ${item_id} is ${reply.approval_status}, and ${reply.lifecycle_status.replace('_', ' ')}.`,
      ),
    );
  },
  update: async (command, _options, item_id, field, value) =>
    runOperation(command, updateField, await inSession(command, { item_id, field, value }), (reply) =>
      oneLine(`Item ${item_id}: ${field} is ${JSON.stringify(reply.new_value)}; score ${reply.priority_score}.`),
    ),
  async 'create-child'(command, options) {
    const args = {
      ...(await opening(options)),
      parent_session_file: await chosenSession(command),
      parent_item_id: options.parentItemId,
      session_filename: options.childSession,
    };
    return runOperation(command, createChildSession, args, (reply) =>
      oneLine(`Opened ${reply.child_session_file}; ${reply.parent_session_file} is paused until it is finished.`),
    );
  },
  async 'complete-child'(command, options, ...words) {
    const resolution = options.resolution ?? (words.join(' ') || null);
    const child_session_file = options.childSession ?? (await chosenSession(command, true));
    return runOperation(command, completeChildSession, { child_session_file, resolution }, (reply) =>
      oneLine(`${reply.child_session_file} is completed; ${reply.parent_session_file} is ${reply.parent_status}.`),
    );
  },
  review,
} satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;

export async function act(name: ActionName, command: Command): Promise<void> {
  const action: Action = ACTIONS[name];
  await action(command, command.optsWithGlobals(), ...command.args);
}
