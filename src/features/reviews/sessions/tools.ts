// The review tools, under our names and under those of Oboe 0.3.

import { z } from 'zod';
import type { Operation } from '../../../core/operation.js';
import { completeChildSession, completeSession, oboeCancelSession, oboeCompleteChild, trimSessions } from './close.js';
import { createChildSession, createSession, mergeItems } from './create.js';
import {
  markBlocked,
  markComplete,
  markDeferred,
  markInProgress,
  markSkip,
  setItemApproval,
  updateField,
} from './edit-items.js';
import { getItem, getSession, listItems, listSessions, nextItem, oboeNextItem, sessionStatus } from './read.js';

/** Also takes one of the tool's arguments under the name that Oboe 0.3 gives it. */
function withAlias(tool: Operation, name: string, alias: string): Operation {
  return {
    ...tool,
    input: tool.input.extend({ [alias]: z.string().optional() }),
    run: ({ [alias]: value, ...args }, project, call) => tool.run({ [name]: value, ...args }, project, call),
  };
}

/** Each tool, and its form in Oboe 0.3 where that differs by more than the name. */
const TOOLS: [obo: Operation, oboe?: Operation][] = [
  [createSession, withAlias(createSession, 'session_filename', 'session_file')],
  [listSessions],
  [sessionStatus],
  [nextItem, oboeNextItem],
  [listItems],
  [getItem],
  [markInProgress, { ...markInProgress, description: 'Mark the item under discussion.' }],
  [markComplete, { ...markComplete, description: 'Close an item that has no branch.' }],
  [markSkip],
  [markBlocked],
  [setItemApproval, withAlias(setItemApproval, 'note', 'approval_note')],
  [updateField],
  [mergeItems],
  [completeSession],
  [createChildSession, withAlias(createChildSession, 'session_filename', 'session_file')],
  [completeChildSession, oboeCompleteChild],
];

export const OBO_TOOLS: readonly Operation[] = TOOLS.map(([tool]) => tool);

function renamed(tool: Operation): Operation {
  const description = tool.description.replaceAll('obo_', 'oboe_');
  return { ...tool, name: tool.name.replace('obo_', 'oboe_'), description };
}

/** The names of Oboe 0.3. They are served alone, so their descriptions leave out the phase tools. */
export const OBOE_TOOLS: readonly Operation[] = [
  ...TOOLS.map(([obo, oboe = obo]) => renamed(oboe)),
  getSession,
  markDeferred,
  oboeCancelSession,
  trimSessions,
];
