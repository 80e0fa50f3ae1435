import type { OptionValues } from 'commander';
import { setItemApproval } from '../../operations/obo/approve.js';
import { completeChildSession, completeSession } from '../../operations/obo/close.js';
import { createChildSession, createSession, mergeItems } from '../../operations/obo/create.js';
import { markBlocked, markComplete, markInProgress, markSkip } from '../../operations/obo/mark.js';
import { nextItem } from '../../operations/obo/next.js';
import { getItem, listItems, listSessions, sessionStatus } from '../../operations/obo/read.js';
import { updateField } from '../../operations/obo/update-field.js';
import { LIMITS } from '../../plan/limits.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { oneLine } from '../terminal.js';
import { chosenSession, readItemsFile } from './input.js';
import { renderItem, renderItems, renderSessions, renderStatus } from './render.js';
import { review } from './review.js';

const everything = { limit: LIMITS.phases };

/** Runs an operation on the session that the command means. */
const runInSession: typeof runOperation = async (command, operation, args, render) =>
  runOperation(command, operation, { session_file: await chosenSession(command), ...args }, render);

async function opening({ title, description, inputFile = '-' }: OptionValues): Promise<Record<string, unknown>> {
  const file = await readItemsFile(inputFile);
  return { title: title ?? file.title, description: description ?? file.description, items: file.items };
}

function renderMark(reply: { item_id: string; action: string; session_status: string }): string {
  const closed = reply.session_status === 'completed' ? ' That completes the session.' : '';
  return oneLine(`Item ${reply.item_id} is ${reply.action.replace('_', ' ')}.${closed}`);
}

export const ACTIONS = {
  sessions: (command, { status }) =>
    runOperation(command, listSessions, { status_filter: status, ...everything }, renderSessions),
  status: (command) => runInSession(command, sessionStatus, {}, renderStatus),
  async create(command, flags) {
    const args = { ...(await opening(flags)), session_filename: command.optsWithGlobals().session };
    return runOperation(command, createSession, args, (reply) =>
      oneLine(`Opened ${reply.session_file}. Items: ${reply.items_created}. Next: phaseline obo review`),
    );
  },
  async merge(command, { inputFile = '-' }) {
    const { items } = await readItemsFile(inputFile);
    return runInSession(command, mergeItems, { items }, (reply) =>
      oneLine(`Added ${reply.merged_count} to ${reply.session_file}, which now has ${reply.total_items}.`),
    );
  },
  'complete-session': (command) =>
    runInSession(command, completeSession, {}, ({ session_file, completed, skipped }) =>
      oneLine(`${session_file} is completed: ${completed} completed, ${skipped} skipped.`),
    ),
  list: (command, { status }) =>
    runInSession(command, listItems, { status_filter: status, ...everything }, renderItems),
  next: (command) =>
    runInSession(command, nextItem, {}, (reply) => ('phase_id' in reply ? renderItem(reply) : reply.message)),
  show: (command, _flags, item_id) => runInSession(command, getItem, { item_id }, renderItem),
  complete: (command, _flags, item_id, ...words) =>
    runInSession(command, markComplete, { item_id, resolution: words.join(' ') }, renderMark),
  skip: (command, _flags, item_id, ...words) =>
    runInSession(command, markSkip, { item_id, reason: words.join(' ') || null }, renderMark),
  'in-progress': (command, _flags, item_id) => runInSession(command, markInProgress, { item_id }, renderMark),
  block: (command, _flags, item_id, ...words) =>
    runInSession(command, markBlocked, { item_id, blocker: words.join(' ') }, renderMark),
  approve(command, { mode, note, lifecycleStatus }, item_id, approval_status = 'approved') {
    const args = { item_id, approval_status, approval_mode: mode, note, lifecycle_status: lifecycleStatus };
    return runInSession(command, setItemApproval, args, (reply) =>
      oneLine(
        reply.review
          ? `The review of item ${item_id} at ${reply.review.commit.slice(0, 12)} is ${reply.review.status}.`
          : `Item ${item_id} is ${reply.approval_status}, and ${reply.lifecycle_status.replace('_', ' ')}.`,
      ),
    );
  },
  update: (command, _flags, item_id, field, value) =>
    runInSession(command, updateField, { item_id, field, value }, (reply) =>
      oneLine(`Item ${item_id}: ${field} is ${JSON.stringify(reply.new_value)}; score ${reply.priority_score}.`),
    ),
  async 'create-child'(command, flags) {
    const args = {
      ...(await opening(flags)),
      parent_session_file: await chosenSession(command),
      parent_item_id: flags.parentItemId,
      session_filename: flags.childSession,
    };
    return runOperation(command, createChildSession, args, (reply) =>
      oneLine(`Opened ${reply.child_session_file}; ${reply.parent_session_file} is paused until it is finished.`),
    );
  },
  async 'complete-child'(command, flags, ...words) {
    const resolution = flags.resolution ?? (words.join(' ') || null);
    const child_session_file = flags.childSession ?? (await chosenSession(command, true));
    return runOperation(command, completeChildSession, { child_session_file, resolution }, (reply) =>
      oneLine(`${reply.child_session_file} is completed; ${reply.parent_session_file} is ${reply.parent_status}.`),
    );
  },
  review,
} satisfies Actions;
