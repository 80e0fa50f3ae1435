/// <reference types="node" preserve="true" />
import type { z } from 'zod';
import type { Caller } from './core/call.js';
import { type Operation, perform, type Reply } from './core/operation.js';
import { Project } from './core/project.js';
import { listAudit } from './features/audit/list.js';
import { report } from './features/audit/report.js';
import { getHistory } from './features/history/get-history.js';
import { revertPhase } from './features/history/revert-phase.js';
import { rewind } from './features/history/rewind.js';
import { checkpoint } from './features/history/sessions.js';
import { commitPhase } from './features/phases/commit-phase.js';
import { completePhase } from './features/phases/complete-phase.js';
import { failPhase } from './features/phases/fail-phase.js';
import { getPhase } from './features/phases/get-phase.js';
import { startPhase } from './features/phases/start-phase.js';
import { archive } from './features/plans/archive.js';
import { addPhases, updatePhase } from './features/plans/edit-phases.js';
import { getProjectState } from './features/plans/get-project-state.js';
import { revisePlan } from './features/plans/revise-plan.js';
import { validate } from './features/plans/validate-restore.js';
import { setApproval } from './features/reviews/decisions.js';
import { diff } from './features/reviews/diff.js';
import { answer, askPerson } from './features/reviews/questions.js';

export type { Usage } from './model/audit/record.js';
export type { Status } from './model/phase.js';
export { Refusal, type RefusalCode } from './model/refusal.js';
export type { Completion } from './work/landing/publish.js';
export type { PastAttempt } from './work/ledger/ledger.js';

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
