/// <reference types="node" preserve="true" />
import type { z } from 'zod';
import { addPhases } from './workflow/add-phases.js';
import { listAudit } from './workflow/audit/list.js';
import type { Caller } from './workflow/call/call.js';
import type { Operation, Reply } from './workflow/call/operation.js';
import { perform } from './workflow/call/perform.js';
import { commitPhase } from './workflow/commit-phase.js';
import { completePhase } from './workflow/complete-phase.js';
import { diff } from './workflow/diff.js';
import { failPhase } from './workflow/fail-phase.js';
import { getPhase } from './workflow/get-phase.js';
import { getProjectState } from './workflow/get-project-state.js';
import { checkpoint } from './workflow/history/checkpoint.js';
import { getHistory } from './workflow/history/get-history.js';
import { rewind } from './workflow/history/rewind.js';
import { Project } from './workflow/project/project.js';
import { setApproval } from './workflow/set-approval.js';
import { startPhase } from './workflow/start-phase.js';
import { updatePhase } from './workflow/update-phase.js';
import { validate } from './workflow/validate.js';

export type { Status } from './plan/phase.js';
export { Refusal, type RefusalCode } from './plan/refusal.js';

const OPERATIONS = {
  getProjectState,
  startPhase,
  commitPhase,
  completePhase,
  failPhase,
  getPhase,
  addPhases,
  updatePhase,
  setApproval,
  getHistory,
  checkpoint,
  rewind,
  listAudit,
  diff,
  validate,
};

type Operations = typeof OPERATIONS;
export type OperationName = keyof Operations;
export type InputOf<Name extends OperationName> = z.input<Operations[Name]['input']>;
export type ReplyOf<Name extends OperationName> = Reply<Operations[Name]>;

type Method<Input, Output> =
  Partial<Input> extends Input ? (input?: Input) => Promise<Output> : (input: Input) => Promise<Output>;

/** A project's operations. Each resolves to the tool's reply, uncut, or rejects with a `Refusal`. */
export type OpenProject = { readonly root: string } & {
  readonly [Name in OperationName]: Method<InputOf<Name>, ReplyOf<Name>>;
};

export interface OpenOptions {
  /** The project root. Default: the nearest folder with a PLAN.md. */
  root?: string;
  /** Who the audit log names when a call gives no `executor_name`. */
  name?: string;
  /** False keeps no history; a string is the directory to keep it in. */
  history?: boolean | string;
  onProgress?(message: string): void;
}

/** Opens a project. The program counts as an agent: it cannot open a gate that needs a person. */
export async function openProject({ root, name, history, onProgress }: OpenOptions = {}): Promise<OpenProject> {
  const project = await Project.open({ root, history });
  const caller: Caller = { via: 'agent', name, progress: onProgress };
  const methodFor = (operation: Operation) => async (input: unknown) => {
    const outcome = await perform(operation, input, () => project, caller);
    if (!outcome.ok) throw outcome.refusal;
    return outcome.warnings.length > 0 ? { ...outcome.reply, warnings: outcome.warnings } : outcome.reply;
  };
  const methods = Object.entries(OPERATIONS).map(([key, operation]) => [key, methodFor(operation)]);
  return { root: project.root, ...Object.fromEntries(methods) };
}
