import { gitPathOf, type Project } from '../../../core/project.js';
import {
  CONTROL_KINDS,
  type ControlKind,
  type Documents,
  FILE_NAMES,
  isValid,
} from '../../../core/store/control-files.js';
import { inForce } from '../../../core/store/files-in-force.js';
import { type Attempt, heldOn } from '../../../core/store/state.js';
import { instructionsIn, withInstructionsOf } from '../../../files/audit-log/log-file.js';
import { decodeControlFile } from '../../../files/control-text.js';
import { editPlan } from '../../../files/plan/edit.js';
import { Cache, lazy } from '../../../model/collections.js';
import { approvalDigest } from '../../../model/gates.js';
import { digest } from '../../../model/names.js';
import type { PlanEdit } from '../../../model/phase.js';
import { fileAt } from '../../../platform/git/commits.js';
import { patchOfTexts } from '../../../platform/git/patches.js';
import { isIgnoredControlFile } from '../../records/control-commit.js';
import { workspaceFor } from '../../workspace/select.js';
import type { Workspace } from '../../workspace/workspace.js';

/** The dashboard asks about the same commit again and again. */
const lastRead = new Cache<Documents>(1);

/**
 * Every landing commits the root's copies of the control files. So what they say beyond the base lands with the phase,
 * though no commit of its branch need hold it.
 */
export class ControlChanges {
  private readonly workspace: Workspace;
  private readonly now: Documents;
  private readonly base = lazy(async () => documentsAt(this.project, await this.workspace.controlFilesBase()));

  constructor(
    private readonly project: Project,
    attempt: Attempt,
  ) {
    this.workspace = workspaceFor(project, attempt);
    this.now = inForce(project.files.read(attempt.base).documents, heldOn(project.state.read(), attempt.base));
  }

  /** What a review keeps of the files, to tell later whether it covers them. */
  digests(): Partial<Record<ControlKind, string>> {
    return Object.fromEntries(this.reviewed().map((kind) => [kind, digestOf(this.now, kind)]));
  }

  differingFrom(digests: Partial<Record<ControlKind, string>>): ControlKind[] {
    return this.reviewed().filter((kind) => digestOf(this.now, kind) !== digests[kind]);
  }

  /** The names of the changed files that a review with these digests does not cover. */
  async beyond(covered: Partial<Record<ControlKind, string>> = {}): Promise<string[]> {
    const names: string[] = [];
    for (const kind of this.differingFrom(covered))
      if (digestOf(this.now, kind) !== digestOf(await this.base(), kind) && (await this.lands(kind)))
        names.push(FILE_NAMES[kind]);
    return names;
  }

  /** The names of the files that read differently than at a review, an edit that was taken back included. */
  async changedSince(digests: Partial<Record<ControlKind, string>>): Promise<string[]> {
    const names: string[] = [];
    for (const kind of this.differingFrom(digests)) if (await this.lands(kind)) names.push(FILE_NAMES[kind]);
    return names;
  }

  /** Names a commit together with these changes. Without any, it is the commit. */
  async seenWith(commit: string): Promise<string> {
    return (await this.beyond()).length > 0 ? digest([commit, this.digests()], 40) : commit;
  }

  /** The changes, but for the audit records and the status of what runs. */
  async patch(): Promise<string> {
    const base = await this.base();
    const patches: string[] = [];
    for (const kind of ['spec', 'log', 'plan'] as const) {
      const [old, text] = [this.before(base, kind), textOf(this.now, kind)];
      if (old === undefined || old === text || !(await this.lands(kind))) continue;
      patches.push(await patchOfTexts(this.project.checkout, gitPathOf(this.project, kind), old, text));
    }
    return patches.join('\n');
  }

  /** Beside a worktree, others go on planning, and its own copy of the plan never lands. */
  private reviewed(): ControlKind[] {
    return CONTROL_KINDS.filter((kind) => kind !== 'plan' || this.workspace.isRoot);
  }

  private async lands(kind: ControlKind): Promise<boolean> {
    if (!this.now[kind]) return false;
    if ((await this.base())[kind]) return true;
    return !(await isIgnoredControlFile(this.project, await this.workspace.controlFilesBase(), kind));
  }

  /** The base's text with phaseline's own writing brought up to date; undefined when only that differs. */
  private before(base: Documents, kind: ControlKind): string | undefined {
    const { log } = this.now;
    if (kind !== 'log') return textOf(kind === 'plan' ? { plan: this.withRunning(base) } : base, kind);
    if (!log || digestOf(base, kind) === digestOf(this.now, kind)) return undefined;
    return base.log ? withInstructionsOf(base.log, log).replace(/\r\n/g, '\n') : '';
  }

  private withRunning({ plan }: Documents): Documents['plan'] {
    if (!plan || !isValid(plan)) return plan;
    const edits = this.project.state.read().attempts.flatMap(({ phase: { id } }): PlanEdit[] => {
      const [was, status] = [plan.byId.get(id)?.status, this.now.plan?.byId.get(id)?.status];
      return was && status && was !== status ? [{ op: 'set', id, fields: { status } }] : [];
    });
    return edits.length > 0 ? editPlan(plan, edits) : plan;
  }
}

function documentsAt(project: Project, commit: string): Promise<Documents> {
  const read = async <K extends ControlKind>(kind: K) =>
    project.files.tryParse(kind, await fileAt(project.checkout, commit, gitPathOf(project, kind)));
  return lastRead.getOr(`${commit} ${project.root}`, async () => {
    const [plan, spec, log] = await Promise.all([read('plan'), read('spec'), read('log')]);
    return { plan, spec, log };
  });
}

function textOf(documents: Documents, kind: ControlKind): string {
  const bytes = documents[kind]?.bytes;
  return bytes ? decodeControlFile(FILE_NAMES[kind], bytes).text.replace(/\r\n/g, '\n') : '';
}

/** Of the plan, what its phases ask for counts. Statuses and decisions have their own lines in the log. */
function digestOf(documents: Documents, kind: ControlKind): string {
  const { plan, log } = documents;
  if (kind === 'spec') return digest(textOf(documents, kind));
  if (kind === 'log') return digest(log ? instructionsIn(log) : '');
  return digest(plan?.phases.map((phase) => [phase.id, approvalDigest(phase, plan.brief(phase.id))]) ?? []);
}
