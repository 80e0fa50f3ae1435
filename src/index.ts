/// <reference types="node" preserve="true" />
import type { z } from 'zod';
import type { Caller } from './engine/call.js';
import type { Operation, Reply } from './engine/operation.js';
import { perform } from './engine/perform.js';
import { Project } from './engine/project.js';
import { listAudit } from './operations/audit/list.js';
import { report } from './operations/audit/report.js';
import { checkpoint } from './operations/history/checkpoint.js';
import { getHistory } from './operations/history/get-history.js';
import { revertPhase } from './operations/history/revert-phase.js';
import { rewind } from './operations/history/rewind.js';
import { askPerson } from './operations/phase/ask-person.js';
import { commitPhase } from './operations/phase/commit-phase.js';
import { completePhase } from './operations/phase/complete-phase.js';
import { failPhase } from './operations/phase/fail-phase.js';
import { getPhase } from './operations/phase/get-phase.js';
import { startPhase } from './operations/phase/start-phase.js';
import { addPhases } from './operations/plan/add-phases.js';
import { archive } from './operations/plan/archive.js';
import { getProjectState } from './operations/plan/get-project-state.js';
import { revisePlan } from './operations/plan/revise-plan.js';
import { updatePhase } from './operations/plan/update-phase.js';
import { validate } from './operations/plan/validate.js';
import { answer } from './operations/review/answer.js';
import { diff } from './operations/review/diff.js';
import { setApproval } from './operations/review/set-approval.js';

export type { PastAttempt } from './attempt/past.js';
export type { Completion } from './landing/completion.js';
export type { Usage } from './plan/audit-record.js';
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
  revisePlan,
  archive,
  askPerson,
  answer,
  setApproval,
  getHistory,
  checkpoint,
  rewind,
  revertPhase,
  listAudit,
  report,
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
  const caller: Caller = { via: 'agent', isProgram: true, name, progress: onProgress };
  const methodFor = (operation: Operation) => async (input: unknown) => {
    const outcome = await perform(operation, input, () => project, caller);
    if (!outcome.ok) throw outcome.refusal;
    // A copy, since parts of a reply are cached, and the program may change it.
    const reply = structuredClone(outcome.reply);
    return outcome.warnings.length > 0 ? { ...reply, warnings: outcome.warnings } : reply;
  };
  const methods = Object.entries(OPERATIONS).map(([key, operation]) => [key, methodFor(operation)]);
  return { root: project.root, ...Object.fromEntries(methods) };
}
