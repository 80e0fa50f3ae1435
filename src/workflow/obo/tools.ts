import { z } from 'zod';
import type { Operation } from '../call/operation.js';
import { setItemApproval, setOboeApproval } from './approve.js';
import { cancelReview, completeChildSession, completeSession, disposeOfChildSession } from './close.js';
import { createChildSession, createSession, mergeItems } from './create.js';
import { markBlocked, markComplete, markDeferred, markInProgress, markSkip } from './mark.js';
import { nextItem, takeNextItem } from './next.js';
import { getItem, getSession, listItems, listSessions, sessionStatus } from './read.js';
import { trimSessions } from './trim.js';
import { updateField } from './update-field.js';

export const OBO_TOOLS: readonly Operation[] = [
  createSession,
  listSessions,
  sessionStatus,
  nextItem,
  listItems,
  getItem,
  markInProgress,
  markComplete,
  markSkip,
  markBlocked,
  setItemApproval,
  updateField,
  mergeItems,
  completeSession,
  createChildSession,
  completeChildSession,
];

/** Oboe 0.3 calls a new session's name `session_file`. */
function withNewFileName(tool: Operation): Operation {
  return {
    ...tool,
    input: tool.input.extend({ session_file: z.string().optional() }),
    run: ({ session_file, ...args }, project, call) =>
      tool.run({ session_filename: session_file, ...args }, project, call),
  };
}

const CHANGED = new Map<Operation, Operation>([
  [createSession, withNewFileName(createSession)],
  [createChildSession, withNewFileName(createChildSession)],
  [nextItem, takeNextItem],
  [setItemApproval, setOboeApproval],
  [completeChildSession, disposeOfChildSession],
]);

function renamed(tool: Operation): Operation {
  const description = tool.description.replaceAll('obo_', 'oboe_').replace(/ [^.]*_phase[^.]*\./, '');
  return { ...tool, name: tool.name.replace('obo_', 'oboe_'), description };
}

/** The names of Oboe 0.3. They are served alone, so their descriptions leave out the phase tools. */
export const OBOE_TOOLS: readonly Operation[] = [
  ...OBO_TOOLS.map((tool) => renamed(CHANGED.get(tool) ?? tool)),
  getSession,
  markDeferred,
  cancelReview,
  trimSessions,
];
